import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowMocks

/// The answer that the contracts give for one request, under `mock` or a `respond` without a body.
struct MockAnswer {
  /// What a body is made from. The ids in a request's path are put in afterwards.
  struct Source: Hashable {
    let status: Int
    let mediaType: [UInt8]
    let example: String?
    let judgedBy: ObjectIdentifier?
  }

  let request: RequestHead
  /// The document's operation, or else `inForce`.
  let described: Responses
  /// What the answer is filtered under.
  let inForce: Responses
  let filter: Filter

  /// Prism's `Prefer: code=404, example=NAME`.
  private func preferred(_ name: StaticString) -> String? {
    let lines = request.headers.fields.filter { $0.name.equalsIgnoringCase("prefer") }
    return lines.lazy.compactMap {
      ([UInt8(ascii: ";")] + $0.value.map { $0 == .comma ? UInt8(ascii: ";") : $0 })[...].parameter(name)?.text
    }.first
  }

  /// - Parameter fixed: The status that the route gives. It may be one that the document lacks.
  func answer(withStatus fixed: Int?) throws(HTTPError) -> (status: Int, content: MadeUpAnswer.Content?) {
    let wanted = preferred("example")
    let status = if let fixed { fixed } else { try status(withExample: wanted) }
    let contents = (described.response(for: status) ?? inForce.response(for: status))?.contents ?? []
    let offered = contents.filter { wanted == nil || $0.examples.contains { $0.name == wanted } }
    if let wanted, offered.isEmpty {
      throw HTTPError(
        404, "The \(status) of \(described.name) has no example named \"\(wanted)\". Change the Prefer header.")
    }
    let accepted = request.headers.list(.accept).lazy.compactMap { type in
      offered.first { $0.mediaType.equalsIgnoringCase(type.mediaTypeEssence) }
    }
    guard !ResponseHead(status: status).forbidsBody,
      let content = accepted.first ?? offered.first(where: { $0.expectation.contract != nil }) ?? offered.first(
        where: \.mediaType.isJSONMediaType) ?? offered.first
    else { return (status, nil) }
    do { return (status, try self.content(content, status: status, example: wanted)) } catch {
      throw HTTPError(
        501,
        "No valid \(status) can be made up for \(described.name), since it would break \(error.message). Give the document a valid example, or the route a respond.body."
      )
    }
  }

  private func status(withExample example: String?) throws(HTTPError) -> Int {
    if let code = preferred("code") {
      guard let status = Int(code), (200...599).contains(status) else {
        throw HTTPError(400, "Prefer's code must be a status from 200 to 599.")
      }
      guard described.declares(status) else {
        throw HTTPError(404, "\(described.name) has no response for the status \(status). Change the Prefer header.")
      }
      return status
    }
    let all = (described.successes + described.all).filter { $0.status.lowest >= 200 }
    return
      (all.first { example != nil && $0.contents.contains { $0.examples.contains { $0.name == example } } } ?? all.first)?
      .status.lowest ?? 200
  }

  private func content(_ content: Responses.Content, status: Int, example: String?) throws(Problem)
    -> MadeUpAnswer.Content
  {
    let examples = content.examples.filter { example == nil || $0.name == example }.map(\.value)
    let isOpen = content.mediaType.last == UInt8(ascii: "*")
    let type = isOpen ? Array("application/json".utf8) : content.mediaType
    if let items = content.items, content.expectation.contract == nil {
      return MadeUpAnswer.Content(try stream(of: items, as: type), mediaType: type.text)
    }
    guard type.isJSONMediaType, !isOpen || content.expectation.contract != nil else {
      return MadeUpAnswer.Content(
        examples.first.map { MadeUpAnswer.Content($0).bytes } ?? [], mediaType: isOpen ? nil : type.text)
    }
    if let flaw = content.flaw, examples.isEmpty { throw Problem("a schema that cannot be compiled: \(flaw)") }
    let contract =
      type.withBytes { inForce.expectation(status: status, mediaType: $0).contract } ?? content.expectation.contract
    let mock = Mock(under: contract, filter: filter)
    let source = Source(
      status: status, mediaType: content.mediaType, example: example, judgedBy: contract.map(ObjectIdentifier.init))
    let made =
      described.mocks.withLock { $0[source] }
      ?? Result { () throws(Problem) in
        if let valid = examples.first(where: { mock.fault(in: $0.serialized) == nil }) { return valid }
        if example != nil, let fault = examples.first.flatMap({ mock.fault(in: $0.serialized) }) { throw fault }
        // The document says more of its values than a model does.
        if let own = content.expectation.contract, own !== contract,
          let body = try? Mock(under: own, filter: filter).body(), mock.fault(in: body.serialized) == nil
        {
          return body
        }
        return contract == nil ? .object([:]) : try mock.body()
      }
    described.mocks.withLock { $0[source] = made }
    let body = status / 100 == 2 && example == nil ? withIDs(try made.get(), mock) : try made.get().serialized
    return MadeUpAnswer.Content(body, mediaType: type.text)
  }

  private func stream(of items: ItemContract, as type: [UInt8]) throws(Problem) -> [UInt8] {
    let isEvents = StreamFormat(mediaType: type[...]) == .events
    var stream: [UInt8] = []
    for position in 0..<3 {
      let events = (items[position]?.byEvent ?? [:]).filter { $0.value != nil }.sorted {
        $0.key.lexicographicallyPrecedes($1.key)
      }
      let event = events.isEmpty ? nil : events[position % events.count]
      guard let contract = event?.value ?? items[position]?.contract else { break }
      let start =
        isEvents
        ? (event.map { "event: \($0.key.text)\n" } ?? "") + "data: " : type.text.hasSuffix("json-seq") ? "\u{1E}" : ""
      stream +=
        start.utf8 + (try Mock(under: contract, filter: filter).body(number: position).serialized)
        + (isEvents ? "\n\n" : "\n").utf8
    }
    return stream
  }

  /// A template is aligned with the path from its end, since either may have a base path before it.
  private func withIDs(_ body: JSONNode, _ mock: Mock) -> [UInt8] {
    let written = described.name.drop { $0 != "/" }.prefix { $0 != "?" }
    guard written.contains("{"), let template = try? PathTemplate(written) else { return body.serialized }
    let names = written.split(separator: "/").map {
      $0.split(separator: "}").compactMap { $0.firstIndex(of: "{").map($0.suffix(from:))?.dropFirst() }
    }
    let segments = request.path.split(separator: .slash).map { Array($0.text.percentDecoded.utf8) }
    let parameters = zip(zip(template.segments, names).reversed(), segments.reversed()).reversed().flatMap {
      segment, text in
      segment.1.enumerated().compactMap { index, name in
        text.withBytes { segment.0.value(ofParameter: index, in: $0)?.text }.map { (String(name), $0) }
      }
    }
    return mock.text(of: body, answering: parameters, namesThing: names.last?.isEmpty == false)
  }
}
