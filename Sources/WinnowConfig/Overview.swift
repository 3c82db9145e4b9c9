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
    package var covered: [String] = []
    /// The operations that are not checked, or not wholly, each with the reason.
    package var uncovered: [Entry] = []
    /// The flaws that leave some of them uncovered.
    package var problems: [Problem] = []
  }

  package var routes: [Entry] = []
  package var routesInOtherModes = 0
  /// How many routes have `respond`.
  package var madeUpRoutes = 0
  /// Whether some route has `respond` or `delay`.
  package var hasStandIns = false
  package var openAPI: OpenAPI?
  /// The patches of `amend`, by the schema that each names.
  package var amendments: JSONNode?
  /// What loads but cannot be meant, such as a hidden route or a misspelt keyword.
  package var slips: [Problem] = []

  /// Faults that leave the rest usable.
  package var problems: [Problem] { slips + (openAPI?.problems ?? []) }
}
