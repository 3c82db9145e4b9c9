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
  private func sent(_ write: String, over stored: String, _ kind: Write.Kind = .whole, under own: Contract? = nil)
    -> String
  {
    let (body, stored) = (Array(write.replacing("'", with: "\"").utf8), Array(stored.replacing("'", with: "\"").utf8))
    return
      switch filter.writeBack(Write(body, kind), over: stored, contract: own ?? contract, options: FilterOptions())
    {
    case .unchanged: write
    case .changed(let bytes, _): String(decoding: bytes, as: UTF8.self).replacing("\"", with: "'")
    case .conflict(let conflict): "\(conflict.cause) at \(conflict.place)"
    case .unsafe(let obstacle): "\(obstacle)"
    }
  }

  private func hidingAll(_ body: String) -> String { body.replacing(/,'n':\d+|'n':\d+,?/, with: "") }

  /// Each is what is stored, and what must be stored once the app has written that without its hidden members.
  @Test(arguments: [
    // By an identity, or by being equal.
    ("[{'id':1,'q':1,'n':8},{'id':2,'q':2,'n':9}]", "[{'id':2,'q':1,'n':9},{'id':3},{'id':1,'q':2,'n':8}]"),
    ("[{'_ID':1,'q':1,'n':8}]", "[{'q':1},{'_ID':1,'q':2,'n':8}]"),
    ("[{'t':1,'n':8},{'t':2,'n':9}]", "[{'t':2,'n':9},{'t':3},{'t':1,'n':8}]"),
    ("[{'t':1,'n':8},{'t':1,'n':9}]", "[{'t':1,'n':8},{'t':2},{'t':1,'n':9}]"),
    ("[{'t':1,'n':8},{'t':1,'n':8}]", "[{'t':1,'n':8}]"),
    ("{'o':{'id':1,'t':1,'n':9}}", "{'o':{'id':1,'t':2,'n':9}}"),
    ("{'o':{'t':1,'p':{'id':1,'n':9}}}", "{'o':{'t':2,'p':{'id':1,'n':9}}}"),
    // Deleted, or replaced by another thing.
    ("[{'t':1,'n':8},{'t':2,'n':9}]", "[{'t':2,'n':9}]"), ("{'id':1,'owner':{'n':9}}", "{'id':1}"),
    ("[{'id':1,'q':1,'n':8}]", "[{'id':2,'q':1}]"), ("{'o':{'id':1,'n':9}}", "{'o':{'id':2}}"),
    ("{'a':[{'id':1,'n':9}],'b':[{'id':1}]}", "{'a':[],'b':[{'id':1},{'id':2}]}"),
    ("[{'id':'a','_id':'k','n':9}]", "[{'_id':'k','n':9}]"),
    // Copied.
    ("{'a':[{'t':1,'n':9}],'b':[]}", "{'a':[{'t':1,'n':9}],'b':[{'t':1}]}"),
    // Envelopes.
    ("{'ok':true,'task':{'id':7,'t':1,'n':9}}", "{'id':7,'t':2,'n':9}"), ("{'id':7,'n':9}", "{'task':{'id':7,'n':9}}"),
    ("[{'id':7,'n':9}]", "{'id':7,'n':9}"), ("{'data':{'id':1,'n':9}}", "{'data':{'id':1,'n':9,'x':1}}"),
    ("{'id':1,'t':1,'n':8,'parent':{'id':2,'t':2,'n':9}}", "{'t':3,'n':8}"),
  ])
  func aHiddenMemberStaysWithItsOwner(stored: String, expected: String) {
    #expect(sent(hidingAll(expected), over: stored) == expected)
  }

  @Test(arguments: [
    ("[{'name':'Ann','n':8}]", "[{'name':'Bob'}]", "unpaired at /0"),
    ("[{'id':1,'n':8}]", "[{'name':'b'}]", "unpaired at /0"),
    ("[{'id':1,'t':1,'n':8},{'id':1,'t':2}]", "[{'id':1,'t':3}]", "unpaired at /0"),
    ("{'o':{'t':1,'n':9}}", "{'o':{'t':2}}", "unpaired at /o"),
    ("{'o':{'id':1,'n':9}}", "{'p':{'id':1}}", "envelope at "),
    ("{'id':5,'o':{'t':1,'n':9}}", "{'id':5,'p':1}", "unpaired at /o"),
    ("{'a':[{'t':1,'n':9}],'b':[]}", "{'a':[],'b':[{'t':1}]}", "unpaired at /a/0"),
    ("{'a':[{'id':1,'n':9}],'b':[]}", "{'a':[],'b':[{'id':1}]}", "unpaired at /a/0"),
    ("[{'id':1,'l':[{'id':7,'n':9}]}]", "[{'id':2,'l':[{'id':7}]}]", "unpaired at /0/l/0"),
    ("[{'id':'a','_id':'k','n':9}]", "[{'id':'a','_id':'other'}]", "unpaired at /0"),
    ("{'l':[{'id':5,'n':9}],'host':{'t':1}}", "{'l':[],'host':{'id':5}}", "unpaired at /l/0"),
    ("{'id':1,'a':{'t':1,'n':9},'b':{'t':2}}", "{'id':1,'b':{'t':1}}", "unpaired at /a"),
    ("{'slug':1,'n':8,'author':{'id':1,'n':9}}", "{'id':1,'slug':1}", "envelope at "),
    ("[{'t':1,'n':8},{'t':1,'n':9}]", "[{'t':1}]", "equalItems at /0"),
    ("[{'t':1,'n':8},{'t':1}]", "[{'t':1},{'t':1},{'t':1}]", "equalItems at /0"),
    ("{'task':{'t':1,'n':9}}", "{'x':1}", "envelope at "), ("{'t':1,'n':9}", "{'task':{'x':1}}", "envelope at "),
    ("{'s':'a','data':{'s':'b','n':9}}", "{'s':'c'}", "envelope at "),
  ])
  func doubtRefusesOnlyIfDataIsHidden(stored: String, write: String, conflict: String) {
    #expect(sent(write, over: stored) == conflict)
    #expect(sent(write, over: stored.replacing(/'n':\d/, with: #"'k':'x\by'"#)) == write)
  }

  @Test(arguments: [
    ("code", "[{'code':1,'t':1,'n':8},{'code':2,'n':9}]", "[{'code':2,'n':9},{'code':3},{'code':1,'t':2,'n':8}]"),
    ("code", "{'o':{'code':1,'t':1,'n':8}}", "{'o':{'code':1,'t':2,'n':8}}"),
    ("code", "{'o':{'code':1,'n':8}}", "{'o':{'code':2}}"),
    ("place", "[{'t':1,'n':8},{'t':2,'n':9}]", "[{'t':3,'n':8},{'t':4,'n':9},{'t':5}]"),
    ("place", "{'o':{'t':1,'n':8}}", "{'o':{'t':2,'n':8}}"),
  ])
  func theContractMayNameAnIdentity(sameBy: String, stored: String, expected: String) throws {
    let thing = #"{"properties":{"n":{"maximum":5}},"x-winnow":{"sameBy":"\#(sameBy)"}}"#
    let contract = try Contract.compile(#"{"items":\#(thing),"properties":{"o":\#(thing)}}"#)
    #expect(sent(hidingAll(expected), over: stored, under: contract) == expected)
  }

  @Test(arguments: [
    ("{'data':{'task':{'id':7,'n':9}}}", "{'id':7,'n':null}"),
    ("{'data':[{'id':7,'l':[{'n':9}]}]}", "{'id':7,'l':[{}]}"),
    ("{'id':7,'l':[{'n':9}]}", "{'id':7,'task':{'l':[{}]}}"), ("{'id':7,'n':9}", "{'data':{'task':{'n':null}}}"),
    ("{'data':{'id':7,'n':9}}", "[{'op':'add','path':'/n','value':null}]"),
    ("{'data':{'task':{'l':[{'n':9}]}}}", "[{'op':'replace','path':'/l','value':[{}]}]"),
  ])
  func aPatchThatMayMeanAnotherLevelIsRefused(stored: String, write: String) {
    #expect(sent(write, over: stored, .partial) == "envelope at ")
  }

  @Test func anEditedIdentityLosesNothing() throws {
    let (item, stored) = (#""properties":{"n":{"maximum":5}}"#, "[{'id':5,'mail':'a','n':9}]")
    let unique = try Contract.compile(#"{"items":{\#(item)},"x-winnow":{"uniqueBy":"mail"}}"#)
    #expect(sent("[{'id':5,'mail':'b'}]", over: stored, under: unique) == "[{'id':5,'mail':'b','n':9}]")
    let named = try Contract.compile(#"{"items":{\#(item),"x-winnow":{"sameBy":"mail"}}}"#)
    #expect(sent("[{'id':5,'mail':'b'}]", over: stored, under: named) == "unpaired at /0")
  }

  @Test func aPOSTIsAPatchOfTheSameThing() {
    let stored = "{'id':1,'l':[{'t':1,'n':9}],'n':8}"
    #expect(sent("{'l':[{'t':1},{}]}", over: stored, .post) == "{'l':[{'t':1,'n':9},{}]}")
    for write in ["{'id':2,'l':[{'t':1}]}", "[{'t':1}]"] { #expect(sent(write, over: stored, .post) == write) }
  }

  @Test func aJSONPatchThatMovesByRemovingAndAddingIsRefused() {
    let stored = "{'a':[{'t':1,'n':9}],'b':[]}"
    let patch = "[{'op':'remove','path':'/a/0'},{'op':'add','path':'/b/-','value':{'t':1}}]"
    #expect(sent(patch, over: stored, .partial) == "unpaired at /a/0")
    let move = "[{'op':'move','from':'/a/0','path':'/b/-'}]"
    #expect(sent(move, over: stored, .partial) == move)
  }

  /// Work that grew faster than the bodies would run out of its budget.
  @Test func longListsAreEditedAndReorderedWithinTheBudget() {
    func list(_ ids: some Sequence<Int>, _ value: Int) -> String {
      "[" + ids.map { "{'id':\($0),'t':\(value),'n':\(100 + $0)}" }.joined(separator: ",") + "]"
    }
    let expected = list((1..<5000).reversed(), 2)
    #expect(sent(hidingAll(expected), over: list(0..<5000, 1)) == expected)
  }
}
