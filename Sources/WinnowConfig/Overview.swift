import WinnowEngine

/// What a load found, for people to read.
public struct Overview: Sendable {
  public struct Entry: Sendable {
    public let name: String
    /// Such as `book.yaml, mode report`.
    public let detail: String
  }

  public struct OpenAPI: Sendable {
    public let file: String
    /// The absolute URLs among the document's servers.
    public var servers: [String] = []
    public var covered: [String] = []
    /// The operations that are not checked, or not wholly, each with the reason.
    public var uncovered: [Entry] = []
    /// The flaws that leave some of them uncovered.
    public var problems: [Problem] = []
  }

  public var routes: [Entry] = []
  public var routesInOtherModes = 0
  public var openAPI: OpenAPI?
  /// What loads but cannot be meant, such as a hidden route or a misspelt keyword.
  public var doubts: [Problem] = []

  /// Faults that leave the rest usable.
  public var problems: [Problem] { doubts + (openAPI?.problems ?? []) }
}
