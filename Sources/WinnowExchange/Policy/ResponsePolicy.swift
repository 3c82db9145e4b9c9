import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Decides what happens to the response to one request: first from its head, and then from what the filter found.
/// It does no I/O, so the proxy and `winnow check` share it.
package struct ResponsePolicy {
  /// What the body is wanted for.
  enum Purpose {
    case answer
    /// The client gets the full report in its place.
    case explanation
    /// Another response refers to it.
    case lookup
  }

  enum Plan {
    case stream(Report.Reason, length: Int?)
    case read(BodyRules)
    indirect case filterItems(ItemRules)
    case cannotRead(BodyFault, BodyRules)
  }

  /// What the client gets for a body.
  enum Delivery {
    case original
    case changed([UInt8])
    case refused(HTTPError)
    /// The upstream's status, without its body.
    case withheld
  }

  let match: Match
  let mode: Mode
  let limits: Settings.Limits
  var purpose = Purpose.answer
  var isHEAD = false
  /// Set if URLs in bodies are to lead to the proxy.
  var urls: URLMapping?
  /// Whether a body without issues is kept too.
  var keepsBodies = false

  /// Whether the client may get other bytes than the upstream sent.
  var mayChangeBody: Bool { mode >= .clean || mode == .report && urls != nil }

  /// Whether a range of the upstream's bytes could be joined to bytes that the filter had changed.
  func mayMixBytes(answering request: borrowing RequestHead) -> Bool {
    (request.headers.resumesByDate || request.headers.contains(.range) && match.hasItemContracts) && mayChangeBody
      && request.method == "GET"
  }

  // MARK: From the head

  func plan(for head: borrowing ResponseHead, length: Int?) -> Plan {
    guard mode != .off || purpose == .lookup else { return .stream(.off, length: length) }
    let type = head.headers[.contentType] ?? []
    let expectation = expectation(for: head, type: type)
    let rules = rules(for: head, expectation)
    guard purpose != .lookup else {
      return head.status / 100 == 2 && !head.isByteRange ? .read(rules) : .stream(.noContract, length: length)
    }
    let format = BodyFormat(contentType: type)
    if match.hasItemContracts || format == .stream,
      let plan = planForItems(of: head, length: length, expectation, rules)
    {
      return plan
    }
    let mayBeJSON =
      format == .json
      || (format == .vague && (expectation.isOnlyJSON || rules.guardsSecrets || itemContract(for: head) != nil))
    if isHEAD || head.forbidsBody || head.status == 205 {
      // Clients compare a file's length with their own, so it goes only where a GET is likely to have other bytes.
      let mayDiffer = head.status == 304 ? mayChangeBody : isHEAD && mayBeJSON && mode >= .mend && rules.contract != nil
      return .stream(.noBody, length: mayDiffer ? nil : length)
    }
    let mustBeSeen = rules.guardsSecrets && length != 0
    if head.isByteRange {
      if mustBeSeen, format != .other { return .cannotRead(.partial, rules) }
      guard match.expectsOnlyJSON, rules.mayRefuse else { return .stream(.partial, length: length) }
    }
    guard mayBeJSON else {
      if format == .other, expectation.isOnlyJSON, rules.mayRefuse { return .cannotRead(.wrongType, rules) }
      return .stream(length == 0 ? .noBody : .notJSON, length: length)
    }
    if head.status / 100 == 3, !mustBeSeen { return .stream(length == 0 ? .noBody : .noContract, length: length) }
    if rules.coding == .unknown, length != 0, !rules.mayRefuse { return .cannotRead(.unknownCoding, rules) }
    return .read(rules)
  }

  /// Whether the body that a 206 is part of may be JSON. A multipart one does not say.
  func wouldRead(wholeOf part: borrowing ResponseHead) -> Bool {
    let type = part.headers[.contentType] ?? []
    return switch BodyFormat(contentType: type) {
    case .json: true
    case .stream: type.startsIgnoringCase(with: "multipart/byteranges".utf8) || itemContract(for: part) != nil
    case .vague: match.expectation(status: 200, mediaType: type).contract != nil
    case .other: false
    }
  }

  /// Whether a head goes on alone when its body is late, as that of a quiet watch must.
  var sendsHeadAlone: Bool { mode < .repair }

  /// Whether a body that pauses is passed on as it comes, and checked when it ends.
  var relaysSlowBodies: Bool { mode <= .clean && purpose == .answer && match.variation == nil && urls == nil }

  private func expectation(for head: borrowing ResponseHead, type: ArraySlice<UInt8>) -> Expectation {
    var own = match.expectation(status: head.status, mediaType: type)
    // A stream of one item cannot be told from a body.
    if own.contract == nil, let item = itemContract(for: head)?[0]?.contract, item.hasWriteOnly { own.contract = item }
    if own.contract == nil, own.writeOnlyGuard != nil, mode >= .mend, head.status != 206,
      [.json, .vague].contains(BodyFormat(contentType: type))
    {
      own.contract = own.writeOnlyGuard
    }
    guard head.status == 206, own.contract?.hasWriteOnly != true else { return own }
    // Documents seldom declare a 206, which holds the same secrets as the 200 that it is part of.
    let isMultipart = type.startsIgnoringCase(with: "multipart/".utf8)
    let whole = match.expectation(status: 200, mediaType: isMultipart ? ArraySlice("application/json".utf8) : type)
    return whole.contract?.hasWriteOnly == true ? whole : own
  }

  private func rules(for head: borrowing ResponseHead, _ expectation: Expectation) -> BodyRules {
    let hasContract = expectation.contract != nil || itemContract(for: head) != nil
    let keepsBytes = mayChangeBody && (mode <= .clean || !hasContract) && head.isFileOrSigned(hasContract: hasContract)
    let isReplaceable = match.mayReplace(status: head.status) && !keepsBytes
    return BodyRules(
      contract: expectation.contract, isContractBroken: expectation.isBroken,
      onlyGuards: expectation.contract != nil && expectation.contract === expectation.writeOnlyGuard,
      coding: ContentCoding(head.headers), keepsBytes: keepsBytes,
      isReplaceable: isReplaceable, mayRefuse: isReplaceable && mode >= .repair && purpose == .answer,
      guardsSecrets: mode >= .mend && purpose == .answer && expectation.contract?.hasWriteOnly == true)
  }

  // MARK: From the body

  @inline(always)
  func options(forStatus status: Int, keepsBytes: Bool) -> FilterOptions {
    var options = match.options(forStatus: status)
    (options.mode, options.keepsBytes) = (keepsBytes ? min(mode, .clean) : mode, keepsBytes)
    if let urls, !keepsBytes { options.urlMappings = urls.inBodies }
    return options
  }

  func job(for response: HeldResponse) -> FilterJob {
    let (rules, isEmpty) = (response.rules, response.body.bytes.isEmpty)
    let job = FilterJob(
      body: response.body, coding: isEmpty ? .identity : rules.coding,
      charset: response.head.headers[.contentType].flatMap(Charset.init),
      contract: rules.onlyGuards && isEmpty ? nil : rules.contract,
      options: options(forStatus: response.head.status, keepsBytes: rules.keepsBytes || response.isRelayed))
    (job.options.listsIssues, job.keepsBody) = (purpose == .explanation, keepsBodies)
    if purpose == .answer, response.head.status / 100 == 2 || match.isMadeUp { job.variation = match.variation }
    for lookup in response.lookups { if let answer = lookup.job { job.lookups.append((lookup.route ?? "", answer)) } }
    return job
  }

  /// Also writes the outcome into the record.
  func delivery(of filtered: FilteredBody, in response: HeldResponse, record: inout ExchangeRecord) -> Delivery {
    let rules = response.rules
    record.report.replace(with: filtered.report)
    (record.report.contract, record.report.mode) = (contractName(under: rules), mode)
    (record.filterTime, record.errors) = (filtered.time, filtered.errors)
    record.body = filtered.kept
    if rules.onlyGuards, record.report.reason == nil {
      record.report.reason = .noContract
      if record.report.outcome == .valid { record.report.outcome = .unchecked }
    }
    if rules.isContractBroken, record.report.reason == .noContract { record.report.reason = .contractError }
    switch filtered.varied {
    case nil: break
    case .success(let labels):
      record.report.provenance = Provenance(
        service: match.provenance?.service, source: match.provenance?.source, varied: labels)
    case .failure(let problem):
      let error = HTTPError(
        501, "The answer cannot be varied, since \(problem.message). Raise the limits, or take the variation off.")
      record.failure = error.detail
      return .refused(error)
    }
    guard filtered.isRefused else { return filtered.outgoing.map(Delivery.changed) ?? .original }
    if rules.mayRefuse { return .refused(HTTPError(refusing: record.report)) }
    guard rules.guardsSecrets, !response.body.bytes.isEmpty else { return .original }
    let error = HTTPError(withholding: record.report)
    record.failure = error.detail
    return rules.isReplaceable ? .refused(error) : .withheld
  }

  /// Also writes the outcome into the record.
  func delivery(despite fault: BodyFault, in response: HeldResponse, record: inout ExchangeRecord) -> Delivery {
    let rules = response.rules
    let error = fault.error(in: response.head, limits: limits)
    let isStopped = rules.guardsSecrets || (rules.mayRefuse && !fault.isOrdinary)
    let isBroken = fault == .corruptGzip || (fault.reason == .encoding && !mode.keepsFaults)
    // A lack of memory says nothing about the body.
    let outcome: Report.Outcome = isBroken || (isStopped && fault != .overBudget) ? .invalid : .unchecked
    record.report.replace(
      with: Report(outcome: outcome, reason: fault.reason, mode: mode, contract: contractName(under: rules)))
    if isStopped || !fault.isOrdinary { record.failure = error.detail }
    return !isStopped ? .original : rules.isReplaceable ? .refused(error) : .withheld
  }

  func contractName(under rules: BodyRules) -> String? {
    rules.contract != nil && !rules.onlyGuards || rules.isContractBroken ? match.name : nil
  }
}

extension ResponsePolicy {
  init(
    for request: borrowing RequestHead, _ admission: borrowing Admission, at address: PublicAddress, keepsBodies: Bool
  ) {
    let (match, service) = (admission.match, admission.service)
    self.init(
      match: match,
      mode: admission.debugMode?.mode(inPlaceOf: match.mode, under: service.snapshot.settings) ?? match.mode,
      limits: service.limits, purpose: admission.debugMode == .explain ? .explanation : .answer,
      isHEAD: request.method == "HEAD",
      urls: service.mapsURLs && admission.debugMode != .report
        ? URLMapping(from: service.serviceMap, to: address) : nil, keepsBodies: keepsBodies)
  }
}

/// What the policy has settled about one body, from its head.
struct BodyRules {
  let contract: Contract?
  /// The response has a schema, which could not be compiled.
  var isContractBroken = false
  /// The contract only removes `writeOnly` values, and checks nothing.
  var onlyGuards = false
  let coding: ContentCoding
  /// It is a file or is signed, so its faults are only reported.
  var keepsBytes = false
  /// An error may stand in for the response.
  var isReplaceable = false
  /// It is refused if it cannot be made to fit its contract.
  var mayRefuse = false
  /// Its contract has `writeOnly` members, so none of it may leave unread.
  var guardsSecrets = false
}

extension HTTPError {
  fileprivate init(refusing report: Report) {
    let breach =
      report.mode == .block ? "it breaks its contract, and the mode is block" : "it cannot be made to fit its contract"
    self.init(
      502,
      "The upstream's response was refused: \(report.whyUnreadable ?? breach). Fix the upstream or the contract, or let "
        + "it through with mode: mend or clean. The admin port has the full report.")
  }

  fileprivate init(withholding report: Report) {
    self.init(
      502,
      "The upstream's body was withheld, since it could hold a writeOnly member of its contract: "
        + "\(report.whyUnreadable ?? "it cannot be read"). Fix the upstream, or let it through with mode: clean.")
  }
}

extension Report {
  /// These messages hold a position or a limit, and nothing from the body.
  fileprivate var whyUnreadable: String? {
    issues.first { ($0.rule == "syntax" || $0.rule == "limit") && $0.action == .rejected }?.message
  }
}
