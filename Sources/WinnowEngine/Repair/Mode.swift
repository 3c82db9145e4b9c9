/// What is done with a body that has faults. Each mode may do more to it than the one before.
package enum Mode: String, Sendable, CaseIterable, Comparable {
  case off, report, clean, mend, repair, block

  package static func < (left: Mode, right: Mode) -> Bool { left.rank < right.rank }

  /// Whether a value that fails stays where it is, with the action `kept`.
  package var keepsFaults: Bool { self == .clean || self == .mend }

  private var rank: UInt8 { unsafeBitCast(self, to: UInt8.self) }
}
