import WinnowCore

/// Keeps GraphQL's `errors[].path` true when items have been removed from `data`. A path into such an item ends at its list.
struct ErrorPaths {
  /// By list, each item that it came with and the index that it has now.
  private var lists: [NodeID: [(item: NodeID, index: Int)]] = [:]

  mutating func mend(in walker: inout Walker) throws(Halt) {
    func member(_ name: StaticString, of node: NodeID, _ tape: borrowing Tape) -> NodeID? {
      tape[node].kind == .object ? tape.member(name.bytes, of: node) : nil
    }
    // A batch has a list of responses.
    let isBatch =
      walker.tape[.root].kind == .array
      && walker.tape.children(of: .root).prefix(1).contains {
        member("data", of: $0, walker.tape) ?? member("errors", of: $0, walker.tape) != nil
      }
    for response in isBatch ? Array(walker.tape.children(of: .root)) : [.root] {
      guard let errors = member("errors", of: response, walker.tape),
        let data = member("data", of: response, walker.tape)
      else { continue }
      for error in walker.tape.children(of: errors) {
        if let path = member("path", of: error, walker.tape), walker.tape[path].kind == .array {
          try mend(path, from: data, &walker)
        }
      }
    }
  }

  private mutating func mend(_ path: NodeID, from data: NodeID, _ walker: inout Walker) throws(Halt) {
    var (node, isLost) = (data, false)
    for step in walker.tape.children(of: path) {
      if isLost {
        walker.tape.remove(step)
      } else if walker.tape[node].kind == .object, walker.tape[step].kind == .string {
        try walker.budget.spend(walker.tape.count(of: node))
        guard let next = walker.tape.member(try walker.tape.text(of: step), of: node) else { return }
        node = next
      } else if walker.tape[node].kind == .array, walker.tape[step].kind == .integer,
        let old = walker.tape.integer(at: step),
        case let items = items(of: node, walker.tape), items.indices.contains(old)
      {
        (node, isLost) = (items[old].item, walker.tape[items[old].item].isRemoved)
        guard isLost || items[old].index != old else { continue }
        try walker.note(step, FaultID(.errorPath), .replaced)
        if isLost {
          walker.tape.remove(step)
        } else {
          try walker.tape.replace(step, with: try walker.tape.keep(String(items[old].index)))
        }
      } else {
        return
      }
    }
  }

  private mutating func items(of list: NodeID, _ tape: borrowing Tape) -> [(item: NodeID, index: Int)] {
    if let known = lists[list] { return known }
    var (items, index) = ([(item: NodeID, index: Int)](), 0)
    for item in tape.children(of: list, includingRemoved: true) {
      items.append((item, index))
      if !tape[item].isRemoved { index += 1 }
    }
    lists[list] = items
    return items
  }
}
