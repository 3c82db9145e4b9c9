import WinnowCore

/// One segment of an issue's path.
enum PathStep {
  case index(UInt32)
  case key(Bytes, isDeclared: Bool)
  /// A key that holds a secret, or lies inside one.
  case hidden
  /// A key that `gather` reads, though the body may lack it.
  case numbered(Gathering.NumberedKey, number: Bytes)

  enum Style {
    /// A JSON Pointer into the body.
    case exact
    /// The same, with `*` for an undeclared key unless it looks like a field name.
    case example
    /// With `*` for every index and undeclared key.
    case group
  }

  /// A key can be megabytes long, and a report lists a thousand paths.
  static var keyLimit: Int { 256 }

  func hidden(if isInSecret: Bool, or masker: @autoclosure () -> Masker) -> PathStep {
    guard case .key(let key, let isDeclared) = self else { return self }
    return isInSecret || !isDeclared && masker().text(key) != nil ? .hidden : self
  }

  func spell(_ style: Style, into path: inout Buffer<UInt8>) {
    path.append(.slash)
    switch self {
    case .index(let index) where style != .group:
      var place: UInt32 = 1
      while index / place >= 10 { place *= 10 }
      while place > 0 {
        path.append(.digitZero + UInt8(index / place % 10))
        place /= 10
      }
    case .key(let key, let isDeclared) where isDeclared || style == .exact || style == .example && key.isFieldName:
      let shown = key.slice(0, min(key.count, Self.keyLimit))
      path.append(atMost: 2 * shown.count) { space in
        var count = 0
        JSONPointer.escape(shown) { (space[count], count) = ($0, count &+ 1) }
        return count
      }
      if key.count > Self.keyLimit { path.append(.period, times: 3) }
    case .numbered(let key, let number):
      for part in [key.prefix, style == .group ? Gathering.NumberedKey.placeholder : number, key.suffix] {
        JSONPointer.escape(part) { path.append($0) }
      }
    case .index, .key, .hidden: path.append(UInt8(ascii: "*"))
    }
  }
}

extension Bytes {
  fileprivate var isFieldName: Bool {
    (1...40).contains(count) && !self[0].isDigit && allSatisfy { $0.isLetter || $0.isDigit || $0 == UInt8(ascii: "_") }
  }
}
