import WinnowCore

/// A way to make a list or an object of a value that should have been one. Only `repair` does this.
enum Restructuring {
  /// A string that holds one.
  case unwrap
  /// An object whose keys are indexes, as PHP writes a list with gaps.
  case list
  /// A lone value, as converters from XML write a list of one.
  case wrap

  /// - Parameter chosen: The shape with the branch that the value took.
  init?(
    of node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID, _ tape: inout Tape, _ shapes: inout ShapeTable
  ) throws(Halt) {
    let wanted = shapes.allowedKinds(shape).possible.intersection(shapes.allowedKinds(chosen).possible)
    guard !wanted.isDisjoint(with: [Kinds(.array), Kinds(.object)]), !tape.value(node, isOf: wanted) else { return nil }
    var isLone = place != .root && !tape[node].state.contains(.wrapped)
    switch tape[node].kind {
    case .null, .array: return nil
    case .boolean, .integer, .decimal: break
    case .string:
      let text = try tape.text(of: node)
      if let held = text.apparentContainer, wanted.contains(Kinds(held)) {
        self = .unwrap
        return
      }
      if isBlank(text) { isLone = false }
    case .object:
      guard tape.hasChildren(node) else { return nil }
      let isIndexed = tape.children(of: node, includingRemoved: true).allSatisfy {
        tape.index(spelledByKeyOf: $0) != nil
      }
      guard isIndexed else { break }
      // Closing a gap in a tuple would shift the meaning of the rest.
      let count = tape.count(of: node)
      let hasGap = tape.children(of: node).contains { tape.index(spelledByKeyOf: $0) ?? 0 >= count }
      guard wanted.contains(Kinds(.array)), !hasGap || shapes[shape].prefixItems.isEmpty else { return nil }
      self = .list
      return
    }
    guard isLone, wanted.contains(Kinds(.array)) else { return nil }
    self = .wrap
  }

  /// Says whether it could be done.
  func apply(to node: NodeID, in walker: inout Walker) throws(Halt) -> Bool {
    switch self {
    case .list: walker.tape.makeList(ofIndexed: node)
    case .wrap: try walker.tape.wrapInList(node)
    case .unwrap: return try Self.unwrap(node, in: &walker)
    }
    return true
  }

  private static func unwrap(_ string: NodeID, in walker: inout Walker) throws(Halt) -> Bool {
    let json = try walker.tape.text(of: string)
    let depth = walker.tape.depth(of: string)
    try walker.budget.spend(json.count + depth)
    let (scanned, firstIrregular) = (NodeID(index: walker.tape.nodes.count), walker.tape.irregular.count)
    defer { walker.tape.irregular.truncate(to: firstIrregular) }
    do {
      try walker.tape.replace(string, with: json, maxDepth: min(walker.options.maxDepth, Filter.depthLimit) - depth)
    } catch {
      if case .tooLarge = error { throw error }
      return false
    }
    // The scanner knew the new value by the node that it was scanned into.
    for index in firstIrregular..<walker.tape.irregular.count where walker.tape.irregular[index] == scanned {
      walker.tape.irregular[index] = string
    }
    try InputRepair(walker.options).repairValues(from: firstIrregular, on: &walker.tape, &walker.log, &walker.cleaner)
    return true
  }
}

extension Bytes {
  /// The kind of container that these bytes spell, to judge by their first two tokens.
  var apparentContainer: Node.Kind? {
    let start = skippingSpace(from: 0)
    let (opener, next) = (byte(at: start), byte(at: skippingSpace(from: start + 1)))
    if opener == .openBrace { return next == .quote || next == .closeBrace ? .object : nil }
    guard opener == .openBracket else { return nil }
    let rest = slice(skippingSpace(from: start + 1), count)
    let beginsValue =
      next.isDigit || #"{["-]"#.utf8.contains(next)
      || ["null", "true", "false"].contains { rest.starts(with: $0.utf8) }
    return beginsValue ? .array : nil
  }
}
