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
  /// Through the proxy.
  let url: String
  /// Nil if no upstream is set.
  let service: Settings?
  let errorText: String?

  /// - Parameter base: The URL at which clients reach the proxy.
  init(_ kept: KeptExchange, under snapshot: Snapshot, base: String) {
    let masker = snapshot.options.masker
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
    service = snapshot.withServices.map(\.settings).first {
      $0.mount?.name == kept.record.report.provenance?.service && $0.upstream != nil
    }
    errorText = transcript?.errorText(maskedBy: masker)
  }

  var upstreamURL: String? {
    let path = service?.mount?.removed(from: kept.record.path) ?? kept.record.path
    return service?.upstream.map {
      $0.url.description + (path.first == .slash ? path.text : "") + (query.isEmpty ? "" : "?" + query)
    }
  }

  /// Those that the proxy adds are its credentials, whatever their names.
  var upstreamHeaders: [Field] {
    let added = service?.upstream?.headers.map(\.name) ?? []
    return requestHeaders.filter { own in !added.contains { $0.lowercased() == own.name.lowercased() } }
      + added.map { ($0, Mask.stars) }
  }

  /// Whether its query or a body has the text, in either case. Only what the page may show counts.
  func holds(_ text: String) -> Bool {
    var parts =
      [query.percentDecoded, errorText ?? ""].map { Array($0.utf8) } + [kept.maskedBody(asItLeft: false) ?? []]
    if case .json(let body) = requestBody { parts.append(body) }
    if case .form(let form) = requestBody { parts.append(Array(form.percentDecoded.utf8)) }
    let escaped = Array(JSONNode.string(text).serialized.dropFirst().dropLast())
    let spellings = [Array(text.utf8), escaped, escaped.replacing("/".utf8, with: #"\/"#.utf8)].distinct
    return parts.contains { part in part.withBytes { spellings.contains(where: $0.holdsIgnoringCase) } }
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
    let report = kept.fullReport
    let issues = report.issues.map { $0.node.merging(.object(["value": $0.quotedValue.map(JSONNode.string)])) }
    return .object([
      "report": (try? JSONNode(json: report.full, file: ""))?.merging(.object(["issues": .array(issues)])),
      "curl": kept.record.transcript.map { _ in .string(curlCommand(url, requestHeaders)) },
      "upstreamURL": upstreamURL.map(JSONNode.string),
      "upstreamCurl": upstreamURL.map { .string(curlCommand($0, upstreamHeaders)) },
      "errorText": errorText.map(JSONNode.string), "query": query.utf8.queryFields().node,
      "requestHeaders": requestHeaders.node, "requestJSON": json, "requestForm": form, "requestNote": note,
      "responseHeaders": responseHeaders.node, "hasBody": .bool(kept.hasBody), "isChanged": .bool(kept.isChanged),
    ])
  }
}

extension [MaskedExchange.Field] {
  func value(of name: String) -> String? { first { $0.name.lowercased() == name }?.value }
}
