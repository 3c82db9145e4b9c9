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
  /// For the item that is too large to read.
  private var passesUnread = false

  /// How many items have been judged or counted, which `prefixItems` goes by.
  private var position = 0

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
    guard !text.isEmpty, !text.isMarker else { return pass(frame) }
    json.append(contentsOf: text)
    let fate =
      if let contract = rules.contract[position]?.contract {
        try fate(under: contract, with: filter, memory: memory)
      } else { try mappingURLs(with: filter, memory: memory) }
    position += 1
    switch fate {
    case .unchanged: pass(frame)
    case .leftOut: break
    case .changed(let changed):
      pass(frame.slice(0, range.lowerBound))
      changed.withBytes { rules.format == .lines ? output.append(onOneLine: $0) : pass($0) }
      pass(frame.slice(range.upperBound, frame.count))
    }
  }

  /// For an item that cannot be held. Its bytes then go to `relayUnread`.
  mutating func countUnread(_ fault: BodyFault, beginning start: Bytes) {
    passesUnread = rules.passesUnread || !rules.guardsSecrets && start.beginsAsError
    let message =
      fault == .tooLarge
      ? "the item is over \(rules.limits.jsonBody) bytes; raise limits.jsonBody to allow it"
      : "filtering the item takes more memory than is free; raise limits.buffered to allow it"
    var report = Report(outcome: passesUnread ? .unchecked : .invalid)
    report.fail(.limit, message, passesUnread ? .warned : .rejected)
    tally.add(report, isLeftOut: !passesUnread)
    position += 1
  }

  mutating func relayUnread(_ piece: Bytes) {
    if passesUnread {
      pass(piece)
    } else if rules.format == .events {
      remains.write(piece, to: &output)
    }
  }

  private mutating func judge(event frame: Bytes, with filter: Filter, memory: MemoryShare?) throws(Interruption) {
    guard !remains.isLeftOut(frame) else { return remains.write(frame, to: &output) }
    let event = Event(frame, data: &json)
    let fate = try fate(of: event, with: filter, memory: memory)
    if event.dataLineCount > 0 { position += 1 }
    switch fate {
    case .unchanged: pass(frame)
    case .changed(let data): data.withBytes { event.write(data: $0, to: &output) }
    case .leftOut: return remains.write(frame, to: &output)
    }
    remains.skip(frame)
  }

  private mutating func fate(of event: Event, with filter: Filter, memory: MemoryShare?) throws(Interruption) -> Fate {
    let isJSON = hasJSON(filter)
    if rules.guardsSecrets, event.hasStrayJSON || (!isJSON && json.withBytes(\.mayHoldMembers)) {
      var report = Report(outcome: .invalid)
      report.fail(.syntax, "the event is not JSON, and could hold a writeOnly member of its contract", .rejected)
      tally.add(report, isLeftOut: true)
      return .leftOut
    }
    guard isJSON else { return .unchanged }
    guard let item = rules.contract[position] else { return try mappingURLs(with: filter, memory: memory) }
    var contract = item.contract
    if !item.byEvent.isEmpty, let own = item.byEvent[event.name.map(Array.init) ?? Self.message] {
      guard let own else { return .unchanged }
      contract = own
    }
    let breach = try breach(by: event, of: item, with: filter)
    let isLeftOut = breach?.groups.first?.action == .rejected && rules.mayLeaveOut
    if let contract, !isLeftOut {
      return try fate(under: contract, with: filter, memory: memory, breach: breach, isError: event.isError)
    }
    if let breach { tally.add(breach, isLeftOut: isLeftOut) }
    return isLeftOut ? .leftOut : try mappingURLs(with: filter, memory: memory)
  }

  /// For an item that has no contract.
  private func mappingURLs(with filter: Filter, memory: MemoryShare?) throws(Interruption) -> Fate {
    guard !options.urlMappings.isEmpty, json.withBytes({ $0.holds("http") }),
      case .changed(let bytes) = try run(json, nil, options.mappingOnly, filter, memory).body
    else { return .unchanged }
    return .changed(bytes)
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
  private func breach(by event: Event, of item: ItemContract, with filter: Filter) throws(Interruption) -> Report? {
    guard let fields = item.fields else { return nil }
    var options = options
    (options.mode, options.listsIssues) = (.clean, true)
    let fieldsJSON = event.fields(namingMessage: item.byEvent[Self.message] != nil)
    let found = filter.run(fieldsJSON, contract: fields, options: options).report
    guard !filter.gaveUp else { throw .tooMuchWork }
    guard found.outcome == .invalid, let issue = found.issues.first(where: { $0.action == .kept }) else { return nil }
    let isKept =
      rules.options.mode != .report
      && (!rules.mayLeaveOut || event.isError || filter.tellsOfError(json, options: options))
    let subject = issue.path.isEmpty ? "the event" : "the field \(issue.path.dropFirst())"
    var report = Report(outcome: .invalid)
    report.fail(Rule(rawValue: issue.rule) ?? .anyOf, "\(subject) \(issue.message)", isKept ? .kept : .rejected)
    return report
  }

  /// - Parameters:
  ///   - breach: What is wrong with an event's other fields.
  ///   - isError: Whether the item is an event of that name.
  private mutating func fate(
    under contract: Contract, with filter: Filter, memory: MemoryShare?, breach: Report? = nil, isError: Bool = false
  ) throws(Interruption) -> Fate {
    var result = try run(json, contract, options, filter, memory)
    if options.scope == .item, options.mode >= .mend, losesError(result, contract, isError: isError, filter) {
      result = try passError(under: contract, with: filter, memory: memory)
    }
    let fate: Fate =
      switch result.body {
      case .unchanged: .unchanged
      case .changed(let bytes): .changed(bytes)
      case .refused: .leftOut
      }
    var isLeftOut = false
    if case .leftOut = fate { isLeftOut = true }
    if options.scope == .secretsOfItem, result.report.outcome == .valid { result.report.outcome = .unchecked }
    if let breach {
      tally.addFindings(of: breach, isLeftOut: false)
      result.report.outcome = .invalid
    }
    tally.add(result.report, isLeftOut: isLeftOut)
    if result.report.hasIssues { options.listsIssues = tally.listsIssues }
    return fate
  }

  /// Whether the item is an error that would not reach the app whole. The app would take half an answer for all of it.
  private func losesError(_ result: FilterResult, _ contract: Contract, isError: Bool, _ filter: Filter) -> Bool {
    switch result.body {
    case .unchanged: return false
    case .refused: return isError || filter.tellsOfError(json, options: options)
    case .changed(let changed):
      let losesValue = result.report.groups.contains {
        [.rejected, .dropped, .replaced].contains($0.action) && $0.rule != Rule.writeOnly.rawValue
      }
      guard losesValue || contract.root.reachesReshaping else { return false }
      return isError && (losesValue || rules.contract.byEvent[Array("error".utf8)] == nil)
        || filter.tellsOfError(json, options: options)
          && (losesValue || !filter.tellsOfError(changed, options: options))
    }
  }

  /// An error loses its `writeOnly` members, and keeps every other fault.
  private mutating func passError(under contract: Contract, with filter: Filter, memory: MemoryShare?)
    throws(Interruption) -> FilterResult
  {
    var (guarding, checking) = (options, options)
    (guarding.scope, guarding.mode, checking.mode, checking.keepsBytes) = (.secretsOfItem, .mend, .clean, true)
    guard contract.hasWriteOnly else { return try run(json, contract, checking, filter, memory) }
    let guarded = try run(json, contract, guarding, filter, memory)
    guard case .changed(let rest) = guarded.body else {
      if case .refused = guarded.body { return guarded }
      return try run(json, contract, checking, filter, memory)
    }
    var checked = try run(rest, contract, checking, filter, memory)
    tally.addFindings(of: guarded.report, isLeftOut: false)
    checked.body = guarded.body
    return checked
  }

  private func run(
    _ json: [UInt8], _ contract: Contract?, _ options: FilterOptions, _ filter: Filter, _ memory: MemoryShare?
  ) throws(Interruption) -> FilterResult {
    let result = filter.run(json, contract: contract, options: options, memory: memory)
    guard !filter.gaveUp else { throw .tooMuchWork }
    if case .refused = result.body, result.report.reason == .tooLarge { throw .overBudget }
    return result
  }
}
