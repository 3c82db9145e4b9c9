import Foundation
import WinnowEngine
import WinnowHTTP

/// A route's `respond`.
package struct MadeUpAnswer: Sendable {
  /// A body, and the type that it has unless a header gives another.
  package struct Content: Sendable {
    package let mediaType: String
    package let bytes: [UInt8]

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

  package private(set) var head = ResponseHead(status: 200)
  /// Nil leaves the body to the document's example.
  package private(set) var content: Content?

  init(_ setting: Field, store: DocumentStore) throws(Problem) {
    guard setting.node.members != nil else { throw setting.problem("expected a mapping such as {status: 503}") }
    try setting.requireKeys(among: ["status", "headers", "body", "file"])
    head.status = try setting["status"]?.integer(in: 200...599) ?? 200
    if let headers = setting["headers"] { try add(headers) }
    if let file = setting["file"] {
      guard setting["body"] == nil else { throw setting.problem("give body or file, not both") }
      let url = file.file(at: try file.word())
      store.watch(url)
      let bytes = try file.parsed { _ throws(Problem) in try [UInt8](contentsOf: url) }
      content = Content(bytes, mediaType: Self.mediaTypes[url.pathExtension.lowercased()])
    } else if let body = setting.node["body"], !body.isLeftEmpty {
      content = Content(body)
    }
    guard !head.forbidsBody || content?.bytes.isEmpty != false else {
      throw setting.problem("a \(head.status) has no body")
    }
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
        head.headers.add(member.key, value)
      }
    }
  }
}
