import WinnowCore

/// Turns the log into a report. Paths and excerpts are made only here, and only for what is listed.
extension Repairer {
  private struct Tally {
    let firstEntry: Int
    let action: Report.Action
    var count = 0
    var latestEntry = 0
  }

  mutating func findings() throws(Halt) -> Report.Findings {
    var report = Report.Findings()
    log.withdrawRedundant(on: tape)
    let entries = log.entries
    let tallies = try tallyGroups(counting: &report)
    report.groupCount = tallies.count
    var room = Report.issueLimit
    var quota = SIMD8<Int>.zero
    report.groups.reserveCapacity(min(tallies.count, Report.issueLimit))
    for action in Report.Action.allCases {
      for tally in tallies where tally.action == action {
        report.issueCount += tally.count
        quota[action.rank] += min(room, tally.count)
        room -= min(room, tally.count)
        guard report.groups.count < Report.issueLimit else { continue }
        let entry = entries[tally.firstEntry]
        let (path, first) = (try path(of: entry, .group).text, try path(of: entry, .example).text)
        let rule = shapes.rule(of: entry.fault).rawValue
        report.groups.append(Report.Group(path: path, rule: rule, action: action, count: tally.count, first: first))
      }
    }
    if options.listsIssues { report.issues = try listIssues(quota: quota) }
    return report
  }

  /// - Parameter quota: How many to list, by the rank of their action.
  private mutating func listIssues(quota: SIMD8<Int>) throws(Halt) -> IssueList {
    var quota = quota
    var issues = IssueList(faults: shapes.faults, capacity: quota.wrappedSum())
    for entry in log.entries {
      guard let action = entry.action, quota[action.rank] > 0 else { continue }
      quota[action.rank] -= 1
      let path = try path(of: entry, .exact)
      issues.append(Int(entry.fault.index), action, path: path, kind: entry.kind, value: try excerpt(of: entry))
    }
    return issues
  }

  /// Groups by path, rule and action. Paths are numbered step by step, so an issue's depth costs nothing.
  private mutating func tallyGroups(counting report: inout Report.Findings) throws(Halt) -> [Tally] {
    var tallies: [Tally] = []
    seen.reset()
    paths.reset()
    pathNumbers.append(0, times: tape.nodes.count)
    defer { pathNumbers.reset() }
    var recent = (latest: 0, before: 0)
    for (index, entry) in log.entries.enumerated() {
      guard let action = entry.action else { continue }
      if entry.isCounted { report.count(action) }
      // A list's items tend to fail alike, and comparing two paths is quicker than numbering one.
      if tallies.isEmpty || !isAlike(entry, log.entries[tallies[recent.latest].latestEntry]) {
        let isAsBefore = !tallies.isEmpty && isAlike(entry, log.entries[tallies[recent.before].latestEntry])
        recent = (isAsBefore ? recent.before : try group(of: entry, action), recent.latest)
        if recent.latest == tallies.count { tallies.append(Tally(firstEntry: index, action: action)) }
      }
      tallies[recent.latest].count += 1
      tallies[recent.latest].latestEntry = index
    }
    return tallies
  }

  private mutating func group(of entry: IssueLog.Entry, _ action: Report.Action) throws(Halt) -> Int {
    let (parent, step) = try lastStep(of: entry)
    spell(step, after: try pathNumber(of: parent))
    form.append(shapes.rule(of: entry.fault).ordinal)
    form.append(UInt8(action.rank))
    return seen.insert(form.all).index
  }

  /// A quick test for two issues of one group. It misses those that lie far apart, or in anything reshaped.
  @inline(always)
  private func isAlike(_ first: IssueLog.Entry, _ second: IssueLog.Entry) -> Bool {
    guard first.fault == second.fault, first.action == second.action else { return false }
    var (left, right) = (Int(first.node), Int(second.node))
    for _ in 0..<6 where left != right {
      guard left != 0, right != 0, tape[left].state.union(tape[right].state).isDisjoint(with: .gathered),
        tape[left].keyTraits == tape[right].keyTraits, !tape[left].keyTraits.contains(.renamed),
        tape[Int(tape[left].parent)].kind == tape[Int(tape[right].parent)].kind,
        tape[Int(tape[left].parent)].kind == .array || tape.key(of: left).equals(tape.key(of: right))
      else { return false }
      (left, right) = (Int(tape[left].parent), Int(tape[right].parent))
    }
    return left == right && !tape[left].state.contains(.gathered)
  }

  private mutating func spell(_ step: PathStep?, after pathNumber: Int32) {
    form.truncate(to: 0)
    withUnsafeBytes(of: pathNumber) { form.append(contentsOf: $0.assumingMemoryBound(to: UInt8.self)) }
    step?.spell(.group, into: &form)
  }

  /// The same for containers whose grouped paths are the same. The root's is 0, which otherwise means not known yet.
  private mutating func pathNumber(of node: Int) throws(Halt) -> Int32 {
    if node == 0 || pathNumbers[node] != 0 { return pathNumbers[node] }
    var number = try pathNumber(of: Int(tape[node].parent))
    if let step = try step(through: node) {
      spell(step, after: number)
      number = Int32(truncatingIfNeeded: paths.insert(form.all).index + 1)
    }
    pathNumbers[node] = number
    return number
  }

  /// A little more of a scalar than the report shows, valid until the tape is next used.
  private mutating func excerpt(of entry: IssueLog.Entry) throws(Halt) -> Bytes? {
    guard !entry.kind.isContainer, entry.fault != FaultID(.writeOnly) else { return nil }
    if try isWithinSecret(Int(entry.node)) { return Self.mask.bytes }
    var text = tape.bytes(at: entry.start, count: entry.end - entry.start)
    // A scalar takes up to four bytes, and twelve if it is escaped.
    let scalars = IssueList.excerptLength + 2
    if entry.kind == .string {
      text = text.slice(1, min(text.count - 1, scalars * 12))
      if text.endOfPlainText(from: 0) < text.count { text = tape.decode(text, isMalformed: false) }
    }
    return text.slice(0, min(text.count, scalars * 4))
  }
}

extension Report.Action {
  /// Its place in `allCases`.
  fileprivate var rank: Int { Int(unsafeBitCast(self, to: UInt8.self)) }
}

extension Report.Findings {
  fileprivate mutating func count(_ action: Report.Action) {
    switch action {
    case .rejected: rejected += 1
    case .dropped, .replaced, .converted: repaired += 1
    case .kept: kept += 1
    case .sanitized: sanitized += 1
    case .warned: warnings += 1
    }
  }
}
