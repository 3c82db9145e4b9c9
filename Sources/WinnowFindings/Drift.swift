import Foundation

/// How some traffic differs from its contracts. The terminal, the page, Markdown and JUnit all show this one value.
package struct Drift: Codable, Sendable {
  /// Responses that were held to a contract.
  package var checked = 0
  /// Those of them that the counts below come from. A busy proxy takes a sample.
  package var surveyed = 0
  package var upstreamFailures = 0
  package var lastFailure: String?
  /// Most frequent first.
  package var findings: [Finding] = []
  /// The routes that had checked responses.
  package var routes: [String] = []

  package var endpoints: [Lack] = []
  package var statuses: [Lack] = []
  package var members: [Lack] = []
  package var enumValues: [Lack] = []
  /// What the user should know of the run, and is no finding.
  package var notes: [String]?
  /// The document's operations that no request reached.
  package var unreached: [String] = []
  /// A file for the `amend` setting. Nil if there is no OpenAPI document.
  package var amendments: String?
  /// The same for each service that has a document, by its mount.
  package var serviceAmendments: [String: String]?
}

extension Drift {
  /// Takes in a service's drift, with its mount before each name.
  mutating func add(_ other: Drift, ofService mount: String) {
    func named(_ name: String) -> String { "\(mount): \(name)" }
    let added = other.findings.map { finding in
      var finding = finding
      (finding.name, finding.routes) = (named(finding.name), finding.routes.map(named))
      return finding
    }
    findings = (findings + added).sorted { $0.count > $1.count }
    for lacks in [\Drift.endpoints, \.statuses, \.members, \.enumValues] {
      self[keyPath: lacks] += other[keyPath: lacks].map {
        Lack(name: named($0.name), detail: $0.detail, count: $0.count, total: $0.total)
      }
    }
    routes += other.routes.map(named)
    unreached += other.unreached.map(named)
    if let text = other.amendments { serviceAmendments = (serviceAmendments ?? [:]).merging([mount: text]) { $1 } }
  }

  package var json: [UInt8] {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    return (try? Array(encoder.encode(self))) ?? []
  }
}

/// The issues of one rule on one member of one schema, whatever their routes. Cleaned text and most warnings make none.
package struct Finding: Codable, Sendable {
  /// Such as `Task.created_at`.
  package var name: String
  package let rule: String
  package var message: String
  package var routes: [String] = []
  package var count = 0
  /// How many values the rule was tried on, where that is known.
  package var total: Int?
  /// An example's place in its body, and its value with secrets masked.
  package var path = ""
  package var value: String?
  /// As JSON, each different one, where a new value is a new fault: under `enum`, `const` and `status`, and of a tag.
  package var values: [String]?
  /// The id of the thing that the example is part of, as JSON.
  package var item: String?
  package var seen = Sighting()
  /// The example's report, for as long as the process keeps it.
  package var id: String?
  /// By each of `values`, the finding with that as its example. A baseline may excuse the others.
  var examples: [String: Finding] = [:]

  private enum CodingKeys: CodingKey {
    case name, rule, message, routes, count, total, path, value, values, item, seen, id
  }
}

/// Where and when an exchange took place, in words that outlive the process.
package struct Sighting: Codable, Sendable {
  /// The method and the upstream's URL, with its secrets masked.
  package var request: String?
  /// In UTC.
  package var time: String?
  /// Its place in a file.
  package var place: String?
}

/// Something that the traffic has and the document does not.
package struct Lack: Codable, Sendable {
  package let name: String
  /// The statuses of an endpoint, the status of an operation, or the types or the value of a member.
  package let detail: String
  package let count: Int
  package var total: Int?
}

/// Such as "3 of 20".
func howOften(_ count: Int, of total: Int?) -> String {
  total.map { "\(count) of \($0)" } ?? (count == 1 ? "once" : "\(count) times")
}
