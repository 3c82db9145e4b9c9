import Testing

@testable import WinnowEngine

/// Which written value a hidden member goes back to. In these bodies `'` stands for `"`, and every `n` is hidden.
struct WriteBackPairingTests {
  private let contract: Contract
  private let filter = Filter()

  init() throws {
    contract = try Contract.compile(
      ##"{"properties":{"n":{"maximum":5}},"additionalProperties":{"$ref":"#"},"items":{"$ref":"#"}}"##)
  }

  /// What the upstream gets, or why it gets nothing.
  private func sent(_ write: String, over stored: String, _ kind: Write.Kind = .whole) -> String {
    let (body, stored) = (Array(write.replacing("'", with: "\"").utf8), Array(stored.replacing("'", with: "\"").utf8))
    return switch filter.writeBack(Write(body, kind), over: stored, contract: contract, options: FilterOptions()) {
    case .unchanged: write
    case .changed(let bytes, _): String(decoding: bytes, as: UTF8.self).replacing("\"", with: "'")
    case .conflict(let conflict): "\(conflict.cause)"
    case .unsafe(let obstacle): "\(obstacle)"
    }
  }

  private func hidingAll(_ body: String) -> String { body.replacing(/,'n':\d+|'n':\d+,?/, with: "") }

  /// Each is what is stored, and what must be stored once the app has written that without its hidden members.
  @Test(arguments: [
    ("[{'t':1,'u':1,'v':1,'n':9}]", "[{'t':2,'u':1,'v':1,'n':9},{'t':3}]"),
    ("[{'what':'milk','qty':1,'n':9}]", "[{'what':'milk','qty':2,'n':9},{'what':'egg','qty':1}]"),
    ("[{'what':'milk','qty':1,'n':9}]", "[{'what':'egg','qty':1},{'what':'milk','qty':2,'n':9}]"),
    ("[{'name':'a','on':true,'n':8},{'name':'b','on':true,'n':9}]", "[{'name':'b','on':false,'n':9}]"),
    ("[{'name':'a','x':1,'y':1,'n':8},{'name':'b'}]", "[{'name':'b'},{'name':'c'},{'name':'a','x':2,'y':2,'n':8}]"),
    ("[{'name':'a','q':1,'n':8},{'name':'b','q':2,'n':9}]", "[{'name':'b','q':1,'n':9},{'name':'a','q':2,'n':8}]"),
    (
      "[{'w':'a','q':1,'p':10,'n':8},{'w':'b','q':2,'p':20,'n':9}]",
      "[{'w':'a','q':2,'p':20,'n':8},{'w':'b','q':3,'p':30,'n':9}]"
    ),
    (
      "[{'name':'a','q':1,'n':8},{'name':'b','q':1}]",
      "[{'name':'z','q':1,'n':8},{'name':'b','q':1},{'name':'c','q':1}]"
    ),
    ("[{'t':1,'u':1,'n':8},{'t':1,'u':1,'n':9}]", "[{'t':2,'u':1,'n':8},{'t':1,'u':1,'n':9},{'z':0}]"),
    ("[{'node':{'id':1,'q':1,'n':9}}]", "[{'node':{'id':2,'q':5}},{'node':{'id':1,'q':2,'n':9}}]"),
    (
      "[{'x':1,'y':5},{'x':1,'y':6,'n':8},{'x':2,'y':7,'n':9},{'x':2,'y':8}]",
      "[{'x':1,'y':5},{'x':1,'y':7,'n':8},{'x':2,'y':9,'n':9},{'x':2,'y':8}]"
    ),
    (
      "[{'k':1,'d':{'x':1,'y':1},'n':8},{'k':1,'d':{'x':2,'y':2},'n':9}]",
      "[{'k':1,'d':{'x':2,'y':3},'n':9},{'k':1,'d':{'x':1,'y':4},'n':8}]"
    ),
    // Deleted, and another added.
    ("[{'name':'a','on':true,'q':1,'n':8},{'name':'b'}]", "[{'name':'b'},{'name':'c','on':true,'q':1}]"),
    ("[{'name':'a','q':1,'n':8}]", "[{'name':'b','q':2},{'name':'c','q':3}]"),
    ("[{'id':1,'on':true,'q':1,'n':8}]", "[{'name':'b','on':true,'q':2},{'id':2,'on':true,'q':1}]"),
    // Moved.
    ("{'a':[{'t':1,'n':9}],'b':[]}", "{'a':[],'b':[{'t':1,'n':9}]}"),
    ("{'a':[{'id':1,'title':'x','s':1,'p':1,'n':9}]}", "{'a':[],'b':[{'id':1,'title':'x','s':2,'p':2,'n':9}]}"),
    ("{'a':[{'title':'x','status':'a','n':9}],'b':null}", "{'a':[],'b':[{'title':'x','status':'b','n':9}]}"),
    (
      "{'a':[{'w':'x','q':1,'n':8}],'b':[{'w':'y','q':1,'n':9}]}",
      "{'a':[{'w':'y','q':1,'n':9}],'b':[{'w':'x','q':1,'n':8}]}"
    ),
    ("{'a':[{'w':'x','q':1}],'b':[{'w':'y','q':1,'n':9}]}", "{'a':[{'w':'y','q':1,'n':9}],'b':[]}"),
    ("[{'id':1,'l':[{'t':1,'n':9}]},{'id':2,'l':[]}]", "[{'id':2,'l':[{'t':1,'n':9}]}]"),
    ("[{'id':1,'l':[{'id':7,'n':9}]}]", "[{'id':2,'l':[{'id':7,'n':9}]}]"),
    ("{'a':[{'id':1,'l':[{'t':1,'n':9}],'n':8}],'b':[]}", "{'a':[],'b':[{'id':1,'l':[{'t':1,'n':9}],'n':8}]}"),
    ("{'queue':[{'id':1,'n':9}],'now':{'id':2,'n':8}}", "{'queue':[{'id':2,'n':8}],'now':{'id':1,'n':9}}"),
    // Not moved.
    ("{'a':[{'id':1,'n':9}],'b':[{'id':1}]}", "{'a':[],'b':[{'id':1},{'id':2}]}"),
    ("{'a':[{'id':1,'body':'x','n':9}],'b':[]}", "{'a':[],'b':[{'id':1,'color':'red'}]}"),
    ("{'a':[{'t':1,'n':9}],'b':[]}", "{'a':[{'t':1,'n':9}],'b':[{'t':1}]}"),
    ("[{'id':1,'l':[{'t':1,'n':9}],'o':{'t':2,'n':9}}]", "[{'id':2,'l':[{'t':1}],'o':{'t':2}}]"),
    // Envelopes.
    ("{'status':'ok','data':{'status':'a','t':1,'n':9}}", "{'status':'b','n':9}"),
    ("{'status':'ok','task':{'status':'a','n':9}}", "{'status':'b','n':9}"),
    ("{'s':'ok','data':{'s':'a','n':9}}", "{'s':'a','n':9}"),
    ("{'data':{'data':{'x':1},'n':9}}", "{'data':{'x':2},'n':9}"),
    ("{'data':{'t':1,'n':9}}", "{'n':9,'x':1}"), ("{'ok':true,'task':{'n':9}}", "{'n':9,'x':1}"),
    ("{'t':1,'n':9}", "{'data':{'n':9,'x':1}}"), ("{'result':{'n':9}}", "{'data':{'n':9,'x':1}}"),
    ("{'task':{'t':1,'n':9}}", "{'data':{'t':2,'n':9}}"), ("{'task':{'t':1,'n':9}}", "{'todo':{'t':1,'n':9}}"),
    ("{'task':{'t':1,'n':9},'user':{'u':1,'n':8}}", "{'data':{'t':2,'n':9}}"),
    ("{'id':'r1','task':{'id':7,'n':9}}", "{'id':7,'n':9}"), ("{'took':3,'data':{'n':9}}", "{'n':9,'x':1}"),
    // No envelopes.
    ("{'name':'a','owner':{'name':'b','n':9}}", "{'name':'c'}"), ("{'owner':{'n':9}}", "{}"),
    ("{'status':'open','owner':{'status':'away','n':9}}", "{'status':'done'}"),
    ("{'t':1,'data':{'x':1,'n':9}}", "{'t':2}"),
    ("{'id':1,'name':'a','owner':{'id':4,'name':'b','n':9}}", "{'name':'c'}"),
    ("{'id':1,'name':'a','owner':{'id':4,'n':9}}", "{'ownerId':5}"),
    ("{'id':1,'t':1,'n':8,'parent':{'id':2,'t':2,'n':9}}", "{'t':3,'n':8}"),
    ("{'t':1,'n':8,'owner':{'t':1,'n':9}}", "{'data':{'t':1,'n':8}}"),
  ])
  func aHiddenMemberStaysWithItsOwner(stored: String, expected: String) {
    #expect(sent(hidingAll(expected), over: stored) == expected)
  }

  @Test(arguments: [
    ("[{'x':1,'y':5,'n':8},{'x':2,'y':6}]", "[{'x':1,'y':6}]", "unclearItem"),
    ("[{'name':'a','q':1,'n':8}]", "[{'name':'b','q':1},{'name':'c','q':1}]", "unclearItem"),
    ("{'a':[{'t':1,'n':8}],'b':[{'t':1,'n':9}]}", "{'a':[],'b':[],'c':[{'t':1}]}", "unclearItem"),
    ("{'a':[{'id':1,'w':'x','n':9}],'b':[]}", "{'a':[],'b':[{'id':1,'w':'y'}]}", "unclearItem"),
    ("{'task':{'t':1,'n':9}}", "{'x':1}", "unclearEnvelope"), ("{'t':1,'n':9}", "{'task':{'x':1}}", "unclearEnvelope"),
    ("{'s':'a','took':3,'task':{'s':'b','n':9}}", "{'s':'c'}", "unclearEnvelope"),
    ("{'s':'a','data':{'s':'b','n':9}}", "{'s':'c'}", "unclearEnvelope"),
  ])
  func doubtRefusesOnlyIfDataIsHidden(stored: String, write: String, obstacle: String) {
    #expect(sent(write, over: stored) == obstacle)
    #expect(sent(write, over: stored.replacing(/'n':\d/, with: #"'k':'x\by'"#)) == write)
  }

  @Test func aJSONPatchMayMoveByRemovingAndAdding() {
    let patch = "[{'op':'remove','path':'/a/0'},{'op':'add','path':'/b/-','value':{'t':1,'n':9}}]"
    #expect(sent(hidingAll(patch), over: "{'a':[{'t':1,'n':9}],'b':[]}", .partial) == patch)
  }

  private struct Card {
    var title: Int
    var isDone: Bool
    var size: Int
    var hidden: Int?

    func text(key: String) -> String {
      "{'\(key)':'card \(title)','done':\(isDone),'size':\(size)" + (hidden.map { ",'n':\($0)}" } ?? "}")
    }
  }

  private func board(_ lists: [[Card]], key: String) -> String {
    let members = lists.enumerated().map { "'l\($0)':[" + $1.map { $0.text(key: key) }.joined(separator: ",") + "]" }
    return "{" + members.joined(separator: ",") + "}"
  }

  /// A new card in a deleted one's very place is taken for an edit, so a write either adds or deletes.
  @Test(arguments: ["title", "what"]) func cardsKeepWhatTheyHideThroughEditsAndMoves(key: String) {
    var refusals = 0
    for seed: UInt64 in 0..<300 {
      var random = SeededGenerator(seed: seed)
      var count = 0
      func card(mayHide: Bool) -> Card {
        count += 1
        return Card(
          title: count, isDone: .random(using: &random), size: .random(in: 1...3, using: &random),
          hidden: mayHide && .random(using: &random) ? 100 + count : nil)
      }
      var lists = (0..<3).map { _ in (0..<Int.random(in: 1...6, using: &random)).map { _ in card(mayHide: true) } }
      let stored = board(lists, key: key)
      var edited: Set<Int> = []
      for _ in 0..<4 {
        let (from, to) = (Int.random(in: 0..<3, using: &random), Int.random(in: 0..<3, using: &random))
        guard let index = lists[from].indices.randomElement(using: &random) else { continue }
        switch Int.random(in: 0..<3, using: &random) {
        case 0: if edited.insert(lists[from][index].title).inserted { lists[from][index].isDone.toggle() }
        case 1:
          let moved = lists[from].remove(at: index)
          lists[to].insert(moved, at: .random(in: 0...lists[to].count, using: &random))
        case _ where seed % 2 == 0: lists[from].remove(at: index)
        default: lists[from].insert(card(mayHide: false), at: index)
        }
      }
      let expected = board(lists, key: key)
      let found = sent(hidingAll(expected), over: stored)
      if found == "unclearItem" { refusals += 1 } else { #expect(found == expected, "seed \(seed) over \(stored)") }
    }
    #expect(refusals <= 3)
  }

  /// Work that grew faster than the bodies would run out of its budget.
  @Test func longListsAreEditedAndMovedWithinTheBudget() {
    let cards = (0..<3000).map { Card(title: $0, isDone: false, size: 1, hidden: 100 + $0) }
    let done = cards.map { Card(title: $0.title, isDone: true, size: 1, hidden: $0.hidden) }
    let expected = board([done[1..<1500].reversed(), Array(done[1500...])], key: "what")
    #expect(sent(hidingAll(expected), over: board([cards, []], key: "what")) == expected)
  }
}
