import Testing

@testable import WinnowEngine

/// An app that changes a board of cards in several ways and saves it. The model knows which card is which, and so what
/// the server must store.
struct SavingAppTests {
  enum Change: CaseIterable { case edit, add, delete, reorder, move }

  private struct Card {
    let id: Int?
    var title: Int
    var size: Int
    /// A member that the contract drops, and one in an object inside the card.
    let hidden: (own: Int?, owners: Int?)
    /// The contract rejects the whole card.
    let isBroken: Bool

    func text(asStored: Bool) -> String {
      func member(_ key: String, _ value: Int?) -> String { value.map { #","\#(key)":\#($0)"# } ?? "" }
      let (own, owners) = asStored ? hidden : (nil, nil)
      return #"{"size":\#(isBroken ? 0 : size),"title":\#(title)\#(member("id", id))\#(member("n", own)),"#
        + #""owner":{"name":1\#(member("n", owners))}}"#
    }
  }

  private struct Board {
    var lists: [[Card]] = [[], [], []]
    var random: SeededGenerator
    private let hasIDs: Bool
    /// Whether two cards may look the same.
    private let hasTwins: Bool
    private var count = 0

    init(seed: UInt64, hasIDs: Bool, hasTwins: Bool) {
      (random, self.hasIDs, self.hasTwins) = (SeededGenerator(seed: seed), hasIDs, hasTwins)
      for index in lists.indices { lists[index] = (0...number(5)).map { _ in card(isStored: true) } }
    }

    mutating func apply(_ change: Change) {
      let (from, to) = (number(3), number(3))
      guard change != .add else { return lists[to].insert(card(isStored: false), at: number(lists[to].count + 1)) }
      guard let index = lists[from].indices.randomElement(using: &random), !lists[from][index].isBroken else { return }
      switch change {
      case .edit where number(2) == 0: lists[from][index].size += 10
      case .edit: lists[from][index].title += 1000
      case .delete, .add: lists[from].remove(at: index)
      case .reorder, .move:
        let (card, to) = (lists[from].remove(at: index), change == .move ? to : from)
        lists[to].insert(card, at: number(lists[to].count + 1))
      }
    }

    func text(asStored: Bool) -> String {
      let members = lists.enumerated().map { index, cards in
        let items = cards.filter { asStored || !$0.isBroken }.map { $0.text(asStored: asStored) }
        return #""l\#(index)":[\#(items.joined(separator: ","))]"#
      }
      return "{\(members.joined(separator: ","))}"
    }

    private mutating func number(_ limit: Int) -> Int { Int.random(in: 0..<limit, using: &random) }

    private mutating func card(isStored: Bool) -> Card {
      count += 1
      func hidden(_ base: Int) -> Int? { isStored && number(2) == 0 ? base + count : nil }
      return Card(
        id: hasIDs && (isStored || number(2) == 0) ? count : nil, title: hasTwins && isStored ? number(2) : 2 + count,
        size: 1 + number(2), hidden: (hidden(100), hidden(200)), isBroken: isStored && number(6) == 0)
    }
  }

  private static let saves: UInt64 = 400
  private let contract: Contract
  private let filter = Filter()

  init() throws {
    let hides = #""n":{"maximum":5}"#
    contract = try Contract.compile(
      #"{"additionalProperties":{"items":{"required":["size"],"properties":{"#
        + #""size":{"minimum":1},\#(hides),"owner":{"properties":{\#(hides)}}}}}}"#)
  }

  /// Requires that each save stores what the model says or is refused, and counts the refusals.
  private func refusals(of changes: [Change], hasIDs: Bool, hasTwins: Bool = false) throws -> Int {
    try (0..<Self.saves).count { seed in
      var board = Board(seed: seed, hasIDs: hasIDs, hasTwins: hasTwins)
      let stored = board.text(asStored: true)
      for _ in 0...seed % 5 { board.apply(board.random.pick(changes)) }
      var sent = Array(board.text(asStored: false).utf8)
      switch filter.writeBack(Write(sent, .whole), over: Array(stored.utf8), contract: contract, options: .strict) {
      case .conflict: return true
      case .changed(let bytes, _): sent = bytes
      case .unchanged, .unsafe: break
      }
      let found = try JSONNode(json: sent, file: "sent").members?.map { $0.value.items?.map(\.text) ?? [] } ?? []
      let expected = board.lists.map { $0.map { $0.text(asStored: true) } }
      // A hidden card follows its neighbour, and twins cannot be told apart, so only the others' order is known.
      let account: Comment = "seed \(seed) over \(stored)"
      #expect(found.map { $0.sorted() } == expected.map { $0.sorted() }, account)
      let isShown = { (card: String) in !card.hasPrefix(#"{"size":0"#) }
      #expect(hasTwins || found.map { $0.filter(isShown) } == expected.map { $0.filter(isShown) }, account)
      return false
    }
  }

  @Test(arguments: [Change.add, .delete, .reorder], [false, true])
  func oneKindOfChangeToAListIsNeverRefused(change: Change, hasIDs: Bool) throws {
    #expect(try refusals(of: [change], hasIDs: hasIDs) == 0)
  }

  @Test(arguments: [[Change.edit], [.edit, .add, .reorder], [.edit, .delete, .reorder]])
  func editsOfCardsWithIDsAreNeverRefused(changes: [Change]) throws {
    #expect(try refusals(of: changes, hasIDs: true, hasTwins: true) == 0)
  }

  @Test(arguments: [false, true]) func anySaveIsRightOrRefused(hasIDs: Bool) throws {
    let count = try refusals(of: Change.allCases, hasIDs: hasIDs)
    print("\(count) of \(Self.saves) saves \(hasIDs ? "with" : "without") ids were refused")
    #expect((1..<Int(Self.saves) * 3 / 4).contains(count))
  }

  @Test(arguments: [Change.delete, .reorder, .edit]) func twinsAreRightOrRefused(change: Change) throws {
    #expect((try refusals(of: [change], hasIDs: false, hasTwins: true) == 0) == (change == .reorder))
  }
}
