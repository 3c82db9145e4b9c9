import Foundation
import WinnowApp
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowFindings
import WinnowHAR

extension Command {
  static let check = Command(
    name: "check", summary: "Check bodies or HAR files, without a server", operands: "[FILE...]", operandLimit: .max,
    flags: [.schema, .route, .status, .config, .openAPI, .models, .mode, .text, .report] + Gate.flags,
    details: """
      One body goes to standard output as the proxy would send it (nothing if it is refused), and its issues to
      standard error. For several bodies, or HAR files, it prints the findings. It exits 1 if there is any issue but
      cleaned text or a warning, or if nothing in a HAR file could be checked.

        winnow check --schema book.json response.json
        winnow check --config winnow.yaml --route "GET /books" page1.json page2.json
        winnow check --openapi api.yaml --baseline known.txt --junit winnow.xml session.har
        curl -s https://api.example/books/7 | winnow check --openapi api.yaml --route "GET /books/7"
      """
  ) { try Check($0).run() }
}

private struct Check {
  private let arguments: Arguments
  private let sources: [String]
  private let status: Int
  private let rules: OfflineRules
  private let gate: Gate
  private let traffic: RecordedTraffic

  init(_ arguments: Arguments) throws {
    guard let status = Int(arguments[.status] ?? "200"), (100...599).contains(status) else {
      throw Problem("--status: expected a status from 100 to 599")
    }
    (self.arguments, self.status) = (arguments, status)
    sources = arguments.operands.isEmpty ? ["-"] : arguments.operands
    rules = try OfflineRules(arguments)
    if arguments.operands.isEmpty, isatty(STDIN_FILENO) == 1 {
      throw Problem("name a file to check, or pipe a body in")
    }
    let inputs = rules.files + sources.map { URL(filePath: $0) }
    try arguments.refuseOverwriting(inputs, by: .report)
    gate = try Gate(arguments, reading: inputs)
    traffic = RecordedTraffic(rules.snapshot, limits: rules.limits)
  }

  func run() throws -> ExitStatus {
    var (hasArchive, errors) = (false, [String]())
    for source in sources {
      let content = try HARReader.open(operand: source)
      if case .other(let body) = content, sources.count == 1 { return try checkAlone(body, from: source) }
      guard arguments[.report] == nil else { throw Problem("--report is for one body; use --junit for several") }
      switch content {
      case .archive(let reader):
        hasArchive = true
        try traffic.read(reader, operand: source)
      case .other(let body):
        let (_, record, flaw) = try filter(body, from: source)
        if let flaw { throw Problem(flaw) }
        traffic.add(record, place: source.operandName)
        errors += record.report.whyUnread(source)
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

  private func checkAlone(_ body: [UInt8], from source: String) throws -> ExitStatus {
    let (output, record, flaw) = try filter(body, from: source)
    try arguments.write(record.report.full + [.newline], to: .report)
    Terminal.write(record.report.account(of: source.operandName, isRefused: output == nil))
    try output?.writeToStandardOutput()
    if let flaw { throw Problem(flaw) }
    let errors = record.report.whyUnread(source)
    guard Gate.flags.contains(where: { arguments[$0] != nil }) else {
      return output == nil || record.report.hasFaults || !errors.isEmpty ? .faults : .fine
    }
    traffic.add(record, place: source.operandName)
    return try gate.assess(traffic.finishAloud(), errors: errors).passes ? .fine : .faults
  }

  /// The flaw says why the OpenAPI document's schema for the body could not be compiled.
  private func filter(_ body: [UInt8], from source: String) throws -> (
    output: [UInt8]?, record: ExchangeRecord, flaw: String?
  ) {
    let (method, match, snapshot) = try Self.match(arguments[.route], in: rules.snapshot)
    let isBroken = match.expectation(status: status, mediaType: "application/json".utf8).isBroken
    let flaw = isBroken ? match.documentedOperation?.flaw(status: status) : nil
    let policy = ResponsePolicy(match, method: method, settings: snapshot.settings, limits: rules.limits)
    var (output, record) = policy.apply(to: body, status: status, contentType: body.mediaType(inFile: source))
    (record.method, record.report.provenance) = (method, match.provenance?.withoutSource)
    return (output, record, flaw)
  }

  private static func match(_ route: String?, in top: Snapshot) throws(Problem) -> (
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
    if let route, match.name == nil {
      let hint =
        names.nearest(to: route).map { "did you mean \"\($0)\"?" }
        ?? (names.isEmpty ? "give --config, --openapi or --models too" : "winnow lint lists those there are")
      throw Problem("--route: nothing matches \"\(route)\"; \(hint)")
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
    return ["\(source.operandName) was not checked: \(reason.rawValue)."]
  }
}
