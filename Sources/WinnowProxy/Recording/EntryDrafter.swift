import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHAR
import WinnowHTTP

/// Makes a capture into an entry that holds no secrets. For one thread.
final class EntryDrafter {
  private let decoder = BodyFilter()

  func draft(of capture: Capture) -> HARDraft {
    let (gateway, request) = (capture.gateway, capture.request)
    let masking = gateway.masking
    let path = request.path.first == .slash ? request.path.dropFirst(gateway.basePath.count) : []
    let query = request.query.isEmpty ? "" : "?" + masking.query(request.query.text)
    let maskedPath = masking.path(path.withoutSessionParameters, contract: capture.match.name)
    var draft = HARDraft(
      started: capture.started, method: request.method,
      url: gateway.upstream.description + maskedPath.text + query)
    let masker = BodyMasker(masking, filter: decoder.filter)
    // Whatever their names, the headers that the proxy adds are its credentials.
    draft.request.headers = request.headers.fields.map { field in
      let isLent = gateway.addedNames.contains(field.name.lowercased)
      return (field.name.text, isLent ? SecretNames.mask : masking.header(field.name.text, field.value.text))
    }
    if request.hasBody {
      let body = capture.isRequestBodyWhole ? decoded(capture.requestBody, under: request.headers, of: gateway) : nil
      draft.request.body = body.flatMap { masker.requestBody($0, of: request, match: capture.match) }
      if draft.request.body == nil {
        draft.request.comment = "The body is left out, since its secrets cannot be masked."
      }
    }
    (draft.wait, draft.receive, draft.response.comment) = (capture.wait, capture.receive, capture.cut)
    if let head = capture.response {
      (draft.status, draft.statusText) = (head.status, head.phrase)
      draft.response.headers = head.headers.fields.map { ($0.name.text, masking.header($0.name.text, $0.value.text)) }
      draft.response.body = decoded(capture.responseBody, under: head.headers, of: gateway, isCut: capture.cut != nil)
        .flatMap {
          masker.responseBody($0, of: head, match: capture.match, isCut: capture.cut != nil)
        }
      if draft.response.body == nil {
        draft.response.comment =
          (capture.cut.map { $0 + " " } ?? "") + "It is left out, since its secrets cannot be masked."
      }
    }
    var note = HARNote(upstream: gateway.upstream.description, mount: gateway.mount?.name)
    note.operation = GraphQL.operationName(urlQuery: request.query, body: capture.requestBody)
    (note.isLookup, note.isIncomplete) = (capture.isLookup, draft.response.comment != nil)
    draft.note = note
    return draft
  }

  /// Without its coding, and as UTF-8 if it is JSON. Nil if that cannot be had within the limit.
  private func decoded(_ body: [UInt8], under headers: Headers, of gateway: Gateway, isCut: Bool = false) -> [UInt8]? {
    guard !body.isEmpty else { return body }
    // A stream is compressed as it goes, so its start can be read alone.
    if isCut, ContentCoding(headers) == .gzip {
      var text: [UInt8] = []
      let reader = try? GzipReader()
      reader?.append(body)
      try? reader?.read(upTo: Capture.responseBodyLimit, into: &text)
      return text
    }
    var limits = Settings().limits
    limits.jsonBody = Capture.responseBodyLimit
    var buffer = BodyBuffer(declaredLength: nil, budget: MemoryBudget(), limits: limits)
    guard (try? buffer.adopt(body)) != nil else { return nil }
    let type = headers[.contentType] ?? []
    let job = FilterJob(
      body: buffer, coding: ContentCoding(headers), charset: type.isJSONMediaType ? Charset(contentType: type) : nil,
      contract: nil, options: gateway.snapshot.options)
    return try? decoder.decode(job).json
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
