import WinnowHTTP

/// A response that is held back until its body has been judged. It is a class so that its body grows in place, whichever
/// phase carries it.
final class HeldResponse {
  /// What its bytes, or a pause in them, call for.
  enum Need {
    case nothing, watching
    /// The client is to get the body as it comes, or for now only the head.
    case relaying, releasingHead(ItemRules)
    /// It is a stream of text that is no JSON.
    case relayingUnread
    /// The fault `stream` may be one whose items can be filtered.
    case unreadable(BodyFault)
  }

  private(set) var head: ResponseHead
  let rules: BodyRules
  var body: BodyBuffer
  private var detector = StreamDetector()
  /// Whether the client has the head already, because the body was late. It can then only be finished or cut.
  private(set) var hasHeadLeft = false
  /// Whether the client has the body so far too, which is then held only to be checked.
  var isRelayed = false
  /// For how many times `StreamDetector.quietTime` nothing has come.
  private var quietSpells = 0
  /// For the routes that its contract refers to.
  var lookups: [SideRequest] = []

  init(_ head: consuming ResponseHead, rules: BodyRules, body: consuming BodyBuffer) {
    self.head = head
    self.rules = rules
    self.body = body
  }

  /// After a fault other than `stream`, the bytes have not been added.
  func append(_ bytes: Span<UInt8>) -> Need {
    let keepsWaiting = body.declaredLength == nil && !detector.isOtherText(body.bytes, coding: rules.coding)
    quietSpells = 0
    if let fault = body.append(bytes) { return .unreadable(fault) }
    // The filter finds the lines of a body that is complete, which spares every other body the search.
    guard body.bytes.count != body.declaredLength else { return .nothing }
    return detector.isStream(body.bytes, coding: rules.coding)
      ? .unreadable(.stream) : keepsWaiting ? .watching : .nothing
  }

  func wentQuiet(under policy: borrowing ResponsePolicy) -> Need {
    let items = policy.itemRules(for: head, .lines, rules)
    quietSpells += 1
    return switch detector.beginning(of: body.bytes, coding: rules.coding) {
    case .undecided where policy.relaysSlowBodies: quietSpells < StreamDetector.spellsOfPause ? .watching : .relaying
    case .nothing where policy.relaysSlowBodies && items == nil, .line where policy.relaysSlowBodies && items == nil:
      .relaying
    case .nothing where !policy.sendsHeadAlone || hasHeadLeft, .otherText where rules.mayRefuse, .undecided: .nothing
    case .nothing: items.map(Need.releasingHead) ?? .unreadable(.stream)
    case .line, .lines: .unreadable(.stream)
    case .otherText: .relayingUnread
    }
  }

  /// Gives up the head, which adding the report to would otherwise copy.
  func takeHead() -> ResponseHead {
    var taken = ResponseHead(status: head.status)
    swap(&taken, &head)
    return taken
  }

  /// The head for the client, while the body stays here.
  func releaseHead() -> ResponseHead {
    hasHeadLeft = true
    return head
  }
}
