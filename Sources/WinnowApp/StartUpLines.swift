import Foundation
import WinnowConfig
import WinnowCore

extension Snapshot {
  /// What a load found, for each service.
  var remarks: [String] {
    withServices.flatMap { service in
      let overview = service.overview
      if let outage = service.outage {
        let place = service.settings.mount.map { " under \($0.name)" } ?? ""
        return ["\(outage.problem); requests\(place) get 503 until it is there, and it is tried every second"]
      }
      let gaps = overview.openAPI?.uncovered.map { "not covered: \($0.name): \($0.detail)" } ?? []
      let flaws = (overview.openAPI?.problems ?? []).map(\.description).filter { flaw in
        !gaps.contains { $0.contains(flaw) }
      }
      return gaps + flaws.map { "not checked: " + $0 } + overview.mistakes.map(\.description) + overview.notes
        + [overview.openAPI?.summary, overview.models?.summary].compactMap(\.self)
    }.map { "winnow: " + $0 }
  }

  /// Where requests go.
  func destinations(modesGivenBy source: String?) -> [String] {
    let lines = withServices.flatMap { service in
      let (settings, madeUp, varied) = (service.settings, service.overview.madeUpRoutes, service.overview.variedRoutes)
      let place = settings.mount.map { " \($0.name)" } ?? ""
      let deleting = service.deleting
      return [
        (settings.replay.map { "replaying\(place) from \(URL(filePath: $0).displayPath)" }
          ?? settings.upstream.map { "forwarding\(place) to \($0.url)" }).map {
            "\($0), \(service.modes(givenBy: source))"
          },
        service === self ? settings.record.map { "recording to \(URL(filePath: $0).displayPath)" } : nil,
        deleting.isEmpty
          ? nil
          : "may delete what breaks the contract\(place.isEmpty ? "" : " under" + place) in \(deleting.prefix(10).joined(separator: ", "))"
            + (deleting.count > 10 ? " and \(deleting.count - 10) more" : ""),
        settings.mock ? "making up the answer to each operation\(place.isEmpty ? "" : " under" + place)" : nil,
        varied.isEmpty
          ? nil
          : "varying the answers of \(varied.joined(separator: ", "))\(place.isEmpty ? "" : " under" + place); PUT, PATCH and DELETE to that upstream get 409",
        madeUp > 0
          ? "making up the answers of \(madeUp.counting("route"))\(place.isEmpty ? "" : " under" + place)" : nil,
      ]
    }
    return (lines + [cleanHint]).compactMap { $0.map { "winnow: " + $0 } }
  }

  private var cleanHint: String? {
    guard
      withServices.contains(where: {
        $0.settings.mode == .clean && $0.overview.idleInClean.isEmpty && $0.overview.models == nil
      })
    else {
      return nil
    }
    return
      "clean mode only cleans text, and reports all else; --mode mend also converts values, and repair removes bad ones"
  }

  /// - Parameter source: The flag or variable that overrides the file's mode.
  func modes(givenBy source: String?) -> String {
    let others = overview.routesInOtherModes
    let given = settings.mode == settings.modeCeiling ? source : nil
    let modelled = overview.models.flatMap {
      $0.mode == settings.mode ? nil : "in \($0.mode.rawValue) mode where there is a model, and otherwise "
    }
    return (modelled ?? "") + "in \(settings.mode.rawValue) mode" + (given.map { " as \($0) says" } ?? "")
      + (others > 0 ? ", but for \(others.counting("route"))" : "")
  }
}

extension Overview.OpenAPI {
  package var summary: String {
    "\(file): \(covered.count) of \((covered.count + uncovered.count).counting("operation")) covered"
  }
}

extension Overview.Models {
  package var summary: String {
    "\(file): models for \(routes.count.counting("route"))"
      + (unlearned.isEmpty ? "" : ", with \(unlearned.count.counting("part")) that the probe could not learn")
  }
}
