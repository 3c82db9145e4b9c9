import WinnowEngine

/// Applies one named variation to a body. But for `unknown`, a change stays only if what was valid still is.
struct VaryingWalk {
  private let variation: Variation.Name
  private let judge: Judge
  private var texts = FreeText()

  init(_ variation: Variation.Name, judge: Judge) { (self.variation, self.judge) = (variation, judge) }

  mutating func varied(_ body: JSONNode) -> JSONNode {
    let new = vary(body, judge.root, key: nil)
    guard variation != .unknown, judge.contract?.referenceTargets.isEmpty == false else { return new }
    // Only the whole body shows whether `references` hold.
    return Self.keeping(new, inPlaceOf: body) { !judge.report(on: $0.serialized).hasFaults }
  }

  /// Returns the same node if nothing changes.
  private mutating func vary(_ value: JSONNode, _ place: Outline, key: String?) -> JSONNode {
    if variation == .nulls, key != nil, place.invitesNull { return .null }
    let new: JSONNode
    if let items = value.items {
      let outline = place.resolved(for: value)
      if variation == .many { return ListGrowth(outline, key: key ?? "").grown(value) }
      let kept = variation == .empty ? items.prefix(outline.limits.minItems) : items[...]
      let varied = kept.enumerated().map { vary($1, outline.item(at: $0), key: key ?? "") }
      new = varied.elementsEqual(items, by: ===) ? value : .array(varied)
    } else if let members = value.members {
      let outline = place.resolved(for: value)
      let varied = members.compactMap { member -> JSONNode.Member? in
        let name = outline.name(ofKey: member.key)
        if variation == .minimal, !outline.parts.isEmpty, !outline.required.contains(name) { return nil }
        if outline.tags[name] != nil, variation != .unknown { return member }
        return JSONNode.Member(member.key, vary(member.value, outline.member(named: name), key: member.key))
      }
      new = varied.elementsEqual(members) { $0.value === $1.value } ? value : JSONNode(.object(varied))
    } else if variation == .unknown {
      return Self.unlisted(inPlaceOf: value, place) ?? value
    } else {
      guard variation == .long || variation == .scripts, let text = value.string else { return value }
      let outline = place.resolved(for: value)
      guard texts.isFree(text, key: key ?? "", under: outline.limits) else { return value }
      let other =
        variation == .long
        ? outline.firstAccepted(of: FreeText.lengthened(text, under: outline.limits)) : outline.textInOtherScripts
      return other ?? value
    }
    return new === value || variation == .unknown || !place.isEntangled
      ? new : Self.keeping(new, inPlaceOf: value, while: place.accepts)
  }

  /// As many of a container's changed children as leave it valid. One that was not valid takes them all.
  private static func keeping(_ new: JSONNode, inPlaceOf old: JSONNode, while accepts: (JSONNode) -> Bool) -> JSONNode {
    guard !accepts(new), accepts(old) else { return new }
    let (items, members) = (old.items ?? [], old.members ?? [])
    let newMembers = Dictionary((new.members ?? []).map { ($0.key, $0) }) { first, _ in first }
    func mixed(_ changed: Set<Int>) -> JSONNode {
      guard old.items == nil else {
        return .array(items.indices.compactMap { changed.contains($0) ? new.items?.dropFirst($0).first : items[$0] })
      }
      return JSONNode(
        .object(members.indices.compactMap { changed.contains($0) ? newMembers[members[$0].key] : members[$0] }))
    }
    let changed = acceptable(of: items.count + members.count) { accepts(mixed($0)) }
    return changed.isEmpty ? old : mixed(changed)
  }

  private static func unlisted(inPlaceOf value: JSONNode, _ place: Outline) -> JSONNode? {
    let outline = place.resolved(for: value)
    // Generators also write an enum as a union of constants.
    let isEnum = outline.parts.contains { $0.node["enum"] != nil } || !place.undecided.isEmpty
    guard isEnum, let like = outline.limits.listed?.first(where: { $0.string ?? $0.number != nil }) else { return nil }
    let isUpperCase = like.string?.contains(where: \.isLowercase) == false
    let proposals = (0..<3).map {
      like.string == nil
        ? JSONNode.integer(9999 + $0) : .string((isUpperCase ? "UNLISTED" : "unlisted") + ($0 == 0 ? "" : "\($0)"))
    }
    return proposals.first { !place.accepts($0) }
  }
}
