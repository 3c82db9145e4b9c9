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
struct Verdict {
  var violations: Int32 = 0
  /// The shape that applied, once all choices were made.
  var shape: ShapeID
  /// Valid or not, a repair pass would have something to do or to report.
  var needsWork = false
  var hasFailedChild = false
  /// Whether a rule under `x-winnow` is among those that failed.
  var breaksExtension = false

  var holds: Bool { violations == 0 }
  var isClean: Bool { holds && !needsWork }

  @inline(always)
  mutating func include(_ child: Verdict) {
    if child.needsWork { needsWork = true }
    guard !child.holds else { return }
    violations = Int32(clamping: Int(violations) &+ Int(child.violations))
    hasFailedChild = true
    if child.breaksExtension { breaksExtension = true }
  }
}
