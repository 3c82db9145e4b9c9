import WinnowCore

/// Which strings text cleaning looks at.
extension Tape {
  /// Whether cleaning could change a string, or one inside a container.
  @inline(always)
  mutating func mayNeedCleaning(_ node: NodeID, as profile: TextProfile) -> Bool {
    if _fastPath(profile == .safe || profile == .strict) { return self[node].traits.contains(.suspect) }
    if profile == .raw { return false }
    guard self[node].kind == .string else { return self[node].kind.isContainer }
    return !self[node].traits.isDisjoint(with: .untidy) || view.hasStraySpace(node)
  }

  /// A key as a person would read it. Nil if that is how it stands.
  func visibleKey(of member: NodeID) -> [UInt8]? {
    guard self[member].keyTraits.contains(.suspect) else { return nil }
    var cleaner = TextCleaner()
    let visible = cleaner.clean(key(of: member), as: .strict).map(Array.init)
    extendLifetime(cleaner)
    return visible
  }

  /// Makes every string and container count as one that may need cleaning.
  func distrustScanner() {
    for index in 0..<nodes.count where nodes[index].kind == .string || nodes[index].kind.isContainer {
      nodes[index].traits.insert(.suspect)
    }
  }
}

extension Node.Traits {
  /// Any of these is a reason to clean a string under `line` or `multiline`.
  @inline(always)
  static var untidy: Node.Traits { suspect.union(.loose).union(.composable) }
}
