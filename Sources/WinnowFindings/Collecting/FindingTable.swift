import WinnowCore
import WinnowEngine

/// Issues, grouped by schema, member and rule.
struct FindingTable {
  /// The exchange that something was found in.
  struct Source {
    let route: String
    let id: String?
    let seen: Sighting
    /// Whether its contract is the OpenAPI document's, which amendments can change.
    let isOfDocument: Bool
  }

  fileprivate struct Example {
    let rule: String
    let message: String
    var path = ""
    var value: String?
    var item: String?
  }

  private struct Entry {
    var finding: Finding
    /// The routes on which items of a stream had it.
    var streamRoutes: Set<String> = []
    var values: Set<String> = []
    var examples: [String: Finding] = [:]
    /// The ways in which the rule was broken, which can need different amendments.
    var breaches: [(breach: Breach, seen: Evidence, message: String, isOfDocument: Bool)] = []

    /// - Parameter isExample: Whether the finding's present example has this value.
    mutating func add(value: String, isExample: Bool) {
      values.insert(values.count < 1000 || values.contains(value) ? value : overflowName)
      if isExample, examples.count < 100 || examples[value] != nil { examples[value] = finding }
    }
  }

  private var entries: [[String]: Entry] = [:]
  /// How many values each member's schema was tried on, and how many objects each object's schema was.
  private var valueCounts: [SchemaName: Int] = [:]
  private var objectCounts: [SchemaName: Int] = [:]
  /// By route, the items of its streams.
  private var itemCounts: [String: Int] = [:]

  private static var limit: Int { 2000 }
  private static var routeLimit: Int { 200 }

  func objectCount(of schema: SchemaName) -> Int? { objectCounts[schema] }

  mutating func add(_ survey: Survey, from source: Source) {
    for (schema, count) in survey.valueCounts { valueCounts[schema, default: 0] += count }
    for (schema, count) in survey.objectCounts { objectCounts[schema, default: 0] += count }
    for (breach, issue, samples, item) in survey.breaches {
      var example = Example(issue)
      example.item = item
      let name = breach.name ?? source.route
      update(name, example, count: samples.count, from: source) { entry in
        let index = entry.breaches.firstIndex { $0.breach == breach } ?? entry.breaches.count
        if index == entry.breaches.count {
          entry.breaches.append((breach, Evidence(), example.message, source.isOfDocument))
        }
        for (place, sample) in samples.enumerated() {
          entry.breaches[index].seen.add(sample)
          if breach.isAboutValue { entry.add(value: sample.label, isExample: place == 0) }
        }
      }
    }
    if survey.breaches.count == Report.issueLimit { addOverflow(from: source) }
  }

  /// For what is wrong with a response as a whole.
  mutating func add(rule: String, _ message: String, value: String? = nil, from source: Source) {
    update(source.route, Example(rule: rule, message: message), count: 1, from: source) { entry in
      if let value { entry.add(value: value, isExample: true) }
    }
  }

  /// For the parts of a body whose schemas could not be compiled.
  mutating func addFlaws(of report: Report, from source: Source) {
    add(report.groups.filter(\.isContractError), of: report, from: source)
  }

  private mutating func addOverflow(from source: Source) {
    let example = Example(rule: "limit", message: "one response has more kinds of issue than can be told apart")
    update(overflowName, example, count: 1, from: source) { _ in }
  }

  /// For a response that has no body to survey: a stream, or one that is malformed or very large.
  mutating func add(_ report: Report, failure: String?, from source: Source) {
    if report.itemCount > 0, report.contract != nil { itemCounts[source.route, default: 0] += report.itemCount }
    let faults = report.groups.filter { $0.action != .sanitized && $0.action != .warned }
    add(faults, of: report, from: source)
    if report.groupCount > report.groups.count, !faults.isEmpty { addOverflow(from: source) }
    guard faults.isEmpty, report.outcome == .invalid else { return }
    add(rule: report.reason?.rawValue ?? "syntax", failure ?? "cannot be read", from: source)
  }

  private mutating func add(_ groups: [Report.Group], of report: Report, from source: Source) {
    let issues = Dictionary(grouping: report.issues) { [$0.origin?.description, $0.rule] }
    let counts = Dictionary(groups.map { ([$0.origin?.description, $0.rule], $0.count) }, uniquingKeysWith: +)
    for group in groups {
      let key = [group.origin?.description, group.rule]
      let listed = issues[key] ?? []
      let first = listed.first { $0.path == group.first } ?? listed.first
      let example = first.map(Example.init) ?? Example(rule: group.rule, message: "breaks this rule", path: group.first)
      update(group.origin?.description ?? source.route, example, count: group.count, from: source) { entry in
        if report.itemCount > 0 { entry.streamRoutes.insert(source.route) }
        guard group.rule == Rule.enum.rawValue || group.rule == Rule.const.rawValue else { return }
        for issue in listed { entry.add(value: issue.label, isExample: issue.path == example.path) }
        if listed.count < counts[key] ?? 0 { entry.add(value: overflowName, isExample: false) }
      }
    }
  }

  var all: [Finding] {
    entries.values.map(counted).sorted { ($1.count, $0.name, $0.rule) < ($0.count, $1.name, $1.rule) }
  }

  var enumValues: [Lack] {
    inOrder.filter { $0.finding.rule == "enum" }.flatMap { entry in
      entry.breaches.filter { !$0.breach.isNull }.flatMap(\.seen.values).map {
        Lack(name: entry.finding.name, detail: $0.value.serialized.text, count: $0.count, total: counted(entry).total)
      }
    }
  }

  func amend(_ amendments: inout Amendments) {
    var loosened: [(order: String, breach: Breach, seen: Evidence, evidence: String)] = []
    for entry in inOrder {
      let finding = counted(entry)
      if entry.breaches.isEmpty { amendments.note("\(finding.title): \(finding.message)") }
      for (breach, seen, message, isOfDocument) in entry.breaches {
        let value = seen.values.first?.value.serialized.text.abridged(to: 80)
        let example = value.flatMap { breach.isNull || message.hasSuffix($0) ? nil : ", such as \($0)" }
        let types = breach.rule == .type && seen.types.count > 1 ? " (seen: \(seen.types.joined(separator: ", ")))" : ""
        let evidence = "\(finding.name) \(message)\(types): \(howOften(seen.count, of: finding.total))\(example ?? "")"
        if !isOfDocument {
          amendments.note(evidence)
        } else if !breach.isOfUndeclaredMember {
          loosened.append((breach.declaring?.name.order ?? "", breach, seen, evidence))
        }
      }
    }
    // A list of alternatives is replaced whole, which must come before the changes inside it.
    for change in loosened.sorted(by: { $0.order < $1.order }) {
      amendments.loosen(change.breach, change.seen, evidence: change.evidence)
    }
  }

  private var inOrder: [Entry] { entries.sorted { $0.key.lexicographicallyPrecedes($1.key) }.map(\.value) }

  private mutating func update(
    _ name: String, _ example: Example, count: Int, from source: Source, adding add: (inout Entry) -> Void
  ) {
    let isKnown = entries[[name, example.rule]] != nil
    let hasRoom = isKnown || entries.count < Self.limit
    let name = hasRoom ? name : overflowName
    var entry =
      entries.removeValue(forKey: [name, example.rule])
      ?? Entry(finding: Finding(name: name, rule: example.rule, message: example.message))
    entry.finding.count += count
    if !entry.finding.routes.contains(source.route), entry.finding.routes.count < Self.routeLimit {
      entry.finding.routes.append(source.route)
    }
    // The newest example is the one whose report is most likely to be still kept.
    (entry.finding.path, entry.finding.value, entry.finding.id) = (example.path.abridged(), example.value, source.id)
    (entry.finding.message, entry.finding.item, entry.finding.seen) = (example.message, example.item, source.seen)
    if hasRoom { add(&entry) }
    entries[[name, example.rule]] = entry
  }

  private func counted(_ entry: Entry) -> Finding {
    var finding = entry.finding
    finding.routes.sort()
    (finding.values, finding.examples) = (entry.values.isEmpty ? nil : entry.values.sorted(), entry.examples)
    let objects = Set(entry.breaches.compactMap { $0.breach.isOfObject ? $0.breach.declaring?.name : nil })
    let values = Set(entry.breaches.compactMap { $0.breach.isOfObject ? nil : $0.breach.site?.name })
    var total = objects.reduce(0) { $0 + (objectCounts[$1] ?? 0) }
    total = values.reduce(total) { $0 + (valueCounts[$1] ?? 0) }
    total = entry.streamRoutes.reduce(total) { $0 + (itemCounts[$1] ?? 0) }
    finding.total = total >= finding.count ? total : nil
    return finding
  }
}

extension FindingTable.Example {
  fileprivate init(_ issue: Report.Issue) {
    self.init(rule: issue.rule, message: issue.messageWithoutValue, path: issue.path, value: issue.quotedValue)
  }
}
