import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Gives each part of a decoded body to the masker, as its format has them. Nil stands for a body that must be left out.
package struct BodyMasker {
  private let masker: Masker
  private let filter: Filter

  package init(_ masker: Masker, filter: Filter) { (self.masker, self.filter) = (masker, filter) }

  /// Only JSON and forms stay. A client often sends the schema that it gets back, so the response's secrets count too.
  package func requestBody(_ body: [UInt8], of request: RequestHead, match: Match, status: Int?) -> [UInt8]? {
    let answers = [status ?? 200, 200, 201].map {
      match.expectation(status: $0, mediaType: "application/json".utf8).contract
    }
    let contracts = (match.request?.bodyContracts ?? []) + answers.compactMap(\.self)
    if Self.beginsAsJSON(body) { return filter.masked(body, under: contracts, by: masker) }
    return body.isEmpty ? body : form(body, type: request.headers[.contentType] ?? [], under: contracts)
  }

  package func responseBody(_ body: [UInt8], of head: ResponseHead, match: Match, isCut: Bool) -> [UInt8]? {
    if body.isEmpty { return body }
    let type = head.headers[.contentType] ?? []
    // A document seldom declares every status and type under which the same secrets can come.
    let usualStatus = head.status / 100 == 2 ? 200 : head.status
    let items = [head.status, usualStatus].compactMap { match.itemContract(status: $0, mediaType: type) }
    let own = match.expectation(status: head.status, mediaType: type).contract
    let usual = match.expectation(status: usualStatus, mediaType: "application/json".utf8).contract
    let contracts = [own, usual].compactMap(\.self) + items.flatMap(\.all)
    let (format, stream) = (BodyFormat(contentType: type), StreamFormat(mediaType: type))
    // A part of a text can begin inside a secret.
    if head.isByteRange, format != .other || !contracts.isEmpty, !body.contains(0) { return nil }
    if stream == .events { return events(body, under: contracts, isCut: isCut) }
    let mayBeJSON = format == .json || Self.beginsAsJSON(body)
    if stream != nil || mayBeJSON && JSONLines.areFound(in: body) {
      return values(
        of: body, separator: stream == .sequence ? .recordSeparator : .newline, under: contracts, isCut: isCut)
    }
    if mayBeJSON { return isCut ? nil : json(body, under: contracts) }
    if let form = form(body, type: type, under: contracts) { return form }
    guard body.prefix(1024).contains(0) else { return text(body) }
    return body.withBytes(masker.holdsKnownSecret) ? nil : body
  }

  private func text(_ text: [UInt8]) -> [UInt8] { text.withBytes { masker.text($0) } ?? text }

  /// curl gives any body a form's type, so the body itself must look like one.
  private func form(_ body: [UInt8], type: ArraySlice<UInt8>, under contracts: [Contract]) -> [UInt8]? {
    let pairs = body.dropLast(body.last == .newline ? 1 : 0)
    guard type.mediaTypeEssence.equalsIgnoringCase("application/x-www-form-urlencoded"),
      pairs.contains(UInt8(ascii: "=")), pairs.allSatisfy({ $0 > .space && !$0.isAny(of: "{\"<") })
    else { return nil }
    let views = contracts.filter(\.hasSecrets).map(SchemaView.init)

    let fields = Set(pairs.queryFields(keepingPlus: true).map(\.name)).filter { name in
      views.contains { $0.isSecret(field: name) }
    }
    return masker.query(pairs, hiding: fields) + body[pairs.endIndex...]
  }

  /// What should be JSON and is not stays only if nothing suggests that it holds a secret.
  private func json(_ body: [UInt8], under contracts: [Contract]) -> [UInt8]? {
    if let masked = filter.masked(body, under: contracts, by: masker) { return masked }
    let mayHoldMembers = body.contains(.openBrace) || body.contains(.colon)
    let isSuspect =
      contracts.contains(where: \.hasSecrets) || body.contains(0) || body.contains(.backslash)
      || body.withBytes { masker.rules.names.contains($0) }
    return mayHoldMembers && isSuspect ? nil : text(body)
  }

  /// One line of a stream, or the data of one event.
  private func item(_ bytes: [UInt8], under contracts: [Contract]) -> [UInt8]? {
    Self.beginsAsJSON(bytes) ? json(bytes, under: contracts) : text(bytes)
  }

  private func values(of body: [UInt8], separator: UInt8, under contracts: [Contract], isCut: Bool) -> [UInt8] {
    var pieces = body.split(separator: separator, omittingEmptySubsequences: false)
    if isCut, body.last != .newline { pieces[pieces.count - 1] = [] }
    return Array(pieces.compactMap { item(Array($0), under: contracts) }.joined(separator: [separator]))
  }

  private func events(_ body: [UInt8], under contracts: [Contract], isCut: Bool) -> [UInt8] {
    body.withBytes { body in
      var (output, rest, scanner) = ([UInt8](), body, FrameScanner(.events))
      _ = rest.take(body.hasPrefix("\u{FEFF}") ? 3 : 0)
      while !rest.isEmpty, let length = scanner.end(in: rest) ?? (isCut ? nil : rest.count) {
        var data: [UInt8] = []
        let event = Event(rest.take(length), data: &data)
        guard !event.hasStrayJSON, let masked = item(data, under: contracts) else { continue }
        masked.withBytes { event.write(data: $0, to: &output) { masker.text($0) } }
      }
      return output
    }
  }

  package static func beginsAsJSON(_ body: [UInt8]) -> Bool { body.firstJSONByte?.isAny(of: "{[") == true }
}

extension [UInt8] {
  var firstJSONByte: UInt8? { dropFirst(starts(with: "\u{FEFF}".utf8) ? 3 : 0).first { !$0.isJSONSpace } }
}
