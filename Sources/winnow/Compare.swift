import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowFindings

extension Command {
  static let compare = Command(
    name: "compare", summary: "List the answers that a document allows and the app's models cannot decode",
    flags: [.models, .openAPI, .config, .report] + Gate.flags,
    details: """
      It needs no traffic. It tries each member absent, null, and as each enum value, type and union branch that the
      document allows. --report writes a whole body for each finding.

        winnow compare --models app.json --openapi api.yaml
      """
  ) { arguments in
    let rules = try OfflineRules(arguments)
    guard rules.snapshot.withServices.contains(where: { $0.overview.models != nil && $0.overview.openAPI != nil })
    else {
      throw Problem("give both the app's models and the API's document: --models FILE --openapi FILE")
    }
    let gate = try Gate(arguments, reading: rules.files)
    try arguments.refuseOverwriting(rules.files, by: .report)
    let gaps = ModelGaps(in: rules.snapshot)
    try arguments.write(gaps.json, to: .report)
    let errors =
      gaps.drift.routes.isEmpty ? ["No model has an operation. Are its routes written with the document's paths?"] : []
    let assessment = try gate.assess(gaps.drift, errors: errors)
    _ = try show(gaps.listing(of: assessment))
    return assessment.passes ? .fine : .faults
  }
}
