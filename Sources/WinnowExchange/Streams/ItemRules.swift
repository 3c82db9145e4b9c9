import WinnowConfig
import WinnowEngine
import WinnowHTTP

/// What the policy has settled about the items of one stream.
struct ItemRules {
  let format: StreamFormat
  let coding: ContentCoding
  let contract: ItemContract
  let options: FilterOptions
  let limits: Settings.Limits

  var mayChangeItems: Bool { options.mode >= .mend || !options.urlMappings.isEmpty }
  /// Its contract has `writeOnly` members, so no item may leave unread.
  var guardsSecrets: Bool { options.mode >= .mend && contract.hasWriteOnly }
  /// An item that cannot be made to fit its contract is left out.
  var mayLeaveOut: Bool { options.mode >= .repair && !options.neverRefuses }
  var passesUnread: Bool { !guardsSecrets && !mayLeaveOut }
}
