import WinnowCore
import WinnowEngine

extension MaskedExchange {
  /// Those that curl writes itself, or that describe bytes which masking has changed.
  private static let headersLeftToCurl: Set = [
    "accept-encoding", "connection", "content-digest", "content-encoding", "content-length", "content-md5", "expect",
    "host", "keep-alive", "transfer-encoding",
  ]

  /// A command that repeats the request. It is printable ASCII, and means the same to sh, bash, zsh and fish.
  func curlCommand(_ url: String, _ requestHeaders: [Field]) -> String {
    let method = kept.record.method
    var lines = ["curl --globoff " + url.shellWord]
    var body: String?
    switch requestBody {
    case .none, .hidden: break
    case .json(let json): body = (try? JSONNode(json: json, file: ""))?.serialized.text
    case .form(let form): body = form
    }
    if method != "GET" || body != nil { lines.append(method == "HEAD" ? "--head" : "--request " + method.shellWord) }
    if requestHeaders.value(of: "accept-encoding")?.contains("gzip") == true { lines.append("--compressed") }
    for header in requestHeaders where !Self.headersLeftToCurl.contains(header.name.lowercased()) {
      lines.append("--header " + (header.name + (header.value.isEmpty ? ";" : ": " + header.value)).shellWord)
    }
    // Unlike --data, this never takes a leading @ for a file's name.
    if let body { lines.append("--data-raw " + body.shellWord) }
    return lines.joined(separator: " \\\n  ")
  }
}

extension String {
  /// A terminal acts on control characters even between quotes, and fish reads backslashes there. So neither stands there.
  package var shellWord: String {
    var word = "'"
    for byte in utf8 {
      switch byte {
      case UInt8(ascii: "'"), .backslash: word += "'\\\(Unicode.Scalar(byte))'"
      case 0x20..<0x7F: word.unicodeScalars.append(Unicode.Scalar(byte))
      default: word += #"'"$(printf '\\#(String(byte, radix: 8))')"'"#
      }
    }
    return word + "'"
  }
}
