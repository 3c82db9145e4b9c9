import WinnowCore

/// Which strings text cleaning looks at.
extension Tape {
  /// Whether cleaning could change a string, or one inside a container.
  @inline(always)
  mutating func mayNeedCleaning(_ node: NodeID, as profile: TextProfile) -> Bool {
    if _fastPath(profile == .safe) { return self[node].traits.contains(.suspect) }
    if profile == .raw { return false }
    guard self[node].kind == .string else { return self[node].kind.isContainer }
    return !self[node].traits.isDisjoint(with: [.suspect, .loose, .composable])
      || spelling(of: node).hasStraySpace(inset: 1)
  }

  /// Makes every string and container count as one that may need cleaning.
  func distrustScanner() {
    for index in 0..<nodes.count where nodes[index].kind == .string || nodes[index].kind.isContainer {
      nodes[index].traits.insert(.suspect)
    }
  }

}

extension Bytes {
  /// Whether text has a space at either end, or two in a row.
  /// - Parameter inset: One if it is in quotes.
  @inline(always)
  func hasStraySpace(inset: Int) -> Bool {
    count > inset && (self[inset] == .space || self[count &- 1 &- inset] == .space || hasTwoSpacesInARow)
  }
}
