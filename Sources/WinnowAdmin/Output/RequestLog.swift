import Foundation
import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange

/// One line for each request. Workers only add to a buffer; when the output is blocked, lines are dropped and counted.
final class RequestLog: Sendable {
  private struct State {
    var format = LogFormat(isJSON: false, isColoured: false)
    var pending: [UInt8] = []
    var dropped = 0
    var droppedAndAnnounced = 0

    mutating func takeLines() -> [UInt8] {
      if dropped > droppedAndAnnounced {
        format.append(droppedLines: dropped - droppedAndAnnounced, at: Date(), to: &pending)
      }
      defer { (pending, droppedAndAnnounced) = ([], dropped) }
      return pending
    }
  }

  private let output: FileHandle
  private let queue: BatchQueue<State>
  private let isOn = Atomic(false)

  private static var bufferLimit: Int { 4 << 20 }

  init(output: FileHandle) {
    self.output = output
    queue = BatchQueue(State(), delay: .milliseconds(20)) { state in
      // There is nowhere left to say that the log itself is closed.
      try? output.write(contentsOf: state.withLock { $0.takeLines() })
    }
  }

  var droppedLines: Int { queue.pending.withLock { $0.dropped } }

  func use(_ style: Settings.Log) {
    let environment = ProcessInfo.processInfo.environment
    let isColoured =
      isatty(output.fileDescriptor) == 1 && environment["NO_COLOR", default: ""].isEmpty
      && environment["TERM"] != "dumb"
    var size = winsize()
    let width =
      ioctl(output.fileDescriptor, UInt(TIOCGWINSZ), &size) != 0 ? nil : size.ws_col > 0 ? Int(size.ws_col) : 80
    queue.pending.withLock { $0.format = LogFormat(isJSON: style == .json, isColoured: isColoured, width: width) }
    isOn.store(style != .off, ordering: .relaxed)
  }

  func write(_ record: borrowing ExchangeRecord) {
    guard isOn.load(ordering: .relaxed) else { return }
    queue.pending.withLock { state in
      guard state.pending.count < Self.bufferLimit else { return state.dropped += 1 }
      state.format.append(record, at: Date(), to: &state.pending)
    }
    queue.schedule()
  }

  func flush(within seconds: Double) { if isOn.load(ordering: .relaxed) { queue.flush(within: seconds) } }
}
