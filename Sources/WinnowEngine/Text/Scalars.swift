import WinnowCore

extension Bytes {
  /// Decodes the scalar at `index` of valid UTF-8, and moves `index` past it.
  @inline(__always)
  func nextScalar(at index: inout Int) -> UInt32 {
    let lead = UInt32(self[unchecked: index])
    let start = index
    func tail(_ offset: Int) -> UInt32 { UInt32(self[unchecked: start &+ offset] & 0x3F) }
    if lead < 0x80 {
      index &+= 1
      return lead
    }
    if lead < 0xE0 {
      index &+= 2
      return (lead & 0x1F) << 6 | tail(1)
    }
    if lead < 0xF0 {
      index &+= 3
      return (lead & 0x0F) << 12 | tail(1) << 6 | tail(2)
    }
    index &+= 4
    return (lead & 0x07) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3)
  }

  @inline(__always)
  func allScalars(satisfy test: (UInt32) -> Bool) -> Bool {
    var index = 0
    while index < count {
      guard test(nextScalar(at: &index)) else { return false }
    }
    return true
  }

  /// After a black flag, a subdivision such as Scotland is spelled in three to seven tags and a terminator.
  func endOfFlagTags(from start: Int) -> Int? {
    var (index, tags) = (start, 0)
    while index < count {
      switch nextScalar(at: &index) {
      case 0xE0030...0xE0039, 0xE0061...0xE007A: tags += 1
      case 0xE007F: return (3...7).contains(tags) ? index : nil
      default: return nil
      }
    }
    return nil
  }

  /// Passes printable ASCII in long steps. It stops on the last byte passed, which can be a base or a neighbour.
  @inline(__always)
  func skippingPrintableWords(from start: Int) -> Int {
    var index = start
    while hasPrintableWord(at: index) { index &+= 7 }
    return index
  }
}

/// Whether the text is empty or all whitespace.
package func isBlank(_ text: Bytes) -> Bool {
  text.allScalars { ScalarTraits.of($0).contains(.whitespace) }
}
