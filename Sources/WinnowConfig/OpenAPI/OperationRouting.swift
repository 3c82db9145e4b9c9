import WinnowContracts
import WinnowEngine

extension Router<Responses> {
  /// Routes the client's paths to a document's operations.
  ///
  /// A document describes the upstream's paths, which are `upstreamPath` and then the client's. Taking that prefix off
  /// each template here leaves one look-up for a request.
  init(_ operations: [Operation], upstreamPath: String) {
    self.init()
    let prefix = upstreamPath.split(separator: "/").map { Array($0.percentDecoded.utf8) }
    func under(_ bases: [PathTemplate], _ operation: Operation) -> [PathTemplate] {
      bases.compactMap { base in
        var whole = base
        whole.segments += operation.path.segments
        whole.hasSemicolon = base.hasSemicolon || operation.path.hasSemicolon
        return whole.segments.count <= PathTemplate.segmentLimit ? whole.dropping(prefix) : nil
      }
    }
    add(operations) { under($0.servers.basePaths, $0) }
    add(operations) { under($0.servers.basePaths, $0).contains($0.path) ? [] : [$0.path] }
    // Last, since a base path that can be anything would take the first segment of an ordinary path.
    add(operations) { under($0.servers.openBasePaths, $0) }
  }

  /// Literal segments beat mixed ones, which beat bare parameters, from the left. HEAD beats the GET that stands for it.
  private mutating func add(_ operations: [Operation], at paths: (Operation) -> [PathTemplate]) {
    let entries = operations.flatMap { operation in
      paths(operation).map { path in
        (
          operation: operation, path: path,
          order: path.segments.map(\.specificity) + [operation.method == "HEAD" ? 1 : 0]
        )
      }
    }
    for entry in entries.sorted(by: { $1.order.lexicographicallyPrecedes($0.order) }) {
      add(entry.operation.responses, method: entry.operation.method, path: entry.path)
    }
  }
}
