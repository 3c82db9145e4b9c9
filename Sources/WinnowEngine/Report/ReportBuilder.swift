import WinnowCore

/// Turns the log of a finished walk into a report. Paths and excerpts are made only here, and only for what is listed.
struct ReportBuilder: ~Copyable {
  struct Tally: BitwiseCopyable {
    let firstEntry: Int
    let action: Report.Action
    let hash: UInt64
    var count = 0
    /// How many of those stand for an action of their own.
    var actionCount = 0
  }

  private var paths = IssuePaths()
  /// The tallies, each as its index plus one, by a hash of its path, its rule and its action.
  private var groups = NodeTable()
  private var tallies = Buffer<Tally>()

  mutating func findings(of walker: inout Walker) throws(Halt) -> Report.Findings {
    defer {
      paths.reset()
      tallies.reset()
    }
    var report = Report.Findings()
    walker.log.withdrawRedundant(on: &walker.tape)
    try tallyGroups(in: &walker)
    report.groupCount = tallies.count
    var room = Report.issueLimit
    var quota = SIMD8<Int>.zero
    report.groups.reserveCapacity(min(tallies.count, Report.issueLimit))
    for action in Report.Action.allCases {
      for tally in tallies.all where tally.action == action {
        report.issueCount += tally.count
        report.count(action, times: tally.actionCount)
        quota[action.rank] += min(room, tally.count)
        room -= min(room, tally.count)
        if report.groups.count < Report.issueLimit { report.groups.append(try group(of: tally, in: &walker)) }
      }
    }
    if walker.options.listsIssues { report.issues = try listIssues(quota: quota, in: &walker) }
    return report
  }

  private mutating func group(of tally: Tally, in walker: inout Walker) throws(Halt) -> Report.Group {
    let entry = walker.log.entries[tally.firstEntry]
    let end = try IssuePaths.end(of: entry, in: &walker)
    let (path, first) = (
      try paths.path(to: end, .group, in: &walker).text, try paths.path(to: end, .example, in: &walker).text
    )
    var group = Report.Group(
      path: path, rule: walker.shapes.rule(of: entry.fault).rawValue, action: tally.action, count: tally.count,
      first: first,
      origin: walker.shapes.faults[Int(entry.fault.index)].origin)
    guard walker.options.isForModel else { return group }
    // The keys of a dictionary are data, which a log must not hold.
    let hasOnlyIndexes =
      first.utf8.filter { !$0.isDigit } == path.utf8.filter { !$0.isDigit && $0 != UInt8(ascii: "*") }
    group.decodingError = walker.shapes[entry.fault].decodingError(
      tally.action, found: entry.kind, at: hasOnlyIndexes ? first : path)
    return group
  }

  /// - Parameter quota: How many to list, by the rank of their action.
  private mutating func listIssues(quota: SIMD8<Int>, in walker: inout Walker) throws(Halt) -> IssueList {
    var quota = quota
    var issues = IssueList(faults: walker.shapes.faults, capacity: quota.wrappedSum())
    for entry in walker.log.entries {
      guard let action = entry.action, quota[action.rank] > 0 else { continue }
      quota[action.rank] -= 1
      try list(entry, as: action, in: &issues, &walker)
    }
    return issues
  }

  /// One entry of the log, as a full report would list it.
  mutating func issue(of entry: IssueLog.Entry, as action: Report.Action, in walker: inout Walker) throws(Halt)
    -> Report.Issue
  {
    var issues = IssueList(faults: walker.shapes.faults)
    try list(entry, as: action, in: &issues, &walker)
    return issues[0]
  }

  private mutating func list(
    _ entry: IssueLog.Entry, as action: Report.Action, in issues: inout IssueList, _ walker: inout Walker
  ) throws(Halt) {
    let path = try paths.path(to: try IssuePaths.end(of: entry, in: &walker), .exact, in: &walker)
    let value = try Self.excerpt(of: entry, in: &walker)
    issues.append(Int(entry.fault.index), action, path: path, kind: entry.kind, value: value)
  }

  @inline(never)
  private mutating func tallyGroups(in walker: inout Walker) throws(Halt) {
    groups.reset(expecting: 16)
    for (index, entry) in walker.log.entries.enumerated() {
      guard let action = entry.action else { continue }
      let kind = UInt64(walker.shapes.rule(of: entry.fault).ordinal) << 8 | UInt64(truncatingIfNeeded: action.rank)
      let hash = try paths.groupHash(of: entry, in: &walker) &+ kind
      var (slot, number) = (NodeTable.start, tallies.count)
      while let found = groups.findOrInsert(NodeID(index: number &+ 1), hash: hash, after: &slot) {
        guard tallies[found.index &- 1].hash == hash else { continue }
        number = found.index &- 1
        break
      }
      if number == tallies.count { tallies.append(Tally(firstEntry: index, action: action, hash: hash)) }
      tallies[number].count &+= 1
      if entry.isCounted { tallies[number].actionCount &+= 1 }
    }
  }

  /// A little more of a scalar than the report shows, valid until the tape is next used.
  private static func excerpt(of entry: IssueLog.Entry, in walker: inout Walker) throws(Halt) -> Bytes? {
    guard !entry.kind.isContainer, walker.shapes.rule(of: entry.fault) != .writeOnly else { return nil }
    // What has become a list or an object may hold secrets that were not known as such.
    guard entry.kind == .null || !walker.tape.hasChildren(entry.node) else { return nil }
    guard let text = try walker.textUnlessSecret(of: entry) else { return try walker.tape.keep(Mask.stars) }
    // A scalar takes up to four bytes.
    return text.slice(0, min(text.count, (IssueList.excerptLength + 2) * 4))
  }
}

extension Walker {
  /// The decoded text of the scalar that an entry is about, valid until the tape is next used. Nil if it holds a secret.
  mutating func textUnlessSecret(of entry: IssueLog.Entry) throws(Halt) -> Bytes? {
    guard try !tape.isWithinSecret(entry.node, options.secrets) else { return nil }
    var text = tape.bytes(at: entry.start, count: entry.end - entry.start)
    if entry.kind == .string {
      text = text.slice(1, text.count - 1)
      if text.endOfPlainText(from: 0) < text.count { text = tape.decode(text, isMalformed: true) }
    }
    // Only its start is ever shown.
    return options.masker.text(text.slice(0, min(text.count, 4096))) == nil ? text : nil
  }
}

extension Report.Action {
  /// Its place in `allCases`.
  fileprivate var rank: Int { Int(unsafeBitCast(self, to: UInt8.self)) }
}

extension Report.Findings {
  fileprivate mutating func count(_ action: Report.Action, times: Int) {
    switch action {
    case .rejected: rejected += times
    case .dropped, .replaced, .converted: repaired += times
    case .kept: kept += times
    case .sanitized: sanitized += times
    case .warned: warnings += times
    }
  }
}
