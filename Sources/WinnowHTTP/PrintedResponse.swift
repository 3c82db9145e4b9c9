import WinnowCore

/// A response as `curl -i` prints it.
package struct PrintedResponse {
  package private(set) var head = ResponseHead(status: 200)
  package let body: [UInt8]

  /// Nil unless the text begins with a status line. Interim heads, and those of redirects that curl followed, are skipped.
  package init?(_ text: [UInt8]) throws(ResponseParser.Fault) {
    var rest = text.dropFirst(text.starts(with: "\u{FEFF}".utf8) ? 3 : 0)
    guard rest.starts(with: "HTTP/".utf8) else { return nil }
    while rest.starts(with: "HTTP/".utf8) {
      var (parser, found) = (ResponseParser(), ResponseHead?.none)
      // curl prints the heads of every version in the form of HTTP/1.
      rest = rest.drop { $0 != .space }
      var start = Array("HTTP/1.1".utf8)
      while found == nil {
        let line = rest.prefix { $0 != .newline }
        rest = rest.dropFirst(line.count + 1)
        found = try (exchange(&start, with: []) + line + [.newline]).withSpan { line throws(ResponseParser.Fault) in
          try parser.add(line)
        }
      }
      head = found ?? head
    }
    body = Array(rest)
    // With --compressed, curl decodes the body and prints the header all the same.
    if !body.starts(with: [0x1F, 0x8B]) { head.headers.remove(.contentEncoding) }
  }
}
