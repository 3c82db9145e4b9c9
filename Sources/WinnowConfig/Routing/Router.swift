import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A tree of path templates. Of the entries that match a request, the one that was added first wins.
struct Router<Target: Sendable>: Sendable {
  /// How closely a path must follow a template.
  enum Matching {
    case exact, ignoringCase
    /// Also lets one parameter such as `{proxy+}` run over slashes.
    case spanning
  }

  private struct Edge {
    let hash: UInt64
    let child: Int
  }

  private struct Entry {
    /// Nil for every method but OPTIONS, whose answer is a CORS preflight's and not the resource's.
    let method: [UInt8]?
    let query: Set<PathTemplate.Parameter>
    let rank: Int

    func accepts(_ requested: Bytes, _ path: RequestPath) -> Bool {
      guard query.isEmpty || path.has(query) else { return false }
      guard let method else { return !requested.equals("OPTIONS") }
      return requested.elementsEqual(method)
        || (requested.equals("HEAD") && method.elementsEqual("GET".utf8))
    }
  }

  private struct Node {
    var segment = PathTemplate.Segment(literal: [])
    var literals: [Edge] = []
    var parameters: [Int] = []
    var entries: [Entry] = []
    var openEndedEntries: [Entry] = []
  }

  private var nodes = [Node()]
  private var targets: [(value: Target, hasSemicolon: Bool)] = []

  mutating func add(_ target: Target, method: String?, path: PathTemplate) {
    let node = path.segments.reduce(0) { child(of: $0, for: $1) }
    let entry = Entry(method: method.map { Array($0.utf8) }, query: path.query, rank: targets.count)
    if path.isOpenEnded { nodes[node].openEndedEntries.append(entry) } else { nodes[node].entries.append(entry) }
    targets.append((target, path.hasSemicolon))
  }

  /// Servers such as Tomcat answer `/books;jsessionid=1` as `/books`, so it must not escape that path's contract.
  func target(method: Bytes, path: RequestPath, _ matching: Matching = .exact) -> Target? {
    if targets.isEmpty { return nil }
    let asSent = first(method: method, path: path, matching)
    guard path.hasSemicolon, asSent?.hasSemicolon != true else { return asSent?.value }
    return path.withoutParameters { bare in
      // To other servers a semicolon is text, as in `a;b.json`. But `/books/;a` is no `/books/{id}`.
      first(method: method, path: bare, matching)?.value
        ?? (bare.segments.count == path.segments.count ? asSent?.value : nil)
    }
  }

  private func first(method: Bytes, path: RequestPath, _ matching: Matching) -> (value: Target, hasSemicolon: Bool)? {
    let rank =
      matching == .exact
      ? bestRank(under: 0, depth: 0, method: method, path: path)
      : bestLooseRank(under: 0, depth: 0, method: method, path: path, maySpan: matching == .spanning)
    return rank < targets.count ? targets[rank] : nil
  }

  /// Visits each node at most once, so the tree's size bounds the work whatever the path is.
  private func bestRank(under node: Int, depth: Int, method: Bytes, path: RequestPath) -> Int {
    var best = nodes[node].openEndedEntries.first { $0.accepts(method, path) }?.rank ?? .max
    guard depth < path.segments.count else {
      return min(best, nodes[node].entries.first { $0.accepts(method, path) }?.rank ?? .max)
    }
    let text = path.segments[depth]
    let hash = Digest.of(text)
    for edge in nodes[node].literals where edge.hash == hash && nodes[edge.child].segment.matches(text) {
      best = min(best, bestRank(under: edge.child, depth: depth + 1, method: method, path: path))
    }
    for child in nodes[node].parameters where nodes[child].segment.matches(text) {
      best = min(best, bestRank(under: child, depth: depth + 1, method: method, path: path))
    }
    return best
  }

  /// Only one parameter spans, so a node is visited at most once for each segment of the path.
  private func bestLooseRank(under node: Int, depth: Int, method: Bytes, path: RequestPath, maySpan: Bool) -> Int {
    let count = path.segments.count
    var best = depth == count ? nodes[node].entries.first { $0.accepts(method, path) }?.rank ?? .max : .max
    func visit(_ child: Int) {
      if depth < count, nodes[child].segment.matches(path.segments[depth], ignoringCase: true) {
        best = min(best, bestLooseRank(under: child, depth: depth + 1, method: method, path: path, maySpan: maySpan))
      }
      guard maySpan, nodes[child].segment.leastSpanned != nil else { return }
      for end in depth...count where end != depth + 1 && nodes[child].segment.spans(path.segments[depth..<end]) {
        best = min(best, bestLooseRank(under: child, depth: end, method: method, path: path, maySpan: false))
      }
    }
    for edge in nodes[node].literals { visit(edge.child) }
    nodes[node].parameters.forEach(visit)
    return best
  }

  private mutating func child(of node: Int, for segment: PathTemplate.Segment) -> Int {
    if let hash = segment.literal.map(Digest.of) {
      let edge = nodes[node].literals.first { $0.hash == hash && nodes[$0.child].segment == segment }
      if let edge { return edge.child }
      nodes[node].literals.append(Edge(hash: hash, child: nodes.count))
    } else {
      if let child = nodes[node].parameters.first(where: { nodes[$0].segment == segment }) { return child }
      nodes[node].parameters.append(nodes.count)
    }
    nodes.append(Node(segment: segment))
    return nodes.count - 1
  }
}
