import WinnowApp
import WinnowConfig
import WinnowEngine

enum ExitStatus: Int32 {
  case fine, faults, unusable
}

/// A command, described once for running, help and completion.
struct Command {
  let name: String
  let summary: String
  var operands = ""
  var operandLimit = 0
  var flags: [Flag] = []
  /// Paragraphs and examples for its help.
  let details: String
  let run: @Sendable (Arguments) throws -> ExitStatus

  static var all: [Command] { [serve, demo, runCommand, check, drift, compare, lint, probe, infer, completions] }

  static func run(_ words: [String]) -> ExitStatus {
    do { return try dispatch(words) } catch {
      let lines = Terminal.lines(of: error)
      // A problem with a place stays as `FILE:LINE: message`, which editors can follow.
      let hasPlace = (error as? Problems)?.all.first?.position.line ?? 0 > 0
      Terminal.write(hasPlace ? lines : lines.prefix(1).map { "winnow: " + $0 } + lines.dropFirst())
      return .unusable
    }
  }

  private static func dispatch(_ words: [String]) throws -> ExitStatus {
    guard let first = words.first else {
      Terminal.write(overallHelp)
      return .unusable
    }
    let options = words.prefix { $0 != "--" }
    if first == "version" || options.contains("--version") { return try show(["winnow \(Winnow.version)"]) }
    if ["help", "--help", "-h"].contains(first) {
      return try show(words.dropFirst().first.map(command)?.help ?? overallHelp)
    }
    let command = try command(named: first)
    if options.contains("--help") || options.contains("-h") { return try show(command.help) }
    return try command.run(Arguments(words.dropFirst(), for: command))
  }

  private static func command(named typed: String) throws(Problem) -> Command {
    if let command = all.first(where: { $0.name == typed }) { return command }
    if typed.hasPrefix("-") {
      throw Problem("a command comes first, as in: winnow serve \(typed) ...; see winnow --help")
    }
    let hint = all.map(\.name).nearest(to: typed).map { "did you mean \($0)?" } ?? "see winnow --help"
    throw Problem("unknown command \"\(typed)\"; \(hint)")
  }

  static func show(_ lines: [String]) throws(Problem) -> ExitStatus {
    try Array(lines.map { $0.harmless + "\n" }.joined().utf8).writeToStandardOutput()
    return .fine
  }
}

extension Command {
  private static var overallHelp: [String] {
    [
      "winnow is an HTTP proxy that checks and repairs an API's JSON responses.", "", "Usage: winnow COMMAND [FLAGS]",
      "",
    ]
      + columns(all.map { ($0.name, $0.summary) })
      + [
        "", "Start with `winnow demo`, or `winnow serve --upstream URL` for an API of your own.",
        "`winnow COMMAND --help` describes a command, and `winnow --version` prints the version.", "",
        "Exit status: 0 fine; 1 the traffic breaks its contract, or lint found a problem; 2 wrong usage or unusable settings.",
      ]
  }

  private var help: [String] {
    let usage = ["Usage: winnow", name, flags.isEmpty ? "" : "[FLAGS]", operands].filter { !$0.isEmpty }
    let rows = (flags + [.help]).map { ($0.usage, $0.summary) }
    return [usage.joined(separator: " "), "", summary + ".", ""] + details.lines + ["", "Flags:"] + Self.columns(rows)
  }

  static func columns(_ rows: [(String, String)]) -> [String] {
    let width = min(rows.map(\.0.count).max() ?? 0, 72)
    return rows.map { "  " + $0 + String(repeating: " ", count: max(width - $0.count, 0) + 2) + $1 }
  }
}

extension String {
  var lines: [String] { split(separator: "\n", omittingEmptySubsequences: false).map(String.init) }
}
