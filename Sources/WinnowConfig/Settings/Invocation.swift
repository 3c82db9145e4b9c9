import WinnowEngine

/// What a command was started with. Flags beat variables, which beat the settings file.
package struct Invocation: Sendable {
  package var flags: [Option: String]
  package var environment: [String: String]
  /// False for a command that calls no upstream, and so does without the secrets and certificates that are missing.
  package var needsSecrets = true
  /// Whether such a command fetches a URL all the same.
  package var fetches = false

  package init(flags: [Option: String] = [:], environment: [String: String] = [:]) {
    self.flags = flags
    self.environment = environment
  }

  /// The value, whose position names the flag or variable that gave it.
  package subscript(option: Option) -> JSONNode? {
    if let value = flags[option] { return JSONNode(.string(value), at: SourcePosition(file: option.flag, line: 0)) }
    guard let value = environment[option.variable], !value.isEmpty else { return nil }
    return JSONNode(.string(value), at: SourcePosition(file: option.variable, line: 0))
  }

  /// The file's settings with the flags and variables written into them, so that one reader serves all three.
  func overriding(_ file: JSONNode) -> JSONNode {
    func nested(_ value: JSONNode, under keys: [String]) -> JSONNode {
      keys.reversed().reduce(value) { JSONNode(.object([JSONNode.Member($1, $0)]), at: value.position) }
    }
    var settings = file
    for option in [Option.upstream, .admin] {
      if let short = file[option.rawValue], short.members == nil, !short.isNull {
        settings = settings.merging(nested(short, under: option.keys))
      }
    }
    for option in Option.allCases where option != .config {
      guard let value = self[option] else { continue }
      // `--tls` asks for HTTPS, and not for another certificate than the file names.
      if option == .tls, file["tls"]?.members != nil, (try? Field(name: "", node: value).bool()) == true { continue }
      settings = settings.merging(nested(value, under: option.keys))
    }
    return settings
  }
}
