import WinnowCore

/// Lines for a terminal.
extension Finding {
  var title: String { "\(name) [\(rule)]" }

  var details: [String] {
    let listed = routes.prefix(5).joined(separator: ", ") + (routes.count > 5 ? " and \(routes.count - 5) more" : "")
    let example =
      (value.map { "`\($0)` " } ?? "") + "at \(path.isEmpty ? "the root" : path)"
      + (item.map { ", in the item with the id \($0)" } ?? "")
    let sighting = [
      seen.request, seen.time.map { "at \($0)" }, seen.place.map { seen.request == nil ? $0 : "(\($0))" },
    ].compactMap(\.self)
    let named = values.map {
      ["values: " + $0.prefix(20).joined(separator: ", ") + ($0.count > 20 ? " and \($0.count - 20) more" : "")]
    }
    // A gap between a document and a model was never seen to happen.
    return [
      (count > 0 ? howOften(count, of: total) + ", " : "") + "in \(listed)",
      "for example \(example)",
    ]
      + (sighting.isEmpty ? [] : ["from " + sighting.joined(separator: " ")]) + (named ?? [])
  }

  var listing: [String] { ["  \(title): \(message)"] + details.map { "      " + $0 } }
}

extension Drift {
  var basis: String {
    (surveyed < checked ? "a sample of \(surveyed) from " : "") + checked.counting("checked response")
  }

  /// The findings, and all that the document lacks.
  package var listing: [String] {
    func section(_ title: String, _ lines: [String]) -> [String] { lines.isEmpty ? [] : [title] + lines + [""] }
    func section(_ kind: String, _ lacks: [Lack]) -> [String] {
      let lines = lacks.map { "  \($0.name): \($0.detail) (\(howOften($0.count, of: $0.total)))" }
      return section("\(kind) that the document lacks:", lines)
    }
    let parts = [
      section("Findings:", findings.flatMap(\.listing)), section("Endpoints", endpoints), section("Statuses", statuses),
      section("Members", members), section("Enum values", enumValues),
      section("Operations that no request reached:", unreached.map { "  " + $0 }),
    ]
    return parts.joined() + ["\(findings.count.counting("finding")) in \(basis)."] + (notes ?? [])
  }
}
