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
    /// Without any content coding. Nil unless the archive has all of it.
    package let body: [UInt8]?
    /// Whether the archive has the body as text, which is UTF-8 whatever charset it came in.
    package let isText: Bool
    /// Whether there was a body, which the archive does not have.
    package let lacksBody: Bool

    fileprivate init(_ node: JSONNode?, content: JSONNode?, isPollys: Bool = false) {
      let headers: [(name: String, value: String)] = (node?["headers"]?.items ?? []).compactMap { header in
        guard let name = header["name"]?.string, !name.hasPrefix(":") else { return nil }
        return (name, header["value"]?.string ?? "")
      }
      func header(_ name: String) -> String? { headers.first { $0.name.lowercased() == name }?.value }
      let recorded = content?["mimeType"]?.string.flatMap { $0 == "x-unknown" ? nil : $0 }
      (self.headers, mediaType) = (headers, header("content-type") ?? recorded ?? "")
      let stored = HARBody(
        message: node, content: content, mediaType: mediaType.lowercased(),
        coding: header("content-encoding")?.lowercased() ?? "",
        declaredLength: header("content-length"), isPollys: isPollys)
      (body, isText) = (stored.bytes, stored.isText)
      lacksBody = body == nil ? stored.wasSent : body == [] && isText && stored.wasSent
    }
  }

  /// In upper case.
  package let method: String
  package let url: String
  /// Zero for a request that got no answer.
  package let status: Int
  package let statusText: String
  package let note: HARNote?
  private let startedDateTime: String?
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
    (note, startedDateTime) = (HARNote(entry[HARNote.key]), entry["startedDateTime"]?.string)
    request = Message(entry["request"], content: entry["request"]?["postData"])
    response = Message(entry["response"], content: entry["response"]?["content"], isPollys: entry["_order"] != nil)
  }

  package var started: Date? { startedDateTime.flatMap { try? Date($0, strategy: .iso8601) } }

  /// The request's body, or where winnow has masked its GraphQL, one that names the same operation.
  package var bodyNamingOperation: [UInt8] {
    guard let name = note?.operation, !name.contains(",") else { return request.body ?? [] }
    return JSONNode.object([name.hasPrefix("{") ? "query" : "operationName": .string(name)]).serialized
  }

  /// The status that the response's body belongs to. With a 304, browsers record the cached body of the 200.
  package var statusOfBody: Int { status == 304 && response.body?.isEmpty == false ? 200 : status }

  /// The scheme, host and port, and the path with its query, as they were sent. Nil unless the URL is HTTP or HTTPS.
  package var address: (origin: String, target: String)? {
    let parts = URLParts(url)
    guard let isSecure = parts.isSecure, !parts.hostAndPort.isEmpty else { return nil }
    let origin = (parts.scheme + "//".utf8 + parts.hostAndPort).map(\.lowercased).text
    let usualPort = isSecure ? ":443" : ":80"
    return (
      String(origin.dropLast(origin.hasSuffix(usualPort) ? usualPort.count : 0)),
      (parts.path.isEmpty ? "/" : parts.path.text) + parts.query.text
    )
  }
}
