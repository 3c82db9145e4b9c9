import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The decoded, non-empty segments of a request's target, held on the stack.
struct RequestPath {
  let segments: UnsafeBufferPointer<Bytes>
  /// Whether a segment has `;parameters`. An encoded semicolon is ordinary text.
  let hasSemicolon: Bool
  private let target: Bytes

  /// Calls `body` with the target's path, or returns nil if the path has a dot segment.
  static func reading<Result>(_ target: Bytes, _ body: (RequestPath) -> Result) -> Result? {
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: target.count + 1) { text in
      // One segment more than any template has is enough to tell that only an open-ended one matches.
      withUnsafeTemporaryAllocation(of: Bytes.self, capacity: PathTemplate.segmentLimit + 1) { segments in
        var (count, hasSemicolon) = (0, false)
        var (read, written) = (0, 0)
        while read < target.count, target[read] != UInt8(ascii: "?") {
          let start = written
          decodeSegment(of: target, from: &read, into: text, at: &written, hasSemicolon: &hasSemicolon)
          let segment = Bytes(text).slice(start, written)
          if hidesDots(segment) { return nil }
          if !segment.isEmpty, count < segments.count {
            segments.initializeElement(at: count, to: segment)
            count += 1
          }
        }
        let found = UnsafeBufferPointer(rebasing: segments[..<count])
        return body(RequestPath(segments: found, hasSemicolon: hasSemicolon, target: target))
      }
    }
  }

  /// Calls `body` with the path as servlet containers see it: each segment ends at its first semicolon.
  func withoutParameters<Result>(_ body: (RequestPath) -> Result?) -> Result? {
    var isParameter = false
    let path = target.prefix { $0 != UInt8(ascii: "?") }
    let bare = path.filter { byte in
      isParameter = byte == UInt8(ascii: ";") || (isParameter && byte != .slash)
      return !isParameter
    }
    return (bare + target[path.endIndex...]).withBytes { Self.reading($0, body) ?? nil }
  }

  func has(_ wanted: Set<PathTemplate.Parameter>) -> Bool {
    let pairs = target.pathAndQuery.query.queryPairs
    return wanted.allSatisfy { wanted in
      pairs.contains {
        $0.isNamed(wanted.name) && (wanted.value == nil || $0.value.percentDecoded(keepingPlus: false) == wanted.value)
      }
    }
  }

  /// Reads up to the query, or through the next slash. A malformed escape stands for itself.
  private static func decodeSegment(
    of target: Bytes, from read: inout Int, into text: UnsafeMutableBufferPointer<UInt8>, at written: inout Int,
    hasSemicolon: inout Bool
  ) {
    while read < target.count, target[read] != UInt8(ascii: "?") {
      let (byte, escaped) = (target[read], target.escapedByte(at: read))
      read += escaped == nil ? 1 : 3
      if byte == UInt8(ascii: "/") { return }
      if byte == UInt8(ascii: ";") { hasSemicolon = true }
      text[written] = escaped ?? byte
      written += 1
    }
  }

  /// Whether a server could find `.` or `..` here. Some split at an encoded slash or a backslash, and some drop
  /// `;parameters`.
  private static func hidesDots(_ segment: Bytes) -> Bool {
    var leadingDots: Int? = 0
    for byte in segment {
      switch byte {
      case UInt8(ascii: "."): leadingDots? += 1
      case UInt8(ascii: "/"), UInt8(ascii: "\\"), UInt8(ascii: ";"):
        if leadingDots == 1 || leadingDots == 2 { return true }
        leadingDots = byte == UInt8(ascii: ";") ? nil : 0
      default: leadingDots = nil
      }
    }
    return leadingDots == 1 || leadingDots == 2
  }
}
