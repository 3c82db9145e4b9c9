import Foundation
import WinnowCore
import WinnowEngine

/// One request and its response, as a browser or a debugging proxy recorded them (HAR 1.2).
package struct HAREntry: Sendable {
  package struct Message: Sendable {
    /// Without the pseudo-headers of HTTP/2.
    package let headers: [(name: String, value: String)]
    /// Empty if the archive does not say.
    package let mediaType: String
    /// Without any content coding. Nil if it was not recorded.
    package let body: [UInt8]?
    /// Whether the archive has the body as text, which is UTF-8 whatever charset it came in.
    package let isText: Bool
    /// Whether there was a body, which the archive does not have.
    package let lacksBody: Bool

    fileprivate init(_ node: JSONNode?, content: JSONNode?) {
      headers = (node?["headers"]?.items ?? []).compactMap { header in
        guard let name = header["name"]?.string, !name.hasPrefix(":") else { return nil }
        return (name, header["value"]?.string ?? "")
      }
      let recorded = content?["mimeType"]?.string.flatMap { $0 == "x-unknown" ? nil : $0 }
      mediaType = headers.first { $0.name.lowercased() == "content-type" }?.value ?? recorded ?? ""
      let isEncoded = content?["encoding"]?.string?.lowercased() == "base64"
      body = content?["text"]?.string.flatMap { text in
        // Some tools break it into lines.
        isEncoded ? Data(base64Encoded: Data(text.utf8.filter { $0 > .space })).map(Array.init) : Array(text.utf8)
      }
      isText = !isEncoded
      let declared = headers.first { $0.name.lowercased() == "content-length" }?.value
      lacksBody =
        body?.isEmpty != false && [content?["size"]?.number, declared].contains { $0.flatMap { Int($0) } ?? 0 > 0 }
        || body == nil && content?["comment"]?.string?.isEmpty == false
    }
  }

  /// In upper case.
  package let method: String
  package let url: String
  /// Zero for a request that got no answer.
  package let status: Int
  package let statusText: String
  package let note: HARNote?
  package let request: Message
  package let response: Message
  /// Where the entry begins.
  package let position: SourcePosition

  /// Nil for what has no request.
  init?(_ entry: JSONNode, at position: SourcePosition) {
    guard let url = entry["request"]?["url"]?.string else { return nil }
    self.url = url
    self.position = position
    method = entry["request"]?["method"]?.string?.uppercased() ?? "GET"
    status = entry["response"]?["status"].flatMap { $0.number ?? $0.string }.flatMap { Int($0) } ?? 0
    statusText = entry["response"]?["statusText"]?.string ?? ""
    note = HARNote(entry[HARNote.key])
    request = Message(entry["request"], content: entry["request"]?["postData"])
    response = Message(entry["response"], content: entry["response"]?["content"])
  }

  /// The status that the response's body belongs to. With a 304, browsers record the cached body of the 200.
  package var statusOfBody: Int { status == 304 && response.body?.isEmpty == false ? 200 : status }

  /// The scheme, host and port, and the path with its query, as they were sent. Nil unless the URL is HTTP or HTTPS.
  package var address: (origin: String, target: String)? {
    // Browsers leave brackets and the like in a query, and Foundation would then escape its escapes too.
    let bytes = url.utf8.prefix { $0 != UInt8(ascii: "#") }
    let start = bytes.drop { $0 != .slash }.dropFirst(2).drop { $0 != .slash && $0 != UInt8(ascii: "?") }.startIndex
    guard let parts = URLComponents(string: Array(bytes[..<start]).text), let scheme = parts.scheme?.lowercased(),
      scheme == "http" || scheme == "https", let host = parts.encodedHost
    else { return nil }
    let port = parts.port.flatMap { $0 == (scheme == "http" ? 80 : 443) ? nil : ":\($0)" } ?? ""
    let target = Array(bytes[start...]).text
    return ("\(scheme)://\(host.lowercased())\(port)", bytes[start...].first == .slash ? target : "/" + target)
  }
}
