import Foundation
import WinnowCore
import WinnowEngine

/// An entry that is to be written (HAR 1.2). Whoever fills it in has masked its secrets.
package struct HARDraft {
  package typealias Field = (name: String, value: String)

  package struct Message {
    package var headers: [Field]
    /// Without any content coding. Nil if it is left out.
    package var body: [UInt8]?
    /// Why the body is not there, or not whole.
    package var comment: String?

    package init(headers: [Field] = [], body: [UInt8]? = nil, comment: String? = nil) {
      (self.headers, self.body, self.comment) = (headers, body, comment)
    }

    fileprivate func header(_ name: String) -> String { headers.first { $0.name.lowercased() == name }?.value ?? "" }

    fileprivate func headers(without names: [String]) -> JSONNode {
      headers.filter { !names.contains($0.name.lowercased()) }.node
    }
  }

  package let started: Date
  package let method: String
  package let url: String
  package var request = Message()
  /// Zero for a request that got no answer.
  package var status = 0
  package var statusText = ""
  package var response = Message()
  /// Until the response's head, and from there to its end.
  package var wait = Duration.zero
  package var receive = Duration.zero
  package var note: HARNote?

  package init(started: Date, method: String, url: String) {
    (self.started, self.method, self.url) = (started, method, url)
  }

  /// What stands before and after the entries of a file.
  package static func frame(creator version: String) -> (opening: [UInt8], closing: [UInt8]) {
    let opening = #"{"log":{"version":"1.2","creator":{"name":"winnow","version":"\#(version)"},"entries":["#
    return (Array(opening.utf8), Array("\n]}}\n".utf8))
  }

  /// Serialized entries, each on a line of its own, as they follow the opening or an earlier entry.
  package static func lines(of entries: some Sequence<[UInt8]>, areFirst: Bool) -> [UInt8] {
    entries.reduce(into: []) { output, entry in
      output.append(areFirst && output.isEmpty ? "\n" : ",\n")
      output += entry
    }
  }

  package var serialized: [UInt8] {
    func milliseconds(_ time: Duration) -> JSONNode {
      JSONNode(.number(String((time / .microseconds(1)).rounded() / 1000)))
    }
    return JSONNode.object([
      "startedDateTime": .string(started.ISO8601Format(Date.ISO8601FormatStyle(includingFractionalSeconds: true))),
      "time": milliseconds(wait + receive), "request": requestNode, "response": responseNode, "cache": .object([:]),
      "timings": .object(["send": .integer(0), "wait": milliseconds(wait), "receive": milliseconds(receive)]),
      HARNote.key: note?.node,
    ]).serialized
  }

  /// These do not describe a body that is decoded and masked.
  private static let framing = ["content-encoding", "content-length", "transfer-encoding"]

  private var requestNode: JSONNode {
    let posted = request.body.map {
      JSONNode.object(["mimeType": .string(request.header("content-type")), "text": .string($0.text)])
    }
    return .object([
      "method": .string(method), "url": .string(url), "httpVersion": .string("HTTP/1.1"), "cookies": .array([]),
      "headers": request.headers(without: Self.framing),
      "queryString": url.drop { $0 != "?" }.dropFirst().utf8.queryFields().node, "postData": posted,
      "headersSize": .integer(-1), "bodySize": .integer(-1), "comment": request.comment.map(JSONNode.string),
    ])
  }

  private var responseNode: JSONNode {
    let text = response.body?.withBytes { $0.offset(of: 0) == nil ? String(validating: $0, as: UTF8.self) : nil }
    let encoded = text == nil ? response.body.map { Data($0).base64EncodedString() } : nil
    let content = JSONNode.object([
      "size": .integer(response.body?.count ?? 0), "mimeType": .string(response.header("content-type")),
      "text": (text ?? encoded).map(JSONNode.string), "encoding": encoded.map { _ in .string("base64") },
      "comment": response.comment.map(JSONNode.string),
    ])
    return .object([
      "status": .integer(status), "statusText": .string(statusText), "httpVersion": .string("HTTP/1.1"),
      "cookies": .array([]), "headers": response.headers(without: method == "HEAD" ? [] : Self.framing),
      "content": content, "redirectURL": .string(response.header("location")), "headersSize": .integer(-1),
      "bodySize": .integer(-1),
    ])
  }
}

extension [HARDraft.Field] {
  package var node: JSONNode { .array(map { .object(["name": .string($0.name), "value": .string($0.value)]) }) }
}
