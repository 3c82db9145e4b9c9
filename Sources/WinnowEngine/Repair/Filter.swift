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

  private let meter = MemoryMeter()
  private var walker: Walker
  private var reportBuilder = ReportBuilder()
  private let workLimit: Int
  /// The contract whose shapes the walker has, and the root's among them. They stay until another contract is used.
  private var loan: (contract: Contract, lender: Contract.IdleTable, root: ShapeID)?

  /// Whether the last body was given up at `workLimit`, short of its own budget. Its result then means nothing.
  package private(set) var gaveUp = false
  /// No shortcut may change a result, which the tests check by comparing these.
  var shortcuts = Shortcuts.usual { didSet { returnShapes() } }

  /// - Parameter workLimit: For a thread that must not be held up: the most work to spend on one body.
  package init(workLimit: Int = .max) {
    self.workLimit = workLimit
    walker = Walker(budget: meter.budget)
  }

  deinit { returnShapes() }

  /// Filters a body in any mode but `off`. The caller names the report's contract and id.
  package func run(
    _ body: [UInt8], contract: Contract?, options: FilterOptions, memory: MemoryShare? = nil
  ) -> FilterResult {
    let found = work(on: body, contract, options, memory) { walker, root throws(Halt) in
      let isSound = try walker.repairBody(under: root, of: contract)
      if options.mode >= .mend, walker.tape.isChanged {
        var paths = ErrorPaths()
        try paths.mend(in: &walker)
      }
      return try makeResult(of: &walker, isSound: isSound, hasContract: contract != nil)
    }
    var result: FilterResult
    switch consume found {
    case .success(let success): result = success
    case .failure(let halt): result = FilterResult(haltedBy: halt, in: body, contract, options)
    }
    if options.mode == .report, !options.urlMappings.isEmpty, !gaveUp {
      result.body = run(body, contract: nil, options: options.mappingOnly, memory: memory).body
    }
    result.report.mode = options.mode
    if contract == nil, result.report.reason == nil { result.report.reason = .noContract }
    return result
  }

  /// Filters the response of `route`, and collects what `referrer` looks for in it. Nil if it cannot be repaired.
  package func lookup(
    _ body: [UInt8], contract: Contract?, options: FilterOptions, memory: MemoryShare? = nil, route: String,
    for referrer: Contract
  ) -> Lookup? {
    try? work(on: body, contract, options, memory) { walker, root throws(Halt) -> Lookup? in
      // The values that refer to these are checked before their times are spelled anew.
      walker.options.dates.format = nil
      guard try walker.repairBody(under: root, of: contract) || options.mode.keepsFaults else { return nil }
      let wanted = referrer.referenceTargets.filter { $0.route == route }
      return Lookup(try TargetSet.collect(wanted, &walker.tape, walker.budget))
    }.get()
  }

  /// Whether a value conforms to one of a contract's schemas as it is. Nil if that is too much work to tell.
  package func holds(_ json: [UInt8], under schema: Schema, in contract: Contract) -> Bool? {
    try? work(on: json, contract, FilterOptions()) { walker, _ throws(Halt) in
      try walker.probe(.root, walker.shapes.shape(of: schema), .test).holds
    }.get()
  }

  /// Scans a body, and lends a walker that holds it and the contract's shapes to `work`, with the root's shape.
  /// - Parameter otherSize: That of another body which `work` reads.
  func work<Value>(
    on body: [UInt8], besides otherSize: Int = 0, _ contract: Contract?, _ options: FilterOptions,
    _ memory: MemoryShare? = nil,
    _ work: (inout Walker, ShapeID) throws(Halt) -> Value
  ) -> Result<Value, Halt> {
    let allowance = Budget.work(forBodyOf: body.count + otherSize)
    meter.budget.begin(work: min(allowance, workLimit))
    let result = meter.measure(limit: options.maxMemory, share: memory) {
      body.withBytes { bytes in
        walker.tape.reset(to: bytes)
        walker.options = options
        walker.options.isForModel = contract?.isModel == true
        walker.tape.read(convertingKeys: contract?.convertsKeys == true)
        let root = borrowShapes(of: contract)
        defer {
          if walker.shapes.isOvergrown { returnShapes() }
          walker.reset()
        }
        return Result { () throws(Halt) in
          try Self.scan(&walker, under: root)
          if shortcuts == .none { walker.tape.distrustScanner() }
          return try work(&walker, root)
        }
      }
    }
    gaveUp = workLimit < allowance && meter.budget.isOutOfWork
    // Buffers that wait for the next body are outside the memory budget, so each thread keeps only a small part.
    if meter.held > max(1 << 20, result.isTooLarge ? 0 : options.maxMemory / 32) {
      returnShapes()
      walker = Walker(budget: meter.budget)
      reportBuilder = ReportBuilder()
      meter.held = 0
    }
    memory?.claim.didFree()
    return result
  }

  /// Returns the root's shape.
  private func borrowShapes(of contract: Contract?) -> ShapeID {
    guard loan?.contract !== contract else { return loan?.root ?? .open }
    returnShapes()
    guard let contract else { return .open }
    let lender = contract.lend(&walker.shapes, shortcuts)
    let root = walker.shapes.shape(of: contract.root)
    loan = (contract, lender, root)
    return root
  }

  private func returnShapes() {
    if let loan = loan.take() { loan.contract.takeBack(&walker.shapes, to: loan.lender) }
  }

  @inline(always)
  private static func scan(_ walker: inout Walker, under root: ShapeID) throws(Halt) {
    let maxDepth = min(walker.options.maxDepth, depthLimit)
    walker.tape.isLenient = true
    defer { walker.tape.isLenient = false }
    do {
      try walker.tape.scan(maxDepth: maxDepth)
    } catch {
      guard walker.options.scope == .body else { throw error }
      let expected = walker.options.mode.keepsFaults ? nil : walker.shapes.allowedKinds(root).possible
      try walker.tape.scanPastPreamble(after: error, expected: expected, maxDepth: maxDepth)
    }
  }

  private func makeResult(of walker: inout Walker, isSound: Bool, hasContract: Bool) throws(Halt) -> FilterResult {
    let mode = walker.options.mode
    var report = Report(outcome: hasContract ? .valid : .unchecked)
    if !walker.log.isEmpty { report.record(try reportBuilder.findings(of: &walker)) }
    let wasRepaired = report.hasIssues && report.groups.contains { $0.action != .warned }
    if mode == .report {
      if wasRepaired { report.outcome = .invalid }
      return FilterResult(body: .unchanged, report: report)
    }
    if !isSound || report.kept > 0 || mode == .block && report.hasFaults {
      report.outcome = .invalid
      guard walker.options.neverRefuses || mode.keepsFaults else { return FilterResult(body: .refused, report: report) }
    } else if wasRepaired {
      report.outcome = .repaired
    }
    if mode == .clean { return FilterResult(body: try TextSplices.body(of: &walker), report: consume report) }
    if !walker.options.urlMappings.isEmpty { try URLMapper(walker.options.urlMappings).map(.root, &walker.tape) }
    let body: FilterResult.Body = walker.tape.isChanged ? .changed(try walker.tape.written()) : .unchanged
    return FilterResult(body: body, report: consume report)
  }
}

/// Which of the ways of sparing a value its full checks are in use.
enum Shortcuts {
  case none, usual
  /// Also those that are otherwise kept for contracts whose conditions combine in many ways.
  case eager
}

extension Result where Failure == Halt {
  fileprivate var isTooLarge: Bool { if case .failure(.tooLarge) = self { true } else { false } }
}
