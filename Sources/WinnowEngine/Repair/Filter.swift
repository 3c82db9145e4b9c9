import WinnowCore

/// What a filter made of a body.
package struct FilterResult: Sendable {
  package enum Body: Sendable {
    case unchanged
    case changed([UInt8])
    case refused
  }

  package var body: Body
  package var report: Report
}

/// The engine: bytes in, bytes and a report out. It reuses its buffers, so each thread keeps one.
package final class Filter {
  /// The deepest nesting that `FilterOptions.maxDepth` can allow.
  package static let depthLimit = 4096

  private var repairer = Repairer()

  private let workLimit: Int
  /// Whether the last body was given up at `workLimit`, short of its own budget. Its result then means nothing.
  package private(set) var gaveUp = false

  /// - Parameter workLimit: For a thread that must not be held up: the most work to spend on one body.
  package init(workLimit: Int = .max) { self.workLimit = workLimit }

  /// Filters a body in `repair`, `report` or `block` mode. The caller names the report's contract and id.
  package func run(_ body: [UInt8], contract: Contract?, options: FilterOptions) -> FilterResult {
    var result = work(on: body, contract, options) { repairer, root in
      do throws(Halt) {
        let isSound = try repairer.repairBody(under: root)
        return try repairer.result(isSound: isSound)
      } catch {
        return repairer.result(haltedBy: error)
      }
    }
    result.report.mode = options.mode
    if contract == nil, result.report.reason == nil { result.report.reason = .noContract }
    return result
  }

  /// Filters the response of `route`, and collects what `referrer` looks for in it. Nil if it cannot be repaired.
  package func lookup(
    _ body: [UInt8], contract: Contract?, options: FilterOptions, route: String, for referrer: Contract
  ) -> Lookup? {
    work(on: body, contract, options) { repairer, root in
      guard (try? repairer.repairBody(under: root)) == true else { return nil }
      return try? Lookup(repairer.collect(referrer.referenceTargets.filter { $0.route == route }))
    }
  }

  /// The body with its secrets masked, for showing. Nil if it is not JSON.
  func masked(_ body: [UInt8], contract: Contract?) -> [UInt8]? {
    var options = FilterOptions()
    options.maxDepth = Self.depthLimit
    return work(on: body, contract, options) { repairer, root in try? repairer.maskedBody(under: root) }
  }

  /// Whether a value conforms to one of a contract's schemas as it is. Nil if that is too much work to tell.
  package func holds(_ value: JSONNode, under schema: Schema, in contract: Contract) -> Bool? {
    work(on: value.serialized, contract, FilterOptions()) { repairer, _ in
      let shape = repairer.shapes.shape(of: schema)
      guard (try? repairer.scan()) != nil else { return nil }
      return try? repairer.probe(0, shape, .test).holds
    }
  }

  private func work<Result>(
    on body: [UInt8], _ contract: Contract?, _ options: FilterOptions, _ work: (inout Repairer, ShapeID) -> Result
  ) -> Result {
    body.withUnsafeBufferPointer { bytes in
      repairer.begin(bytes, contract: contract, options: options)
      let isLimited = workLimit < repairer.budget
      if isLimited { repairer.budget = workLimit }
      defer {
        gaveUp = isLimited && repairer.budget < 0
        repairer.end()
      }
      guard let contract else { return work(&repairer, .open) }
      return contract.lendShapes(to: &repairer, for: work)
    }
  }
}

/// What each mode makes of a repair.
extension Repairer {
  fileprivate mutating func result(isSound: Bool) throws(Halt) -> FilterResult {
    var report = Report(outcome: contract == nil ? .unchecked : .valid)
    if !log.isEmpty { report.record(try findings()) }
    let wasRepaired = report.hasIssues && report.groups.contains { $0.action != .warned }
    if options.mode == .report {
      if wasRepaired { report.outcome = .invalid }
      return FilterResult(body: .unchanged, report: report)
    }
    if !isSound || report.kept > 0 || options.mode == .block && report.hasFaults {
      report.outcome = .invalid
      guard options.neverRefuses || options.mode == .mend else { return FilterResult(body: .refused, report: report) }
    } else if wasRepaired {
      report.outcome = .repaired
    }
    if let mapping = options.urlMapping { try mapURLs(from: Array(mapping.from.utf8), to: Array(mapping.to.utf8)) }
    return FilterResult(body: tape.isChanged ? .changed(tape.written()) : .unchanged, report: report)
  }

  fileprivate func result(haltedBy halt: Halt) -> FilterResult {
    let passes = options.neverRefuses || options.mode <= .mend
    var report = Report(outcome: .invalid)
    switch halt {
    case .syntax(let expected, let offset):
      let (line, column, cause) = expected.describe(in: tape.source, at: Int(offset))
      report.reject(.syntax, "the body is not JSON: at line \(line), column \(column), \(cause)")
    case .tooDeep where options.mode == .mend, .tooComplex where options.mode == .mend:
      report = Report(outcome: .unchecked, reason: .tooComplex)
    case .tooDeep:
      report.reason = .tooComplex
      report.reject(.limit, "the body is nested more than \(options.maxDepth) deep; raise limits.jsonDepth to allow it")
    case .tooComplex:
      report.reason = .tooComplex
      report.reject(
        .limit,
        "checking the body exceeds the work budget for its size; simplify the contract's patterns and unions, "
          + "or set mode: off for this route")
    case .tooLarge where passes: report = Report(outcome: .unchecked, reason: .tooLarge)
    case .tooLarge:
      report.reason = .tooLarge
      report.reject(.limit, "filtering the body takes more memory than is free; raise limits.buffered to allow it")
    }
    return FilterResult(body: passes ? .unchanged : .refused, report: report)
  }
}

extension Report {
  /// Makes a failure of the whole body the one issue.
  fileprivate mutating func reject(_ rule: Rule, _ message: String) {
    var issues = IssueList(faults: [Fault(rule: rule, message: message)])
    issues.append(0, .rejected, path: Bytes(start: nil, count: 0), kind: .null, value: nil)
    let group = Group(path: "", rule: rule.rawValue, action: .rejected, count: 1, first: "")
    record(Findings(groups: [group], issues: issues, groupCount: 1, issueCount: 1))
  }
}
