import WinnowCore

/// A compiled schema: what a body must look like when it leaves.
///
/// Its schemas never change, and each body borrows a shape table for itself, so threads share it safely.
package final class Contract: @unchecked Sendable {
  package let root: Schema
  package let hasSecrets: Bool
  /// Whether it reaches an OpenAPI `writeOnly`, whose value must never leave.
  package let hasWriteOnly: Bool
  package let referenceTargets: Set<Reference.Target>
  let hasLocalReferences: Bool
  /// Whether it was learned from Swift types, and whether their decoder converts keys.
  package let isModel: Bool
  let convertsKeys: Bool
  /// The client paths whose responses `references` needs.
  package let lookupRoutes: [String]

  private let store: SchemaStore
  private let idleTables = Locked<[IdleTable]>([])

  final class IdleTable: @unchecked Sendable {
    fileprivate var table: ShapeTable

    fileprivate init(_ shortcuts: Shortcuts) { table = ShapeTable(shortcuts) }
  }

  package init(root: Schema, referenceTargets: Set<Reference.Target>, store: SchemaStore) {
    self.root = root
    self.store = store
    self.referenceTargets = referenceTargets
    hasLocalReferences = referenceTargets.contains { $0.route == nil }
    lookupRoutes = Set(referenceTargets.compactMap(\.route)).sorted()
    let model = root.model ?? root.subschemas.always.first?.model
    (isModel, convertsKeys) = (model != nil, model?.convertsKeys == true)
    (hasSecrets, hasWriteOnly) = (root.reachesSecret, root.reachesWriteOnly)
  }

  /// Whether it is `true` or `{}` in effect, with annotations at most.
  package var allowsAnything: Bool { Schema.closure(of: [root]).allSatisfy(\.allowsAnything) }

  /// Swaps `shapes` for a table with the shapes that earlier bodies needed. `takeBack` undoes that.
  func lend(_ shapes: inout ShapeTable, _ shortcuts: Shortcuts) -> IdleTable {
    let idle = shortcuts == .usual ? idleTables.withLock { $0.popLast() } : nil
    let lender = idle ?? IdleTable(shortcuts)
    swap(&shapes, &lender.table)
    return lender
  }

  func takeBack(_ shapes: inout ShapeTable, to lender: IdleTable) {
    swap(&shapes, &lender.table)
    if !lender.table.isOvergrown, lender.table.shortcuts == .usual { idleTables.withLock { $0.append(lender) } }
  }
}
