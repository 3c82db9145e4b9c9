/// How much of a string's text is cleaned.
package enum TextProfile: String, Sendable, CaseIterable, BitwiseCopyable {
  /// Removes hidden characters that have no job, and surplus combining marks.
  case safe
  /// `safe`, then trims, collapses whitespace and composes (NFC).
  case line
  /// `line` for each line; interior breaks stay, as LF.
  case multiline
  case raw

  var tidies: Bool { self == .line || self == .multiline }
}
