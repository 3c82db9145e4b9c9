import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Decides what the client gets for each frame of a stream, and keeps the account.
struct ItemJudge: ~Copyable {
  enum Interruption: Error {
    /// The filter gave up, and nothing has been written or counted.
    case tooMuchWork
    case overBudget
  }

  private enum Fate {
    case unchanged, leftOut
    case changed([UInt8])
  }

  private(set) var output: [UInt8] = []
  var tally: StreamTally

  private let rules: ItemRules
  private var options: FilterOptions
  private var json: [UInt8] = []
  private var remains = EventRemains()

  private static let message = Array("message".utf8)

  init(_ rules: ItemRules, report: Report) {
    self.rules = rules
    options = rules.options
    options.listsIssues = true
    tally = StreamTally(report)
  }

  mutating func takeOutput() -> [UInt8] {
    defer { output = [] }
    if json.capacity > ItemFilter.smallItem { json = [] }
    return output
  }

  mutating func expectOutput(of count: Int) { if rules.mayChangeItems { output.reserveCapacity(count) } }

  mutating func takeBackOutput(from count: Int) { output.removeLast(output.count - count) }

  /// Writes bytes as they came.
  mutating func pass(_ bytes: Bytes) {
    if rules.mayChangeItems { output.append(contentsOf: bytes) }
  }

  mutating func judge(_ frame: Bytes, with filter: Filter, memory: MemoryShare?) throws(Interruption) {
    json.removeAll(keepingCapacity: true)
    guard rules.format != .events else { return try judge(event: frame, with: filter, memory: memory) }
    let range = frame.withoutFraming
    let text = frame.slice(range.lowerBound, range.upperBound)
    guard !text.isEmpty, !text.isMarker, let contract = rules.contract.contract else { return pass(frame) }
    json.append(contentsOf: text)
    switch try fate(under: contract, with: filter, memory: memory) {
    case .unchanged: pass(frame)
    case .leftOut: break
    case .changed(let changed):
      pass(frame.slice(0, range.lowerBound))
      changed.withBytes { rules.format == .lines ? output.append(onOneLine: $0) : pass($0) }
      pass(frame.slice(range.upperBound, frame.count))
    }
  }

  /// For an item that cannot be held. Its bytes then go to `relayUnread`.
  mutating func countUnread(_ fault: BodyFault) {
    let message =
      fault == .tooLarge
      ? "the item is over \(rules.limits.jsonBody) bytes; raise limits.jsonBody to allow it"
      : "filtering the item takes more memory than is free; raise limits.buffered to allow it"
    var report = Report(outcome: rules.passesUnread ? .unchecked : .invalid)
    report.fail(.limit, message, rules.passesUnread ? .warned : .rejected)
    tally.add(report, isLeftOut: !rules.passesUnread)
  }

  mutating func relayUnread(_ piece: Bytes) {
    if rules.passesUnread {
      pass(piece)
    } else if rules.format == .events {
      remains.write(piece, to: &output)
    }
  }

  private mutating func judge(event frame: Bytes, with filter: Filter, memory: MemoryShare?) throws(Interruption) {
    guard !remains.isLeftOut(frame) else { return remains.write(frame, to: &output) }
    let event = Event(frame, data: &json)
    switch try fate(of: event, with: filter, memory: memory) {
    case .unchanged: pass(frame)
    case .changed(let data): data.withBytes { event.write(data: $0, to: &output) }
    case .leftOut: return remains.write(frame, to: &output)
    }
    remains.skip(frame)
  }

  private mutating func fate(of event: Event, with filter: Filter, memory: MemoryShare?) throws(Interruption) -> Fate {
    let (item, isJSON) = (rules.contract, hasJSON(filter))
    if rules.guardsSecrets, event.hasStrayJSON || (!isJSON && json.withBytes(\.mayHoldMembers)) {
      var report = Report(outcome: .invalid)
      report.fail(.syntax, "the event is not JSON, and could hold a writeOnly member of its contract", .rejected)
      tally.add(report, isLeftOut: true)
      return .leftOut
    }
    guard isJSON else { return .unchanged }
    var contract = item.contract
    if !item.byEvent.isEmpty, let own = item.byEvent[event.name.map(Array.init) ?? Self.message] {
      guard let own else { return .unchanged }
      contract = own
    }
    let breach = try breach(by: event, with: filter)
    if let contract, breach == nil || !rules.mayLeaveOut {
      return try fate(under: contract, with: filter, memory: memory, breach: breach)
    }
    guard let breach else { return .unchanged }
    tally.add(breach, isLeftOut: rules.mayLeaveOut)
    return rules.mayLeaveOut ? .leftOut : .unchanged
  }

  /// Whether an event's data is meant as JSON. Text that only begins like a number or a string is not.
  private func hasJSON(_ filter: Filter) -> Bool {
    let (isContainer, mayBeScalar) = json.withBytes { data in
      let range = data.withoutFraming
      let text = data.slice(range.lowerBound, range.upperBound)
      return text.beginsAsContainer ? (true, false) : (false, text.mayBeScalar)
    }
    return isContainer || (mayBeScalar && filter.isWellFormed(json))
  }

  /// An event's other fields are framing, so they are checked and never changed.
  private func breach(by event: Event, with filter: Filter) throws(Interruption) -> Report? {
    guard let fields = rules.contract.fields else { return nil }
    var options = options
    (options.mode, options.listsIssues) = (.mend, true)
    let json = event.fields(namingMessage: rules.contract.byEvent[Self.message] != nil)
    let found = filter.run(json, contract: fields, options: options).report
    guard !filter.gaveUp else { throw .tooMuchWork }
    guard found.outcome == .invalid, let issue = found.issues.first(where: { $0.action == .kept }) else { return nil }
    let isKept = rules.mayChangeItems && !rules.mayLeaveOut
    let subject = issue.path.isEmpty ? "the event" : "the field \(issue.path.dropFirst())"
    var report = Report(outcome: .invalid)
    report.fail(Rule(rawValue: issue.rule) ?? .anyOf, "\(subject) \(issue.message)", isKept ? .kept : .rejected)
    return report
  }

  /// - Parameter breach: What is wrong with an event's other fields.
  private mutating func fate(
    under contract: Contract, with filter: Filter, memory: MemoryShare?, breach: Report? = nil
  ) throws(Interruption) -> Fate {
    var result = filter.run(json, contract: contract, options: options, memory: memory)
    guard !filter.gaveUp else { throw .tooMuchWork }
    let fate: Fate =
      switch result.body {
      case .unchanged: .unchanged
      case .changed(let bytes): .changed(bytes)
      case .refused: .leftOut
      }
    var isLeftOut = false
    if case .leftOut = fate { isLeftOut = true }
    if isLeftOut, result.report.reason == .tooLarge { throw .overBudget }
    if options.scope == .secretsOfItem, result.report.outcome == .valid { result.report.outcome = .unchecked }
    if let breach {
      tally.addFindings(of: breach, isLeftOut: false)
      result.report.outcome = .invalid
    }
    tally.add(result.report, isLeftOut: isLeftOut)
    if result.report.hasIssues { options.listsIssues = tally.listsIssues }
    return fate
  }
}
