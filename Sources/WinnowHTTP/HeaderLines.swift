import WinnowCore

/// The lines of a head. Their text fills one buffer from the front and their table fills it from the back, so a head takes
/// one allocation, and a copy of it one reference.
struct HeaderLines: RandomAccessCollection, MutableCollection, Sendable {
  /// Offsets of a line of the form `Name: value`, which the text follows with CRLF.
  struct Line: BitwiseCopyable {
    let start: Int
    let colon: Int
    let end: Int
    let known: HeaderName?
  }

  /// Grown ahead of need and filled in place, which costs a fraction of appending each part of a line.
  private var buffer: [UInt8] = []
  /// With that of lines which have been removed.
  private(set) var textCount = 0
  private(set) var endIndex = 0

  /// With an array's own header it stays under a kilobyte, from where glibc takes a slower way.
  private static var firstSize: Int { 960 }

  var startIndex: Int { 0 }

  /// SAFETY: `append` has made room for each entry below `endIndex`.
  subscript(index: Int) -> Line {
    get {
      let offset = offset(ofEntry: index)
      return buffer.withBytes { $0.load(Line.self, at: offset) }
    }
    set {
      let offset = offset(ofEntry: index)
      buffer.withUnsafeMutableBytes { $0.storeBytes(of: newValue, toByteOffset: offset, as: Line.self) }
    }
  }

  func name(of line: Line) -> ArraySlice<UInt8> { buffer[line.start..<line.colon] }
  func value(of line: Line) -> ArraySlice<UInt8> { buffer[(line.colon + 2)..<line.end] }

  /// Lends the text that the lines' offsets are of.
  @inline(always)
  func withText<Result>(_ body: (Bytes) -> Result) -> Result {
    buffer.withBytes { body($0.slice(0, textCount)) }
  }

  mutating func append(_ known: HeaderName?, spelled name: Bytes, _ value: Bytes) {
    let start = textCount
    let colon = start + name.count
    let end = colon + 2 + value.count
    let size = end + 2 + (endIndex + 1) * MemoryLayout<Line>.stride
    if size > buffer.count { grow(toHold: size) }
    (textCount, endIndex) = (end + 2, endIndex + 1)
    let entry = offset(ofEntry: endIndex - 1)
    // SAFETY: the buffer has been grown to hold the whole line and its entry.
    buffer.withUnsafeMutableBufferPointer { buffer in
      guard let base = buffer.baseAddress else { return }
      if let source = name.baseAddress { (base + start).initialize(from: source, count: name.count) }
      if let source = value.baseAddress { (base + colon + 2).initialize(from: source, count: value.count) }
      (buffer[colon], buffer[colon + 1]) = (.colon, .space)
      (buffer[end], buffer[end + 1]) = (.carriageReturn, .newline)
      let line = Line(start: start, colon: colon, end: end, known: known)
      UnsafeMutableRawPointer(base + entry).storeBytes(of: line, as: Line.self)
    }
  }

  /// Gives back the line's text too, if nothing was added after it.
  mutating func removeLast() {
    if let last, last.end + 2 == textCount { textCount = last.start }
    endIndex -= 1
  }

  @inline(always)
  mutating func removeAll(where isUnwanted: (Line) -> Bool) {
    var kept = 0
    for index in 0..<endIndex where !isUnwanted(self[index]) {
      if kept < index { self[kept] = self[index] }
      kept += 1
    }
    endIndex = kept
  }

  private func offset(ofEntry index: Int) -> Int {
    precondition(index >= 0 && index < endIndex)
    return buffer.count &- (index &+ 1) &* MemoryLayout<Line>.stride
  }

  @inline(never)
  private mutating func grow(toHold size: Int) {
    let added = Swift.max(size - buffer.count, buffer.count, Self.firstSize)
    if buffer.isEmpty {
      buffer = Array(repeating: 0, count: added)
    } else {
      buffer.insert(contentsOf: repeatElement(0, count: added), at: textCount)
    }
  }
}
