import Foundation
import Testing

@testable import WinnowEngine

/// What an app reads and writes back, under any contract without `writeOnly`.
struct WriteBackPropertyTests {
  private struct Reading {
    let stored: JSONNode
    let shown: JSONNode
    let account: String
    /// What the upstream gets, unless the write is refused. It throws if that is not JSON.
    let send: (JSONNode, Write.Kind) throws -> JSONNode?

    func write(_ value: JSONNode) throws -> JSONNode? { try send(value, .whole) }
  }

  private static let marker = "edited"

  /// Only bodies that the filter changed. `WINNOW_TEST_CONTRACTS` asks for more.
  private func forEachReading(in mode: Mode, _ check: (Reading, inout SeededGenerator) throws -> Void) throws {
    let count = ProcessInfo.processInfo.environment["WINNOW_TEST_CONTRACTS"].flatMap(UInt64.init) ?? 400
    let (engine, options) = (Filter(), FilterOptions { ($0.mode, $0.dates.format) = (mode, .seconds) })
    var readings = 0
    for seed in 0..<count {
      var generator = ContractGenerator(seed: seed, extensions: seed % 2 == 0 ? .all : .remedies)
      let schema = try JSONNode(text: generator.contract())
      guard let contract = try? Contract.compile(schema) else { continue }
      for _ in 0..<10 {
        let body = Array(generator.document(for: schema, in: schema).utf8)
        guard case .changed(let output) = engine.run(body, contract: contract, options: options).body,
          let stored = try? JSONNode(json: body, file: "stored")
        else { continue }
        let shown = try JSONNode(json: output, file: "shown")
        let reading = Reading(
          stored: stored, shown: shown,
          account: "seed \(seed)\n\(schema.text)\nstored \(stored.text)\nshown \(shown.text)"
        ) { write, kind in
          switch engine.writeBack(Write(write.serialized, kind), over: body, contract: contract, options: options) {
          case .changed(let bytes, _): try JSONNode(json: bytes, file: "sent")
          case .unchanged: write
          case .conflict: nil
          case .unsafe: JSONNode.null
          }
        }
        try check(reading, &generator.random)
        readings += 1
      }
    }
    #expect(readings > 200)
  }

  @Test(arguments: [Mode.repair, .mend]) func whatWasReadStoresWhatWasThere(mode: Mode) throws {
    try forEachReading(in: mode) { reading, _ in
      let sent = try reading.write(reading.shown)
      // Members that were gathered into a list come back in another order.
      #expect(sent.map { distance(reading.stored, $0) } == 0, "\(reading.account)")
    }
  }

  @Test(arguments: [Mode.repair, .mend]) func oneEditIsRefusedOrStoresThatEditAndNoOther(mode: Mode) throws {
    try forEachReading(in: mode) { reading, random in
      for edited in edits(of: reading.shown).shuffled(using: &random).prefix(4) {
        guard let sent = try reading.write(edited) else { continue }
        let account: Comment = "\(reading.account)\nwritten \(edited.text)\nsent \(sent.text)"
        let isDeletion = !edited.text.contains(Self.marker)
        #expect(sent.text.contains(Self.marker) != isDeletion, account)
        // What the app deletes may have been filled in.
        #expect(((isDeletion ? 0 : 1)...1).contains(distance(reading.stored, sent)), account)
      }
    }
  }

  @Test func anyWriteStaysJSONAndKeepsWhatTheAppSet() throws {
    var earlier = JSONNode.null
    try forEachReading(in: .repair) { reading, random in
      defer { earlier = reading.shown }
      let places = pointers(in: reading.stored) + pointers(in: reading.shown) + ["/-"]
      let operations = (0..<4).map { _ in
        JSONNode.object([
          "op": .string(random.pick(["add", "remove", "replace", "move", "copy", "test"])),
          "path": .string(random.pick(places)), "from": .string(random.pick(places)),
          "value": random.pick([.null, earlier, reading.shown] + (reading.shown.members?.map(\.value) ?? [])),
        ])
      }
      let own = JSONNode.object(["op": .string("add"), "path": .string("/new"), "value": .string(Self.marker)])
      let others = edits(of: earlier).filter { $0.text.contains(Self.marker) }
      for write in others.prefix(2) + [.array(operations + [own])] {
        for kind in [Write.Kind.whole, .partial, .mergePatch] {
          let sent = try reading.send(write, kind)
          #expect(sent?.text.contains(Self.marker) != false, "\(reading.account)\nwritten \(write.text)")
        }
      }
    }
  }

  private func pointers(in node: JSONNode) -> [String] {
    let children = node.members?.map { ($0.key, $0.value) } ?? node.items?.enumerated().map { ("\($0)", $1) } ?? []
    return [""] + children.flatMap { key, child in pointers(in: child).map { "/\(key)\($0)" } }
  }

  /// Every way to add a member or an item, and to change or delete a member. An edited item without an id is a new one.
  private func edits(of node: JSONNode) -> [JSONNode] {
    let new = JSONNode.string(Self.marker)
    if let items = node.items { return (0...items.count).map { .array(Array(items[..<$0] + [new] + items[$0...])) } }
    guard let members = node.members else { return [] }
    var results = [members + [JSONNode.Member("new", new)]]
    for (index, member) in members.enumerated() {
      let (before, after) = (Array(members[..<index]), Array(members[(index + 1)...]))
      results +=
        (edits(of: member.value) + [new]).map { before + [JSONNode.Member(member.key, $0)] + after } + [before + after]
    }
    return results.map { JSONNode(.object($0)) }
  }

  /// How many values were added, deleted or replaced.
  private func distance(_ before: JSONNode, _ after: JSONNode) -> Int {
    guard before.text != after.text else { return 0 }
    if let first = before.members, let second = after.members {
      return Set((first + second).map(\.key)).reduce(0) { total, key in
        guard let old = before[key], let new = after[key] else { return total + 1 }
        return total + distance(old, new)
      }
    }
    guard let first = before.items, let second = after.items else { return 1 }
    if first.count == second.count { return zip(first, second).map(distance).reduce(0, +) }
    return second.map(\.text).difference(from: first.map(\.text)).count
  }
}
