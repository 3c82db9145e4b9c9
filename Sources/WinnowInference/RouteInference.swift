import WinnowCore
import WinnowEngine
import WinnowHAR

/// Drafts settings from recorded traffic. Its headers, queries, `;parameters` and user info are left behind.
package struct RouteInference {
  private struct Server {
    var responses = 0
    var samples: [Route: Samples] = [:]
    /// The names that bodies give their objects show which words in a path are ids, as in `/users/ada`.
    var identifiers: Set<String> = []

    mutating func collectIdentifiers(in node: JSONNode, depth: Int = 0) {
      guard depth < 5 else { return }
      for item in node.items ?? [] { collectIdentifiers(in: item, depth: depth + 1) }
      for member in node.members ?? [] {
        // One with digits reads as an id anyway.
        if let text = member.value.string, text.utf8.count <= 64, text.utf8.count(where: \.isDigit) < 2,
          FieldName(member.key).suggestsIdentifier
        {
          identifiers.insert(text)
        }
        collectIdentifiers(in: member.value, depth: depth + 1)
      }
    }
  }

  private var servers: [String: Server] = [:]

  package init() {}

  /// A path with what looks like an id as a parameter: `/flags/12` gives `/flags/{id}`.
  package static func template(ofPath path: String) -> String { Route(method: "", path: path[...]).path }

  /// Takes in an exchange, if it succeeded and its answer is JSON.
  package mutating func add(_ entry: HAREntry) {
    let type = entry.response.mediaType.lowercased()
    guard entry.method != "OPTIONS", entry.method != "HEAD", (200..<300).contains(entry.statusOfBody),
      type.contains("json") || entry.status == 304 && type.isEmpty, let (origin, target) = entry.address,
      let bytes = entry.response.body, let body = try? JSONNode(json: bytes, file: "")
    else { return }
    let route = Route(method: entry.method, path: target.prefix { $0 != "?" })
    servers[origin, default: Server()].responses += 1
    servers[origin]?.collectIdentifiers(in: body)
    servers[origin]?.samples[route, default: Samples()].add(body)
  }

  /// Settings for the server that sent most of the JSON: its address, and a route for each of its endpoints. Nil if
  /// none sent any.
  package var settings: Draft? {
    let ranked = servers.sorted { ($0.value.responses, $1.key) > ($1.value.responses, $0.key) }
    guard let (origin, server) = ranked.first else { return nil }
    let notes = Column.Notes()
    let found = server.samples.sorted { $0.key.order.lexicographicallyPrecedes($1.key.order) }
    let routes = Dictionary(grouping: found) { $0.key.folding(server.identifiers) }
      .sorted { $0.key.order.lexicographicallyPrecedes($1.key.order) }
      .map { route, groups in
        JSONNode.object([
          "match": .string(route.match), "schema": Column(values: groups.flatMap(\.value.bodies), notes: notes).draft,
        ])
      }
    // A draft knows only its samples, so it must not delete until a person has read it.
    let document = JSONNode.object(["upstream": .string(origin), "mode": .string("mend"), "routes": .array(routes)])
    return Draft(
      document: document, gathers: notes.gathers,
      omittedServers: ranked.dropFirst().map { ($0.key, $0.value.responses) })
  }
}

private struct Route: Hashable {
  let method: String
  /// Nil for a parameter.
  private(set) var segments: [String?]

  init(method: String, path: Substring) {
    self.method = method
    let texts = path.split(separator: "/").map { String($0.prefix { $0 != ";" }) }.filter { !$0.isEmpty }
    segments = texts.enumerated().map { index, segment in
      let digits = segment.utf8.count(where: \.isDigit)
      let isNumbered =
        digits >= 2 || digits == 1 && segment.utf8.count <= 4 && segment.wholeMatch(of: /[A-Za-z]{1,2}[-_]?\d/) != nil
      let isID = FieldName(segment).isData || index > 0 && isNumbered
      return isID && !Self.isFixed(segment) ? nil : segment
    }
  }

  private static func isFixed(_ segment: String) -> Bool {
    segment == ".well-known"
      || (segment.hasPrefix("v") || segment.contains("."))
        && segment.wholeMatch(of: /v?\d\.\d{1,2}|v\d+[a-z]*\d?/) != nil
  }

  func folding(_ identifiers: Set<String>) -> Route {
    var route = self
    for index in segments.indices.dropFirst() {
      if let text = segments[index], identifiers.contains(text), !Self.isFixed(text) { route.segments[index] = nil }
    }
    return route
  }

  /// The first matching route wins, so a literal segment sorts before a parameter.
  var order: [String] { segments.map { $0.map { "1" + $0 } ?? "2" } + ["0" + method] }

  var match: String { "\(method) \(path)" }

  var path: String {
    var names: Set<String> = []
    let spelled = segments.indices.map { index in
      if let literal = segments[index] { return literal }
      let isLast = !segments[(index + 1)...].contains(nil)
      let collection = FieldName(index > 0 ? segments[index - 1] ?? "" : "").words.map(Self.singular)
      let base = FieldName.camelCase((isLast ? [] : collection) + ["id"])
      let name = names.contains(base) ? "\(base)\(index + 1)" : base
      names.insert(name)
      return "{\(name)}"
    }
    return "/" + spelled.joined(separator: "/")
  }

  private static func singular(_ word: String) -> String {
    word.hasSuffix("ies") ? word.dropLast(3) + "y" : word.hasSuffix("s") ? String(word.dropLast()) : word
  }
}
