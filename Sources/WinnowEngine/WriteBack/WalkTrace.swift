import WinnowCore

/// What a walk knew, and its tape does not show.
///
/// SAFETY: the schemas and the spellings belong to the walk, which outlives the trace.
final class WalkTrace {
  private var schemas = NodeNotes<Unretained<MergedSchemas>?>(nil)
  /// By each item that was a duplicate, the one that stayed. The root stands for none.
  var kept = NodeNotes<NodeID>(.root)
  /// By each string that held JSON with `writeOnly` values, its spelling without them.
  var withoutWriteOnlyValues = NodeNotes<Bytes?>(nil)

  /// Only a repair is sure to be under the branch that applies.
  func note(_ container: NodeID, under merged: MergedSchemas, isRepair: Bool) {
    if !merged.uniqueKeys.isEmpty || isRepair && merged.hasSameBy { schemas[container] = Unretained(merged) }
  }

  func identityRule(of node: NodeID, on tape: borrowing Tape) -> IdentityRule {
    if let name = schemas[node]?.object.repair.sameBy { return name.equals("place") ? .place : .sameBy(name) }
    guard node != .root, case let list = tape.parent(of: node), tape[list].kind == .array,
      let names = schemas[list]?.object.uniqueKeys.all, !names.isEmpty
    else { return .id }
    return .uniqueBy(names)
  }
}
