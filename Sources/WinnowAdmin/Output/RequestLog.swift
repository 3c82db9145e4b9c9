import Foundation
import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowProxy

/// One line for each request. Workers only add to a buffer; when the output is blocked, lines are dropped and counted.
final class RequestLog: Sendable {
  private struct State {
    var format = LogFormat(isJSON: false, isColoured: false)
    var pending: [UInt8] = []
    var dropped = 0
    var droppedAndAnnounced = 0
  }

  private let output: FileHandle
  private let queue = DispatchQueue(label: "winnow.log")
  private let isOn = Atomic(false)
  private let state = Locked(State())

  private static var bufferLimit: Int { 4 << 20 }

  init(output: FileHandle) { self.output = output }

  var droppedLines: Int { state.withLock { $0.dropped } }

  func use(_ style: Settings.Log) {
    let environment = ProcessInfo.processInfo.environment
    let isColoured =
      isatty(output.fileDescriptor) == 1 && environment["NO_COLOR", default: ""].isEmpty
      && environment["TERM"] != "dumb"
    state.withLock { $0.format = LogFormat(isJSON: style == .json, isColoured: isColoured) }
    isOn.store(style != .off, ordering: .relaxed)
  }

  func write(_ record: ExchangeRecord) {
    guard isOn.load(ordering: .relaxed) else { return }
    let isFirst = state.withLock { state in
      guard state.pending.count < Self.bufferLimit else {
        state.dropped += 1
        return false
      }
      let isFirst = state.pending.isEmpty
      state.format.append(record, at: Date(), to: &state.pending)
      return isFirst
    }
    // The wait gathers the lines of a busy moment into one system call.
    if isFirst { queue.asyncAfter(deadline: .now() + .milliseconds(20)) { self.drain() } }
  }

  func flush(in group: DispatchGroup) { queue.async(group: group) { self.drain() } }

  private func drain() {
    let lines = state.withLock { state in
      var lines: [UInt8] = []
      swap(&lines, &state.pending)
      if state.dropped > state.droppedAndAnnounced {
        state.format.append(droppedLines: state.dropped - state.droppedAndAnnounced, at: Date(), to: &lines)
        state.droppedAndAnnounced = state.dropped
      }
      return lines
    }
    // There is nowhere left to say that the log itself is closed.
    if !lines.isEmpty { try? output.write(contentsOf: lines) }
  }
}
