import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR
import WinnowHTTP

/// Makes a capture into an entry that holds no secrets. For one thread.
final class EntryDrafter {
  private let decoder = BodyFilter()

  /// The key lives as long as the process, and is never stored.
  private static let mask = Mask.keyed(.random(in: 0 ... .max))
  private static let leftOut = "The body is left out, since its secrets cannot be masked."

  func draft(of capture: Capture) -> HARDraft {
    let (service, request) = (capture.service, capture.request)
    let masking = Masker(service.snapshot.options.masker.rules, mask: Self.mask)
    let path =
      request.path.first == .slash ? request.path.dropFirst(service.basePath.count).withoutSessionParameters : []
    let query = request.query.isEmpty ? "" : "?" + masking.query(request.query).text
    let maskedPath = masking.path(path, contract: capture.match.name) ?? path
    var draft = HARDraft(
      started: capture.started, method: request.method,
      url: service.upstream.description + maskedPath.text + query)
    let masker = BodyMasker(masking, filter: decoder.filter)
    // Whatever their names, the headers that the proxy adds are its credentials.
    draft.request.headers = request.headers.fields.map { field in
      let isLent = service.addedNames.contains(field.name.lowercased)
      return (field.name.text, isLent ? Mask.stars : masking.header(field.name.text, field.value.text))
    }
    let requestBody =
      capture.isRequestBodyWhole ? decoded(capture.requestBody, under: request.headers) : nil
    if request.hasBody {
      draft.request.body = requestBody.flatMap {
        masker.requestBody($0, of: request, match: capture.match, status: capture.response?.status)
      }
      if draft.request.body == nil {
        draft.request.comment = Self.leftOut
      }
    }
    (draft.wait, draft.receive, draft.response.comment) = (capture.wait, capture.receive, capture.cut)
    if let head = capture.response {
      (draft.status, draft.statusText) = (head.status, masking.text(head.phrase))
      draft.response.headers = head.headers.fields.map { ($0.name.text, masking.header($0.name.text, $0.value.text)) }
      let whole = capture.cut == nil ? decoded(capture.responseBody, under: head.headers) : nil
      if whole == nil, capture.cut == nil { draft.response.comment = "The body cannot be decoded to its end." }
      draft.response.body = (whole ?? start(of: capture.responseBody, under: head.headers)).flatMap {
        masker.responseBody($0, of: head, match: capture.match, isCut: whole == nil)
      }
      if draft.response.body == nil {
        draft.response.comment = [draft.response.comment, Self.leftOut].compactMap(\.self).joined(separator: " ")
      }
    }
    var note = HARNote(upstream: service.upstream.description, mount: service.mount?.name)
    let content = RequestContent(target: request.target[...], body: requestBody ?? [])
    let arguments = content.arguments.flatMap { decoder.filter.masked($0.serialized, by: masking) }
    (note.operation, note.arguments) = (content.operation, arguments.flatMap { try? JSONNode(json: $0, file: "") })
    if note.operation?.withBytes(masking.holdsKnownSecret) == true { note.operation = nil }
    (note.isLookup, note.isIncomplete) = (capture.isLookup, draft.response.comment != nil)
    draft.note = note
    return draft
  }

  /// As much as can be read of a body that is not whole.
  private func start(of body: [UInt8], under headers: Headers) -> [UInt8]? {
    guard ContentCoding(headers) != .identity else { return body }
    guard ContentCoding(headers) == .gzip, let reader = try? GzipReader() else { return nil }
    var text: [UInt8] = []
    reader.append(body)
    try? reader.read(upTo: Capture.responseBodyLimit, into: &text)
    return text
  }

  private func decoded(_ body: [UInt8], under headers: Headers) -> [UInt8]? {
    decoder.decoded(body, under: headers, limit: Capture.responseBodyLimit)
  }
}

extension ArraySlice<UInt8> {
  /// A path without parameters such as `;jsessionid=`.
  var withoutSessionParameters: ArraySlice<UInt8> {
    guard contains(UInt8(ascii: ";")) else { return self }
    let segments = split(separator: .slash, omittingEmptySubsequences: false).map { segment in
      let parts = segment.split(separator: UInt8(ascii: ";"), omittingEmptySubsequences: false)
      let kept = parts.dropFirst().filter { !SecretNames().contains($0.prefix { $0 != UInt8(ascii: "=") }.text) }
      return (parts.prefix(1) + kept).joined(separator: [UInt8(ascii: ";")])
    }
    return ArraySlice(segments.joined(separator: [.slash]))
  }
}
