import Testing

@testable import WinnowHTTP

struct RequestParserTests {
  /// What a server makes of some input: a line for each request with its body, then any refusal's status.
  private func read(_ pieces: some Sequence<ArraySlice<UInt8>>) -> String {
    var (parser, decoder) = (RequestParser(), BodyDecoder(.none))
    var (waiting, account) = ([UInt8](), [UInt8]())
    for piece in pieces {
      do {
        waiting = try (waiting + piece).withBytes { all in
          var rest = all
          while true {
            if let content = try decoder.next(from: &rest) {
              account += content
            } else if decoder.isFinished, let head = try parser.parse(&rest, limit: 200) {
              let fields = head.headers.fields.map { "\($0.name.text)=\($0.value.text)" }.joined(separator: ",")
              account += "[\(head.method) \(head.target.text) \(fields)]".utf8
              decoder = BodyDecoder(head.framing)
            } else {
              return Array(rest)
            }
          }
        }
      } catch {
        return account.text + "!\((error as? HTTPError)?.status ?? 0)"
      }
    }
    return account.text
  }

  private static let post = "POST / HTTP/1.1\r\nHost: a\r\n"
  private static let chunked = post + "Transfer-Encoding: Chunked\r\n\r\n"
  private static let chunkedHead = "[POST / Host=a,Transfer-Encoding=Chunked]"

  private static let cases: [(input: String, account: String)] =
    [
      ("\r\nGET /a?b HTTP/1.1\r\nhost:\ta \r\nX:\r\n\r\n", "[GET /a?b host=a,X=]"),
      ("GET / HTTP/1.0\n\nGET /b HTTP/1.0\r\n\r\n", "[GET / ][GET /b ]"),
      ("GET HTTP://b:1?q HTTP/1.1\r\nHost: a\r\n\r\n", "[GET /?q Host=b:1]"),
      (post + "Content-Length: 02\r\n\r\nhiGET / HTTP/1.0\r\n\r\n", "[POST / Host=a,Content-Length=02]hi[GET / ]"),
      (
        chunked + "1 ;a=b\r\nh\r\n0A\r\n0123456789\r\n0\r\nT: 1\r\n\r\nGET / HTTP/1.0\r\n\r\n",
        chunkedHead + "h0123456789[GET / ]"
      ),
      (chunked + "1\r\nhi\r\n", chunkedHead + "h!400"),
      (post + "X: " + String(repeating: "a", count: 200), "!431"),
      ("PRI * HTTP/2.0\r\n\r\n", "!505"),
    ]
    + ["1\nh", "+1\r\n", "-1\r\n", "0x1\r\n", " 1\r\n", "\r\n", "1;a\rb\r\n", "ffffffffffffffffff\r\n"].map {
      (chunked + $0, chunkedHead + "!400")
    }
    + [
      "Content-Length: 1\r\nTransfer-Encoding: chunked", "Content-Length: 1\r\nContent-Length: 1", "Content-Length: +1",
      "Content-Length: 1, 1", "Content-Length:", "Content-Length: 99999999999999999999", "Content-Length : 1",
      "Transfer-Encoding: gzip, chunked", "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked", "A: 1\r\n folded",
      "A: 1\r2", "A: \0", ": 1", "no colon", "Host: b",
    ].map { (post + $0 + "\r\n\r\n", "!400") }
    + [
      "GET / HTTP/1.1", "GET / HTTP/1.1\r\nHost: a/b", "GET  / HTTP/1.0", "GET /a b HTTP/1.0", "GET /#a HTTP/1.0",
      "GET /\u{7F} HTTP/1.0", "GET a HTTP/1.0", "GET * HTTP/1.0", "GET /", "GET http://u@b/ HTTP/1.0",
      "POST / HTTP/1.0\r\nTransfer-Encoding: chunked",
    ].map { ($0 + "\r\n\r\n", "!400") }

  @Test func everySplitGivesTheExpectedResult() {
    for (input, account) in Self.cases {
      let bytes = Array(input.utf8)
      let splits = (0...bytes.count).map { [bytes[..<$0], bytes[$0...]] } + [bytes.indices.map { bytes[$0...$0] }]
      #expect(Set(splits.map(read)) == [account], "\(input.debugDescription)")
    }
  }

  @Test func damagedInputReadsTheSameInAnyPieces() {
    var state: UInt64 = 7
    func random(below limit: Int) -> Int {
      state = state &* 6_364_136_223_846_793_005 &+ 1
      return Int(state >> 33) % limit
    }
    let likely = Array("\r\n \t:;,0f/\0\u{16}".utf8)
    for _ in 0..<2000 {
      var bytes = Array((Self.cases[random(below: 5)].input + Self.cases[random(below: 8)].input).utf8)
      for _ in 0...random(below: 2) { bytes[random(below: bytes.count)] = likely[random(below: likely.count)] }
      let cuts = ([0, bytes.count] + (0..<4).map { _ in random(below: bytes.count) }).sorted()
      #expect(
        read(zip(cuts, cuts.dropFirst()).map { bytes[$0..<$1] }) == read([bytes[...]]), "\(bytes.text.debugDescription)"
      )
    }
  }
}
