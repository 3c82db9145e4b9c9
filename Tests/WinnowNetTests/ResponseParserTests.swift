import Testing
import WinnowCore
import WinnowHTTP

struct ResponseParserTests {
  /// Each head with its framing, then the content of the body, or the fault.
  private func read(_ pieces: [ArraySlice<UInt8>]) -> String {
    var parser = ResponseParser()
    var (account, isInBody, reader) = ("", false, ResponseBodyReader?.none)
    func take(_ bytes: Span<UInt8>) throws(ResponseParser.Fault) {
      var offset = 0
      while !isInBody, let head = try parser.read(bytes, from: &offset) {
        let framing = try ResponseParser.framing(of: head)
        let fields = head.headers.fields.map { " \($0.name.text)=\($0.value.text)" }.joined()
        account += "[\(head.status) \(head.phrase) \(framing)\(fields)]"
        (isInBody, reader) = (head.status >= 200, ResponseBodyReader(framing))
      }
      try reader?.read(bytes.extracting(offset...)) { account += Array(copying: $0).text }
    }
    do throws(ResponseParser.Fault) {
      for piece in pieces { try piece.withSpan(take) }
    } catch {
      return "\(account)!\(error.description)"
    }
    return account + (reader?.isFinished == true ? "." : "")
  }

  private static let ok = "HTTP/1.1 200 OK\r\n"

  private static let cases: [(input: String, account: String)] = [
    (ok + "Content-Length: 2\r\n\r\nhi!", "[200 OK length(2) Content-Length=2]hi."),
    (ok + "Content-Length: 2, 2\r\n\r\nh", "[200 OK length(2) Content-Length=2, 2]h"),
    ("HTTP/1.0 404\nA : 1\nB: 2\n\t3\n\n", "[404  none A=1 B=2 3]"),
    ("HTTP/1.1 103 Hints\r\nLink: a\r\n\r\n" + ok + "\r\n", "[103 Hints none Link=a][200 OK none]"),
    ("HTTP/1.1 200 a\u{1B}b\r\n\r\n", "[200 OK none]"),
    (
      ok + "Transfer-Encoding: chunked\r\nContent-Length: 9\r\n\r\n2;a\r\nhi\n0\r\nT: 1\r\n\r\n",
      "[200 OK chunked Transfer-Encoding=chunked Content-Length=9]hi."
    ),
    (
      ok + "Transfer-Encoding: chunked\r\n\r\nzz\r\n",
      "[200 OK chunked Transfer-Encoding=chunked]!the response's chunks are malformed"
    ),
    (ok + "Transfer-Encoding: gzip\r\n\r\n", "!the response has an unknown transfer coding"),
    (ok + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "!the response's Content-Length is not one number"),
    (ok + "Content-Length : 1\r\n\r\n", "!a response header is malformed"),
    (ok + "Content-Length: 1\r\n 2\r\n\r\n", "!a response header is malformed"),
    (ok + "A: 1\r2\r\n\r\n", "!a response header is malformed"),
    (ok + " folded\r\n\r\n", "!a response header is malformed"),
    ("HTTP/2 200\r\n\r\n", "!the status line is malformed"),
    ("HTTP/1.1 099 Low\r\n\r\n", "!the status line is malformed"),
    ("HTTP/1.1 2000\r\n\r\n", "!the status line is malformed"),
  ]

  @Test func everySplitGivesTheExpectedResult() {
    for (input, account) in Self.cases {
      let bytes = Array(input.utf8)
      let splits = (0...bytes.count).map { [bytes[..<$0], bytes[$0...]] } + [bytes.indices.map { bytes[$0...$0] }]
      #expect(Set(splits.map(read)) == [account], "\(input.debugDescription)")
    }
  }

  @Test func aLineWithoutEndIsRefused() {
    let bytes = Array(Self.ok.utf8) + repeatElement(UInt8(ascii: "a"), count: 257 << 10)
    #expect(read([bytes[...]]) == "!the response head is too large")
  }

  @Test func everyKnownNameIsRecognisedAndHasItsOwnBit() {
    for name in HeaderName.allCases {
      let headers = Headers([name.spelling.description.uppercased(): "1"])
      #expect(HeaderName.allCases.filter(headers.contains) == [name])
    }
  }
}
