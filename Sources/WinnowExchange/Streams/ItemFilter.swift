import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What one round of filtering a stream has made.
struct ItemBatch: Sendable {
  enum Status: Equatable {
    case needsInput
    /// More can be done without input, and it is too much for an event loop.
    case hasBacklog
    case ended
    /// The client must not take what it has for the whole stream. The text is for the log.
    case cut(String?)
  }

  let output: [UInt8]
  let status: Status
  let progress: StreamTally.Progress?
  /// For the memory that large items take in `output`.
  let claims: [MemoryClaim]
}

/// Filters a stream in rounds, without I/O. It holds one unfinished item. One thread has it at a time.
final class ItemFilter: @unchecked Sendable {
  enum Ending { case complete, cutShort }

  /// Up to here an item is no more than a connection's buffers, and is not counted against the budget.
  static let smallItem = 32 << 10
  /// About the most that a round decodes or writes, so that a slow client can hold the rest back.
  private static let roundSize = 256 << 10
  private static let longestRoundOnLoop = Duration.milliseconds(3)

  private let rules: ItemRules
  private let budget: MemoryBudget
  private var scanner: FrameScanner
  private var judge: ItemJudge
  private var reader: GzipReader?
  private var writer: GzipWriter?
  private var ending: Ending?
  /// Why the stream can be read no further than `text`.
  private var fault: BodyFault?

  private var text: [UInt8] = []
  /// The frame in hand begins at `start`, and the scanner has seen it as far as `scanned`.
  private var start = 0
  private var scanned = 0
  private var isFrameComplete = false
  private var isFirstFrame = true
  /// The frame in hand could not be held, and is relayed or left out as it comes.
  private var isFrameUnread = false
  private var frameClaim: MemoryClaim?
  private var outputClaims: [MemoryClaim] = []

  /// `report` is that of the stream's head.
  init(_ rules: ItemRules, report: Report, budget: MemoryBudget) {
    self.rules = rules
    self.budget = budget
    scanner = FrameScanner(rules.format)
    judge = ItemJudge(rules, report: report)
    guard rules.coding == .gzip else { return }
    do {
      reader = try GzipReader()
      if rules.mayChangeItems { writer = try GzipWriter() }
    } catch {
      fault = .overBudget
    }
  }

  /// Takes the upstream's next bytes, and `ending` if they are its last.
  func run(_ input: consuming [UInt8], ending: Ending?, with filter: Filter, isOnLoop: Bool) -> ItemBatch {
    let original = rules.mayChangeItems ? nil : copy input
    self.ending = ending
    if fault == nil { decode(input) }
    var status = ItemBatch.Status.hasBacklog
    do {
      let isDone = try text.withBytes { text throws(BodyFault) in
        judge.expectOutput(of: min(text.count - scanned, 2 * Self.roundSize))
        return try takeFrames(from: text, with: filter, isOnLoop: isOnLoop)
      }
      if isDone {
        dropTakenText()
        if fault != nil || reader?.hasMore != true { status = statusWithoutBacklog }
      }
    } catch {
      (fault, text, start, scanned) = (error, [], 0, 0)
      status = statusWithoutBacklog
    }
    var output = judge.takeOutput()
    if let original { output = original }
    if let writer { output = writer.encode(output, isLast: status == .ended) }
    defer { outputClaims = [] }
    return ItemBatch(output: output, status: status, progress: judge.tally.takeProgress(), claims: outputClaims)
  }

  private var statusWithoutBacklog: ItemBatch.Status {
    if let fault, rules.mayChangeItems {
      return .cut(fault.error(in: ResponseHead(status: 200), limits: rules.limits).detail)
    }
    return ending == nil ? .needsInput : ending == .complete ? .ended : .cut(nil)
  }

  private func decode(_ input: consuming [UInt8]) {
    guard let reader else {
      if text.isEmpty { text = input } else { text += input }
      return
    }
    reader.append(input)
    if !isFrameComplete, scanned == text.count {
      do { try reader.read(upTo: Self.roundSize, into: &text) } catch { fault = .corruptGzip }
    }
    if ending == .complete, !reader.hasMore, !reader.isComplete { fault = .corruptGzip }
  }

  /// Returns whether it has done all that it can with this text.
  private func takeFrames(from text: Bytes, with filter: Filter, isOnLoop: Bool) throws(BodyFault) -> Bool {
    // The last item needs no line end, unless more was to come.
    let isLastText = ending == .complete && fault == nil && reader?.hasMore != true
    var (count, roundStart): (Int, Instant?) = (0, nil)
    while start < text.count {
      if !isFrameComplete {
        let length = scanner.end(in: text.slice(scanned, text.count))
        (scanned, isFrameComplete) = (length.map { scanned + $0 } ?? text.count, length != nil || isLastText)
      }
      guard try take(text.slice(start, scanned), with: filter, isOnLoop: isOnLoop) else { return !isFrameComplete }
      start = scanned
      if isFrameComplete { (isFrameComplete, isFrameUnread, isFirstFrame) = (false, false, false) }
      guard start < text.count else { break }
      if judge.output.count > 2 * Self.roundSize { return false }
      count += 1
      guard isOnLoop, count % 8 == 1 else { continue }
      if let roundStart, Instant.now - roundStart > Self.longestRoundOnLoop { return false }
      if roundStart == nil { roundStart = .now }
    }
    return true
  }

  /// Returns false if the frame must wait, for more of it or for another thread.
  private func take(_ frame: Bytes, with filter: Filter, isOnLoop: Bool) throws(BodyFault) -> Bool {
    if !isFrameUnread, frame.count > min(Self.smallItem, rules.limits.jsonBody), let fault = claimRoom(for: frame.count)
    {
      try giveUpReading(frame, for: fault)
    }
    let markLength = isFirstFrame && frame.hasPrefix("\u{FEFF}") ? 3 : 0
    if isFrameUnread {
      judge.relayUnread(frame)
    } else {
      guard isFrameComplete, !isOnLoop || frame.count <= FilterJob.smallSize else { return false }
      let written = judge.output.count
      judge.pass(frame.slice(0, markLength))
      do {
        let memory = frameClaim.map { MemoryShare($0, prepaid: frame.count) }
        try judge.judge(frame.slice(markLength, frame.count), with: filter, memory: memory)
      } catch {
        guard error == .tooMuchWork else { throw .overBudget }
        judge.takeBackOutput(from: written)
        return false
      }
    }
    if let claim = frameClaim.take() {
      claim.resize(to: frame.count)
      outputClaims.append(claim)
    }
    return true
  }

  private func claimRoom(for count: Int) -> BodyFault? {
    guard count <= rules.limits.jsonBody else { return .tooLarge }
    let claim = frameClaim ?? MemoryClaim(on: budget, limit: rules.limits.buffered)
    frameClaim = claim
    // The frame, its JSON, the filter's work and the output.
    return claim.tryGrow(by: max(0, 4 * count - claim.size)) ? nil : .overBudget
  }

  private func giveUpReading(_ frame: Bytes, for fault: BodyFault) throws(BodyFault) {
    // A lack of memory says nothing about the item, so it is no reason to leave that out and go on.
    guard fault == .tooLarge || rules.passesUnread else { throw fault }
    isFrameUnread = true
    judge.countUnread(fault, beginning: frame)
  }

  private func dropTakenText() {
    guard start > 0 else { return }
    (text, scanned, start) = (start == text.count ? [] : Array(text[start...]), scanned - start, 0)
  }
}
