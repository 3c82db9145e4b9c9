import WinnowCore

/// Finding the shape of a member or an item.
extension ShapeTable {
  /// `shape` must be built. What comes back for an undeclared key may not be.
  mutating func memberShape(for key: Bytes, in shape: ShapeID, _ budget: Budget) throws(Halt) -> ShapeID {
    let entry = entry(for: key, in: shape)
    var child = entry?.member.shape ?? self[shape].otherMembers
    guard child == .unknown else { return child }
    child = try mergeShapes(for: key, in: shape, isDeclared: entry != nil, budget)
    try prepare(child, budget)
    if let entry {
      entry.member.shape = child
      renewQuickCheck(of: entry, in: shape)
    }
    return child
  }

  /// Under `unevaluatedProperties` a member has none, since more may apply to it than its own shape.
  @inline(always)
  func renewQuickCheck(of entry: Shape.Entry, in shape: ShapeID) {
    if !self[shape].hasUnevaluated { entry.member.quickCheck = self[entry.member.shape].quickCheck }
  }

  /// Where all undeclared members have one shape, they can pass a quick check as declared ones do.
  mutating func learnOtherMembers(of shape: ShapeID, _ budget: Budget) throws(Halt) {
    let (child, others) = (self[shape].otherMembers, self[shape].members.others)
    guard child != .unknown, !self[shape].picks else { return }
    try prepare(child, budget)
    others.member.shape = child
    renewQuickCheck(of: others, in: shape)
  }

  @inline(always)
  func itemShape(at position: Int, in shape: ShapeID) -> ShapeID {
    let tuple = self[shape].prefixItems
    return position < tuple.count ? prefixItems[Int(tuple.start) &+ position] : self[shape].otherItems
  }

  mutating func matchesPattern(_ key: Bytes, in shape: ShapeID, _ budget: Budget) throws(Halt) -> Bool {
    guard self[shape].otherMembers == .unknown else { return false }
    for rules in self[shape].keyRules.indices {
      for index in keyRules[rules].patterns.indices where try budget.matches(keyPatterns[index].pattern, key) {
        return true
      }
    }
    return false
  }

  /// Each schema's `additionalProperties` sees only its own `properties` and `patternProperties`.
  @inline(never)
  private mutating func mergeShapes(
    for key: Bytes, in shape: ShapeID, isDeclared: Bool, _ budget: Budget
  ) throws(Halt) -> ShapeID {
    var merged = ShapeID.open
    var (closed, isCoveredByAny) = (ShapeID.open, false)
    for index in self[shape].keyRules.indices {
      let rules = keyRules[index]
      var isCovered = false
      if isDeclared, let property = rules.schema.object.subschemas.properties[Array(key)] {
        let declared = self.shape(of: property)
        merged = join(merged, declared)
        isCovered = true
      }
      for index in rules.patterns.indices where try budget.matches(keyPatterns[index].pattern, key) {
        merged = join(merged, keyPatterns[index].shape)
        isCovered = true
      }
      if isCovered {
        isCoveredByAny = true
      } else if rules.allowsOtherParts {
        closed = rules.additional
      } else {
        merged = join(merged, rules.additional)
      }
    }
    return isCoveredByAny ? merged : join(merged, closed)
  }
}
