import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR
import WinnowHTTP
import WinnowNet

/// Writes exchanges to a HAR file. The masking and the disk have a thread of their own, which no request waits for: what
/// does not fit in memory meanwhile is left out.
package final class Recorder: Sendable {
  private struct Pending {
    var captures: [Capture] = []
    var skipped = 0
  }

  private let queue: BatchQueue<Pending>
  /// Only the queue's thread uses it.
  nonisolated(unsafe) private let writer: RecordingWriter
  private let budget = MemoryBudget()

  /// For the exchanges in flight and those that wait. Bodies stop sooner, so that large ones do not crowd out entries.
  private static let memoryLimit = 64 << 20
  private static let bodyMemoryLimit = 48 << 20
  /// About what an entry takes beside its headers and bodies.
  private static let entrySize = 4 << 10
  /// Entries are gathered for this long, and then written together.
  private static let round = Duration.milliseconds(100)

  /// `notice` is told when entries are lost.
  package init(path: String, notice: @escaping @Sendable (String) -> Void) throws(Problem) {
    // A limit on a file's size must fail the write, and not end the process.
    signal(SIGXFSZ, SIG_IGN)
    writer = try RecordingWriter(path: path, notice: notice)
    queue = BatchQueue(Pending(), delay: Self.round) { [writer] in Self.write($0, with: writer) }
  }

  /// Nil if there is no memory for one more.
  func capture(_ request: RequestHead, match: Match, service: ServiceRules, isLookup: Bool) -> Capture? {
    let heads = MemoryClaim(on: budget, limit: Self.memoryLimit)
    guard heads.tryGrow(by: Self.entrySize + request.target.count + request.headers.sizeBound) else {
      queue.pending.withLock { $0.skipped += 1 }
      return nil
    }
    let bodies = MemoryClaim(on: budget, limit: Self.bodyMemoryLimit)
    return Capture(request, match: match, service: service, isLookup: isLookup, claims: (heads, bodies))
  }

  func add(_ capture: Capture) {
    queue.pending.withLock { $0.captures.append(capture) }
    queue.schedule()
  }

  /// Gives the last entries a moment to be written.
  package func finish() { queue.flush(within: 5, then: writer.close) }

  private static func write(_ pending: Locked<Pending>, with writer: RecordingWriter) {
    var (waiting, skipped) = pending.withLock { pending in
      defer { pending = Pending() }
      return (Array(pending.captures.reversed()), pending.skipped)
    }
    let drafter = EntryDrafter()
    while !waiting.isEmpty {
      var entries: [[UInt8]] = []
      let began = Instant.now
      while entries.isEmpty || Instant.now - began < round, let capture = waiting.popLast() {
        entries.append(drafter.draft(of: capture).serialized)
      }
      writer.write(entries)
    }
    writer.noteSkipped(skipped)
  }
}

/// Keeps the file open, and tells of the entries that do not reach it.
private final class RecordingWriter {
  private let url: URL
  private let notice: (String) -> Void
  private var file: HARFile?
  private var lost = 0
  private var lastComplaint: Instant?

  init(path: String, notice: @escaping (String) -> Void) throws(Problem) {
    (url, self.notice) = (URL(filePath: path), notice)
    file = try open()
  }

  private func open() throws(Problem) -> HARFile {
    try HARFile(at: url, name: url.displayPath, creator: Winnow.version)
  }

  func write(_ entries: [[UInt8]]) {
    do {
      // Whatever has the name now is added to, like any file that was there.
      if file?.isIntact != true {
        file.take()?.removeHiddenCopy()
        file = try open()
      }
      try file?.append(entries)
    } catch {
      lose(entries.count, because: error.message)
    }
  }

  func noteSkipped(_ count: Int) {
    if count > 0 { lose(count, because: "the traffic is faster than \(url.displayPath) can be written") }
  }

  func close() {
    file.take()?.removeHiddenCopy()
    if lost > 0 { notice("\(url.displayPath) lacks \(lost.counting("exchange")) in all") }
  }

  private func lose(_ count: Int, because cause: String) {
    lost += count
    guard lastComplaint.map({ Instant.now - $0 > .seconds(60) }) != false else { return }
    lastComplaint = .now
    notice("\(lost.counting("exchange")) not recorded so far: \(cause)")
  }
}
