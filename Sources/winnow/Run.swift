import Foundation
import WinnowApp
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowFindings

extension Command {
  static let runCommand = Command(
    name: "run", summary: "Run a command against the proxy, and fail if the API breaks its contract",
    operands: "-- COMMAND", operandLimit: .max,
    flags: Gate.flags
      + Flag.settings(
        .upstream, .config, .openapi, .models, .schema, .mode, .record, .replay, .log, .caFile, .listen, .admin),
    details: """
      The command finds the proxy's URL in WINNOW_URL. The ports are free ones and the log is off, unless flags say
      otherwise. It exits with the command's status if that failed; else 1 if there is a finding, an upstream failure or
      no checked response at all; else 0. Cleaned text and warnings are not findings.

        winnow run --upstream https://staging.example --openapi api.yaml -- pytest
        winnow run --config winnow.yaml --baseline known.txt --junit winnow.xml -- make test
      """
  ) { arguments in
    guard !arguments.operands.isEmpty else {
      throw Problem("name a command, as in: winnow run --config FILE -- pytest")
    }
    var invocation = arguments.invocation
    for (option, value) in [(Option.listen, "127.0.0.1:0"), (.admin, "127.0.0.1:0"), (.log, "off")]
    where invocation[option] == nil {
      invocation.flags[option] = value
    }
    let service = try Service(invocation, surveysAll: true)
    let gate = try Gate(arguments, reading: service.files)
    service.announce()
    var environment = invocation.environment
    (environment["WINNOW_URL"], environment["WINNOW_ADMIN_URL"]) = (service.localURL, service.adminURL)
    let status = ChildProcess.run(arguments.operands, environment: environment)
    guard let drift = service.finish() else { return .unusable }

    let failures = drift.upstreamFailures
    var errors =
      drift.lastFailure.map { ["The upstream failed \(failures.counting("request")), the last as follows: \($0)"] }
      ?? []
    if drift.checked == 0 {
      let hint =
        failures > 0 ? "" : " Does the command call WINNOW_URL, and do its requests match a route or an operation?"
      errors.append("No response was checked against a contract." + hint)
    }
    var verdict = ExitStatus.unusable
    do throws(Problem) {
      let assessment = try gate.assess(drift, errors: errors, isWhole: status == 0)
      _ = try show(assessment.listing)
      verdict = assessment.passes ? .fine : .faults
    } catch {
      Terminal.say(error.description)
    }
    // Worker threads still run, so libraries must not be torn down under them by exit handlers.
    _exit(status != 0 ? status : verdict.rawValue)
  }
}
