import Foundation
import WinnowApp
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowFindings
import WinnowHAR

/// The settings and contracts of a command that reads files, and so needs none of the upstream's secrets.
struct OfflineRules {
  let snapshot: Snapshot
  let limits: Settings.Limits
  /// The settings and contracts that were read.
  let files: [URL]

  init(_ arguments: Arguments) throws {
    var invocation = arguments.invocation
    (invocation.needsSecrets, invocation.fetches) = (false, arguments.operands.contains(where: \.isURL))
    let loader = Loader(invocation, fetch: fetchDocument)
    snapshot = try loader.load()
    files = Array(loader.versions.keys)
    Terminal.write(snapshot.withServices.flatMap { $0.overview.mistakes.map(\.description) + $0.overview.notes })
    var limits = snapshot.settings.limits
    // The default limits protect a busy proxy. A file is held to limits only where settings are being tried.
    if invocation[.config] == nil { (limits.jsonBody, limits.buffered) = (1 << 40, 1 << 40) }
    self.limits = limits
  }
}

extension RecordedTraffic {
  /// Shows its progress on a file that is large or slow.
  func read(_ reader: HARReader, operand: String) throws(Problem) {
    let size = (try? URL(filePath: operand).resourceValues(forKeys: [.fileSizeKey]).fileSize) ?? 0
    var (count, shownTenths, lastShown) = (0, 0, ContinuousClock.now)
    while let entry = try reader.next() {
      count += 1
      withAutoreleasePool { add(entry, place: "entry \(count) of \(operand.operandName)") }
      let tenths = size >= 16 << 20 ? reader.bytesRead * 10 / size : 0
      guard tenths > shownTenths || ContinuousClock.now - lastShown > .seconds(2) else { continue }
      (shownTenths, lastShown) = (tenths, .now)
      let share = size > 0 ? "\(reader.bytesRead * 100 / size)%" : "\(reader.bytesRead >> 20) MB"
      Terminal.say("\(operand.operandName): \(share) read, \(count.counting("response"))")
    }
  }

  /// Says what was left out.
  func finishAloud() -> Drift {
    let (drift, leftOut) = finish()
    let more = leftOut.count > 5 ? " and \(leftOut.count - 5) more" : ""
    if !leftOut.isEmpty {
      Terminal.say("left out as other servers: \(leftOut.prefix(5).joined(separator: ", "))\(more)")
    }
    if missingBodies > 0 {
      Terminal.say("not checked, since the file lacks the whole body: \(missingBodies.counting("response"))")
    }
    return drift
  }
}
