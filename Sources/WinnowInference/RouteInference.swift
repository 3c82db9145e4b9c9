import WinnowContracts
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
      type.contains("json") || entry.status == 304 && type.isEmpty, var (origin, target) = entry.address,
      let bytes = entry.response.body, let body = try? JSONNode(json: bytes, file: "")
    else { return }
    // Our own files know the base URL that the clients' paths were under.
    if let base = entry.note?.upstream, let rest = ArraySlice((origin + target).utf8).removingPathPrefix(base.utf8) {
      (origin, target) = (base, rest.text)
    }
    var route = Route(method: entry.method, path: target.prefix { $0 != "?" })
    servers[origin, default: Server()].responses += 1
    if body["data"] != nil || body["errors"] != nil {
      let (query, sent) = (Array(target.utf8).drop { $0 != UInt8(ascii: "?") }.dropFirst(), entry.bodyNamingOperation)
      route.operation = GraphQL.operationName(urlQuery: query, body: sent).flatMap {
        $0.wholeMatch(of: /[A-Za-z0-9_]+/) == nil ? nil : $0
      }
      // A route for an operation without a name would apply to every other one too.
      if route.operation == nil, GraphQL.hasDocument(urlQuery: query, body: sent) { return }
    }
    servers[origin]?.collectIdentifiers(in: body)
    servers[origin]?.samples[route, default: Samples()].add(body)
  }

  /// Settings for the server that sent most of the JSON: its address, and a route for each of its endpoints. Nil if
  /// none sent any.
  package var settings: Draft? {
    let ranked = servers.sorted { ($0.value.responses, $1.key) > ($1.value.responses, $0.key) }
    guard let (origin, server) = ranked.first else { return nil }
    let notes = Column.Notes()
    notes.draftsLocalTimes = true
    let found = server.samples.sorted { $0.key.order.lexicographicallyPrecedes($1.key.order) }
    let values = found.reduce(into: [Route.Slot: Set<String?>]()) { values, entry in
      for slot in entry.key.slots(server.identifiers) {
        values[slot, default: []].insert(entry.key.segments[slot.index])
      }
    }
    let routes = Dictionary(grouping: found) {
      $0.key.folding($0.key.slots(server.identifiers).filter { values[$0]?.count != 1 })
    }
    .sorted { $0.key.order.lexicographicallyPrecedes($1.key.order) }
    .map { route, groups in
      let bodies = groups.flatMap(\.value.bodies)
      return JSONNode.object([
        "match": .string(route.match), "operation": route.operation.map(JSONNode.string),
        "schema": route.operation == nil
          ? Column(values: bodies, notes: notes).draft : Self.graphQLDraft(of: bodies, notes),
      ])
    }
    // A draft knows only its samples, so it must not delete until a person has read it.
    let document = JSONNode.object([
      "upstream": .string(origin), "mode": .string("mend"),
      "dates": notes.localTimes.isEmpty ? nil : .object(["zone": .string("UTC")]), "routes": .array(routes),
    ])
    return Draft(
      document: document, notes: notes,
      omittedServers: ranked.dropFirst().map { ($0.key, $0.value.responses) })
  }

  /// Beside errors, any part of the data may be null or missing. So the draft holds only for an answer without them.
  private static func graphQLDraft(of bodies: [JSONNode], _ notes: Column.Notes) -> JSONNode {
    let successes = bodies.filter { $0["errors"]?.items?.isEmpty ?? true }
    let draft = Column(values: successes.map { .object(["data": $0["data"]]) }, notes: notes).draft
    let hasErrors = JSONNode.object([
      "required": .array([.string("errors")]),
      "properties": .object(["errors": .object(["type": .string("array"), "minItems": .integer(1)])]),
    ])
    return .object([
      "type": .string("object"), "if": successes.isEmpty ? nil : hasErrors, "else": successes.isEmpty ? nil : draft,
    ])
  }
}

private struct Route: Hashable {
  let method: String
  /// Nil for a parameter.
  private(set) var segments: [String?]
  var operation: String?

  init(method: String, path: Substring) {
    self.method = method
    let texts = path.split(separator: "/").map { String($0.prefix { $0 != ";" }) }.filter { !$0.isEmpty }
    segments = texts.enumerated().map { index, segment in
      let digits = segment.utf8.count(where: \.isDigit)
      let isNumbered =
        digits >= 2 || digits == 1 && segment.utf8.count <= 4 && segment.wholeMatch(of: /[A-Za-z]{1,2}[-_]?\d/) != nil
      let isID = FieldName(segment).isData || Mask.isHeld(in: segment) || index > 0 && isNumbered
      return isID && !Self.isFixed(segment) ? nil : segment
    }
  }

  private static func isFixed(_ segment: String) -> Bool {
    segment == ".well-known"
      || (segment.hasPrefix("v") || segment.contains("."))
        && segment.wholeMatch(of: /v?\d\.\d{1,2}|v\d+[a-z]*\d?/) != nil
  }

  /// One segment of the paths that are alike but for what could be ids.
  struct Slot: Hashable {
    let shape: [String?]
    let index: Int
  }

  /// Those that could hold an id. One is a parameter only if it also varies.
  func slots(_ identifiers: Set<String>) -> [Slot] {
    let shape = segments.enumerated().map { index, text in
      text.flatMap { index > 0 && identifiers.contains($0) && !Self.isFixed($0) ? nil : $0 }
    }
    return shape.indices.filter { shape[$0] == nil }.map { Slot(shape: shape, index: $0) }
  }

  func folding(_ slots: [Slot]) -> Route {
    var route = self
    for slot in slots { route.segments[slot.index] = nil }
    return route
  }

  /// The first matching route wins, so a literal segment sorts before a parameter.
  var order: [String] {
    segments.map { $0.map { "1" + $0 } ?? "2" } + ["0" + method, operation.map { "0" + $0 } ?? "1"]
  }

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
