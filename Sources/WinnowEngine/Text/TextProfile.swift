/// How much of a string's text is cleaned. Each profile may change more than the one before.
package enum TextProfile: String, Sendable, CaseIterable, Comparable, BitwiseCopyable {
  case raw
  /// Removes what deceives a reader.
  case safe
  /// Removes every hidden character that has no job.
  case strict
  /// `line` for each line; interior breaks stay, as LF.
  case multiline
  /// `strict`, then trims, collapses whitespace and composes (NFC).
  case line

  package static func < (left: Self, right: Self) -> Bool { left.rank < right.rank }

  var tidies: Bool { self > .strict }

  /// What text is measured against. `safe` warns of all that `strict` would remove.
  var standard: Self { self == .safe ? .strict : self }

  private var rank: UInt8 { unsafeBitCast(self, to: UInt8.self) }
}
