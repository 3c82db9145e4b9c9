import WinnowCore
import WinnowHTTP

/// Finds where each frame of a stream ends. A frame is an item with its framing, or framing alone. It ends at the first
/// byte that shows it to be complete, so the frames do not depend on how the bytes arrive.
struct FrameScanner {
  private let format: StreamFormat
  private var isAtFrameStart = true

  private var isAtLineStart = true
  private var followsCarriageReturn = false
  private var isComment = false

  private var nesting = JSONNesting()

  init(_ format: StreamFormat) { self.format = format }

  /// Takes bytes that it has not seen, and returns how many of them end the frame. Nil if it goes on past them.
  mutating func end(in bytes: Bytes) -> Int? {
    let end =
      switch format {
      case .lines: bytes.offset(of: .newline).map { $0 + 1 }
      case .events: endOfEvent(in: bytes)
      case .sequence: endOfRecord(in: bytes)
      }
    if end != nil { self = FrameScanner(format) }
    return end
  }

  /// A comment between events is a frame by itself, since a heartbeat may have no blank line after it. So is the line
  /// feed that follows a frame's last carriage return.
  private mutating func endOfEvent(in bytes: Bytes) -> Int? {
    var at = 0
    while at < bytes.count {
      if isAtFrameStart { (isAtFrameStart, isComment) = (false, bytes[at] == .colon) }
      if followsCarriageReturn, bytes[at] == .newline {
        (at, followsCarriageReturn) = (at + 1, false)
        continue
      }
      guard let length = bytes.slice(at, bytes.count).lengthOfEventLine else {
        (isAtLineStart, followsCarriageReturn) = (false, false)
        return nil
      }
      at += length + 1
      if isComment || (isAtLineStart && length == 0) { return at }
      (isAtLineStart, followsCarriageReturn) = (true, bytes[at - 1] == .carriageReturn)
    }
    return nil
  }

  /// A record may span lines, and the separator that starts the next may be long in coming.
  private mutating func endOfRecord(in bytes: Bytes) -> Int? {
    for at in 0..<bytes.count {
      let byte = bytes[at]
      if byte == .recordSeparator, !isAtFrameStart { return at }
      isAtFrameStart = false
      if nesting.pass(byte), byte == .newline, nesting.depth <= 0 { return at + 1 }
    }
    return nil
  }
}

extension UInt8 {
  static var recordSeparator: UInt8 { 0x1E }

  var endsEventLine: Bool { self == .newline || self == .carriageReturn }
}

extension Bytes {
  /// How many bytes come before the first CR or LF. Nil if there is neither.
  var lengthOfEventLine: Int? {
    var start = 0
    while start < count {
      // A stream may never use one of the two, so each search is short.
      let window = slice(start, Swift.min(start + 1024, count))
      if window[0].endsEventLine { return start }
      let lineFeed = window.offset(of: .newline)
      if let end = window.slice(0, lineFeed ?? window.count).offset(of: .carriageReturn) ?? lineFeed {
        return start + end
      }
      start += window.count
    }
    return nil
  }
}
