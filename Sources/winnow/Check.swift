import Foundation
import WinnowApp
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowFindings
import WinnowHAR
import WinnowHTTP

extension Command {
  static let check = Command(
    name: "check", summary: "Check URLs, bodies or HAR files, without a proxy", operands: "[URL|FILE...]",
    operandLimit: .max,
    flags: [.schema, .route, .status, .config, .openAPI, .models, .mode, .text, .report, .header]
      + Flag.settings(.caFile) + Gate.flags,
    details: """
      One body goes to standard output as the proxy would send it (nothing if it is refused), and its issues to
      standard error. For several bodies, or HAR files, it prints the findings. It exits 1 if there is any issue but
      cleaned text or a warning, or if nothing in a HAR file could be checked.

        winnow check --openapi api.yaml -H 'Authorization: Bearer TOKEN' https://api.example/books/7
        winnow check --schema book.json response.json
        winnow check --config winnow.yaml --route "GET /books" page1.json page2.json
        winnow check --openapi api.yaml --baseline known.txt --junit winnow.xml session.har
        curl -si https://api.example/books/7 | winnow check --openapi api.yaml --route https://api.example/books/7
      """
  ) { try Check($0).run() }
}

private struct Check {
  private struct Checked {
    let name: String
    let output: [UInt8]?
    let record: ExchangeRecord
    let errors: [String]
    /// Why the document's schema for the body could not be compiled.
    let flaw: String?
  }

  private let arguments: Arguments
  private let sources: [String]
  private let status: Int?
  private let rules: OfflineRules
  private let gate: Gate
  private let traffic: RecordedTraffic

  init(_ arguments: Arguments) throws {
    let status = arguments[.status].map { Int($0) ?? 0 }
    guard (100...599).contains(status ?? 200) else {
      throw Problem("--status: expected a status from 100 to 599")
    }
    (self.arguments, self.status) = (arguments, status)
    sources = arguments.operands.isEmpty ? ["-"] : arguments.operands
    rules = try OfflineRules(arguments)
    if arguments.operands.isEmpty, isatty(STDIN_FILENO) == 1 {
      throw Problem("name a file to check, or pipe a body in")
    }
    guard arguments.headers.isEmpty || sources.contains(where: \.isURL) else {
      throw Problem("-H is for fetching a URL, and none is given")
    }
    let inputs = rules.files + sources.map { URL(filePath: $0) }
    try arguments.refuseOverwriting(inputs, by: .report)
    gate = try Gate(arguments, reading: inputs)
    traffic = RecordedTraffic(rules.snapshot, limits: rules.limits)
  }

  func run() throws -> ExitStatus {
    var (hasArchive, errors) = (false, [String]())
    for source in sources {
      let content = source.isURL ? .other(try fetch(source)) : try HARReader.open(operand: source)
      if case .other(let body) = content, sources.count == 1 { return try checkAlone(filter(body, from: source)) }
      guard arguments[.report] == nil else { throw Problem("--report is for one body; use --junit for several") }
      switch content {
      case .archive(let reader):
        hasArchive = true
        try traffic.read(reader, operand: source)
      case .other(let body):
        let checked = try filter(body, from: source)
        if let flaw = checked.flaw { throw Problem(flaw) }
        traffic.add(checked.record, place: checked.name)
        errors += checked.errors
      }
    }
    let drift = traffic.finishAloud()
    if hasArchive, drift.checked == 0 {
      errors.append("No response was checked against a contract. Was the HAR file exported with its content?")
    }
    let assessment = try gate.assess(drift, errors: errors)
    _ = try Command.show(assessment.listing)
    return assessment.passes ? .fine : .faults
  }

  private func fetch(_ address: String) throws(Problem) -> [UInt8] {
    let url = try WebURL(address)
    var headers: [String] = []
    for given in arguments.headers {
      headers +=
        given.hasPrefix("@")
        ? try [UInt8](operand: String(given.dropFirst())).text.split(whereSeparator: \.isNewline).map(String.init)
        : [given]
    }
    guard headers.allSatisfy({ $0.contains { $0 == ":" || $0 == ";" } && !$0.contains(where: \.isNewline) }) else {
      throw Problem("-H: expected one line such as 'Name: value'")
    }
    let service = rules.snapshot.service(for: ArraySlice(traffic.clientTarget(of: url).utf8)).snapshot
    return try fetchResponse(
      at: url, headers: headers, caFile: arguments.invocation[.caFile]?.string, settings: service.settings)
  }

  private func checkAlone(_ checked: Checked) throws -> ExitStatus {
    let report = checked.record.report
    try arguments.write(report.full + [.newline], to: .report)
    Terminal.write(
      report.account(of: checked.name, isRefused: checked.output == nil)
        + checked.errors.filter { _ in checked.record.status / 100 != 2 })
    try checked.output?.writeToStandardOutput()
    if let flaw = checked.flaw { throw Problem(flaw) }
    guard Gate.flags.contains(where: { arguments[$0] != nil }) else {
      return checked.output == nil || report.hasFaults || !checked.errors.isEmpty ? .faults : .fine
    }
    traffic.add(checked.record, place: checked.name)
    return try gate.assess(traffic.finishAloud(), errors: checked.errors).passes ? .fine : .faults
  }

  /// - Parameter input: A body, or a whole response as `curl -i` prints it.
  private func filter(_ input: [UInt8], from source: String) throws -> Checked {
    let printed: PrintedResponse?
    do { printed = try PrintedResponse(input) } catch {
      throw Problem("\(source.isURL ? "the URL" : source.operandName): \(error.description)")
    }
    var head =
      printed?.head ?? ResponseHead(status: 200, headers: Headers(["Content-Type": input.mediaType(inFile: source)]))
    head.status = status ?? head.status
    guard
      let body = printed.map({ BodyFilter().decoded($0.body, under: head.headers, limit: rules.limits.jsonBody) })
        ?? input
    else { throw Problem("the body cannot be decoded") }
    head.headers.remove(.contentEncoding)
    let route = try (arguments[.route] ?? (source.isURL ? source : nil)).map { route in
      let words = route.split(separator: " ").map(String.init)
      return try words.map { $0.isURL ? traffic.clientTarget(of: try WebURL($0)) : $0 }.joined(separator: " ")
    }
    let (method, match, snapshot) = try Self.match(route, isNamed: arguments[.route] != nil, in: rules.snapshot)
    let isBroken = match.expectation(status: head.status, mediaType: "application/json".utf8).isBroken
    let policy = ResponsePolicy(match, method: method, settings: snapshot.settings, limits: rules.limits)
    var (output, record) = policy.apply(to: body, under: head)
    (record.method, record.report.provenance) = (method, match.provenance?.withoutSource)
    let name = source.isURL ? snapshot.options.masker.url(source, contract: match.name) : source.operandName
    // A login page or a redirect must not pass for the answer that was meant.
    let isAstray = printed != nil && head.status / 100 != 2 && record.report.outcome == .unchecked
    let errors =
      isAstray
      ? ["\(name) was not checked: no contract describes its status, \(head.status)."] : record.report.whyUnread(name)
    return Checked(
      name: name, output: output, record: record, errors: errors,
      flaw: isBroken ? match.documentedOperation?.flaw(status: head.status) : nil)
  }

  /// - Parameter isNamed: Whether `--route` gave it, and not a URL that is being checked.
  private static func match(_ route: String?, isNamed: Bool, in top: Snapshot) throws(Problem) -> (
    method: String, Match, service: Snapshot
  ) {
    let words = (route ?? "").split(separator: " ", maxSplits: 1).map { $0.trimmingCharacters(in: .whitespaces) }
    let (method, path) = (words.count == 2 ? words[0].uppercased() : "GET", words.last ?? "/")
    // A GraphQL operation's name follows the path, as it does in the route's own name.
    let parts = path.split(separator: " ", maxSplits: 1)
    let body = parts.count == 2 ? JSONNode.object(["operationName": .string(String(parts[1]))]).serialized : []
    let (snapshot, target) = top.service(for: ArraySlice((parts.first ?? "").utf8))
    guard path.hasPrefix("/"), let match = snapshot.match(method: method.utf8, path: target, body: body) else {
      throw Problem("--route: expected a method and a path without dot segments, such as \"GET /books\"")
    }
    let names = top.withServices.flatMap { service in
      let (overview, mount) = (service.overview, service.settings.mount?.path ?? "")
      return
        (overview.routes.map(\.name) + (overview.models?.routes ?? [])
        + (overview.openAPI.map { $0.covered + $0.uncovered.map(\.name) } ?? []))
        .map { $0.replacing("/", with: mount + "/", maxReplacements: 1) }
    }
    if let route = route?.prefix(while: { $0 != "?" }).description, match.name == nil, isNamed || !names.isEmpty {
      let hint =
        names.nearest(to: route).map { "did you mean \"\($0)\"?" }
        ?? (names.isEmpty ? "give --config, --openapi or --models too" : "winnow lint lists the routes")
      throw Problem("\(isNamed ? "--route: " : "")nothing matches \"\(route)\"; \(hint)")
    }
    // Without this, a forgotten flag would pass any body, or hold it to the contract of the API's root.
    if route == nil, match.name == nil || match.name == "GET /", let example = names.first {
      throw Problem("say which request the body answers, as in --route \"\(example)\"")
    }
    return (method, match, snapshot)
  }
}

extension [UInt8] {
  /// A file has no `Content-Type`, but a stream shows in its first bytes or its name.
  fileprivate func mediaType(inFile name: String) -> String {
    let text = dropFirst(starts(with: "\u{FEFF}".utf8) ? 3 : 0).drop(while: "\r\n".utf8.contains)
    if ["data:", "event:", "id:", "retry:", ":"].contains(where: { text.starts(with: $0.utf8) }) {
      return "text/event-stream"
    }
    if text.first == 0x1E { return "application/json-seq" }
    return [".ndjson", ".jsonl"].contains(where: name.lowercased().hasSuffix) ? "application/jsonl" : "application/json"
  }
}

extension Report {
  /// A line for a body that would have passed without being read.
  fileprivate func whyUnread(_ source: String) -> [String] {
    guard let reason, itemCount == 0, [.tooLarge, .tooComplex, .stream, .notJSON].contains(reason) else { return [] }
    return ["\(source) was not checked: \(reason.rawValue)."]
  }
}
