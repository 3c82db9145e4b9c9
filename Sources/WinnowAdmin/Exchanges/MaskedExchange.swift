import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR
import WinnowHTTP

/// The messages of a kept exchange with their secrets masked, from which the page, curl and HAR forms are made.
struct MaskedExchange {
  typealias Field = HARDraft.Field

  enum RequestBody {
    case none
    case json([UInt8])
    /// Still encoded.
    case form(String)
    case hidden(why: String)
  }

  let kept: KeptExchange
  /// Still encoded.
  let query: String
  let requestHeaders: [Field]
  let requestBody: RequestBody
  let responseHeaders: [Field]
  let url: String

  /// - Parameter base: The URL at which clients reach the proxy.
  init(_ kept: KeptExchange, masker: Masker, base: String) {
    func fields(_ headers: Headers?) -> [Field] {
      (headers?.fields ?? []).map { ($0.name.text, masker.header($0.name.text, $0.value.text)) }
    }
    let transcript = kept.record.transcript
    self.kept = kept
    query = masker.query(transcript?.request.query ?? []).text
    (requestHeaders, responseHeaders) = (fields(transcript?.request.headers), fields(transcript?.responseHeaders))
    requestBody = transcript.map { Self.body(of: $0, in: kept, masker: masker) } ?? .none
    let path = kept.record.path.first == .slash ? kept.record.path.text : "/"
    url = base + path + (query.isEmpty ? "" : "?" + query)
  }

  private static func body(of transcript: Transcript, in kept: KeptExchange, masker: Masker) -> RequestBody {
    guard transcript.request.hasBody else { return .none }
    guard transcript.requestBody != nil else {
      return .hidden(why: "It is over \(Transcript.requestBodyLimit >> 10) KB, and was not kept.")
    }
    guard let body = kept.maskedRequestBody(by: masker) else {
      return .hidden(why: "It is neither JSON nor a form, so its secrets cannot be masked and it is not shown.")
    }
    return BodyMasker.beginsAsJSON(body) ? .json(body) : .form(body.text)
  }

  /// What the page shows of it, apart from the response's body.
  var details: JSONNode {
    var (json, form, note): (JSONNode?, JSONNode?, JSONNode?)
    switch requestBody {
    case .none: break
    case .json(let body): json = .string(body.text)
    case .form(let body): form = body.utf8.queryFields().node
    case .hidden(let why): note = .string(why)
    }
    return .object([
      "report": try? JSONNode(json: kept.fullReport.full, file: ""),
      "curl": kept.record.transcript.map { _ in .string(curlCommand) }, "query": query.utf8.queryFields().node,
      "requestHeaders": requestHeaders.node, "requestJSON": json, "requestForm": form, "requestNote": note,
      "responseHeaders": responseHeaders.node, "hasBody": .bool(kept.hasBody), "isChanged": .bool(kept.isChanged),
    ])
  }
}

extension [MaskedExchange.Field] {
  func value(of name: String) -> String? { first { $0.name.lowercased() == name }?.value }
}
