/// Bytes that have yet to be sent. Pieces are kept as they are, so a large body is never copied.
@usableFromInline package struct OutputQueue {
  @usableFromInline package private(set) var pieces: [[UInt8]] = []
  /// How much of the first piece has left.
  @usableFromInline package private(set) var offset = 0
  @usableFromInline package private(set) var size = 0

  package init() {}

  @inlinable package var isEmpty: Bool { size == 0 }

  package mutating func append(_ piece: [UInt8]) {
    guard !piece.isEmpty else { return }
    size += piece.count
    // Many tiny chunks would otherwise cost an entry each.
    if pieces.count > 4, pieces[pieces.count - 1].count + piece.count <= 4096 {
      pieces[pieces.count - 1] += piece
    } else {
      pieces.append(piece)
    }
  }

  /// Forgets bytes that have been sent.
  package mutating func drop(_ count: Int) {
    size -= count
    offset += count
    var whole = 0
    while whole < pieces.count, offset >= pieces[whole].count {
      offset -= pieces[whole].count
      whole += 1
    }
    pieces.removeFirst(whole)
  }
}
