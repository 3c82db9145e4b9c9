import Foundation
import WinnowApp
import WinnowConfig
import WinnowEngine
import WinnowProxy

extension Command {
  static let check = Command(
    name: "check", summary: "Filter one body from a file or standard input", operands: "[FILE]", operandLimit: 1,
    flags: [.schema, .route, .status, .config, .openAPI, .mode, .text, .report],
    details: """
      The body goes to standard output as the proxy would send it (nothing if it is refused), and its issues to
      standard error. It exits 1 if there is any issue but cleaned text or a warning.

        winnow check --schema book.json response.json
        winnow check --config winnow.yaml --route "GET /books" response.json
        curl -s https://api.example/books/7 | winnow check --openapi api.yaml --route "GET /books/7"
      """
  ) { arguments in
    let check = try Check(arguments)
    let source = arguments.operands.first ?? "-"
    if arguments.operands.isEmpty, isatty(STDIN_FILENO) == 1 {
      throw Problem("name a file to check, or pipe a body in")
    }
    let body = try [UInt8](operand: source)
    let (output, record) = check.policy.apply(to: body, status: check.status)
    let report = record.report

    if let path = arguments[.report] {
      let target = URL(filePath: path).resolvingSymlinksInPath()
      guard
        !(check.files + [URL(filePath: source)]).contains(where: { $0.resolvingSymlinksInPath().path == target.path })
      else {
        throw Problem("--report: \(path) is one of the files being read; name another")
      }
      guard (try? Data(report.full + "\n".utf8).write(to: URL(filePath: path))) != nil else {
        throw Problem("--report: cannot write \(path)")
      }
    }
    Terminal.write(report.account(of: source.operandName, isRefused: output == nil))
    try output?.writeToStandardOutput()
    if let flaw = check.flaw { throw Problem(flaw) }
    let isUnread = [.tooLarge, .tooComplex, .stream].contains(report.reason)
    return output == nil || report.hasFaults || isUnread ? .faults : .fine
  }
}

/// The policy that the proxy would choose for one response.
private struct Check {
  /// Why the OpenAPI document's schema for it could not be compiled.
  let flaw: String?
  /// The settings and contracts that were read.
  let files: [URL]
  let policy: ResponsePolicy
  let status: Int

  init(_ arguments: Arguments) throws {
    guard let status = Int(arguments[.status] ?? "200"), (100...599).contains(status) else {
      throw Problem("--status: expected a status from 100 to 599")
    }
    self.status = status
    var invocation = arguments.invocation
    invocation.needsSecrets = false
    let loader = Loader(invocation, fetch: fetchDocument)
    let snapshot = try loader.load()
    files = Array(loader.versions.keys)
    Terminal.write(snapshot.overview.slips.map(\.description))
    let (method, match) = try Self.match(arguments[.route], in: snapshot)
    let expectation = match.expectation(status: status, mediaType: "application/json".utf8)
    flaw = snapshot.overview.openAPI?.uncovered.first { expectation.isBroken && $0.name == match.name }?.detail
    var limits = snapshot.settings.limits
    // The default limits protect a busy proxy. A single file is held to limits only where settings are being tried.
    if invocation[.config] == nil { (limits.jsonBody, limits.buffered) = (1 << 40, 1 << 40) }
    policy = ResponsePolicy(match, method: method, settings: snapshot.settings, limits: limits)
  }

  private static func match(_ route: String?, in snapshot: Snapshot) throws(Problem) -> (method: String, Match) {
    let words = (route ?? "").split(separator: " ", maxSplits: 1).map { $0.trimmingCharacters(in: .whitespaces) }
    let (method, path) = (words.count == 2 ? words[0].uppercased() : "GET", words.last ?? "/")
    guard path.hasPrefix("/"), let match = snapshot.match(method: method.utf8, path: path.utf8) else {
      throw Problem("--route: expected a method and a path without dot segments, such as \"GET /books\"")
    }
    let overview = snapshot.overview
    let names = overview.routes.map(\.name) + (overview.openAPI.map { $0.covered + $0.uncovered.map(\.name) } ?? [])
    if let route, match.name == nil {
      let hint =
        names.nearest(to: route).map { "did you mean \"\($0)\"?" }
        ?? (names.isEmpty ? "give --config or --openapi too" : "winnow lint lists those there are")
      throw Problem("--route: nothing matches \"\(route)\"; \(hint)")
    }
    // Without this, a forgotten flag would pass any body, or hold it to the contract of the API's root.
    if route == nil, match.name == nil || match.name == "GET /", let example = names.first {
      throw Problem("say which request the body answers, as in --route \"\(example)\"")
    }
    return (method, match)
  }
}
