import WinnowApp
import WinnowConfig
import WinnowCore
import WinnowEngine

extension Command {
  static let lint = Command(
    name: "lint", summary: "Load settings and contracts, and list the routes and every problem",
    flags: Flag.settings(.upstream, .config, .openapi, .models, .schema, .mode),
    details: """
      It starts nothing. Problems are listed as FILE:LINE: message, and make it exit 1.

        winnow lint --config winnow.yaml
        winnow lint --openapi api.yaml
      """
  ) { arguments in
    let invocation = arguments.invocation
    guard [.config, .openapi, .models, .schema].contains(where: { invocation[$0] != nil }) else {
      throw Problem("give something to lint: --config FILE, --openapi FILE, --models FILE or --schema FILE")
    }
    let problems: [Problem]
    var listing: [String] = []
    do throws(Problems) {
      let services = try Loader(invocation, fetch: fetchDocument).load().withServices
      listing = services.flatMap { service in
        service.settings.mount.map { ["Service \($0.name):"] + service.overview.listing.map { "  " + $0 } }
          ?? service.overview.listing
      }
      problems = services.flatMap(\.overview.problems).distinct
    } catch {
      // A wrong flag or variable is wrong usage, not a finding.
      let given = Option.allCases.compactMap { invocation[$0]?.position }
      if error.all.contains(where: { given.contains($0.position) }) { throw error }
      problems = error.all
    }
    _ = try show(
      listing + problems.map(\.description) + [
        problems.isEmpty ? "No problems." : "\(problems.count.counting("problem"))."
      ])
    return problems.isEmpty ? .fine : .faults
  }
}

extension Overview {
  fileprivate var listing: [String] {
    var lines = routes.isEmpty ? [] : ["Routes:"] + Command.columns(routes.map { ($0.name, $0.detail) })
    if let openAPI {
      lines += [openAPI.summary] + openAPI.covered.map { "  " + $0 }
      if !openAPI.uncovered.isEmpty {
        lines += ["Not covered:"] + Command.columns(openAPI.uncovered.map { ($0.name, $0.detail) })
      }
    }
    if let models {
      lines += [models.summary] + models.routes.map { "  " + $0 }
      if !models.unlearned.isEmpty {
        lines += ["Not learned:"] + Command.columns(models.unlearned.map { ($0.name, $0.detail) })
      }
    }
    return lines + notes
  }
}
