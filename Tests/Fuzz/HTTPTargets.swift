@testable import WinnowConfig
@testable import WinnowCore
@testable import WinnowEngine
@testable import WinnowExchange
@testable import WinnowHTTP

/// A stream of requests reads the same however it is split.
func fuzzRequest(_ input: [UInt8]) {
  let whole = requests(in: input, pieceSize: max(input.count, 1))
  check(whole == requests(in: input, pieceSize: 1 + input.count % 7), "the result depends on the split")
}

/// Each head and body that was read, then the status of the refusal if there was one.
private func requests(in stream: [UInt8], pieceSize: Int) -> [UInt8] {
  var transcript: [UInt8] = []
  var parser = RequestParser()
  var decoder = BodyDecoder(.none)
  var pending: [UInt8] = []

  func consume(_ input: inout Bytes) throws {
    while true {
      while let piece = try decoder.next(from: &input) { transcript += piece }
      guard decoder.isFinished, let head = try parser.parse(&input, limit: 512) else { return }
      check(!head.target.contains { $0 <= 0x20 }, "a target holds a space or a control")
      checkLines(of: head.headers)
      transcript += head.method.utf8 + head.target
      head.headers.write(to: &transcript)
      decoder = BodyDecoder(head.framing)
    }
  }

  do {
    for start in stride(from: 0, to: stream.count, by: pieceSize) {
      pending += stream[start...].prefix(pieceSize)
      pending = try pending.withBytes { buffer in
        var rest = buffer
        try consume(&rest)
        return Array(rest)
      }
    }
  } catch {
    transcript += "\((error as? HTTPError)?.status ?? 0)".utf8
  }
  return transcript
}

/// Whatever the upstream's header lines hold, rewriting them gives whole lines again.
func fuzzHeaders(_ input: [UInt8]) {
  var parser = ResponseParser()
  var parsed: ResponseHead?
  for line in [Array("HTTP/1.1 200 OK".utf8)] + input.split(separator: 0x0A).map(Array.init) + [[]] {
    do { parsed = try (line + [0x0D, 0x0A]).withSpan { try parser.add($0) } } catch { return }
    if parsed != nil { break }
  }
  guard let head = parsed, let upstream = try? BaseURL("https://up.example/v1") else { return }
  _ = try? ResponseParser.framing(of: head)

  var headers = head.headers
  let address = PublicAddress(RequestHead(method: "GET", target: [.slash], headers: headers), publicURL: nil)
  URLMapping(from: ServiceMap(.init(upstream)), to: address).apply(to: &headers, answering: [.slash])
  _ = CookieMapping(
    services: ServiceMap(.init(upstream)), address: address, removesSecure: input.count.isMultiple(of: 2)
  ).apply(
    to: &headers)
  let tags = EntityTags(revision: "0123abcd")
  if let sent = tags.unmapConditions(in: &headers, isRead: true) { tags.restoreTag(in: &headers, from: sent) }
  tags.mapTag(in: &headers)
  headers.rewrite(.contentType) { $0.isJSONMediaType ? Charset.relabelledAsUTF8($0) : nil }
  check(headers.count(of: .setCookie) == head.headers.count(of: .setCookie), "cookies were merged or lost")
  headers.removeByteRange()
  _ = headers.passHop(ofMethod: "OPTIONS")
  headers.removeHopByHop()
  checkLines(of: headers)
}

private func checkLines(of headers: Headers) {
  var wire: [UInt8] = []
  headers.write(to: &wire)
  let breaks = wire.count { $0 == 0x0D || $0 == 0x0A || $0 == 0 }
  check(breaks == 2 * headers.fields.count, "a header value breaks its line")
}
