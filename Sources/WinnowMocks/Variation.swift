import WinnowCore
import WinnowEngine

/// What is done to an answer after it is filtered: a route's `vary` and `set`.
package final class Variation: Sendable {
  /// They apply in this order, however they were written.
  package enum Name: String, CaseIterable, Sendable {
    case minimal, nulls, empty, many, scripts, long, unknown
  }

  /// The segments of a JSON Pointer, where `*` is every item or member.
  package typealias Assignment = (path: [String], value: JSONNode)

  package let names: [Name]
  package let assignments: [Assignment]

  package init?(_ names: [Name], setting assignments: [Assignment] = []) {
    guard !names.isEmpty || !assignments.isEmpty else { return nil }
    (self.names, self.assignments) = (names.distinct, assignments)
  }

  /// As the report lists it.
  package var labels: [String] { names.map(\.rawValue) + (assignments.isEmpty ? [] : ["set"]) }

  /// - Parameter limit: The most bytes that the result may have.
  package func apply(to body: JSONNode, under contract: Contract?, filter: Filter, limit: Int) throws(Problem)
    -> [UInt8]
  {
    let judge = Judge(contract, filter: filter)
    let varied = Name.allCases.filter(names.contains).reduce(body) { body, name in
      var walk = VaryingWalk(name, judge: judge)
      return walk.varied(body)
    }
    let result = assignments.reduce(varied) { Self.assign($1.value, at: $1.path[...], in: $0) }
    // Copies share their nodes, so only writing them takes the memory.
    var room = limit
    guard result.fits(in: &room) else { throw Problem("it would be over \(limit) bytes") }
    return result.serialized
  }

  /// The last member is added where it is missing.
  private static func assign(_ value: JSONNode, at path: ArraySlice<String>, in node: JSONNode) -> JSONNode {
    guard let step = path.first else { return value }
    func child(_ key: String, _ old: JSONNode) -> JSONNode {
      step == "*" || step == key ? assign(value, at: path.dropFirst(), in: old) : old
    }
    if let items = node.items { return .array(items.enumerated().map { child(String($0), $1) }) }
    guard let members = node.members else { return node }
    if path.count == 1, step != "*" { return node.setting(step, to: value) }
    return JSONNode(.object(members.map { JSONNode.Member($0.key, child($0.key, $0.value)) }))
  }
}

extension JSONNode {
  /// By an estimate, which leaves out escapes.
  fileprivate func fits(in room: inout Int) -> Bool {
    switch value {
    case .string(let text), .number(let text): room -= 3 + text.utf8.count
    case .null, .bool: room -= 5
    case .array(let items): guard items.allSatisfy({ $0.fits(in: &room) }) else { return false }
    case .object(let members):
      for index in members.indices {
        room -= 4 + members[index].key.utf8.count
        guard members[index].value.fits(in: &room) else { return false }
      }
    }
    room -= 1
    return room >= 0
  }
}
