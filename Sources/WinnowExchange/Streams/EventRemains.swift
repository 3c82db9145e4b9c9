import WinnowCore
import WinnowHTTP

/// Writes what stays of the events that are left out: comments, `retry`, the `id` from which a client resumes, and the
/// news of an error. `Event` reads a whole frame. This takes one in any number of pieces, since it may be too large to hold.
struct EventRemains {
  private enum Line {
    /// Its first bytes are in `start`.
    case undecided
    case kept, leftOut
  }

  private static let keptNames: [StaticString] = ["", "id", "retry"]

  private var line = Line.undecided
  private var start: [UInt8] = []
  /// Whether lines have been written since the last blank one.
  private var needsBlankLine = false
  /// If the last byte was a carriage return, whether it was written. A line feed after it goes the same way.
  private var wroteCarriageReturn: Bool?

  /// Whether a frame is only the rest of a line end that was left out.
  func isLeftOut(_ frame: Bytes) -> Bool { wroteCarriageReturn == false && frame.equals("\n") }

  /// For each frame that is not given to `write`.
  mutating func skip(_ frame: Bytes) {
    if wroteCarriageReturn == nil || !frame.equals("\n") { needsBlankLine = frame.first == .colon }
    wroteCarriageReturn = frame.last == .carriageReturn ? true : nil
  }

  mutating func write(_ piece: Bytes, to output: inout [UInt8]) {
    var rest = piece
    while let byte = rest.first {
      if let wasWritten = wroteCarriageReturn.take(), byte == .newline {
        if wasWritten { output.append(byte) }
        _ = rest.take(1)
      } else if line == .undecided, byte != .colon || start.elementsEqual("event".utf8), !byte.endsEventLine,
        start.count < 13
      {
        start += rest.take(1)
      } else if line == .undecided {
        let isBlank = start.isEmpty && byte.endsEventLine
        let isError = byte.endsEventLine && ["event: error", "event:error"].contains(start.text)
        let isKept = isBlank ? needsBlankLine : isError || Self.keptNames.contains { start.elementsEqual($0.bytes) }
        if isKept { output += start }
        // A client passes over an event without data.
        if isError { output.append("\ndata: {}") }
        (line, needsBlankLine) = (isKept ? .kept : .leftOut, !isBlank && (needsBlankLine || isKept))
        start.removeAll(keepingCapacity: true)
      } else {
        let length = rest.lengthOfEventLine
        let part = rest.take(length.map { $0 + 1 } ?? rest.count)
        if line == .kept { output += part }
        if part.last == .carriageReturn { wroteCarriageReturn = line == .kept }
        if length != nil { line = .undecided }
      }
    }
  }
}
