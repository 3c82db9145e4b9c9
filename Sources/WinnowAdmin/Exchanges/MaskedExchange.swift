import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowProxy

/// The messages of a kept exchange with their secrets masked, from which the page, curl and HAR forms are made.
struct MaskedExchange {
  struct Field {
    let name: String
    let value: String
  }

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
  init(_ kept: KeptExchange, masking: Masking, base: String) {
    func fields(_ headers: Headers?) -> [Field] {
      (headers?.fields ?? []).map { Field(name: $0.name.text, value: masking.header($0.name.text, $0.value.text)) }
    }
    let transcript = kept.record.transcript
    self.kept = kept
    query = masking.query(transcript?.request.query.text ?? "")
    (requestHeaders, responseHeaders) = (fields(transcript?.request.headers), fields(transcript?.responseHeaders))
    requestBody = transcript.map { Self.body(of: $0, in: kept, masking: masking) } ?? .none
    let path = kept.record.path.first == .slash ? kept.record.path.text : "/"
    url = base + path + (query.isEmpty ? "" : "?" + query)
  }

  private static func body(of transcript: Transcript, in kept: KeptExchange, masking: Masking) -> RequestBody {
    guard transcript.request.hasBody else { return .none }
    guard let body = transcript.requestBody else {
      return .hidden(why: "It is over \(Transcript.requestBodyLimit >> 10) KB, and was not kept.")
    }
    if let json = kept.maskedRequestJSON(masking.secrets) { return .json(json) }
    // curl gives any body this type, so the body itself must look like a form.
    let type = transcript.request.headers[.contentType]?.mediaTypeEssence ?? []
    guard type.equalsIgnoringCase("application/x-www-form-urlencoded"), body.contains(UInt8(ascii: "=")),
      body.allSatisfy({ $0 > .space && !"{\"<".utf8.contains($0) })
    else { return .hidden(why: "It is neither JSON nor a form, so its secrets cannot be masked and it is not shown.") }
    return .form(masking.query(body.text))
  }

  static func fields(ofQuery query: String) -> [Field] {
    query.split(separator: "&").map { pair in
      let parts = pair.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
        .map { $0.replacing("+", with: " ").percentDecoded }
      return Field(name: parts[0], value: parts.dropFirst().joined())
    }
  }

  /// What the page shows of it, apart from the response's body.
  var details: JSONNode {
    var (json, form, note): (JSONNode?, JSONNode?, JSONNode?)
    switch requestBody {
    case .none: break
    case .json(let body): json = .string(body.text)
    case .form(let body): form = Self.fields(ofQuery: body).node
    case .hidden(let why): note = .string(why)
    }
    return .object([
      "report": try? JSONNode(json: kept.fullReport.full, file: ""),
      "curl": kept.record.transcript.map { _ in .string(curlCommand) }, "query": Self.fields(ofQuery: query).node,
      "requestHeaders": requestHeaders.node, "requestJSON": json, "requestForm": form, "requestNote": note,
      "responseHeaders": responseHeaders.node, "hasBody": .bool(kept.hasBody), "isChanged": .bool(kept.isChanged),
    ])
  }
}

extension [MaskedExchange.Field] {
  var node: JSONNode { .array(map { .object(["name": .string($0.name), "value": .string($0.value)]) }) }

  func value(of name: String) -> String? { first { $0.name.lowercased() == name }?.value }
}
