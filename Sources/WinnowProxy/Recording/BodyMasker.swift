import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Masks the secrets in a decoded body that is to be recorded. Nil stands for one that must be left out.
struct BodyMasker {
  private let masking: Masking
  private let filter: Filter

  init(_ masking: Masking, filter: Filter) { (self.masking, self.filter) = (masking, filter) }

  func requestBody(_ body: [UInt8], of request: RequestHead, match: Match) -> [UInt8]? {
    if body.isEmpty { return body }
    if Self.beginsAsJSON(body) { return json(body, under: match.contractsOfRequestSecrets()) }
    let type = request.headers[.contentType] ?? []
    return masking.form(body, contentType: type, hiding: match.secretFields(inForm: body)).map { Array($0.utf8) }
  }

  func responseBody(_ body: [UInt8], of head: ResponseHead, match: Match, isCut: Bool) -> [UInt8]? {
    if body.isEmpty { return body }
    let type = head.headers[.contentType] ?? []
    // A document seldom declares every status and type under which the same secrets can come.
    let usualStatus = head.status / 100 == 2 ? 200 : head.status
    let items = [head.status, usualStatus].compactMap { match.itemContract(status: $0, mediaType: type) }
    let contracts =
      ([
        match.expectation(status: head.status, mediaType: type).contract,
        match.expectation(status: usualStatus, mediaType: "application/json".utf8).contract,
      ] + items.flatMap { [$0.contract] + $0.byEvent.values }).compactMap(\.self)
    let (format, stream) = (BodyFormat(contentType: type), StreamFormat(mediaType: type))
    // A part of a text can begin inside a secret.
    if head.isByteRange, format != .other || !contracts.isEmpty, !body.contains(0) { return nil }
    if stream == .events { return events(body, under: contracts, isCut: isCut) }
    let mayBeJSON = format == .json || Self.beginsAsJSON(body) && !Self.isCode(type)
    if stream != nil || mayBeJSON && JSONLines.areFound(in: body) {
      return values(
        of: body, separator: stream == .sequence ? Self.recordSeparator : .newline, under: contracts, isCut: isCut)
    }
    if mayBeJSON {
      guard !isCut else { return nil }
      return json(body, under: contracts) ?? malformed(body, under: contracts)
    }
    // OAuth servers answer with a form, under any label.
    if let form = masking.form(body, contentType: type, orIfSecret: format == .vague) { return Array(form.utf8) }
    return Self.isCode(type) || body.prefix(1024).contains(0) ? body : masking.text(body)
  }

  private func json(_ body: [UInt8], under contracts: [Contract]) -> [UInt8]? {
    func masked(_ json: [UInt8], under contract: Contract?) -> [UInt8]? {
      filter.masked(json, contract: contract, secrets: masking.secrets, style: .keepingTypes(inText: masking.inText))
    }
    var seen: Set<ObjectIdentifier> = []
    let telling = contracts.filter { $0.hasSecrets && seen.insert(ObjectIdentifier($0)).inserted }
    guard !telling.isEmpty else { return masked(body, under: nil) }
    return telling.reduce(body.dropFirst(body.starts(with: Self.byteOrderMark) ? 3 : 0).map(\.self)) { json, contract in
      // One value can stand for an item of the list that the contract describes, as a stream's does.
      json.flatMap { masked($0, under: contract) }.flatMap {
        masked([.openBracket] + $0 + [.closeBracket], under: contract)
      }
      .map { Array($0.dropFirst().dropLast()) }
    }
  }

  /// What should be JSON and is not stays only if nothing suggests that it holds a secret.
  private func malformed(_ body: [UInt8], under contracts: [Contract]) -> [UInt8]? {
    let mayHoldMembers = body.contains(.openBrace) || body.contains(.colon)
    let isSuspect =
      contracts.contains(where: \.hasSecrets) || body.contains(0) || body.contains(.backslash)
      || body.withBytes { masking.secrets.contains($0) || SecretNames.holdsJWT($0) }
    return mayHoldMembers && isSuspect ? nil : masking.text(body)
  }

  /// One line of a stream, or the data of one event.
  private func item(_ bytes: [UInt8], under contracts: [Contract]) -> [UInt8]? {
    Self.beginsAsJSON(bytes) ? json(bytes, under: contracts) ?? malformed(bytes, under: contracts) : masking.text(bytes)
  }

  private func values(of body: [UInt8], separator: UInt8, under contracts: [Contract], isCut: Bool) -> [UInt8] {
    var pieces = body.split(separator: separator, omittingEmptySubsequences: false)
    if isCut, body.last != .newline { pieces[pieces.count - 1] = [] }
    return Array(pieces.compactMap { item(Array($0), under: contracts) }.joined(separator: [separator]))
  }

  private func events(_ body: [UInt8], under contracts: [Contract], isCut: Bool) -> [UInt8] {
    body.withBytes { body in
      var output: [UInt8] = []
      var rest = body
      _ = rest.take(body.starts(with: Self.byteOrderMark) ? 3 : 0)
      while !rest.isEmpty {
        var (ahead, isWhole) = (rest, false)
        while !isWhole, !ahead.isEmpty {
          isWhole = ahead.take(ahead.lengthOfEventLine ?? ahead.count).isEmpty
          _ = ahead.take(ahead.hasPrefix("\r\n") ? 2 : 1)
        }
        let frame = rest.take(rest.count - ahead.count)
        var data: [UInt8] = []
        let event = Event(frame, data: &data)
        guard isWhole || !isCut, !event.hasStrayJSON, let masked = item(data, under: contracts) else { continue }
        if masked == data { output += frame } else { masked.withBytes { event.write(data: $0, to: &output) } }
      }
      return output
    }
  }

  private static let recordSeparator: UInt8 = 0x1E
  private static let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

  private static func beginsAsJSON(_ body: [UInt8]) -> Bool {
    let first = body.dropFirst(body.starts(with: byteOrderMark) ? 3 : 0).first { !$0.isJSONSpace }
    return first == .openBrace || first == .openBracket
  }

  /// Scripts and styles use words such as `token` in their own sense, and would break.
  private static func isCode(_ type: ArraySlice<UInt8>) -> Bool {
    ["script", "/css"].contains { type.mediaTypeEssence.suffix($0.utf8.count).equalsIgnoringCase($0.utf8) }
  }
}
