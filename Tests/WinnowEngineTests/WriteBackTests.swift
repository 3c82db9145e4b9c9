import Testing
import WinnowContracts

@testable import WinnowEngine

/// What the upstream gets for a write. In these bodies `'` stands for `"`.
struct WriteBackTests {
  private static let schema = """
    {'$ref':'#/$defs/task','$defs':{'task':{'properties':{
      'id':{'type':'integer'},'n':{'type':'integer','maximum':5},'owner':{'$ref':'#/$defs/task'},
      'data':{'$ref':'#/$defs/task'},'tags':{'type':'array','items':{'enum':['a','b','c']}},
      'set':{'uniqueItems':true},'rows':{'type':'array','items':{'$ref':'#/$defs/task','type':'object','required':['t']}},
      'skus':{'items':{'$ref':'#/$defs/task'},'x-winnow':{'uniqueBy':'sku'}},'grid':{'items':{'items':{'enum':['a','b']}}},
      'due':{'required':['at'],'properties':{'at':{'type':['integer','null']}}},
      'filled':{'required':['a','b'],'properties':{'a':{'type':'integer','default':1},'b':{'default':2}}},
      'lists':{'required':['l'],'properties':{'l':{'type':'array'}}},
      'meta':{'$ref':'#/$defs/task','type':'object'},'top':{'maxItems':1,'x-winnow':{'onInvalid':'truncate'}},
      'some':{'items':{'type':'string'},'maxItems':1,'default':[],'x-winnow':{'onInvalid':'default'}},
      'spot':{'maxProperties':2,'default':{'x':0,'y':0},'x-winnow':{'onInvalid':'default'}},
      'state':{'enum':['open','unknown']},'at':{'type':'string','format':'date-time'}}}}}
    """

  private func json(_ text: String) -> String { text.replacing("'", with: "\"") }

  private func outcome(
    _ stored: String, _ write: String, _ kind: Write.Kind = .whole, contract: Contract? = nil, request: String? = nil,
    _ options: FilterOptions = .strict
  ) throws -> WriteBack {
    let schema = try request.map { text in
      let node = try JSONNode(text: json(text))
      let compiler = SchemaCompiler(openAPI: true, forRequests: true) { _ in node }
      return SchemaView(try compiler.contract(at: "file:///schema.json"))
    }
    return Filter().writeBack(
      Write(Array(json(write).utf8), kind, schema: schema), over: Array(json(stored).utf8),
      contract: try contract ?? .compile(json(Self.schema)), options: options)
  }

  /// `expected` is nil for the write as it is.
  private func check(
    _ stored: String, _ write: String, _ expected: String?, _ kind: Write.Kind = .whole, contract: Contract? = nil,
    request: String? = nil, options: FilterOptions = .strict, sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let found: String? =
      switch try outcome(stored, write, kind, contract: contract, request: request, options) {
      case .unchanged: nil
      case .changed(let bytes, _): String(decoding: bytes, as: UTF8.self)
      case .conflict(let conflict): "\(conflict.cause) at \(conflict.place)"
      case .unsafe(let obstacle): "\(obstacle)"
      }
    #expect(found == expected.map(json), sourceLocation: sourceLocation)
  }

  @Test func theAppsBytesStayAsTheyAre() throws {
    try check(
      "{'id':'1','n':9,'x':1}", "\u{FEFF} {\n 'x' : 1.50e0,\t'\\u0069d' : 1.0 , 'y':'\\u202e'\n}\n",
      "\u{FEFF} {\n 'x' : 1.50e0,\t'\\u0069d' : '1','n':9 , 'y':'\\u202e'\n}\n")
    #expect(try outcome("{'id':'1','n':9}", "{'id':1}") == .changed(Array(json("{'id':'1','n':9}").utf8), restored: 2))
    try check("{'id':'1'}", "{'id':2}", nil)
    try check("{'id':'1'}", "{}", nil)
    try check("{'id':1}", "{'id':1}", nil)
    try check("{'n':9}", "{'n':", nil)
    try check("{'n':9", "{}", nil)
  }

  @Test func aDroppedMemberComesBack() throws {
    try check("{'n':9,'id':'x'}", "{ }", "{'n':9,'id':'x' }")
    try check("{'n':9,'x':1}", "{'x':2}", "{'n':9,'x':2}")
    try check("{'n':9}", "{'n':null}", "{'n':9}")
    try check("{'n':9}", "{'n':1}", nil)
    try check("{'owner':{'n':9}}", "{'owner':null}", nil)
    try check("{'due':{'at':'soon'}}", "{'due':{'at':null}}", "{'due':{'at':'soon'}}")
    try check("{'due':{'at':'soon'}}", "{'due':{}}", "{'due':{'at':'soon'}}")
  }

  @Test func anotherThingInheritsNothing() throws {
    try check("{'owner':{'id':1,'n':9}}", "{'owner':{'id':2}}", nil)
    try check("{'rows':[{'id':1,'t':1,'u':1,'n':9}]}", "{'rows':[{'t':2,'u':1}]}", "unpaired at /rows/0")
    try check("{'rows':[{'id':1,'t':1,'u':1,'n':9}]}", "{'rows':[{'id':2,'t':1,'u':1}]}", nil)
  }

  @Test func anIDMayBeSpelledAnotherWay() throws {
    let (lower, upper) = ("e621e1f8-c36c-495a-93fc-0c247a3e6e5f", "E621E1F8-C36C-495A-93FC-0C247A3E6E5F")
    let item = "{'properties':{'n':{'maximum':5}}}"
    let contract = try Contract.compile(json("{'items':\(item),'properties':{'o':\(item)}}"))
    for (stored, written, isSame) in [
      ("'\(lower)'", "'\(upper)'", true), ("7", "'7'", true), ("'7'", "7", true), ("7", "'07'", false),
      ("'ab'", "'AB'", false),
    ] {
      for (start, end) in [("[", "]"), ("{'o':", "}")] {
        try check(
          "\(start){'id':\(stored),'n':9}\(end)", "\(start){'id':\(written)}\(end)",
          isSame ? "\(start){'id':\(written),'n':9}\(end)" : nil, contract: contract)
      }
    }
  }

  @Test func aJSONPatchLooksThroughAnEnvelopeOfAnyName() throws {
    let stored = "{'owner':{'tags':['x','a']}}"
    try check(stored, "[{'op':'remove','path':'/tags/0'}]", "shortenedList at /owner/tags", .partial)
    try check(
      stored, "[{'op':'replace','path':'/tags','value':[]}]", "[{'op':'replace','path':'/tags','value':['x']}]",
      .partial)
    try check(stored, "[{'op':'add','path':'/tags','value':['a']}]", "envelope at ", .partial)
    try check(stored, "[]", nil, .partial)
  }

  @Test func aPatchLeavesOutWhatItLeftOut() throws {
    try check("{'n':9,'owner':{'n':9}}", "{'owner':{'x':1}}", nil, .partial)
    try check("{'n':9}", "{'n':null}", "{'n':9}", .mergePatch)
    try check(
      "{'rows':[{'t':1,'owner':{'n':9}}]}", "{'rows':[{'t':1,'owner':{}}]}", "{'rows':[{'t':1,'owner':{'n':9}}]}",
      .partial)
    try check("{'lists':{'l':null}}", "{'lists':{'l':[]}}", "{'lists':{'l':null}}", .partial)
    try check("{'lists':{'l':null}}", "{'lists':{'l':[],'x':1}}", "{'lists':{'x':1}}", .mergePatch)
    try check("{'n':{'a':null},'id':null}", "{'n':null,'id':null}", "{}", .mergePatch)
  }

  @Test func lostItemsReturnToTheirPlaces() throws {
    try check("{'tags':['x','a','y','b','z']}", "{'tags':['b','c','a']}", "{'tags':['x','b','z','c','a','y']}")
    try check("{'tags':['a','y','b','z']}", "{'tags':['a']}", "{'tags':['a','y','z']}")
    try check("{'tags':['a','y','z']}", "{'tags':[]}", "{'tags':['y','z']}")
    try check("{'tags':['a','y']}", "{}", nil)
    try check("{'tags':['a','y','z']}", "{'tags':['y','a']}", "{'tags':['y','z','a']}")
    try check("{'rows':[{'id':1}]}", "{'rows':[{'id':1,'t':1}]}", "hiddenIdentity at /rows")
    try check("{'top':[1,2,3]}", "{'top':[0,1]}", "{'top':[0,1,2,3]}")
    try check("{'grid':[['a','x'],['b']]}", "{'grid':[['a','b'],['b']]}", "unpaired at /grid/0")
  }

  @Test func aDuplicateGoesWithItsItem() throws {
    try check("{'set':[1,2,1]}", "{'set':[1,2]}", "{'set':[1,2,1]}")
    try check("{'set':[1,2,1]}", "{'set':[2]}", nil)
    let skus = "{'skus':[{'sku':1,'q':1},{'sku':2},{'sku':1,'q':2}]}"
    try check(skus, "{'skus':[{'sku':2}]}", nil)
    try check(skus, "{'skus':[{'sku':1,'q':3}]}", "{'skus':[{'sku':1,'q':3},{'sku':1,'q':2}]}")
  }

  @Test func itemsCorrespond() throws {
    try check(
      "{'skus':[{'sku':1,'q':1,'n':9}]}", "{'skus':[{},{'sku':1,'q':2}]}", "{'skus':[{},{'sku':1,'q':2,'n':9}]}")
    try check(
      "{'rows':[{'id':'1','t':1,'n':9}]}", "{'rows':[{},{'id':1,'t':2}]}", "{'rows':[{},{'id':'1','t':2,'n':9}]}")
    try check(
      "{'rows':[{'t':1,'n':9},{'t':2}]}", "{'rows':[{'t':2},{},{'t':1}]}", "{'rows':[{'t':2},{},{'t':1,'n':9}]}")
  }

  @Test func keysAreRestored() throws {
    try check(#"{'a\b':1}"#, "{'a':2}", #"{'a\b':2}"#)
    try check(#"{'a\b':1}"#, "{'a':null}", #"{'a\b':null}"#, .mergePatch)
    try check(#"{'a\b':1}"#, #"{'a':2,'a\b':3}"#, nil)
    try check(#"{'a\b':1,'a':2}"#, "{'a':3}", #"{'a\b':1,'a':3}"#)
    try check(#"{'\ud800':1,'\ud801':'\udc00'}"#, "{'\u{FFFD}':'\u{FFFD}'}", #"{'\ud800':1,'\ud801':'\udc00'}"#)
    try check("{'n':8,'n':9,'a':1,'a':2}", "{'a':2}", "{'n':9,'a':2}")
  }

  @Test func whatWasFilledInIsNotStored() throws {
    try check("{'filled':{}}", "{'filled':{'a':1, 'b':2}}", "{'filled':{}}")
    try check("{'filled':{}}", "{'filled':{'a':1, 'x':0, 'b':2}}", "{'filled':{'x':0}}")
    try check("{'filled':{}}", "{'filled':{'a':3,'b':2}}", "{'filled':{'a':3}}")
    try check("{'filled':{'a':null,'b':0}}", "{'filled':{'a':1,'b':0}}", "{'filled':{'a':null,'b':0}}")
  }

  @Test(arguments: [
    "{'tags':'a'}", "{'rows':{'t':1,'n':9}}", "{'tags':{'2':'a','0':'b','5':'x'}}", #"{'meta':'{\'n\': 9}'}"#,
    "{'tags':{}}", "{'meta':[]}", "{'state':'new'}", "{'state':' OPEN'}", "{'at':'2030-01-01 10:00:00.123456+0100'}",
    "{'at':'2030-01-01T10:00:00.5Z'}", "{'x':NaN,'y':[-Infinity]}", "{'next':'http://api/x'}",
  ])
  func everyRemedyIsUndone(stored: String) throws {
    let options = FilterOptions { ($0.dates.format, $0.urlMappings) = (.seconds, [("http://api", "http://proxy")]) }
    let shown = try #require(Filtered(json(stored), try .compile(json(Self.schema)), options).output)
    #expect(shown != json(stored))
    try check(stored, shown, stored, options: options)
  }

  @Test func aRebuiltValueThatTheAppEditedKeepsWhatWasHiddenInside() throws {
    try check("{'rows':{'t':1,'n':9}}", "{'rows':[{'t':1},{'t':2}]}", "{'rows':[{'t':1,'n':9},{'t':2}]}")
    try check("{'tags':{'0':'a','5':'x'}}", "{'tags':['a','b']}", "{'tags':['a','x','b']}")
    try check(#"{'meta':'{\'id\':\'1\',\'n\':9}'}"#, "{'meta':{'id':1,'x':2}}", "{'meta':{'id':'1','n':9,'x':2}}")
  }

  @Test func aValueThatWasOnlyConvertedHidesNothing() throws {
    try check(#"{'rows':[{'t':1,'meta':'{\'id\':\'5\'}'}]}"#, "{'rows':[{'t':2,'meta':{'id':5}}]}", nil)
  }

  @Test func aModelMayRespellATimeAndLeaveOutNulls() throws {
    let stored = "{'at':'2030-01-01 10:00:00+0100'}"
    try check(stored, "{'at':'2030-01-01T09:00:00.000Z'}", stored)
    try check(stored, "{'at':'2030-01-01T10:00:00Z'}", nil)
    try check("{'rows':{'t':1,'u':null}}", "{'rows':[{'t':1}]}", "{'rows':{'t':1,'u':null}}")
    try check("{'rows':[{'t':1,'u':null,'n':9}]}", "{'rows':[{'t':0},{'t':1}]}", "{'rows':[{'t':0},{'t':1,'n':9}]}")
  }

  @Test func anEditedDefaultErasesNothing() throws {
    try check("{'some':['a','b']}", "{'some':['c']}", "{'some':['a','b','c']}")
    try check("{'some':true}", "{'some':['true','c']}", nil)
    let spot = "{'spot':{'id':1,'x':5,'y':6}}"
    try check(spot, "{'spot':{'x':1,'y':0}}", "unpaired at /spot")
  }

  @Test func rawControlCharactersAreNotSent() throws {
    try check("{'s':'a\nb','k\n':1,'n':['a\tb']}", #"{'s':'a\nb','k\n':1}"#, #"{'s':'a\nb','k\n':1,'n':['a\tb']}"#)
  }

  @Test func oneEnvelopeIsLookedThrough() throws {
    try check("{'data':{'id':1,'n':9},'x':1}", "{'id':1}", "{'id':1,'n':9}")
    try check("{'id':1,'n':9}", "{'task':{'id':1}}", "{'task':{'id':1,'n':9}}")
    try check("{'data':{'id':1,'n':9}}", "{'task':{'id':1}}", "envelope at ")
    try check("{'data':{'id':1,'n':9}}", "{'data':{'id':1}}", "{'data':{'id':1,'n':9}}")
    try check("{'o':{'t':1,'n':1},'t':1,'n':9}", "{'o':{'t':1,'n':1},'x':1}", "{'o':{'t':1,'n':1},'n':9,'x':1}")
    try check("{'tags':['a','x']}", "['a']", "unpaired at ")
    try check("{'t':1,'owner':{'t':2,'u':2,'n':9}}", "{'t':3,'u':3}", "envelope at ")
    try check("{'id':1,'n':9}", "{'parent':{'id':2,'n':null}}", nil, .partial)
  }

  @Test func theRequestsSchemaSaysWhatMayBeSent() throws {
    let request = """
      {'additionalProperties':false,'properties':{'id':{'readOnly':true},'state':{'type':'integer'},'at':{'writeOnly':true},
       'rows':{'items':{'properties':{'id':{'readOnly':true},'made':{'readOnly':true}}}}}}
      """
    try check("{'id':'x','n':9,'at':1,'tags':[]}", "{'id':null}", nil, request: request)
    try check("{'state':[]}", "{}", "{'state':[]}", request: request)
    try check("{'rows':[{'id':1,'made':1,'x':1}]}", "{'rows':[]}", "{'rows':[{'x':1}]}", request: request)
    try check("{'rows':[{'id':1,'made':1}]}", "{'rows':[{'id':2}]}", "{'rows':[{'id':1},{'id':2}]}", request: request)
  }

  @Test func writeOnlyValuesNeverReturn() throws {
    let user = "{'required':['t'],'properties':{'pin':{'writeOnly':true},'n':{'maximum':5}}}"
    let users = try Contract.compile(asOpenAPI: JSONNode(text: json("{'items':\(user)}")))
    try check("[{'t':1,'pin':1,'n':9},{'pin':2,'x':1}]", "[{'t':1}]", "[{'t':1,'n':9},{'x':1}]", contract: users)
    try check("[{'t':1,'pin':1}]", "[{'t':1,'pin':null}]", nil, contract: users)
  }

  @Test func aReshapedBodyIsRestoredOrRefused() throws {
    let contract = try Contract.compile(
      json(
        """
        {'x-winnow':{'pick':true},'properties':{'name':{'enum':['a'],'x-winnow':{'from':'strName'}},'t':{},
        'parts':{'type':'array','x-winnow':{'gather':'part{n}'}}}}
        """))
    let stored = "{'strName':'a','t':1,'other':1,'part1':'x','part2':''}"
    try check(
      stored, "{'name':'b','t':2,'parts':['x']}", "{'strName':'b','t':2,'other':1,'part1':'x','part2':''}",
      contract: contract)
    try check(stored, "{'name':'a','t':1,'parts':['x','y']}", "rebuilt at /parts", contract: contract)
    try check(
      stored, "[{'op':'replace','path':'/parts','value':['y']}]", "rebuilt at /parts", .partial, contract: contract)
    try check(
      stored, "[{'op':'remove','path':'/name'},{'op':'add','path':'/name','value':'c'}]",
      "[{'op':'remove','path':'/strName'},{'op':'add','path':'/strName','value':'c'}]", .partial, contract: contract)
    try check(
      "{'strName':1,'part1':'x'}", "{'name':'b','parts':['x']}", "{'strName':'b','part1':'x'}", contract: contract)
    let picking = try Contract.compile(json("{'properties':{'a':{'properties':{'t':{}},'x-winnow':{'pick':true}}}}"))
    // The app never saw the id, so it cannot mean another thing by it.
    try check("{'a':{'id':6,'t':1,'s':2}}", "{'a':{'id':9,'s':null}}", "unpaired at /a", .partial, contract: picking)
  }

  @Test func aJSONPatchIsFollowedThroughWhatWasShown() throws {
    let stored =
      #"{'id':'1','n':9,'k\b':1,'tags':['x','a'],'rows':[{'t':0},{'t':1,'n':9,'tags':['x','a']}],'filled':{},"#
      + "'skus':[{'tags':'a'}]}"
    func patch(_ operations: String...) -> String {
      let objects = operations.map { operation in
        let parts = operation.split(separator: " ")
        let member = ["move", "copy"].contains(parts[0]) ? "from" : "value"
        return "{'op':'\(parts[0])','path':'\(parts[1])'" + (parts.count > 2 ? ",'\(member)':\(parts[2])}" : "}")
      }
      return "[" + objects.joined(separator: ",") + "]"
    }
    for (write, expected) in [
      (patch("add /tags/- 'b'", "replace /rows/1/t 2", "remove /rows/0", "replace /rows/0/t 2"), nil),
      (patch("replace /id 2", "add /tags/0 'b'"), "shortenedList at /tags"),
      (patch("test /rows/1/tags/0 'a'"), "shortenedList at /rows/1/tags"),
      (patch("copy /x '/tags/0'"), "shortenedList at /tags"),
      (patch("add /skus/0/tags/- 'b'"), "rebuilt at /skus/0/tags"),
      (patch("remove /rows/0", "remove /rows/0/tags/0"), "shortenedList at /rows/1/tags"),
      (patch("remove /rows/0", "replace /rows/0 {'t':2}"), "unpaired at /rows/1"),
      (patch("move /filled/x '/rows/1'", "copy /y '/filled'"), "unpaired at /filled"),
      (patch("move /x '/tags'", "remove /x/0"), "shortenedList at /tags"),
      (patch("test /id 1", "add /n null"), patch("test /id '1'", "add /n 9")),
      (patch("replace /tags ['b']"), patch("replace /tags ['x','b']")),
      (patch("remove /k"), patch(#"remove /k\u0008"#)),
      (
        patch("test /filled/a 1", "replace /filled/b 3", "remove /filled/b"),
        patch("add /filled/b 3", "remove /filled/b")
      ),
    ] {
      try check(stored, write, expected, .partial)
    }
    try check("{'data':{'tags':['x','a']}}", patch("remove /tags/0"), "shortenedList at /data/tags", .partial)
  }

  @Test func aWriteThatCannotBeComparedIsUnsafeOnlyIfSomethingIsHidden() throws {
    let contract = try Contract.compile(json(Self.schema))
    let outcomes = ["{'n':9}", "{'n':1}"].map {
      Filter().writeBack(nil, over: Array(json($0).utf8), contract: contract, options: .strict)
    }
    #expect(outcomes == [.unsafe(.unread), .unchanged])
    try check("{'n':9}", "{'x':[[[]]]}", "tooComplex", options: FilterOptions { $0.maxDepth = 3 })
    let long = "{'x':[" + String(repeating: "1,", count: 100_000) + "1]}"
    try check("{'n':9}", long, "outOfMemory", options: FilterOptions { $0.maxMemory = 1 << 20 })
  }

  /// Work that grew faster than the bodies would run out of its budget.
  @Test func aLongListStaysWithinTheBudget() throws {
    func list(_ item: (Int) -> String) -> String { "{'rows':[" + (0..<20_000).map(item).joined(separator: ",") + "]}" }
    try check(list { "{'t':\($0 % 9),'n':9}" }, list { "{'t':\($0 % 9)}" }, list { "{'t':\($0 % 9),'n':9}" })
  }
}
