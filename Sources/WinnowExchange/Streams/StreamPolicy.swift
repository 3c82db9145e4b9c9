import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The part of the policy that chooses which streams are filtered, and how.
extension ResponsePolicy {
  /// For a response that its head shows to be a stream with something to check. Nil for any other.
  func planForItems(of head: borrowing ResponseHead, length: Int?, _ expectation: Expectation, _ body: BodyRules)
    -> Plan?
  {
    let declared = StreamFormat(mediaType: head.headers[.contentType] ?? []) ?? (expectation.isStream ? .lines : nil)
    guard let declared, !head.forbidsBody, head.status != 205, let items = itemRules(for: head, declared, body) else {
      return nil
    }
    if isHEAD { return .stream(.noBody, length: items.mayChangeItems ? nil : length) }
    if length == 0 { return .stream(.noBody, length: length) }
    guard head.isByteRange || items.coding == .unknown else { return .filterItems(items) }
    let unread = BodyRules(
      contract: items.contract.contract, coding: items.coding,
      isReplaceable: body.isReplaceable, mayRefuse: body.isReplaceable && items.mayLeaveOut,
      guardsSecrets: items.guardsSecrets)
    return .cannotRead(head.isByteRange ? .partial : .unknownCoding, unread)
  }

  /// Nil if the stream is to be relayed as it is.
  func itemRules(for head: borrowing ResponseHead, _ format: StreamFormat, _ body: BodyRules) -> ItemRules? {
    let own = itemContract(for: head)
    var options = options(forStatus: head.status, keepsBytes: body.keepsBytes)
    guard let contract = own ?? (body.guardsSecrets ? ItemContract(body.contract) : nil) else {
      guard !options.urlMappings.isEmpty, purpose == .answer else { return nil }
      (options.scope, options.mode) = (.item, min(mode, .clean))
      return ItemRules(
        format: format, coding: body.coding, contract: ItemContract(nil), options: options, limits: limits)
    }
    // The contract of a whole body says nothing about an item, except which members are secret.
    options.scope = own == nil ? .secretsOfItem : .item
    options.mode = own == nil ? .mend : mode < .clean ? mode : contract.mode ?? mode
    // A token stream splits an emoji across events, and cleaning the parts would break it.
    options.text = .raw
    // Leaving out an item does not make a write look failed, as a 502 would.
    options.neverRefuses = head.status / 100 != 2
    return ItemRules(format: format, coding: body.coding, contract: contract, options: options, limits: limits)
  }

  func itemContract(for head: borrowing ResponseHead) -> ItemContract? {
    guard match.hasItemContracts, purpose == .answer else { return nil }
    // Documents seldom declare a 206, which holds the same items as the 200 that it is part of.
    let type = head.headers[.contentType] ?? []
    return match.itemContract(status: head.status, mediaType: type)
      ?? (head.status == 206 ? match.itemContract(status: 200, mediaType: type) : nil)
  }

  /// What is known of a stream before its first item.
  func report(forStreamIn mode: Mode) -> Report {
    Report(outcome: .unchecked, reason: .stream, mode: mode, contract: match.name)
  }

  /// Takes a whole stream through the filter. The output is nil if the stream would be cut.
  func filterItems(in body: [UInt8], under rules: ItemRules, record: inout ExchangeRecord) -> [UInt8]? {
    record.report.replace(with: report(forStreamIn: rules.options.mode))
    let (items, engine) = (ItemFilter(rules, report: record.report, budget: MemoryBudget()), Filter())
    var (input, output) = (body, [UInt8]())
    while true {
      let batch = items.run(input, ending: .complete, with: engine, isOnLoop: false)
      input = []
      output += batch.output
      if let progress = batch.progress { record.report = progress.report }
      if case .cut(let failure) = batch.status {
        record.failure = failure
        return nil
      }
      if batch.status == .ended { return output }
    }
  }
}
