import Foundation
import WinnowEngine

@testable import WinnowConfig

/// A temporary folder of settings and contracts. Its name has a space and a percent sign, as people's do.
final class Folder {
  let url = FileManager.default.temporaryDirectory.appending(path: "winnow 100% é \(UUID())")

  init(_ files: [String: String]) throws {
    for (name, text) in files {
      let file = url.appending(path: name)
      try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try Data(text.utf8).write(to: file)
    }
  }

  deinit { try? FileManager.default.removeItem(at: url) }

  /// Loads `winnow.yaml`. `remote` stands for the network, by URL.
  func load(flags: [Option: String] = [:], environment: [String: String] = [:], remote: [String: String] = [:]) throws
    -> Snapshot
  {
    let flags = flags.merging([.config: url.appending(path: "winnow.yaml").path]) { given, _ in given }
    return try Loader(Invocation(flags: flags, environment: environment)) { url, _ throws(Problem) in
      guard let text = remote[url.description] else { throw Problem("cannot fetch \(url)") }
      return Array(text.utf8)
    }.load()
  }

  /// What a load fails with, with paths relative to the folder.
  func problems(flags: [Option: String] = [:], remote: [String: String] = [:]) -> String {
    do { _ = try load(flags: flags, remote: remote) } catch { return "\(error)".replacing(url.path + "/", with: "") }
    return "no problem"
  }
}

func load(_ settings: String, files: [String: String] = [:]) throws -> Snapshot {
  try Folder(files.merging(["winnow.yaml": settings]) { $1 }).load()
}

extension Snapshot {
  /// Takes `METHOD /path`.
  func match(_ request: String) -> Match? {
    let words = request.split(separator: " ", maxSplits: 1)
    return match(method: words[0].utf8, path: words[1].utf8)
  }

  /// What the client would get, or `refused`. `repair` stands in for `clean`, since it shows which contract applied.
  func filter(_ body: String, as request: String, status: Int = 200, type: String = "application/json") -> String {
    guard let match = match(request) else { return "no match" }
    let expectation = match.expectation(status: status, mediaType: type.utf8)
    guard let contract = expectation.contract else { return expectation.isBroken ? "broken" : "no contract" }
    var options = match.options(forStatus: status)
    if options.mode == .clean { options.mode = .repair }
    switch Filter().run(Array(body.utf8), contract: contract, options: options).body {
    case .unchanged: return body
    case .changed(let output): return String(decoding: output, as: UTF8.self)
    case .refused: return "refused"
    }
  }
}
