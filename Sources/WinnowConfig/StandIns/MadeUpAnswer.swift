import Foundation
import WinnowEngine
import WinnowHTTP

/// A route's `respond`, or what `mock` or the live page puts in its place.
package struct MadeUpAnswer: Sendable {
  /// A body, and the type that it has unless a header gives another.
  struct Content: Sendable {
    let mediaType: String
    let bytes: [UInt8]

    /// A value as YAML writes it: a string is the body itself, and anything else is JSON.
    init(_ value: JSONNode) { self.init(value.string.map { Array($0.utf8) } ?? value.serialized) }

    init(_ bytes: [UInt8], mediaType: String? = nil) {
      self.bytes = bytes
      let isJSON = { (try? JSONNode(json: bytes, file: "")) != nil }
      self.mediaType = mediaType ?? (isJSON() ? "application/json" : "text/plain; charset=utf-8")
    }
  }

  private static let mediaTypes = [
    "json": "application/json", "ndjson": "application/x-ndjson", "jsonl": "application/x-ndjson", "html": "text/html",
    "xml": "application/xml", "csv": "text/csv", "png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg",
    "svg": "image/svg+xml", "pdf": "application/pdf",
  ]

  /// Nil leaves it to the document.
  package private(set) var status: Int?
  private var headers = Headers()
  /// With neither, the body comes from the contract.
  private var content: Content?
  private var file: URL?

  package init(status: Int? = nil) { self.status = status }

  init(_ setting: Field, store: DocumentStore) throws(Problem) {
    guard setting.node.members != nil else { throw setting.problem("expected a mapping such as {status: 503}") }
    try setting.requireKeys(among: ["status", "headers", "body", "file"])
    status = try setting["status"]?.integer(in: 200...599)
    if let headers = setting["headers"] { try add(headers) }
    if let file = setting["file"] {
      guard setting["body"] == nil else { throw setting.problem("give body or file, not both") }
      let url = file.file(at: try file.word())
      store.watch(url)
      let bytes = try file.parsed { _ throws(Problem) in try [UInt8](contentsOf: url) }
      (content, self.file) = (Content(bytes), url)
    } else if let body = setting.node["body"], !body.isLeftEmpty {
      content = Content(body)
    }
    if let status, ResponseHead(status: status).forbidsBody, content?.bytes.isEmpty == false {
      throw setting.problem("a \(status) has no body")
    }
  }

  /// - Parameter mock: Nil if no contract describes the request.
  func reply(by mock: MockAnswer?) throws(HTTPError) -> (head: ResponseHead, body: [UInt8]) {
    var (head, content) = (ResponseHead(status: status ?? 200, headers: headers), content)
    if let file {
      guard let bytes = try? [UInt8](contentsOf: file) else {
        throw HTTPError(501, "The route's respond.file cannot be read.")
      }
      content = Content(bytes, mediaType: Self.mediaTypes[file.pathExtension.lowercased()])
    } else if content == nil, let mock {
      (head.status, content) = try mock.answer(withStatus: status)
    }
    if let content, !head.forbidsBody, !headers.contains(.contentType) {
      head.headers.add(.contentType, content.mediaType)
    }
    // An app must see the real answer again as soon as the route is gone.
    if !headers.contains(.cacheControl) { head.headers.add(.cacheControl, "no-store") }
    return (head, content?.bytes ?? [])
  }

  private mutating func add(_ headers: Field) throws(Problem) {
    guard let members = headers.node.members else { throw headers.problem("expected a mapping of names to values") }
    for member in members {
      for item in member.value.items ?? [member.value] {
        let field = headers.child(member.key, item)
        let value = try field.word()
        guard Headers.accepts(name: member.key, value: value) else {
          throw field.problem("not a header: a name is one word, and a value one line")
        }
        self.headers.add(member.key, value)
      }
    }
  }
}
