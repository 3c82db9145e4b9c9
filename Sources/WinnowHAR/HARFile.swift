import Foundation
import WinnowCore
import WinnowEngine

/// A HAR file that entries are added to, and that is whole at every moment.
///
/// A killed process can leave a write half done, and an entry goes in before the brackets that close the file. So there
/// are two copies: entries go into a hidden one, which then takes the file's name in one step, and the two change roles.
package final class HARFile {
  private struct Copy {
    let handle: FileHandle
    /// Where the next entry goes.
    var end = 0
  }

  private let url: URL
  private let name: String
  private var shown: Copy
  private var hidden: Copy?
  /// The hidden copy's, and the one that the other will have.
  private var hiddenPaths: (current: String, next: String)
  /// All that follows the last entry.
  private let closing: [UInt8]
  private var hasEntries = false

  /// Larger buffers come fresh from the kernel each time, which costs more than the write.
  private static let pieceSize = 1 << 20

  /// Makes the file if there is none. Throws if it is anything but a HAR file that nobody is recording to.
  package init(at given: URL, name: String, creator version: String) throws(Problem) {
    // The name that is replaced must be the file's own, and not a link's.
    let handle = try Self.open(given.path, flags: O_CREAT, name: name)
    url = given.resolvingSymlinksInPath()
    self.name = name
    let hiddenPath = url.deletingLastPathComponent().appending(path: ".\(url.lastPathComponent).winnow-").path
    hiddenPaths = (hiddenPath + "0", hiddenPath + "1")
    switch try HARReader.open(handle, name: name) {
    case .archive(let reader):
      let last = try reader.endOfEntries()
      (shown, hasEntries) = (Copy(handle: handle, end: last.offset), last.hasEntries)
      closing = try Self.trying(name) {
        try Self.read(handle, from: last.offset, count: reader.bytesRead - last.offset)
      }
    case .other(let bytes):
      guard bytes.allSatisfy(" \r\n".utf8.contains) else {
        throw Problem("\(name) is not a HAR file, and is left as it is; record to another file")
      }
      let frame = HARDraft.frame(creator: version)
      (shown, closing) = (Copy(handle: handle, end: frame.opening.count), frame.closing)
      try Self.trying(name) { try Self.write(frame.opening + frame.closing, to: handle, at: 0) }
    }
    guard fchmod(handle.fileDescriptor, 0o600) == 0 else { throw Self.failure("make private", name) }
    removeHiddenCopy()
  }

  /// False once somebody else has moved, removed or changed the file.
  package var isIntact: Bool {
    var (named, open) = (stat(), stat())
    return stat(url.path, &named) == 0 && fstat(shown.handle.fileDescriptor, &open) == 0
      && (named.st_dev, named.st_ino) == (open.st_dev, open.st_ino) && open.st_size == shown.end + closing.count
  }

  /// After a failure, as on a full disk, the file is as it was.
  package func append(_ entries: [[UInt8]]) throws(Problem) {
    // A file that is mounted alone, or lies in a folder that is not ours, can only be written in place.
    guard link(url.path, hiddenPaths.next) == 0 else { return shown = try adding(entries, to: shown) }
    do throws(Problem) {
      let updated = try adding(entries, to: try hiddenCopyUpToDate())
      guard rename(hiddenPaths.current, url.path) == 0 else { throw Self.failure("replace", name) }
      (shown, hidden, hiddenPaths) = (updated, shown, (hiddenPaths.next, hiddenPaths.current))
    } catch {
      unlink(hiddenPaths.next)
      throw error
    }
  }

  /// Leaves only the file itself.
  package func removeHiddenCopy() {
    hidden = nil
    for path in [hiddenPaths.current, hiddenPaths.next] { unlink(path) }
  }

  private func hiddenCopyUpToDate() throws(Problem) -> Copy {
    var copy =
      if let hidden { hidden } else {
        Copy(handle: try Self.open(hiddenPaths.current, flags: O_CREAT | O_EXCL, name: name))
      }
    defer { hidden = copy }
    try Self.trying(name) {
      while copy.end < shown.end {
        let piece = try Self.read(shown.handle, from: copy.end, count: min(shown.end - copy.end, Self.pieceSize))
        try Self.write(piece, to: copy.handle, at: copy.end)
        copy.end += piece.count
      }
    }
    return copy
  }

  private func adding(_ entries: [[UInt8]], to copy: Copy) throws(Problem) -> Copy {
    var grown = copy
    do throws(Problem) {
      try Self.trying(name) {
        var rest = entries[...]
        while !rest.isEmpty {
          let piece = rest.prefix(whileUnder: Self.pieceSize)
          let bytes = HARDraft.lines(of: piece, areFirst: !hasEntries && piece.startIndex == 0) + closing
          try Self.write(bytes, to: copy.handle, at: grown.end)
          (grown.end, rest) = (grown.end + bytes.count - closing.count, rest[piece.endIndex...])
        }
        try copy.handle.truncate(atOffset: UInt64(grown.end + closing.count))
      }
    } catch {
      try? Self.write(closing, to: copy.handle, at: copy.end)
      try? copy.handle.truncate(atOffset: UInt64(copy.end + closing.count))
      throw error
    }
    hasEntries = true
    return grown
  }

  private static func open(_ path: String, flags: CInt, name: String) throws(Problem) -> FileHandle {
    let descriptor = Foundation.open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | flags, 0o600)
    guard descriptor >= 0 else { throw failure("write", name) }
    let handle = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    var status = stat()
    guard fstat(descriptor, &status) == 0, status.st_mode & S_IFMT == S_IFREG else {
      throw Problem("\(name) is not an ordinary file, which a recording must be")
    }
    guard flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK else {
      throw Problem("\(name) is in use by another winnow; record to another file")
    }
    return handle
  }

  private static func read(_ handle: FileHandle, from offset: Int, count: Int) throws -> [UInt8] {
    try handle.seek(toOffset: UInt64(offset))
    guard let data = try handle.read(upToCount: count), data.count == count else { throw POSIXError(.EIO) }
    return Array(data)
  }

  private static func write(_ bytes: [UInt8], to handle: FileHandle, at offset: Int) throws {
    try handle.seek(toOffset: UInt64(offset))
    try handle.write(contentsOf: bytes)
  }

  private static func trying<Value>(_ name: String, _ work: () throws -> Value) throws(Problem) -> Value {
    do { return try work() } catch {
      let cause = (error as NSError).userInfo[NSUnderlyingErrorKey] as? NSError ?? error as NSError
      throw failure("write", name, code: CInt(clamping: cause.code))
    }
  }

  private static func failure(_ verb: String, _ name: String, code: CInt = errno) -> Problem {
    Problem("cannot \(verb) \(name): \(String(cString: strerror(code)))")
  }
}

extension ArraySlice<[UInt8]> {
  /// The first entries, up to the one that reaches the size.
  fileprivate func prefix(whileUnder size: Int) -> Self {
    var total = 0
    return prefix { entry in
      defer { total += entry.count }
      return total < size
    }
  }
}
