import WinnowEngine

/// What a load found, for people to read.
package struct Overview: Sendable {
  package struct Entry: Sendable {
    package let name: String
    /// Such as `book.yaml, mode report`.
    package let detail: String
  }

  package struct OpenAPI: Sendable {
    package let file: String
    /// Where its named schemas are.
    package let schemasPath: [String]
    /// The absolute URLs among the document's servers.
    package var servers: [String] = []
    /// In lower case: the names of its API keys, and of the parameters that are `writeOnly` or passwords.
    var secretParameters: Set<String> = []
    /// Those in paths, by operation, since most have a name such as `id`.
    var secretsInPaths: [String: [String]] = [:]
    package var covered: [String] = []
    /// The operations that are not checked, or not wholly, each with the reason.
    package var uncovered: [Entry] = []
    /// The flaws that leave some of them, or parts of them, unchecked.
    package var problems: [Problem] = []
  }

  package struct Models: Sendable {
    package let file: String
    package let routes: [String]
    package let mode: Mode
    /// What the probe could not learn, each with the reason.
    package let unlearned: [Entry]
  }

  package var models: Models?
  package var routes: [Entry] = []
  package var routesInOtherModes = 0
  /// How many routes have `respond`.
  package var madeUpRoutes = 0
  /// Those with `vary` or `set`.
  package var variedRoutes: [String] = []
  package var openAPI: OpenAPI?
  /// The patches of `amend`, by the schema that each names.
  package var amendments: JSONNode?
  /// What loads but cannot be meant, such as a hidden route or a misspelt keyword.
  package var mistakes: [Problem] = []

  /// What was read past in a document, though it would be an error in the user's own files.
  package var warnings: [Problem] = []
  /// The settings, such as `dates`, that change nothing where the mode is `clean`.
  package var idleInClean: [String] = []
  /// Faults that leave the rest usable.
  package var problems: [Problem] { mistakes + (openAPI?.problems ?? []) }
}

extension Overview {
  /// What is worth knowing, and no fault.
  package var notes: [String] {
    let idle = idleInClean.joined(separator: " and ")
    return warnings.map { Problem("warning: " + $0.message, at: $0.position).description }
      + (idle.isEmpty
        ? [] : ["\(idle) change a body only in mend mode or more; clean only reports what they would mend"])
  }
}
