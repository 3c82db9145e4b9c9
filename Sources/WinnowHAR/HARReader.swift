import Foundation
import WinnowCore
import WinnowEngine

/// Reads an HTTP Archive from a file or a pipe, holding one entry at a time.
package final class HARReader {
  /// What a file turned out to hold.
  package enum Content {
    case archive(HARReader)
    /// All of a file that is no archive.
    case other([UInt8])
  }

  /// For showing progress.
  package private(set) var bytesRead = 0

  private let file: FileHandle
  private let name: String
  private var finder = EntryFinder()
  private var buffer: [UInt8] = []
  /// The entry that showed the file to be an archive. Until there is one, the buffer keeps everything.
  private var first: HAREntry?
  private var isArchive = false

  private init(_ file: FileHandle, name: String) { (self.file, self.name) = (file, name) }

  package static func open(_ file: FileHandle, name: String) throws(Problem) -> Content {
    let reader = HARReader(file, name: name)
    if let range = try reader.nextRange() {
      reader.first = try? reader.entry(in: range)
      reader.isArchive = reader.first != nil
    } else {
      reader.isArchive = reader.finder.hasEntries && reader.finder.hasCreator
    }
    if reader.isArchive { return .archive(reader) }
    while try reader.readMore() {}
    return .other(reader.buffer)
  }

  /// Nil after the last entry.
  package func next() throws(Problem) -> HAREntry? {
    if let entry = first.take() { return entry }
    while let range = try nextRange() {
      if let entry = try entry(in: range) { return entry }
    }
    try requireEnd()
    return nil
  }

  /// Skips all entries. The offset is that of the byte after the last, or after the list's opening bracket.
  func endOfEntries() throws(Problem) -> (offset: Int, hasEntries: Bool) {
    while try nextRange() != nil {}
    try requireEnd()
    return (finder.endOfEntries, first != nil)
  }

  private func requireEnd() throws(Problem) {
    guard finder.isComplete else {
      throw Problem("the HAR file is cut short; export it again", at: SourcePosition(file: name, line: finder.line))
    }
  }

  private func entry(in range: Range<Int>) throws(Problem) -> HAREntry? {
    let position = SourcePosition(file: name, line: finder.entryLine)
    do {
      return HAREntry(try JSONNode(json: Array(buffer[range]), file: name), at: position)
    } catch {
      throw Problem("in the entry that begins here: " + error.message, at: position)
    }
  }

  private func nextRange() throws(Problem) -> Range<Int>? {
    while true {
      if let range = buffer.withBytes({ finder.nextEntry(in: $0) }) { return range }
      if finder.isRuledOut { return nil }
      if isArchive { buffer.removeFirst(finder.forgetPassedBytes()) }
      guard try readMore() else { return nil }
    }
  }

  private func readMore() throws(Problem) -> Bool {
    let count = buffer.count
    do {
      var chunk = Result<Data?, any Error>.success(nil)
      withAutoreleasePool { chunk = Result { try file.read(upToCount: 1 << 20) } }
      buffer += try chunk.get() ?? Data()
    } catch {
      throw Problem("cannot read \(name): \(error.localizedDescription)")
    }
    bytesRead += buffer.count - count
    return buffer.count > count
  }
}

/// Finds where each item of `log.entries` begins and ends, by brackets and quotes alone. The JSON reader checks the rest.
private struct EntryFinder {
  private(set) var line = 1
  private(set) var entryLine = 1
  private(set) var hasEntries = false
  private(set) var hasCreator = false
  /// Whether the first value is a list, or has ended without entries. The rest then needs no look.
  private(set) var isRuledOut = false
  /// In the file.
  private(set) var endOfEntries = 0

  private var forgotten = 0
  private var offset = 0
  private var nesting = JSONNesting()
  /// The start of the last string outside the entries, which before a bracket is its key.
  private var key: [UInt8] = []
  private var isInLog = false
  private var isInEntries = false
  private var entryStart: Int?

  private var depth: Int { nesting.depth }
  var isComplete: Bool { depth == 0 }

  /// Returns how many bytes at the start of the buffer are no longer needed, and counts from there on.
  mutating func forgetPassedBytes() -> Int {
    let passed = entryStart ?? offset
    offset -= passed
    forgotten += passed
    entryStart? = 0
    return passed
  }

  mutating func nextEntry(in bytes: Bytes) -> Range<Int>? {
    while offset < bytes.count, !isRuledOut {
      if nesting.isInString, depth > 2 {
        passText(in: bytes)
        guard offset < bytes.count else { break }
      }
      let byte = bytes[offset]
      offset += 1
      guard nesting.pass(byte) else {
        if depth <= 2, nesting.isInString, key.count < 16 { key.append(byte) }
        continue
      }
      switch byte {
      case .newline: line += 1
      case .quote where depth <= 2: key.removeAll(keepingCapacity: true)
      case .openBrace, .openBracket: open(byte)
      case .closeBrace, .closeBracket:

        if depth == 0, !hasEntries { isRuledOut = true }
        guard depth == 3, let start = entryStart.take() else { break }
        endOfEntries = forgotten + offset
        return start..<offset
      default: break
      }
    }
    return nil
  }

  /// Passes eight bytes at a time of a string that does not end in them. A body is one long string, full of escaped quotes.
  private mutating func passText(in bytes: Bytes) {
    /// The top bit of each byte that equals this one.
    func marks(of byte: UInt8, in word: UInt64) -> UInt64 {
      let (others, lowBits) = (word ^ UInt64(byte) &* 0x0101_0101_0101_0101, 0x7F7F_7F7F_7F7F_7F7F as UInt64)
      return ~((others & lowBits) &+ lowBits | others | lowBits)
    }
    var (at, carried): (Int, UInt64) = (offset, nesting.isEscaped ? 0x80 : 0)
    while at &+ 8 <= bytes.count {
      let word = UInt64(littleEndian: bytes.load(UInt64.self, at: at))
      let backslashes = marks(of: .backslash, in: word)
      let escaped = backslashes &<< 8 | carried
      // After an escaped backslash, the next byte is not escaped.
      guard marks(of: .quote, in: word) & ~escaped | backslashes & escaped == 0 else { break }
      (at, carried) = (at &+ 8, backslashes &>> 56)
    }
    (offset, nesting.isEscaped) = (at, carried != 0)
  }

  private mutating func open(_ bracket: UInt8) {

    if depth == 1, bracket == .openBracket, !hasEntries { isRuledOut = true }
    if depth == 2 { isInLog = bracket == .openBrace && key.elementsEqual("log".utf8) }
    if depth == 3 {
      isInEntries = isInLog && bracket == .openBracket && key.elementsEqual("entries".utf8)
      if isInEntries { (hasEntries, endOfEntries) = (true, forgotten + offset) }
      hasCreator = hasCreator || isInLog && key.elementsEqual("creator".utf8)
    }
    if depth == 4, isInEntries { (entryStart, entryLine) = (offset - 1, line) }
  }
}
