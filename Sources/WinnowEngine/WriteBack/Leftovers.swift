/// Pairs shown and written items for which neither an equal value nor an identity has found a partner.
///
/// Two are paired if each is like the other, and more so than like any other item. What is alike but stays unpaired is
/// in doubt.
struct Leftovers: ~Copyable {
  /// A run of unpaired items, between two that are paired.
  struct Gap: Equatable {
    /// The neighbours, by their indexes in the shown list.
    var before = -1
    var after = -1
    /// Where the run lies among the leftovers of its side.
    var start = 0
    var count = 0
  }

  struct Item {
    let node: NodeID
    /// The hashes of its `uniqueBy` members and of its `id`. Zero for what it lacks.
    let identities: SIMD2<UInt64>
    /// Its index in its list. Among moved items, the list that has had its say on it, or -1.
    let index: Int
    var gap = Gap()
    /// Whether it lies inside something with an id, which has gone or come as a whole.
    var isInStranger = false
    fileprivate var value: UInt64 = 0
    fileprivate var parts = (start: 0, end: 0)
    fileprivate var bestRank: UInt64 = 0
    fileprivate var isTied = false

    init(_ node: NodeID, identities: SIMD2<UInt64>, index: Int) {
      (self.node, self.identities, self.index) = (node, identities, index)
    }

    fileprivate mutating func offer(_ rank: UInt64) {
      if rank >= bestRank { (bestRank, isTied) = (rank, rank == bestRank) }
    }

    fileprivate func isBest(_ rank: UInt64) -> Bool { rank == bestRank && !isTied }
  }

  struct Link {
    let shown: Int
    let written: Int
    fileprivate let rank: UInt64
    var isPair: Bool
  }

  enum Scope {
    /// The shown list, and whether the written one is as long.
    case list(NodeID, isAsLong: Bool)
    case body
  }

  var shown = Buffer<Item>()
  var written = Buffer<Item>()
  private(set) var links = Buffer<Link>()

  private var scope = Scope.body
  private var parts = Parts()
  /// By the hash of a part or of a whole value, how many of the shown items have it.
  private var counts = HashIndex<Int>()
  /// By the same, the first few of the shown leftovers that have it.
  private var holders = HashIndex<(count: Int, first: SIMD4<Int32>)>()
  private var compared = HashIndex<Bool>()
  private var gaps = HashIndex<Gap>()
  private var census = ItemCensus()
  private var shownCount = 0

  /// With more pairs than this, an item is compared only with those that share a rare part or stand in its place.
  private static var mostPairs: Int { 256 }
  private var comparesAll: Bool { shown.count * written.count <= Self.mostPairs }

  mutating func reset() {
    shown.truncate(to: 0)
    written.truncate(to: 0)
    links.truncate(to: 0)
  }

  mutating func link(in scope: Scope, _ versions: inout Versions) throws(Halt) {
    guard !shown.isEmpty, !written.isEmpty else { return }
    self.scope = scope
    try describe(&versions)
    compared.reset()
    if comparesAll {
      for index in 0..<shown.count {
        for position in 0..<written.count { try compare(index, position, &versions) }
      }
    } else {
      try compareByParts(&versions)
      if case .list = scope { try compareByPlace(&versions) }
    }
    for index in 0..<links.count where links[index].isPair {
      let link = links[index]
      links[index].isPair = shown[link.shown].isBest(link.rank) && written[link.written].isBest(link.rank)
    }
  }

  private mutating func describe(_ versions: inout Versions) throws(Halt) {
    parts.truncate(to: 0)
    counts.reset()
    shownCount = 0
    for index in 0..<shown.count {
      shown[index] = try described(shown[index], in: &versions.shown, versions.budget)
      counts.set(0, for: shown[index].value)
    }
    for part in parts.all.all { counts.set(0, for: part.hash) }
    if case .list(let list, _) = scope {
      for item in versions.shown.tape.children(of: list) { try count(item, &versions) }
    } else {
      for index in 0..<shown.count { try count(shown[index].node, &versions) }
    }
    for position in 0..<written.count {
      written[position] = try described(written[position], in: &versions.written, versions.budget)
    }
  }

  private mutating func described(_ item: Item, in values: inout ComparedTape, _ budget: Budget) throws(Halt) -> Item {
    var item = item
    let range = try parts.appendSorted(item.node, of: &values, budget)
    (item.parts, item.value) = ((range.lowerBound, range.upperBound), try values.hash(item.node, budget))
    return item
  }

  private mutating func count(_ item: NodeID, _ versions: inout Versions) throws(Halt) {
    shownCount += 1
    let range = try parts.append(item, of: &versions.shown, versions.budget)
    for index in range { increment(parts.all[index].hash) }
    parts.truncate(to: range.lowerBound)
    increment(try versions.shown.hash(item, versions.budget))
  }

  private mutating func increment(_ hash: UInt64) {
    if let count = counts.value(for: hash) { counts.set(count + 1, for: hash) }
  }

  // MARK: Finding rivals in a long list

  private mutating func compareByParts(_ versions: inout Versions) throws(Halt) {
    holders.reset()
    for index in 0..<shown.count {
      note(index, holds: shown[index].value)
      for part in shown[index].parts.start..<shown[index].parts.end { note(index, holds: parts.all[part].hash) }
    }
    for position in 0..<written.count {
      try compare(holdersOf: written[position].value, with: position, &versions)
      // The rarest parts first, and no more of them than a small item has.
      var left = 8
      for count in 1...4 {
        for part in written[position].parts.start..<written[position].parts.end
        where left > 0 && holders.value(for: parts.all[part].hash)?.count == count {
          try compare(holdersOf: parts.all[part].hash, with: position, &versions)
          left -= 1
        }
      }
    }
  }

  private mutating func note(_ index: Int, holds hash: UInt64) {
    var entry = holders.value(for: hash) ?? (0, .zero)
    if entry.count < 4 { entry.first[entry.count] = Int32(truncatingIfNeeded: index) }
    holders.set((entry.count + 1, entry.first), for: hash)
  }

  private mutating func compare(holdersOf hash: UInt64, with position: Int, _ versions: inout Versions) throws(Halt) {
    guard let (count, first) = holders.value(for: hash) else { return }
    for slot in 0..<min(count, 4) { try compare(Int(first[slot]), position, &versions) }
  }

  /// Lays each run of written items over the shown run beside the same neighbour, from either end.
  private mutating func compareByPlace(_ versions: inout Versions) throws(Halt) {
    func key(_ side: UInt64, _ index: Int) -> UInt64 { SeededHash.shared(side, UInt64(index + 1)) }
    gaps.reset()
    for (index, item) in shown.all.enumerated() {
      gaps.set(item.gap, for: key(0, item.gap.before))
      gaps.set(item.gap, for: key(1, item.gap.after))
      gaps.set(Gap(start: index), for: key(2, item.index))
    }
    for (position, item) in written.all.enumerated() {
      if let same = gaps.value(for: key(2, item.index)) { try compare(same.start, position, &versions) }
      guard position == item.gap.start,
        let other = gaps.value(for: key(0, item.gap.before)) ?? gaps.value(for: key(1, item.gap.after))
      else { continue }
      for offset in 0..<max(other.count, item.gap.count) {
        let (first, second) = (min(offset, other.count - 1), min(offset, item.gap.count - 1))
        try compare(other.start + first, position + second, &versions)
        try compare(other.start + other.count - 1 - first, position + item.gap.count - 1 - second, &versions)
      }
    }
  }

  // MARK: Comparing two

  private mutating func compare(_ index: Int, _ position: Int, _ versions: inout Versions) throws(Halt) {
    try versions.budget.spend(16)
    let (before, after) = (shown[index], written[position])
    guard versions.shown.tape[before.node].kind == versions.written.tape[after.node].kind,
      var resemblance = outline(index, position)
    else { return }
    if !comparesAll {
      let pair = SeededHash.shared(UInt64(index), UInt64(position))
      guard compared.value(for: pair) == nil else { return }
      compared.set(true, for: pair)
    }
    try versions.budget.spend(4 * (before.parts.end - before.parts.start + after.parts.end - after.parts.start))
    var (next, hasMoved) = (before.parts.start, false)
    var changedTexts: [UInt64] = []
    for part in parts.all.all[after.parts.start..<after.parts.end] {
      while next < before.parts.end, parts.all[next].key < part.key { next += 1 }
      let former = next < before.parts.end && parts.all[next].key == part.key ? parts.all[next] : nil
      resemblance.add(part, shown: former, count: former.flatMap { counts.value(for: $0.hash) } ?? 0)
      if let former, former.hash != part.hash, part.isTelling, changedTexts.count < 8 {
        changedTexts += [former.hash, part.hash]
      }
    }
    var verdict = resemblance.verdict
    guard verdict != .unrelated else { return }
    // An item that went to another list, or came from one, is no edit of the one that took or left its place.
    if verdict == .likely, resemblance.place != .otherList, resemblance.isOverwritten, !resemblance.keepsName {
      for hash in [before.value, after.value] + (resemblance.isRenamed ? changedTexts : []) where !hasMoved {
        hasMoved = try census.isAsCommon(hash, &versions)
      }
      if hasMoved { verdict = .doubtful }
    }
    shown[index].offer(resemblance.rank)
    written[position].offer(resemblance.rank)
    links.append(Link(shown: index, written: position, rank: resemblance.rank, isPair: verdict == .likely))
  }

  /// All that does not depend on their parts. Nil if they cannot be the same thing.
  private func outline(_ index: Int, _ position: Int) -> Resemblance? {
    let (before, after) = (shown[index], written[position])
    let (hadIdentity, hasIdentity) = (before.identities .!= 0, after.identities .!= 0)
    guard !any(hadIdentity .& hasIdentity .& (before.identities .!= after.identities)) else { return nil }
    var resemblance = Resemblance(at: .otherList)
    (resemblance.isEqual, resemblance.hasSameID) = (before.value == after.value, any(hadIdentity .& hasIdentity))
    resemblance.needsMost = any(hadIdentity .^ hasIdentity)
    (resemblance.isAlone, resemblance.hasUnseenRivals) = (shownCount == 1, !comparesAll)
    guard case .list(_, let isAsLong) = scope else {
      let areApart = before.isInStranger && after.isInStranger && !resemblance.hasSameID
      return before.index == after.index && before.index >= 0 || areApart ? nil : resemblance
    }
    let (first, second) = (before.gap, after.gap)
    let isAligned =
      (first.before, first.after, first.count, index - first.start)
      == (second.before, second.after, second.count, position - second.start)
    // Of items that look the same, any may be the one that is left over.
    let hasTwin = counts.value(for: before.value) != 1
    let isOwn = isAsLong ? isAligned || before.index == after.index : isAligned && !hasTwin
    let isNear = first.before == second.before || first.after == second.after || hasTwin
    (resemblance.place, resemblance.isListAsLong) = (isOwn ? .own : isNear ? .near : .far, isAsLong)
    return resemblance
  }
}
