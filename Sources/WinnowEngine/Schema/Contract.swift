import WinnowCore

/// A compiled schema: what a body must look like when it leaves.
///
/// Its schemas never change, and each body borrows a shape table for itself, so threads share it safely.
package final class Contract: @unchecked Sendable {
  package let root: Schema
  let hasSecrets: Bool
  /// Whether it reaches an OpenAPI `writeOnly`, whose value must never leave.
  package let hasWriteOnly: Bool
  package let referenceTargets: Set<Reference.Target>
  let hasLocalReferences: Bool
  /// The client paths whose responses `references` needs.
  package let lookupRoutes: [String]

  private let store: SchemaStore
  private let idleTables = Locked<[IdleTable]>([])

  private final class IdleTable: @unchecked Sendable {
    var table = ShapeTable()
  }

  package init(root: Schema, referenceTargets: Set<Reference.Target>, store: SchemaStore) {
    self.root = root
    self.store = store
    self.referenceTargets = referenceTargets
    hasLocalReferences = referenceTargets.contains { $0.route == nil }
    lookupRoutes = Set(referenceTargets.compactMap(\.route)).sorted()
    (hasSecrets, hasWriteOnly) = (root.reachesSecret, root.reachesWriteOnly)
  }

  /// Whether it is `true` or `{}` in effect, with annotations at most.
  package var allowsAnything: Bool { Schema.closure(of: [root]).allSatisfy(\.allowsAnything) }

  /// Lends `repairer` a table, with the shapes that earlier bodies needed, for the length of `work`.
  func lendShapes<Result>(to repairer: inout Repairer, for work: (inout Repairer, ShapeID) -> Result) -> Result {
    let idle = idleTables.withLock { $0.popLast() } ?? IdleTable()
    swap(&repairer.shapes, &idle.table)
    let result = work(&repairer, repairer.shapes.shape(of: root))
    swap(&repairer.shapes, &idle.table)
    if !idle.table.isOvergrown { idleTables.withLock { $0.append(idle) } }
    return result
  }
}
