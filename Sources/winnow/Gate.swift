import Foundation
import WinnowConfig
import WinnowEngine
import WinnowFindings

/// What `--baseline`, `--update-baseline` and `--junit` make of some findings.
struct Gate {
  static let flags = [Flag.baseline, .updateBaseline, .junit]

  private let arguments: Arguments
  private var baseline = Baseline()

  /// It is made before the work, so that a wrong path is found at once.
  /// - Parameter inputs: The files that must not be overwritten.
  init(_ arguments: Arguments, reading inputs: [URL]) throws(Problem) {
    self.arguments = arguments
    let file = arguments[.baseline].map { URL(filePath: $0) }
    let updates = arguments[.updateBaseline] != nil
    if updates, file == nil { throw Problem("--update-baseline needs --baseline FILE, to know where to write") }
    if updates { try arguments.refuseOverwriting(inputs, by: .baseline) }
    try arguments.refuseOverwriting(inputs + (file.map { [$0] } ?? []), by: .junit)
    guard let file else { return }
    if FileManager.default.fileExists(atPath: file.path) {
      baseline = try Baseline(text: [UInt8](contentsOf: file), file: file.displayPath)
    } else if !updates {
      throw Problem("--baseline: there is no \(file.displayPath); add --update-baseline to make it")
    }
  }

  /// Writes the files that were asked for.
  /// - Parameters:
  ///   - errors: What fails the run, apart from findings.
  ///   - isWhole: Whether all the traffic was seen. If not, a finding that did not occur may still be there.
  func assess(_ drift: Drift, errors: [String], isWhole: Bool = true) throws(Problem) -> Assessment {
    var baseline = baseline
    if arguments[.updateBaseline] != nil {
      baseline.add(drift.findings, removingOthers: isWhole && errors.isEmpty)
      try arguments.write(Array(baseline.text.utf8), to: .baseline)
    }
    let assessment = Assessment(drift, baseline: baseline, errors: errors)
    try arguments.write(Array(assessment.junit.utf8), to: .junit)
    return assessment
  }
}

extension Arguments {
  func refuseOverwriting(_ inputs: [URL], by flag: Flag) throws(Problem) {
    guard let path = self[flag] else { return }
    let target = URL(filePath: path).resolvingSymlinksInPath().path
    guard inputs.contains(where: { $0.resolvingSymlinksInPath().path == target }) else { return }
    throw Problem("\(flag.name): \(path) is one of the files being read; name another")
  }

  /// Writes the file that a flag names, if it was given.
  func write(_ bytes: [UInt8], to flag: Flag) throws(Problem) {
    guard let path = self[flag] else { return }
    let file = URL(filePath: path)
    // A baseline holds people's comments, and must outlive a full disk.
    let (target, options) =
      flag.name == Flag.baseline.name ? (file.resolvingSymlinksInPath(), Data.WritingOptions.atomic) : (file, [])
    let mode = try? FileManager.default.attributesOfItem(atPath: target.path)[.posixPermissions] as? Int
    defer { if let mode, options == .atomic { chmod(target.path, mode_t(mode)) } }
    try? FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
    guard (try? Data(bytes).write(to: target, options: options)) != nil else {
      throw Problem("\(flag.name): cannot write \(path)")
    }
  }
}
