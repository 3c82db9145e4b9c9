import WinnowCore

extension FilterResult {
  /// For a body that could not be read, or not to its end.
  init(haltedBy halt: Halt, in body: [UInt8], _ contract: Contract?, _ options: FilterOptions) {
    // What has not been read may hold a write-only value.
    var passes =
      options.mode <= .clean || (options.neverRefuses || options.mode == .mend) && contract?.hasWriteOnly != true
    let keepsFault = passes && options.mode.keepsFaults
    var report = Report(outcome: .invalid)
    switch halt {
    case .syntax(let expected, let offset):
      let (line, column, cause) = body.withBytes { expected.describe(in: $0, at: Int(offset)) }
      let mayDecode = contract?.isModel == true && options.mode != .block && body.isJSONToFoundation
      passes = passes || mayDecode
      report.fail(
        .syntax, "the body is not JSON: at line \(line), column \(column), \(cause)",
        keepsFault || mayDecode ? .kept : .rejected)
    case .tooDeep where keepsFault, .tooComplex where keepsFault:
      report = Report(outcome: .unchecked, reason: .tooComplex)
    case .tooDeep:
      report.reason = .tooComplex
      report.fail(.limit, "the body is nested more than \(options.maxDepth) deep; raise limits.jsonDepth to allow it")
    case .tooComplex:
      report.reason = .tooComplex
      report.fail(
        .limit,
        "checking the body exceeds the work budget for its size; simplify the contract's patterns and unions, "
          + "or set mode: off for this route")
    case .tooLarge where passes: report = Report(outcome: .unchecked, reason: .tooLarge)
    case .tooLarge:
      report.reason = .tooLarge
      report.fail(.limit, "filtering the body takes more memory than is free; raise limits.buffered to allow it")
    }
    self.init(body: passes ? .unchanged : .refused, report: report)
  }
}

extension Report {
  /// Makes a failure of the whole body the one issue.
  package mutating func fail(_ rule: Rule, _ message: String, _ action: Action = .rejected) {
    var issues = IssueList(faults: [Fault(rule: rule, message: message)])
    issues.append(0, action, path: Bytes(), kind: .null, value: nil)
    let group = Group(path: "", rule: rule.rawValue, action: action, count: 1, first: "")
    let (kept, warnings) = (action == .kept ? 1 : 0, action == .warned ? 1 : 0)
    record(Findings(kept: kept, warnings: warnings, groups: [group], issues: issues, groupCount: 1, issueCount: 1))
  }
}
