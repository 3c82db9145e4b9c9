import WinnowCore

/// Builds response heads from their lines.
package struct ResponseParser {
  /// What is wrong with a response, as a phrase for the log.
  package struct Fault: Error {
    package let description: String
  }

  private static let sizeLimit = 256 << 10

  private var head: ResponseHead?
  private var size = 0
  private var partOfLine: [UInt8] = []

  package init() {}

  /// Takes one line with its line end. Returns the head, interim or final, that a blank line completes.
  package mutating func add(_ line: Span<UInt8>) throws(Fault) -> ResponseHead? {
    // SAFETY: a head copies what it keeps of a line.
    try line.withBytes { line throws(Fault) in try add(line) }
  }

  /// Takes input that is cut anywhere, from `offset` to the end of the next head, or else all of it.
  package mutating func read(_ input: Span<UInt8>, from offset: inout Int) throws(Fault) -> ResponseHead? {
    while offset < input.count {
      partOfLine.append(input[offset])
      offset += 1
      guard partOfLine.last == .newline || partOfLine.count > Self.sizeLimit else { continue }
      let line = partOfLine
      partOfLine = []
      if let head = try line.withSpan({ line throws(Fault) in try add(line) }) { return head }
    }
    return nil
  }

  private mutating func add(_ line: Bytes) throws(Fault) -> ResponseHead? {
    size += line.count
    guard size <= Self.sizeLimit else { throw Fault(description: "the response head is too large") }
    let content = line.withoutLineEnd
    guard head != nil else {
      head = try Self.statusLine(content)
      return nil
    }
    guard let first = content.first else { return head.take() }
    guard
      first.isBlank ? head?.headers.unfold(content) == true : head?.headers.add(line: content, isResponse: true) == true
    else { throw Fault(description: "a response header is malformed") }
    return nil
  }

  /// The framing that a final head announces. `none` means that the body, if there is one, runs until the close.
  package static func framing(of head: ResponseHead) throws(Fault) -> RequestHead.Framing {
    var (chunkings, hasOtherCoding) = (0, false)
    head.headers.forEachMember(of: .transferEncoding) { coding in
      if coding.equalsIgnoringCase("chunked") {
        chunkings += 1
      } else if !coding.equalsIgnoringCase("identity") {
        hasOtherCoding = true
      }
    }
    guard chunkings < 2, !hasOtherCoding else {
      throw Fault(description: "the response has an unknown transfer coding")
    }
    if chunkings == 1 { return .chunked }
    guard let first = head.headers[.contentLength] else { return .none }
    if head.headers.count(of: .contentLength) == 1, let length = first.decimalValue { return .length(length) }
    let lengths = Set(head.headers.list(.contentLength).map(\.decimalValue))
    guard lengths.count == 1, let length = lengths.first ?? nil else {
      throw Fault(description: "the response's Content-Length is not one number")
    }
    return .length(length)
  }

  private static func statusLine(_ line: Bytes) throws(Fault) -> ResponseHead {
    guard line.count >= 12, line.hasPrefix("HTTP/1."), let status = line[9..<12].decimalValue, status >= 100,
      line.count == 12 || line[12].isBlank
    else { throw Fault(description: "the status line is malformed") }
    var head = ResponseHead(status: status)
    let reason = Bytes(rebasing: line.dropFirst(13))
    if reason.allSatisfy({ $0 >= 0x20 && $0 != 0x7F }) { head.reason = reason.text }
    return head
  }
}
