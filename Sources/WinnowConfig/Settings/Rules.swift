import WinnowCore
import WinnowEngine
import WinnowMocks

/// The settings that say what is done to a body, with their contracts not yet loaded.
struct Rules {
  struct Route {
    private(set) var name: String
    let method: String?
    let path: PathTemplate
    let position: SourcePosition
    var writeBack: WriteBackMode?
    /// The name of a GraphQL operation.
    private(set) var operation: String?
    var schema: Field?
    /// The schema for each item of a stream, and the mode for those items.
    var each: (schema: Field, mode: Mode)?
    var respond: Field?
    var delay: Duration?
    var variation: Variation?
    var options: FilterOptions
    var modeUnderModel = Mode.repair
    var treatAsRead = false
    var requests = RequestMode.report
  }

  var options = FilterOptions()
  var assertsFormats = true
  var requests = RequestMode.report
  var schema: Field?
  var openAPI: Field?
  var models: Field?
  /// For a request that has a model, and matches no route.
  var modeUnderModel = Mode.repair
  var amend: Field?
  /// URI prefixes, and the URI of each one's folder.
  var schemaRoots: [(prefix: String, folder: String)] = []
  var routes: [Route] = []

  /// What is written for the requests that are in `clean`, and would need `mend`.
  func idleInClean(rulesInDocument: Bool, inOwnSchemas: Bool) -> [String] {
    let uses =
      [(options, isOwn: schema != nil)] + routes.map { ($0.options, isOwn: (schema ?? $0.schema) != nil) }
    let clean = uses.filter { $0.0.mode == .clean && ($0.isOwn || openAPI != nil) }
    let hasRules =
      clean.contains { $0.isOwn ? inOwnSchemas : rulesInDocument }
      || inOwnSchemas && routes.contains { $0.each?.mode == .clean }
    let hasDates = clean.contains { $0.0.dates.zone != nil || $0.0.dates.epoch ?? $0.0.dates.format != nil }
    return (hasRules ? ["x-winnow rules"] : []) + (hasDates ? ["the dates settings"] : [])
  }

  /// Why a route cannot do what it seems to.
  func mistake(inRoute index: Int, upstreamPath: String, mount: Mount?) -> String? {
    let route = routes[index]
    if let earlier = routes[..<index].first(where: { $0.hides(route) }) {
      return "is never used: \(earlier.name) on line \(earlier.position.line) comes first and matches the same requests"
    }
    if let schema, schema.isFromFile, route.schema != nil {
      return "never uses its schema: the one on line \(schema.node.position.line) applies to every response"
    }
    if let mount, !mount.path.isEmpty, route.path.segments.map(\.literal).starts(with: mount.segments) {
      return "begins with its service's mount, \(mount.name), which is taken off the path before routes are matched"
    }
    guard let base = try? PathTemplate(upstreamPath).segments, !base.isEmpty, route.path.segments.starts(with: base)
    else { return nil }
    return "begins with the upstream's own path, \(upstreamPath); a route matches the path that the client sends"
  }
}

extension Rules.Route {
  private static let methods =
    ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY"]
    + ["SEARCH", "REPORT", "PROPFIND", "PURGE", "LINK", "UNLINK", "COPY", "MOVE", "LOCK", "UNLOCK"]

  /// Reads `[METHOD] /path`.
  init(match: Field, operation: Field?, options: FilterOptions) throws(Problem) {
    let text = try match.word()
    guard let slash = text.firstIndex(of: "/"), !text[..<slash].contains(":"),
      slash == text.startIndex || text[text.index(before: slash)].isWhitespace
    else { throw match.problem("expected a method and a path from the root, such as \"GET /books/{id}\"") }
    let verb = text[..<slash].filter { !$0.isWhitespace }.uppercased()
    guard verb.isEmpty || Self.methods.contains(verb) else {
      let meant = Self.methods.nearest(to: verb, within: 2).map { "did you mean \($0)? Or " } ?? ""
      throw match.problem("unknown method \(verb); \(meant)leave it out to match every method")
    }
    let written = text[slash...]
    guard !written.contains("#") else { throw match.problem("no request has a fragment; leave out the #") }
    let query = written.drop { $0 != "?" }
    var segments = written[..<query.startIndex].split(separator: "/")
    let isOpenEnded = segments.last == "**"
    if isOpenEnded { segments.removeLast() }
    // Other routers' spellings would be literal text here, and the route would silently never match.
    if let foreign = segments.first(where: { $0.contains("*") || $0.hasPrefix(":") || $0.hasPrefix("<") }) {
      throw match.problem("\"\(foreign)\" is no pattern; write {name} for one segment, or a final /** for the rest")
    }
    var path = try match.parsed { _ throws(Problem) in
      try PathTemplate(withQuery: segments.joined(separator: "/") + query)
    }
    path.isOpenEnded = isOpenEnded
    self.init(
      name: verb.isEmpty ? String(written) : "\(verb) \(written)", method: verb.isEmpty ? nil : verb, path: path,
      position: match.node.position, options: options)
    guard let operation else { return }
    let word = try operation.word()
    guard !word.isEmpty, word.utf8.allSatisfy({ $0.isLetter || $0.isDigit || $0 == UInt8(ascii: "_") }) else {
      throw operation.problem("expected the name of one GraphQL operation, such as GetUser")
    }
    self.operation = word
    name += " " + word
  }

  /// Whether this route, placed first, leaves no request for `other`.
  func hides(_ other: Self) -> Bool {
    (method == other.method || (method == nil && other.method != "OPTIONS")) && path.covers(other.path)
      && (operation == nil || operation == other.operation)
  }
}
