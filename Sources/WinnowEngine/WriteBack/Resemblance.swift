/// What speaks for and against a written item being an edit of a shown one.
struct Resemblance {
  /// Where the written item stands, as seen from the shown one.
  enum Place: UInt64 {
    case otherList, far
    /// Between the same neighbours, with more or fewer items beside it.
    case near
    case own
  }

  enum Verdict { case unrelated, doubtful, likely }

  var place: Place
  var isEqual = false
  var hasSameID = false
  var isListAsLong = false
  /// One has an identity and the other none, as a new item in an old one's place would.
  var needsMost = false
  /// Whether no other shown item is there to say which values are common.
  var isAlone = false
  /// Whether some items that might fit as well were not compared.
  var hasUnseenRivals = false

  private var equal = 0
  private var equalNested = 0
  private var different = 0
  private var newKeys = 0
  private(set) var isOverwritten = false
  /// Equal values that no other shown item has: all of them, the names, and the texts and names.
  private var rare = 0
  private var sameNames = 0
  private var sameTexts = 0
  private var otherNames = 0
  private var otherTexts = 0

  init(at place: Place) { self.place = place }

  /// - Parameter count: How many of the shown items have the shown part.
  mutating func add(_ written: Parts.Part, shown: Parts.Part?, count: Int) {
    guard let shown else {
      if !written.isNested, written.kind != .null { (different, newKeys) = (different + 1, newKeys + 1) }
      return
    }
    if shown.hash == written.hash {
      if written.isNested { equalNested += 1 } else { equal += 1 }
      if shown.role != .flag, count <= (shown.role == .name ? 2 : 1) { rare += 1 }
      if count == 1, shown.role == .name { sameNames += 1 }
      if count == 1, shown.role == .name || shown.role == .text { sameTexts += 1 }
    } else if !written.isNested {
      different += 1
      if !shown.kind.isContainer { isOverwritten = true }
      if shown.role == .name { otherNames += 1 }
      if shown.role == .text, count == 1 { otherTexts += 1 }
    }
  }

  /// Most of it is as it was shown, or all but one part. Nothing is left of an item whose only value is another.
  private var isEdit: Bool { equal > different || !needsMost && different <= 1 && (equal > 0 || !isOverwritten) }
  var keepsName: Bool { sameNames > 0 && otherNames == 0 }
  private var isContested: Bool { otherNames + otherTexts > 0 }
  var isRenamed: Bool { isContested && sameTexts == 0 }

  var verdict: Verdict {
    if place == .otherList { return verdictOnMove }
    if needsMost, !isEdit || place != .own && isContested { return .unrelated }
    if keepsName { return isEdit || otherTexts == 0 ? .likely : .doubtful }
    guard isEdit else {
      guard sameTexts > 0, !isAlone else { return .unrelated }
      return place == .own && !isContested ? .likely : .doubtful
    }
    if place == .own, isListAsLong || equal + rare > 0 || different > newKeys { return .likely }
    if equal + rare == 0 { return place == .near && different > newKeys ? .doubtful : .unrelated }
    if place == .near {
      return rare > different || !isContested && (rare > 0 || !hasUnseenRivals) ? .likely : .doubtful
    }
    // An item that is deleted and one that is added often share their defaults.
    if isRenamed { return rare > different ? .doubtful : .unrelated }
    return rare > different || sameTexts > 0 && !isContested ? .likely : rare > 0 ? .doubtful : .unrelated
  }

  /// Each list may number its own items, so an id alone does not tell.
  private var verdictOnMove: Verdict {
    if isEqual { return equal > 0 ? .likely : .unrelated }
    if hasSameID {
      if different == 0 || equal > different || sameTexts > 1 { return .likely }
      return newKeys > 0 && equal <= 1 ? .unrelated : .doubtful
    }
    guard sameTexts > 0, otherNames == 0 else { return .unrelated }
    guard isEdit else { return keepsName && newKeys == 0 ? .doubtful : .unrelated }
    return keepsName || equal > different && !isContested ? .likely : .doubtful
  }

  /// Orders the rivals for one item. An edit can give it a number that a neighbour had, so in a list that kept its length
  /// a rare value alone does not outweigh its place.
  var rank: UInt64 {
    let nearness = Int(place.rawValue)
    let (first, second, third) = isListAsLong ? (equal + equalNested, nearness, rare) : (rare, nearness, equal)
    let evidence = SIMD8(1, isEqual ? 1 : 0, hasSameID ? 1 : 0, sameNames, sameTexts, first, second, third)
    return evidence.indices.reduce(0) { $0 << 8 | UInt64(min(evidence[$1], 255)) }
  }
}
