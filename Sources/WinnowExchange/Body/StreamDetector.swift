import WinnowCore

/// Watches a body arrive, for the signs that it is a stream and must not be held.
package struct StreamDetector {
  /// What has arrived when the upstream goes quiet.
  enum Beginning {
    case nothing
    /// A line that is a whole JSON value.
    case line
    case lines
    case otherText
    /// Part of one JSON text, for all that can be told.
    case undecided
  }

  /// How long an upstream that has declared no length must be silent to count as quiet.
  package static let quietTime = Duration.milliseconds(250)

  /// So many of those make the second after which part of one JSON text is no longer held.
  static let spellsOfPause = 4

  private var lines = JSONLines()
  /// The sizes of a gzip body, and of its text, when it was last decoded.
  private var decoded = (from: 0, to: 0)

  /// Whether the body so far is JSON lines.
  mutating func isStream(_ bytes: [UInt8], coding: ContentCoding) -> Bool {
    switch coding {
    case .identity: lines.hasTwo(in: bytes)
    // Each look decodes from the start, so it waits until there is half as much again.
    case .gzip:
      !lines.isRuledOut && bytes.count > decoded.from * 3 / 2 && decode(bytes).map { lines.hasTwo(in: $0) } == true
    case .unknown: false
    }
  }

  /// Whether a body that is too large to hold begins with JSON lines, even in gzip that is never flushed.
  static func beginsWithLines(_ bytes: [UInt8], coding: ContentCoding) -> Bool {
    var (lines, text) = (JSONLines(), coding == .identity ? bytes : [])
    if coding == .gzip, let reader = try? GzipReader() {
      reader.append(bytes)
      try? reader.read(upTo: 1 << 20, into: &text)
    }
    return lines.hasTwo(in: text)
  }

  /// Whether the body cannot be JSON, so that more of it is no reason to wait longer.
  func isOtherText(_ bytes: [UInt8], coding: ContentCoding) -> Bool {
    coding == .identity && lines.beginsAsOtherText(bytes)
  }

  mutating func beginning(of bytes: [UInt8], coding: ContentCoding) -> Beginning {
    if bytes.isEmpty { return .nothing }
    guard let text = coding == .identity ? bytes : coding == .gzip ? decode(bytes) : nil else { return .undecided }
    // A quiet watch may send blank lines to show that it is alive.
    if text.count <= 4096, text.allSatisfy(\.isJSONSpace) { return .nothing }
    if lines.hasTwo(in: text) { return .lines }
    if lines.hasOne(in: text) { return .line }
    return lines.beginsAsOtherText(text) ? .otherText : .undecided
  }

  private mutating func decode(_ bytes: [UInt8]) -> [UInt8]? {
    guard Gzip.endsAtFlush(bytes) else { return nil }
    decoded.from = bytes.count
    // Data that only looked like a flush can decode to anything, and `lines` holds offsets into the text.
    guard let text = Gzip.decodeUnfinished(bytes), text.count >= decoded.to else { return nil }
    decoded.to = text.count
    return text
  }
}
