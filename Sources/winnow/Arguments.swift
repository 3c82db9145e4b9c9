import Foundation
import WinnowConfig
import WinnowEngine

/// The words after a command's name.
struct Arguments {
  private(set) var operands: [String] = []
  private(set) var invocation = Invocation(environment: ProcessInfo.processInfo.environment)
  /// The one flag that can be given more than once.
  private(set) var headers: [String] = []
  private var values: [String: String] = [:]

  subscript(flag: Flag) -> String? { values[flag.name] }

  /// Takes `--name value` and `--name=value`. After `--`, every word is an operand.
  init(_ words: ArraySlice<String>, for command: Command) throws(Problem) {
    var rest = words
    while let word = rest.popFirst() {
      if word == "--" { break }
      guard word.hasPrefix("-"), word != "-" else {
        operands.append(word)
        continue
      }
      var parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
      if word.hasPrefix("-H") { parts = [Flag.header.name] + (word == "-H" ? [] : [String(word.dropFirst(2))]) }
      let flag = try command.flag(named: parts[0])
      var value = parts.dropFirst().first
      if value == nil, flag.takesValue, rest.first?.hasPrefix("--") == false { value = rest.popFirst() }
      if flag.takesValue, value?.isEmpty != false { throw Problem("\(flag.name) needs a value: \(flag.usage)") }
      if flag.name == Flag.header.name, let value {
        headers.append(value)
        continue
      }
      guard values[flag.name] == nil else { throw Problem("\(flag.name) is given twice; give it once") }
      values[flag.name] = value ?? "true"
      if let option = flag.option { invocation.flags[option] = value ?? "true" }
    }
    operands += rest
    if let extra = operands.dropFirst(command.operandLimit).first {
      let hint = extra.contains("://") ? "--upstream" : extra.contains(".") ? "--config" : nil
      let advice = hint.flatMap { command.operandLimit == 0 ? "did you mean \($0) \(extra)?" : nil }
      throw Problem("unexpected argument \"\(extra)\"; \(advice ?? "see winnow \(command.name) --help")")
    }
  }
}

extension Command {
  fileprivate func flag(named typed: String) throws(Problem) -> Flag {
    // A command that reads settings takes the flag of each, though its help lists only those that matter to it.
    let accepted = flags.contains { $0.option != nil } ? flags + Flag.serving : flags
    if let flag = accepted.first(where: { $0.name == typed }) { return flag }
    if let other = Command.all.first(where: { $0.flags.contains { $0.name == typed } }) {
      throw Problem("\(typed) is a flag of winnow \(other.name), not of winnow \(name)")
    }
    throw Problem("unknown flag \(typed); \(advice(onUnknownFlag: typed))")
  }

  private func advice(onUnknownFlag typed: String) -> String {
    let word = typed.bareName
    let guessed = flags.filter { $0.name.bareName == word || $0.otherNames.contains(word) }
    if !guessed.isEmpty { return "did you mean \(guessed.map(\.usage).joined(separator: " or "))?" }
    guard !flags.isEmpty else { return "winnow \(name) takes none" }
    if word == Option.adminToken.flag.bareName {
      return "set \(Option.adminToken.variable), since other users can read a process's arguments"
    }
    if let key = Settings.keys.first(where: { [word, word + "s"].contains($0.bareName) }),
      !flags.contains(where: { $0.name.bareName == key.bareName })
    {
      return "set \(key) in the file that --config names"
    }
    let nearest = (flags + [.help]).map { String($0.name.dropFirst(2)) }.nearest(to: String(typed.drop { $0 == "-" }))
    return nearest.map { "did you mean --\($0)?" } ?? "see winnow \(name) --help"
  }
}
