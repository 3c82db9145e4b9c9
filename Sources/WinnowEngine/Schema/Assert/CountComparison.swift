/// A part of a rule that compares two members of `self`, or one with an integer, as `self.used <= self.total` does.
///
/// Most rules are no more than such parts. Like a `QuickCheck` it decides nothing by itself: whatever it does not pass
/// is evaluated in full.
struct CountComparison: BitwiseCopyable {
  private let member: KeyName
  /// Empty where the other side is `limit`.
  private let otherMember: KeyName
  private let limit: Int
  private let relation: Orders

  /// The parts of an expression, between its `&&`. Nil unless all are of this kind.
  static func parts(of expression: Int, in assertion: Assertion) -> [CountComparison]? {
    guard case .binary(let operation, let left, let right) = assertion.expressions[expression] else { return nil }
    if operation == .and {
      guard let first = parts(of: left, in: assertion), let rest = parts(of: right, in: assertion) else { return nil }
      return first + rest
    }
    let (member, other) = (assertion.ownMembers[left], assertion.ownMembers[right])
    let limit: Int? = if case .literal(.integer(let value)) = assertion.expressions[right] { value } else { nil }
    guard let relation = Orders(operation), member.count > 0, other.count > 0 || limit != nil else { return nil }
    return [CountComparison(member: member, otherMember: other, limit: limit ?? 0, relation: relation)]
  }

  @inline(always)
  func evidentlyHolds(on object: NodeID, _ tape: inout Tape) -> Bool {
    guard let left = tape.smallInteger(in: member, of: object),
      let right = otherMember.count == 0 ? limit : tape.smallInteger(in: otherMember, of: object)
    else { return false }
    return relation.contains(order: left < right ? -1 : left == right ? 0 : 1)
  }
}

/// Where a comparison holds, as three bits: its left side is less, the same, or more.
struct Orders: BitwiseCopyable {
  private let bits: UInt8

  @inline(always)
  init?(_ operation: Assertion.Operator) {
    switch operation {
    case .less: bits = 0b001
    case .equal: bits = 0b010
    case .greater: bits = 0b100
    case .atMost: bits = 0b011
    case .atLeast: bits = 0b110
    case .unequal: bits = 0b101
    case .or, .and, .among, .add, .subtract, .multiply, .divide: return nil
    }
  }

  /// - Parameter order: -1, 0 or 1.
  @inline(always)
  func contains(order: Int) -> Bool { bits &>> UInt8(truncatingIfNeeded: order &+ 1) & 1 == 1 }
}

extension Tape {
  @inline(always)
  fileprivate mutating func smallInteger(in name: KeyName, of object: NodeID) -> Int? {
    guard let member = recentMember(name, of: object) else { return nil }
    return self[member].smallInteger
  }
}
