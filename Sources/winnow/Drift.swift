import Foundation
import WinnowApp
import WinnowConfig
import WinnowEngine
import WinnowFindings
import WinnowHAR

extension Command {
  static let drift = Command(
    name: "drift", summary: "List how traffic differs from its document, or print amendments that close the gap",
    operands: "[HAR...]", operandLimit: .max, flags: [.from, .amend, .service, .config, .openAPI, .models, .schema],
    details: """
      It lists the findings; the endpoints, statuses, members and enum values that the document lacks; and the
      operations that no request reached. The traffic comes from HAR files, or from a running proxy.

        winnow drift --openapi api.yaml session.har
        winnow drift --from http://localhost:4801 --amend > amendments.yaml

      Read the amendments, strike out the server's bugs, and set `amend: amendments.yaml`. If the admin port has a token,
      set WINNOW_ADMIN_TOKEN.
      """
  ) { arguments in
    let drift = try arguments[.from].map { try fetchDrift(from: $0, arguments) } ?? readDrift(arguments)
    guard arguments[.amend] != nil else {
      guard arguments[.service] == nil else { throw Problem("--service goes with --amend") }
      return try show(drift.listing)
    }
    return try show(amendments(in: drift, ofService: arguments[.service]).lines.dropLast())
  }

  /// Each document has a file of its own.
  private static func amendments(in drift: Drift, ofService typed: String?) throws(Problem) -> String {
    let services = drift.serviceAmendments ?? [:]
    let choices = services.keys.sorted().map { "--service " + $0 }.joined(separator: " or ")
    if let typed {
      if let text = services[try Mount(typed).name] { return text }
      throw Problem(
        "--service: no service at \(typed) has an OpenAPI document" + (services.isEmpty ? "" : "; use \(choices)"))
    }
    if let text = drift.amendments {
      if !services.isEmpty { Terminal.say("these are for the top-level document; for another, add \(choices)") }
      return text
    }
    if services.count == 1, let text = services.values.first { return text }
    guard services.isEmpty else { throw Problem("say whose document is meant: \(choices)") }
    throw Problem(
      "--amend corrects an OpenAPI document, and there is none; give --openapi FILE or the openapi setting, "
        + "to the proxy if you use --from")
  }

  private static func readDrift(_ arguments: Arguments) throws -> Drift {
    if arguments.operands.isEmpty, isatty(STDIN_FILENO) == 1 {
      throw Problem("name HAR files, or give --from ADMIN_URL")
    }
    let rules = try OfflineRules(arguments)
    let traffic = RecordedTraffic(rules.snapshot, limits: rules.limits)
    for operand in arguments.operands.isEmpty ? ["-"] : arguments.operands {
      guard case .archive(let reader) = try HARReader.open(operand: operand) else {

        throw Problem("\(operand.operandName) is not a HAR file; winnow check takes a single body")
      }
      try traffic.read(reader, operand: operand)
    }
    return traffic.finishAloud()
  }

  private static func fetchDrift(from address: String, _ arguments: Arguments) throws -> Drift {
    guard arguments.operands.isEmpty else { throw Problem("give either --from or HAR files, not both") }
    return try Drift(fetchedFrom: address, token: arguments.invocation[.adminToken]?.string)
  }
}
