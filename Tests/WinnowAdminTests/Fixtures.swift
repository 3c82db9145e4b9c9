import Foundation
import WinnowEngine
import WinnowTestSupport

/// Books whose second has no title, behind a contract that wants one.
enum Library {
  static let settings = """
    routes:
      - match: GET /books
        schema:
          type: array
          items:
            required: [title]
            properties: {title: {type: string}, pin: {format: password}, apiToken: {type: integer}}

    """
  static let cleanBody = #"[{"title":"Emma"}]"#
  static let dirtyBody = #"[{"title":"Em\u202ema","pin":"hunter2","apiToken":"hunter2"},{"note":"private"}]"#

  /// Answers with the clean body if the query says `clean`.
  static func upstream() throws -> ScriptedUpstream {
    try ScriptedUpstream { request, connection in
      try connection.reply(json: request.target.contains("clean") ? cleanBody : dirtyBody)
    }
  }
}

extension WinnowProcess {
  /// An exchange is recorded after its answer is sent, so a test that has the answer may still have to wait.
  func summary(afterRequests count: Int) throws -> JSONNode {
    var summary = JSONNode.null
    try eventually("\(count) requests are counted") {
      summary = try adminRequest("GET /summary").json
      return summary["requests"]?.number == String(count)
    }
    return summary
  }
}

extension Message {
  var json: JSONNode { get throws { try JSONNode(json: body, file: "body") } }
}

extension JSONNode {
  /// Each item's values under the keys, joined by spaces.
  func rows(_ keys: String...) -> [String] {
    (items ?? []).map { item in keys.map { item[$0]?.string ?? item[$0]?.number ?? "-" }.joined(separator: " ") }
  }
}
