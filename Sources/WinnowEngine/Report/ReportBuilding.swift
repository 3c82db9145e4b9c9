/// Turns the log into a report. Paths, messages and excerpts are made only here, and only for what is listed.
extension Repairer {
  private struct Tally {
    let firstEntry: Int
    let action: Report.Action
    var count = 0
  }

  mutating func describeIssues(in report: inout Report) throws(Halt) {
    log.withdrawRedundant(on: tape)
    let entries = log.entries
    let tallies = try tallyGroups(counting: &report)
    report.groupCount = tallies.count
    var bytes: [UInt8] = []
    var room = Report.issueLimit
    var quota = [Int](repeating: 0, count: Report.Action.allCases.count)
    for action in Report.Action.allCases {
      for tally in tallies where tally.action == action {
        report.issueCount += tally.count
        quota[action.rank] += min(room, tally.count)
        room -= min(room, tally.count)
        guard report.groups.count < Report.issueLimit else { continue }
        let entry = entries[tally.firstEntry]
        report.groups.append(
          Report.Group(
            path: try path(of: entry, .group, in: &bytes), rule: shapes[entry.fault].rule.rawValue, action: action,
            count: tally.count, first: try path(of: entry, .example, in: &bytes)))
      }
    }
    report.issues.reserveCapacity(Report.issueLimit - room)
    for entry in entries {
      guard let action = entry.action, quota[action.rank] > 0 else { continue }
      quota[action.rank] -= 1
      let fault = shapes[entry.fault]
      report.issues.append(
        Report.Issue(
          path: try path(of: entry, .exact, in: &bytes), rule: fault.rule.rawValue, action: action,
          message: fault.rule == .type ? "\(fault.message), not \(entry.kind.phrase)" : fault.message,
          value: try excerpt(of: entry)))
    }
  }

  /// Groups by path, rule and action. Paths are numbered step by step, so an issue's depth costs nothing.
  private mutating func tallyGroups(counting report: inout Report) throws(Halt) -> [Tally] {
    var tallies: [Tally] = []
    var paths = PathNumbers(nodeCount: tape.nodes.count)
    seen.reset()
    for (index, entry) in log.entries.enumerated() {
      guard let action = entry.action else { continue }
      if entry.isCounted { report.count(action) }
      let (parent, step) = try lastStep(of: entry)
      paths.begin(with: try pathNumber(of: parent, &paths), step)
      paths.key.append(shapes.faults[Int(entry.fault.index)].rule.ordinal)
      paths.key.append(UInt8(action.rank))
      let (group, isNew) = paths.key.withUnsafeBufferPointer { seen.insert($0) }
      if isNew { tallies.append(Tally(firstEntry: index, action: action)) }
      tallies[group].count += 1
    }
    return tallies
  }

  private struct PathNumbers: ~Copyable {
    var paths = ByteSet()
    /// By node; 0 where it is not known yet, which is also the root's number.
    var known = Buffer<Int32>()
    var key: [UInt8] = []

    init(nodeCount: Int) { known.append(0, times: nodeCount) }

    mutating func begin(with parent: Int32, _ step: PathStep?) {
      key.removeAll(keepingCapacity: true)
      for shift in stride(from: 0, to: 32, by: 8) { key.append(UInt8(truncatingIfNeeded: parent >> shift)) }
      if let step { Repairer.append(step, .group, to: &key) }
    }
  }

  private mutating func pathNumber(of node: Int, _ numbers: inout PathNumbers) throws(Halt) -> Int32 {
    if node == 0 || numbers.known[node] != 0 { return numbers.known[node] }
    var number = try pathNumber(of: Int(tape[node].parent), &numbers)
    if let step = try step(through: node) {
      numbers.begin(with: number, step)
      let key = numbers.key
      number = Int32(truncatingIfNeeded: key.withUnsafeBufferPointer { numbers.paths.insert($0).index } + 1)
    }
    numbers.known[node] = number
    return number
  }

  private static var excerptLength: Int { 80 }

  private mutating func excerpt(of entry: IssueLog.Entry) throws(Halt) -> String? {
    guard !entry.kind.isContainer, entry.fault != FaultID(.writeOnly) else { return nil }
    if try isWithinSecret(Int(entry.node)) { return Self.mask }
    // Enough to hold that many scalars, even if each is an escaped surrogate pair.
    let enough = (Self.excerptLength + 2) * 12
    var text = tape.bytes(at: entry.start, count: entry.end - entry.start)
    if entry.kind == .string {
      text = text.slice(1, min(text.count - 1, enough))
      if text.contains(.backslash) { text = tape.decode(text, isMalformed: false) }
    }
    if text.count <= Self.excerptLength { return text.string }
    let scalars = text.slice(0, min(text.count, enough)).string.unicodeScalars
    return String(scalars.prefix(Self.excerptLength)) + (scalars.count > Self.excerptLength ? "..." : "")
  }
}

extension Report.Action {
  /// Its place in `allCases`.
  fileprivate var rank: Int { Int(unsafeBitCast(self, to: UInt8.self)) }
}

extension Report {
  fileprivate mutating func count(_ action: Action) {
    switch action {
    case .rejected: rejected += 1
    case .dropped, .replaced, .converted: repaired += 1
    case .sanitized: sanitized += 1
    case .warned: warnings += 1
    }
  }
}
