import WinnowCore

/// Reads a run of usual scalars in one container, and leaves whatever else comes to the scanner.
///
/// Most of a body passes here. Each loop is small and calls nothing, so that its state stays in registers.
///
/// SAFETY: each loop sets one limit, up to which it can both read ahead and append nodes.
struct RunScanner {
  private let input: Bytes
  private let level: OpenLevel

  init(_ input: Bytes, in level: OpenLevel) { (self.input, self.level) = (input, level) }

  /// Takes expected members from `first` on, while their values are plain strings, plain numbers or literals. It
  /// returns the key that it stops before if that is expected too, and otherwise the last one that it took.
  @inline(never)
  func scanMembers(
    from start: Int, _ first: ExpectedKey, onto nodes: inout Buffer<Node>
  ) -> (end: Int, key: ExpectedKey, isExpected: Bool) {
    // A member takes four bytes or more, so up to here there is room for it. And three chunks can be read.
    let limit = min(input.count &- 49, start &+ 4 &* (nodes.capacity &- nodes.count))
    var (at, key, tally) = (start, first, level.pointee.tally)
    var writer = SiblingWriter(behind: nodes, in: level.pointee.container)
    defer {
      nodes.adopt(upTo: writer.nodeCount)
      level.pointee.tally = tally
    }
    while case let start = at &+ key.pointee.pattern.count, _fastPath(start <= limit) {
      let (first, chunk) = (input[unchecked: start], input.slice(unchecked: start, start &+ 32))
      var value = Node()
      var end: Int
      if first == .quote {
        guard let stop = input.endOfPlainText(from: start &+ 1, startingBy: limit),
          _fastPath(input[unchecked: stop] == .quote)
        else { break }
        (value.kind, end) = (.string, start &+ key.pointee.stringLength)
        // Many members always have one length. The processor then goes on without waiting for the search.
        if stop &+ 1 != end { (end, key.pointee.stringLength) = (stop &+ 1, stop &+ 1 &- start) }
      } else if first.isDigit {
        (value.payload, end) = chunk.leadingDigits(from: 0)
        (value.kind, value.traits) = (.integer, .small)
        if chunk[unchecked: end].continuesNumber {
          guard chunk[unchecked: end] == .period, chunk[unchecked: end &+ 1].isDigit else { break }
          (value, end) = (Node(kind: .decimal), chunk.endOfDigits(from: end &+ 2))
          guard end < chunk.count, !chunk[unchecked: end].continuesNumber else { break }
        }
        end &+= start
      } else {
        guard let length = chunk.scanLiteral(at: 0, into: &value) else { break }
        end = start &+ length
      }
      writer.append(value, from: start, to: end, key: key.pointee.span &+ UInt64(truncatingIfNeeded: at))
      (at, tally) = (end, tally &+ key.pointee.hash)
      guard let next = KeyPredictor.Place(after: key).key(in: input, wellBeforeEnd: at) else { return (at, key, false) }
      key = next
    }
    return (at, key, true)
  }

  /// Takes the items from `start` that are plain strings with nothing but a comma before the next string, and returns
  /// where the first other item begins. One look at a block finds the ends of all that it holds.
  @inline(never)
  func scanShortStrings(from start: Int, onto nodes: inout Buffer<Node>) -> Int {
    var start = start
    guard input.byte(at: start) == .quote else { return start }
    var index = level.pointee.tally
    // An item takes three bytes or more.
    let limit = min(input.count, start &+ 3 &* (nodes.capacity &- nodes.count)) &- 68
    var writer = SiblingWriter(behind: nodes, in: level.pointee.container)
    blocks: while start < limit, case let block = start &+ 1, case var stops = input.stops(inBlockAt: block), stops != 0
    {
      repeat {
        let quote = block &+ stops.trailingZeroBitCount
        guard UInt32(littleEndian: input.load(UInt32.self, unchecked: quote)) & 0xFF_FFFF == 0x22_2C22 else {
          break blocks
        }
        index &+= 1
        writer.append(Node(kind: .string), from: start, to: quote &+ 1, key: index)
        start = quote &+ 2
        stops &= stops &- 1
        stops &= stops &- 1
      } while stops != 0
    }
    nodes.adopt(upTo: writer.nodeCount)
    level.pointee.tally = index
    return start
  }
}
