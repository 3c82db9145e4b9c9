import WinnowCore

/// Takes the framing off a body as it arrives (RFC 9112 §6, §7.1). Chunk extensions and trailers are dropped.
struct BodyDecoder {
  private enum State {
    case data(remaining: Int)
    case dataEnd
    case size
    case trailers(room: Int)
    case finished
  }

  private static let lineLimit = 16 << 10

  private let isChunked: Bool
  private let allowsBareNewlines: Bool
  private var state: State

  /// Servers that disagree about a bare LF disagree about where a body ends, so a request must have none.
  init(_ framing: RequestHead.Framing, allowsBareNewlines: Bool = false) {
    self.allowsBareNewlines = allowsBareNewlines
    isChunked = framing == .chunked
    switch framing {
    case .none, .length(0): state = .finished
    case .length(let length): state = .data(remaining: length)
    case .chunked: state = .size
    }
  }

  var isFinished: Bool { if case .finished = state { true } else { false } }

  /// Takes the next piece of content. Nil means that the body has ended or that more input is needed.
  mutating func next(from input: inout Bytes) throws(HTTPError) -> Bytes? {
    while !input.isEmpty {
      switch state {
      case .data(let remaining):
        let piece = input.take(remaining)
        state = piece.count < remaining ? .data(remaining: remaining - piece.count) : isChunked ? .dataEnd : .finished
        return piece
      case .dataEnd:
        guard let line = try nextLine(from: &input, limit: 2) else { return nil }
        guard line.isEmpty else { throw Self.malformed }
        state = .size
      case .size:
        guard let line = try nextLine(from: &input, limit: Self.lineLimit) else { return nil }
        let size = try Self.chunkSize(line)
        state = size == 0 ? .trailers(room: Self.lineLimit) : .data(remaining: size)
      case .trailers(let room):
        guard let line = try nextLine(from: &input, limit: room) else { return nil }
        state = line.isEmpty ? .finished : .trailers(room: room - line.count - 2)
      case .finished:
        return nil
      }
    }
    return nil
  }

  private static let malformed = HTTPError(400, "The chunked body is malformed. Check its sizes and line ends.")

  private func nextLine(from input: inout Bytes, limit: Int) throws(HTTPError) -> Bytes? {
    let line = input.takeLine()
    guard (line ?? input).count <= limit else { throw Self.malformed }
    guard let line else { return nil }
    let content = line.withoutLineEnd
    guard allowsBareNewlines || content.count == line.count - 2, !content.contains(.carriageReturn) else {
      throw Self.malformed
    }
    return content
  }

  private static func chunkSize(_ line: Bytes) throws(HTTPError) -> Int {
    let digits = line.prefix { $0 != UInt8(ascii: ";") }.trimmed
    guard digits.startIndex == 0, digits.first?.hexValue != nil, let size = Int(digits.text, radix: 16)
    else { throw malformed }
    return size
  }
}
