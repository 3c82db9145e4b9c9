/// What a failure leads to during one walk of a value.
enum Pass {
  /// Stops at the first violation.
  case test
  /// Counts all violations.
  case count
  /// Logs each violation as a warning.
  case warn
  /// Reshapes and cleans text, and checks nothing.
  case clean
  /// Edits the value, as far as the mode allows.
  case repair

  var edits: Bool { self == .clean || self == .repair }
}

/// What a walk found in one value.
struct Validity {
  var violations: Int32
  /// The shape that applied, once all choices were made.
  var shape: ShapeID
  /// In one byte, since a validity is handed up from every visit.
  private var flags: UInt8 = 0

  init(violations: Int32 = 0, shape: ShapeID) { (self.violations, self.shape) = (violations, shape) }

  /// Valid or not, a repair pass would have something to do or to report.
  var needsWork: Bool {
    get { flags & 1 != 0 }
    set { set(1, to: newValue) }
  }

  var hasFailedChild: Bool {
    get { flags & 2 != 0 }
    set { set(2, to: newValue) }
  }

  /// Whether a rule under `x-winnow` is among those that failed.
  var breaksExtension: Bool {
    get { flags & 4 != 0 }
    set { set(4, to: newValue) }
  }

  @inline(always)
  private mutating func set(_ flag: UInt8, to isSet: Bool) { flags = isSet ? flags | flag : flags & ~flag }

  var holds: Bool { violations == 0 }
  var isClean: Bool { holds && !needsWork }

  @inline(always)
  mutating func include(_ child: Validity) {
    if child.needsWork { needsWork = true }
    guard !child.holds else { return }
    violations = Int32(clamping: Int(violations) &+ Int(child.violations))
    hasFailedChild = true
    if child.breaksExtension { breaksExtension = true }
  }
}
