import WinnowHTTP

/// A response that is held back until its body has been judged. It is a class so that its body grows in place, whichever
/// phase carries it.
final class HeldResponse {
  private(set) var head: ResponseHead
  let rules: BodyRules
  var body: BodyBuffer
  var detector = StreamDetector()
  /// Whether the client has the head already, because the body was late. It can then only be finished or cut.
  private(set) var hasHeadLeft = false
  /// Whether the client has the body so far too, which is then held only to be checked.
  var isRelayed = false
  /// For how many times `StreamDetector.quietTime` nothing has come.
  var quietSpells = 0

  init(_ head: consuming ResponseHead, rules: BodyRules, body: consuming BodyBuffer) {
    self.head = head
    self.rules = rules
    self.body = body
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
