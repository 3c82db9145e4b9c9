import WinnowCore

/// RFC 3492, as far as checking a host name needs it. Input is in lower case.
enum Punycode {
  static func decode(_ encoded: ArraySlice<UInt32>) -> [UInt32]? {
    let delimiter = encoded.lastIndex(of: 0x2D)
    var output = delimiter.map { Array(encoded[..<$0]) } ?? []
    var digits = delimiter.map { encoded[($0 + 1)...] } ?? encoded
    var (scalar, position, bias) = (0x80, 0, 72)
    while !digits.isEmpty {
      var (delta, weight) = (0, 1)
      for place in 1... {
        guard place < 10, let byte = digits.popFirst().flatMap(UInt8.init(exactly:)), byte.isLetter || byte.isDigit
        else { return nil }
        let digit = byte.isDigit ? Int(byte) - 22 : Int(byte) - 97
        delta += digit * weight
        if digit < threshold(at: place, bias: bias) { break }
        weight *= 36 - threshold(at: place, bias: bias)
      }
      bias = adaptedBias(delta: delta, count: output.count + 1, isFirst: position == 0)
      scalar += (position + delta) / (output.count + 1)
      position = (position + delta) % (output.count + 1)
      guard scalar <= 0x10FFFF else { return nil }
      output.insert(UInt32(scalar), at: position)
      position += 1
    }
    return output
  }

  static func encodedLength(of scalars: [UInt32]) -> Int {
    let basic = scalars.count { $0 < 0x80 }
    var length = basic > 0 ? basic + 1 : 0
    var (handled, delta, bias, lowest) = (basic, 0, 72, 0x80)
    for next in Set(scalars).sorted() where next >= 0x80 {
      delta += (Int(next) - lowest) * (handled + 1)
      for scalar in scalars {
        if scalar < next { delta += 1 }
        guard scalar == next else { continue }
        var (rest, place) = (delta, 1)
        while case let limit = threshold(at: place, bias: bias), rest >= limit {
          (rest, place) = ((rest - limit) / (36 - limit), place + 1)
        }
        length += place
        bias = adaptedBias(delta: delta, count: handled + 1, isFirst: handled == basic)
        (delta, handled) = (0, handled + 1)
      }
      (delta, lowest) = (delta + 1, Int(next) + 1)
    }
    return length
  }

  private static func threshold(at place: Int, bias: Int) -> Int { min(max(36 * place - bias, 1), 26) }

  private static func adaptedBias(delta: Int, count: Int, isFirst: Bool) -> Int {
    var delta = delta / (isFirst ? 700 : 2)
    delta += delta / count
    var bias = 0
    while delta > 455 { (delta, bias) = (delta / 35, bias + 36) }
    return bias + 36 * delta / (delta + 38)
  }
}
