import Foundation
import WinnowCore
import WinnowEngine

/// One written setting, and the ways to read it. Each failure says which setting, where, and what is expected.
struct Field {
  /// As a person finds it in the file, such as `limits.jsonBody`.
  let name: String
  let node: JSONNode
  /// Set where a value may hold `${NAME}`.
  var environment: [String: String]?

  /// A flag's or a variable's value has no line, and its position already names it.
  var isFromFile: Bool { node.position.line > 0 }

  func problem(_ message: String) -> Problem { locating(Problem(message)) }

  func locating(_ problem: Problem) -> Problem {
    problem.placed(at: node.position, prefix: isFromFile && !name.isEmpty ? "\(name): " : "")
  }

  func child(_ key: String, _ value: JSONNode) -> Field {
    Field(name: name.isEmpty ? key : "\(name).\(key)", node: value, environment: environment)
  }

  /// Nil for a member that is absent or has no value.
  subscript(key: String) -> Field? { node[key].flatMap { $0.isNull ? nil : child(key, $0) } }

  func member(_ key: String) throws(Problem) -> Field {
    guard let member = self[key] else { throw problem("\"\(key)\" is missing") }
    return member
  }

  func requireKeys(among keys: [String]) throws(Problem) {
    guard let unknown = node.members?.first(where: { !keys.contains($0.key) }) else { return }
    throw problem(unknown: unknown, among: keys, meant: keys.nearest(to: unknown.key))
  }

  func problem(unknown member: JSONNode.Member, among keys: [String], meant: String?) -> Problem {
    let hint = meant.map { "did you mean \"\($0)\"?" } ?? "use \(keys.alternatives)"
    return Problem("unknown key \"\(member.key)\"\(name.isEmpty ? "" : " in \(name)"); \(hint)", at: member.position)
  }

  func text() throws(Problem) -> String {
    guard let written = node.string ?? node.number ?? node.bool.map(String.init) else {
      throw problem(node.isNull ? "it has no value" : "expected a single value, not a list or a mapping")
    }
    guard isFromFile, let environment else { return written }
    // Taken as it stands, this would be a secret that anyone can guess.
    if let word = written.split(separator: " ").last, word.hasPrefix("$"), word.count > 1,
      word.utf8.dropFirst().allSatisfy({ $0.isLetter && $0 != $0.lowercased || $0 == UInt8(ascii: "_") })
    {
      throw problem("a variable is written ${\(word.dropFirst())}")
    }
    var (expanded, rest) = ("", written[...])
    while let open = rest.range(of: "${"), let close = rest[open.upperBound...].firstIndex(of: "}") {
      let variable = String(rest[open.upperBound..<close])
      guard !variable.contains(":") else { throw problem("write ${NAME} alone; it takes no default") }
      guard let value = environment[variable] else { throw problem("the variable \(variable) is not set") }
      // A secret that came from a file often ends in a line break.
      expanded += rest[..<open.lowerBound] + value.trimmingCharacters(in: .newlines)
      rest = rest[close...].dropFirst()
    }
    return expanded + rest
  }

  /// The text without the white space around it.
  func word() throws(Problem) -> String { try text().trimmingCharacters(in: .whitespacesAndNewlines) }

  /// A list of words, or one alone.
  func words() throws -> [String] { try (node.items ?? [node]).map { try Field(name: name, node: $0).word() } }

  func parsed<Value>(by parse: (String) throws(Problem) -> Value) throws(Problem) -> Value {
    let word = try word()
    do { return try parse(word) } catch { throw problem(error.message) }
  }

  func choice(of names: [String]) throws(Problem) -> String {
    // In a list of words, YAML's null is a word that lacks its quotes.
    let word = node.isNull ? "null" : try word()
    if let name = names.first(where: { $0.lowercased() == word.lowercased() }) { return name }
    let hint =
      (names.count > 5 ? names.nearest(to: word) : nil).map { "did you mean \($0)?" } ?? "use \(names.alternatives)"
    throw problem("unknown value \"\(word)\"; \(hint)")
  }

  func choice<Choice: CaseIterable & RawRepresentable<String>>() throws(Problem) -> Choice {
    let name = try choice(of: Choice.allCases.map(\.rawValue))
    guard let choice = Choice(rawValue: name) else { throw problem("unknown value \"\(name)\"") }
    return choice
  }

  func bool() throws(Problem) -> Bool {
    switch try word().lowercased() {
    case "true", "yes", "on", "1": true
    case "false", "no", "off", "0": false
    default: throw problem("expected true or false")
    }
  }

  func integer(in range: ClosedRange<Int>) throws(Problem) -> Int {
    guard let integer = Int(try word()), range.contains(integer) else {
      throw problem("expected a whole number from \(range.lowerBound) to \(range.upperBound)")
    }
    return integer
  }

  /// The message never repeats it, since it can hold a password.
  func proxyURL() throws(Problem) -> String {
    let word = try word()
    let url = word.contains("://") ? word : "http://" + word
    guard let parts = URLComponents(string: url), parts.host?.isEmpty == false,
      ["http", "https", "socks5", "socks5h"].contains(parts.scheme?.lowercased())
    else {
      throw problem("expected a URL such as http://proxy.example:3128; https, socks5 and socks5h work too")
    }
    return url
  }

  func hostName() throws(Problem) -> String {
    let name = try word().lowercased()
    guard !name.isEmpty, name.utf8.allSatisfy({ $0.isLetter || $0.isDigit || $0.isAny(of: ".-_") }) else {
      throw problem("expected a host's name alone, such as api.example")
    }
    return name
  }

  /// A mapping of JSON Pointers to values.
  func assignments() throws(Problem) -> [(path: [String], value: JSONNode)] {
    let example = "expected pointers and their values, such as {/items/*/title: x}"
    guard let members = node.members else { throw problem(example) }
    return try members.map { member throws(Problem) in
      guard let path = JSONPointer.segments(member.key) else {
        throw problem("\"\(member.key)\" must begin with a slash; \(example)")
      }
      return (path, member.value)
    }
  }

  /// In bytes.
  func size(upToGB limit: Int) throws(Problem) -> Int {
    let units: [String: Double] = [
      "": 1, "b": 1, "kb": 0x1p10, "kib": 0x1p10, "mb": 0x1p20, "mib": 0x1p20, "gb": 0x1p30, "gib": 0x1p30,
    ]
    guard let bytes = try quantity(units), bytes >= 1, bytes <= Double(limit << 30) else {
      throw problem("expected a size such as 512KB or 64MB, up to \(limit)GB")
    }
    return Int(bytes)
  }

  func duration() throws(Problem) -> Duration {
    let units: [String: Double] = ["ms": 1, "": 1e3, "s": 1e3, "m": 60e3, "h": 3600e3, "d": 86400e3]
    guard let milliseconds = try quantity(units), milliseconds >= 1, milliseconds <= 30 * 86400e3 else {
      throw problem("expected a time such as 500ms, 10s or 2m, from 1ms to 30d")
    }
    return .milliseconds(Int(milliseconds.rounded()))
  }

  private func quantity(_ units: [String: Double]) throws(Problem) -> Double? {
    let word = try word().lowercased().filter { $0 != " " }
    let digits = word.prefix { $0.isNumber || $0 == "." }
    guard let number = Double(digits), let unit = units[String(word[digits.endIndex...])] else { return nil }
    return number * unit
  }

  /// What relative paths start from: the file that holds the setting, or else the working directory.
  var base: URL { isFromFile ? URL(filePath: node.position.file).absoluteURL : .currentDirectory() }

  func file(at path: String) -> URL {
    let folder = isFromFile ? base.deletingLastPathComponent() : base
    return URL(filePath: path, relativeTo: folder).absoluteURL.standardized
  }

  func readableFile() throws(Problem) -> String {
    let url = file(at: try word())
    _ = try parsed { _ throws(Problem) in try [UInt8](contentsOf: url) }
    return url.path
  }
}

extension [String] {
  /// `a, b or c`.
  package var alternatives: String {
    count > 1 ? dropLast().joined(separator: ", ") + " or " + self[count - 1] : joined()
  }
}
