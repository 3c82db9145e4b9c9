import WinnowCore

extension Bytes {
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
