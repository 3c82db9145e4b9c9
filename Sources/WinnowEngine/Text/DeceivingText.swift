import WinnowCore

/// The `safe` profile: removes overrides that reverse letters, tags outside a flag, and surplus marks. Any other hidden
/// scalar stays, since it may be a delimiter, or part of a name that the next request must repeat.
enum DeceivingText {
  /// Returns the text itself if nothing goes. The output needs as much room as the text takes.
  static func removing(from text: Bytes, into output: inout TextOutput) -> Bytes {
    var (index, copied) = (0, 0)
    var (base, marks) = (Neighbour.edge, 0)
    // For each embedding or override that is open, whether it went. Its closer goes with it.
    var opened: [Bool] = []
    lazy var hasRightToLeft = !text.allScalars { !Neighbour(value: $0).isRightToLeft || !Neighbour(value: $0).isLetter }
    while index < text.count {
      if text[index] < 0x80 { index = text.skippingPrintableWords(from: index) }
      let start = index
      let scalar = text.nextScalar(at: &index)
      let traits = ScalarTraits.of(scalar)
      var goes = false
      if traits.contains(.hidden) {
        switch scalar {
        case 0xE0000...0xE007F: goes = true
        case 0x202A, 0x202B, 0x202D, 0x202E:  // LRE, RLE, LRO, RLO
          goes = scalar == 0x202E || scalar == 0x202D && hasRightToLeft
          opened.append(goes)
        case 0x202C: goes = opened.popLast() == true  // PDF
        default: break
        }
      } else if traits.contains(.mark) {
        marks &+= 1
        goes = marks > base.markLimit
      } else {
        (base, marks) = (Neighbour(value: scalar), 0)
        if base.isBlackFlag { index = text.endOfFlagTags(from: index) ?? index }
      }
      guard goes else { continue }
      output.append(text, copied..<start)
      copied = index
    }
    guard copied > 0 else { return text }
    output.append(text, copied..<text.count)
    return output.bytes
  }
}
