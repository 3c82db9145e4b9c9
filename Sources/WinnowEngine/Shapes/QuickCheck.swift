/// What a quick check makes of a value.
enum QuickResult: BitwiseCopyable {
  case fine
  /// A string that is fine, if it passes the text check too.
  case needsTextCheck
  /// A string with that fault, and no other.
  case failsTextCheck
  case needsVisit
}

/// The scalars that a shape's type, bounds and lengths let through and that it has no other rule for.
///
/// It is derived from the shape's steps and decides nothing by itself: whatever it does not pass takes the steps.
struct QuickCheck: BitwiseCopyable {
  /// The kinds that pass whatever their value.
  private var kinds: Kinds = []
  private var tidiness = Tidiness.bySetting
  /// The one format, pattern, URL rule or `enum` that a string must pass as well.
  private(set) var textCheck: TextCheck?
  private(set) var textFault = FaultID(index: 0)
  private(set) var hasTextCheck = false
  private var integers = Interval.empty
  /// Of a string as it is spelled, which is never shorter than its text, in any unit.
  private var lengths = Interval.empty

  /// When a string's whitespace counts as well, as bits that one test compares with those of the `text` setting.
  private struct Tidiness {
    let bits: UInt8

    static var never: Tidiness { Tidiness(bits: 0) }
    static var bySetting: Tidiness { Tidiness(bits: 1) }
    static var always: Tidiness { Tidiness(bits: 2) }
  }

  /// The `text` setting, as it bears on the strings whose shape names no profile.
  struct Setting {
    fileprivate let bits: UInt8

    init(_ profile: TextProfile) { bits = profile.tidies ? 3 : 2 }
  }

  private struct Interval {
    var lowest: Int32 = .min
    var highest: Int32 = .max

    static var empty: Interval { Interval(lowest: 1, highest: 0) }

    @inline(always)
    func contains(_ value: Int32) -> Bool { value >= lowest && value <= highest }

    mutating func raise(to bound: Int) { lowest = max(lowest, Int32(clamping: bound)) }
    mutating func lower(to bound: Int) { highest = min(highest, Int32(clamping: bound)) }
  }

  /// Passes nothing.
  init() {}

  init(kinds allowed: Kinds, isNullable: Bool, text: TextProfile?, steps: [Shape.Step]) {
    tidiness = text.map { $0.tidies ? .always : .never } ?? .bySetting
    kinds = allowed.subtracting([Kinds(.string), Kinds(.array), Kinds(.object)])
    if allowed.contains(Kinds(.integer)) { integers = Interval() }
    if allowed.contains(Kinds(.string)) { lengths = Interval() }
    for step in steps {
      let check = step.check
      kinds.subtract(check.subjects)
      switch check {
      case .minimum(let bound, let isExclusive):
        integers.raise(to: bound.integer.map { isExclusive ? $0 + 1 : $0 } ?? .max)
      case .maximum(let bound, let isExclusive):
        integers.lower(to: bound.integer.map { isExclusive ? $0 - 1 : $0 } ?? .min)
      case .multipleOf(let divisor) where divisor.integer == 1: break
      case .minLength(let least) where least <= 1: lengths.raise(to: least)
      case .maxLength(let most): lengths.lower(to: most)
      case .text(let check) where textCheck == nil: (textCheck, textFault) = (check, step.fault)
      case .among(let values) where textCheck == nil:
        (textCheck, textFault, integers) = (.among(values), step.fault, .empty)
      default:
        if check.subjects.contains(Kinds(.integer)) { integers = .empty }
        if check.subjects.contains(Kinds(.string)) { lengths = .empty }
      }
    }
    hasTextCheck = textCheck != nil
    if isNullable { kinds.insert(Kinds(.null)) }
  }

  /// Passes the values of one kind as another check does: that of the branch which their kind picks.
  mutating func adopt(_ kind: Node.Kind, from other: QuickCheck) {
    kinds.formUnion(other.kinds.intersection(Kinds(kind)))
    if kind == .integer { integers = other.integers }
    guard kind == .string else { return }
    (tidiness, textCheck, hasTextCheck, lengths) = (other.tidiness, other.textCheck, other.hasTextCheck, other.lengths)
  }

  /// The same, but passing no string whose text must be read.
  @inline(always)
  func withoutText(_ setting: Setting) -> QuickCheck {
    var check = self
    if hasTextCheck || tidiness.bits & setting.bits != 0 { check.lengths = .empty }
    (check.tidiness, check.hasTextCheck) = (.never, false)
    return check
  }

  /// It calls nothing, and so leaves a text check to the walk.
  @inline(always)
  func quickResult(for node: Node, _ setting: Setting, hasStraySpace: () -> Bool) -> QuickResult {
    guard node.kind == .string else {
      let isSmall = node.traits.contains(.small)
      return (isSmall ? integers.contains(Int32(bitPattern: node.payload)) : kinds.contains(Kinds(node.kind)))
        ? .fine : .needsVisit
    }
    guard lengths.contains(Int32(truncatingIfNeeded: node.end &- node.start &- 2)), !node.traits.contains(.suspect)
    else { return .needsVisit }
    if tidiness.bits & setting.bits != 0, !node.traits.isDisjoint(with: .untidy) || hasStraySpace() {
      return .needsVisit
    }
    return hasTextCheck ? .needsTextCheck : .fine
  }
}
