import Foundation
import WinnowContracts
import WinnowCore
import WinnowEngine

/// Where a document says that its paths are served.
struct Servers {
  private static let expansionLimit = 64

  /// With each variable's default.
  private(set) var urls: [String] = []
  /// The base paths, under every listed value of their variables.
  private(set) var basePaths: [PathTemplate] = []
  /// The base paths with each variable that has no list of values left as a parameter.
  private(set) var openBasePaths: [PathTemplate] = []

  /// Reads Swagger's `schemes`, `host` and `basePath`.
  init(swagger root: JSONNode) {
    let base = root["basePath"]?.string ?? ""
    let schemes = root["schemes"]?.items?.compactMap(\.string) ?? ["https"]
    if let host = root["host"]?.string { urls = schemes.map { "\($0)://\(host)\(base)" } }
    basePaths = Self.paths(of: [base])
  }

  /// Reads a `servers` list. Nil if there is none, so that the one above it applies.
  /// - Parameter document: Its URI, against which a relative URL is resolved if the document was fetched.
  init?(list: JSONNode?, document: String) {
    guard let servers = list?.items, !servers.isEmpty else { return nil }
    var (listed, open): ([String], [String]) = ([], [])
    for server in servers {
      guard let url = server["url"]?.string else { continue }
      let variables = server["variables"]?.members ?? []
      let expansions = Self.expand(url, variables)
      urls += expansions.prefix(1)
      listed += expansions
      if document.hasPrefix("http"), !url.hasPrefix("{") {
        listed += expansions.map { URIReference.resolve($0, against: String(document.prefix { $0 != "?" })) }
      }
      open += Self.expand(url, variables.filter { $0.value["enum"] != nil })
    }
    basePaths = Self.paths(of: listed)
    openBasePaths = Self.paths(of: open).filter { !basePaths.contains($0) }
  }

  init() { basePaths = Self.paths(of: [""]) }

  /// The URL under each choice of values, the defaults first.
  private static func expand(_ url: String, _ variables: [JSONNode.Member]) -> [String] {
    variables.reduce([url]) { urls, variable in
      let choices = [variable.value["default"]].compactMap(\.self) + (variable.value["enum"]?.items ?? [])
      let values = choices.compactMap { $0.string ?? $0.number }.prefix(expansionLimit)
      let expanded = urls.flatMap { url in values.map { url.replacingOccurrences(of: "{\(variable.key)}", with: $0) } }
      // A variable whose value names variables could otherwise grow without end.
      return expanded.isEmpty ? urls : Array(expanded.filter { $0.utf8.count < 4096 }.distinct.prefix(expansionLimit))
    }
  }

  private static func paths(of urls: [String]) -> [PathTemplate] {
    urls.compactMap { url in
      var segments = url.split(separator: "/").filter { $0 != "." }[...]
      if url.contains("://") { segments = segments.dropFirst() }
      // People leave out the scheme, and a variable often stands for scheme and host together.
      let startsWithHost = !url.hasPrefix("/") && segments.first?.contains(where: ".:{".contains) == true
      if url.contains("://") || url.hasPrefix("//") || startsWithHost { segments = segments.dropFirst() }
      return try? PathTemplate(segments.joined(separator: "/"))
    }.distinct
  }
}
