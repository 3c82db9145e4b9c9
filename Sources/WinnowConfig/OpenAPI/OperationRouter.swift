import WinnowContracts
import WinnowCore
import WinnowEngine

/// Routes the client's paths to a document's operations.
struct OperationRouter: Sendable {
  private var router = Router<Responses>()
  /// Each operation, at each path where a client can reach it.
  private var placed: [(method: String, path: PathTemplate)] = []
  private var hasSpanningPaths = false
  /// The literal segments that most paths begin with.
  private var sharedPrefix: [[UInt8]] = []

  init() {}

  /// A document describes the upstream's paths, which are `upstreamPath` and then the client's. Taking that prefix off
  /// each template here leaves one look-up for a request.
  init(_ operations: [Operation], upstreamPath: String) {
    let prefix = upstreamPath.split(separator: "/").map { Array($0.percentDecoded.utf8) }
    func under(_ bases: [PathTemplate], _ operation: Operation) -> [PathTemplate] {
      bases.compactMap { base in
        var whole = base
        whole.segments += operation.path.segments
        whole.query = operation.path.query
        whole.hasSemicolon = base.hasSemicolon || operation.path.hasSemicolon
        return whole.segments.count <= PathTemplate.segmentLimit ? whole.dropping(prefix) : nil
      }
    }
    add(operations) { under($0.servers.basePaths, $0) }
    add(operations) { under($0.servers.basePaths, $0).contains($0.path) ? [] : [$0.path] }
    // Last, since a base path that can be anything would take the first segment of an ordinary path.
    add(operations) { under($0.servers.openBasePaths, $0) }
    hasSpanningPaths = operations.contains { $0.path.segments.contains { $0.leastSpanned != nil } }
    sharedPrefix = Self.sharedPrefix(of: operations.map(\.path))
  }

  var isEmpty: Bool { placed.isEmpty }

  func target(method: Bytes, path: RequestPath) -> Responses? {
    router.target(method: method, path: path) ?? router.target(method: method, path: path, .ignoringCase)
      ?? (hasSpanningPaths ? router.target(method: method, path: path, .spanning) : nil)
  }

  /// Whether any request that a route matches is for an operation.
  func hasOperation(under route: Rules.Route) -> Bool {
    placed.contains { method, path in
      (route.method == nil || route.method == method || (route.method, method) == ("HEAD", "GET"))
        && route.path.overlaps(path)
    }
  }

  /// For a request that matches no operation: what to change, if it would match one with more or less of a prefix.
  func prefixHint(method: Bytes, target: Bytes, upstreamPath: String) -> String? {
    let segments = target.prefix { $0 != UInt8(ascii: "?") }.split(separator: .slash).map(Array.init)
    func spelled(_ segments: some Sequence<[UInt8]>) -> [UInt8] { segments.flatMap { [.slash] + $0 } }
    func operation(at segments: [[UInt8]]) -> String? {
      spelled(segments).withBytes {
        RequestPath.reading($0) { self.target(method: method, path: $0)?.name }
      }
        ?? nil
    }
    for length in segments.indices.dropFirst().prefix(4) {
      let prefix = spelled(segments[..<length])
      // A path that begins with a parameter would match the end of anything.
      guard prefix.count < 80, prefix.allSatisfy({ $0 > .space && $0 < 0x7F }),
        let name = operation(at: Array(segments[length...])), !name.contains(" /{")
      else { continue }
      let base = String(upstreamPath.reversed().drop { $0 == "/" }.reversed()) + prefix.text
      return "a request matched no operation and was not checked, but without its prefix \(prefix.text) it would be "
        + "\(name); add \(base) to the document's servers (basePath in Swagger 2.0), or move \(prefix.text) from the "
        + "client's base URL to the end of the upstream's"
    }
    for length in sharedPrefix.indices where !segments.isEmpty && segments[0] != sharedPrefix[0] {
      let prefix = spelled(sharedPrefix[...length]).text
      guard let name = operation(at: sharedPrefix[...length] + segments), !name.contains(" \(prefix)/{") else {
        continue
      }
      return "a request matched no operation and was not checked, but under the prefix \(prefix) it would be \(name); "
        + "add \(prefix) to the end of the upstream's URL, or of the client's base URL"
    }
    return nil
  }

  private static func sharedPrefix(of paths: [PathTemplate]) -> [[UInt8]] {
    var prefix: [[UInt8]] = []
    var sharing = paths
    while true {
      let groups = Dictionary(grouping: sharing) { $0.segments.dropFirst(prefix.count).first?.literal }
      guard let (next, group) = groups.first(where: { $0.value.count * 2 > paths.count }), let next else {
        return prefix
      }
      prefix.append(next)
      sharing = group
    }
  }

  /// Literal segments beat mixed ones, which beat bare parameters, from the left. Then more query parameters beat fewer,
  /// and HEAD beats the GET that stands for it.
  private mutating func add(_ operations: [Operation], at paths: (Operation) -> [PathTemplate]) {
    let entries = operations.flatMap { operation in
      paths(operation).map { path in
        (
          operation: operation, path: path,
          order: path.segments.map(\.specificity)
            + [path.query.count, path.query.count { $0.value != nil }, operation.method == "HEAD" ? 1 : 0]
        )
      }
    }
    for entry in entries.sorted(by: { $1.order.lexicographicallyPrecedes($0.order) }) {
      router.add(entry.operation.responses, method: entry.operation.method, path: entry.path)
      placed.append((entry.operation.method, entry.path))
    }
  }
}
