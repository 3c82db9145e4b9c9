import WinnowCore

/// The routes of the settings. The first that matches a request wins.
struct RouteTable: Sendable {
  private typealias Entry = (route: Snapshot.Route, rank: Int)

  private var plain = Router<Entry>()
  /// Those with an `operation`, by its name and all together.
  private var byOperation: [String: Router<Entry>] = [:]
  private var withOperation = Router<Entry>()
  private var count = 0

  mutating func add(_ route: Snapshot.Route, as written: Rules.Route) {
    defer { count += 1 }
    guard let operation = written.operation else {
      return plain.add((route, count), method: written.method, path: written.path)
    }
    byOperation[operation, default: Router()].add((route, count), method: written.method, path: written.path)
    withOperation.add((route, count), method: written.method, path: written.path)
  }

  /// - Parameter operation: Is asked for the request's GraphQL operation only if that could decide.
  func route(method: Bytes, path: RequestPath, operation: () -> String?) -> Snapshot.Route? {
    let found = plain.target(method: method, path: path)
    guard let first = withOperation.target(method: method, path: path), first.rank < found?.rank ?? .max,
      let named = operation().flatMap({ byOperation[$0]?.target(method: method, path: path) }),
      named.rank < found?.rank ?? .max
    else { return found?.route }
    return named.route
  }
}
