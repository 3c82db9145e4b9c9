import Testing
import WinnowContracts

@testable import WinnowEngine

/// Schemas as the generators of OpenAPI documents write them.
struct GeneratorHabitTests {
  /// Filters a list of `item`. In `item` and `schemas`, `@Name` stands for a reference, and `'` for a double quote.
  private func issues(_ body: String, of item: String, _ schemas: String, version: String = "3.0.3") throws -> [String]
  {
    let isSwagger = version == "2.0"
    let pointer = isSwagger ? "#/definitions/" : "#/components/schemas/"
    let all = "{'Root':{'items':\(item)},\(schemas)}".replacing(/@(\w+)/) { "{'$ref':'\(pointer)\($0.1)'}" }
    let text =
      isSwagger ? "{'swagger':'2.0','definitions':\(all)}" : "{'openapi':'\(version)','components':{'schemas':\(all)}}"
    let document = try JSONNode(text: text.replacing("'", with: "\""))
    let contract = try SchemaCompiler { _ in document }.contract(at: "file:///api.json\(pointer)Root")
    return Filtered("[\(body)]".replacing("'", with: "\""), contract).issues
  }

  private static let closed = "'additionalProperties':false"
  private static let pets = """
    'Pet':{'required':['t'],'properties':{'t':{'type':'string'}},\(closed),'discriminator':{'propertyName':'t',
      'mapping':{'dog':'#/components/schemas/Dog','tiny':'Kitten','odd':'Stone'}}},
    'Cat':{'allOf':[@Pet,{'properties':{'fur':{'type':'string'}},\(closed)}]},
    'Kitten':{'allOf':[@Cat],'properties':{'weeks':{'type':'integer'}},\(closed)},
    'Dog':{'allOf':[@Pet,{'required':['barks'],'properties':{'barks':{'type':'boolean'}},\(closed)}]},
    'AnyPet':{'allOf':[@Pet],'nullable':true},
    'Stone':{'required':['mass']}
    """

  @Test(arguments: [
    ("@Pet", "{'t':'Cat','fur':'a'},{'t':'Kitten','fur':'a','weeks':1},{'t':'Pet'},{'t':'Newt'},{'t':'odd'}", []),
    ("@Pet", "{'t':'dog','barks':'true'},{'t':'Dog'}", ["/0/barks type converted", "/1/barks required rejected"]),
    ("@Pet", "{'t':'tiny','fur':1,'weeks':'2'}", ["/0/fur type converted", "/0/weeks type converted"]),
    ("@Pet", "{'t':'Cat','weeks':1}", ["/0/weeks additionalProperties dropped"]),
    ("@Pet", "{'t':'Newt','fur':'a'},{'t':'Cat','fur':'a'}", ["/0/fur additionalProperties dropped"]),
    ("@Pet", "{'t':'Pet','fur':'a'},{}", ["/0/fur additionalProperties dropped", "/1/t required rejected"]),
    ("@Cat", "{'t':'Cat','fur':'a'},{'t':'Dog','fur':'a'},{'t':'Kitten','weeks':'2'}", ["/2/weeks type converted"]),
    ("@Kitten", "{'t':'Cat','fur':'a','weeks':1,'x':1}", ["/0/x additionalProperties dropped"]),
    ("@AnyPet", "null,{'t':'Cat','fur':'a'},{'t':'dog','barks':true}", []),
    ("{'oneOf':[@Pet,@Cat,@Dog]}", "{'t':'Cat'},{'t':'dog','barks':true},{'t':'Pet'}", []),
    ("{'oneOf':[@Cat,@Dog]}", "{'t':'Kitten','weeks':1},{'t':'dog'}", ["/1/barks required rejected"]),
  ])
  func aTagPicksTheChildOfAClosedParent(item: String, body: String, expected: [String]) throws {
    #expect(try issues(body, of: item, Self.pets) == expected)
    #expect(try issues(body, of: item, Self.pets, version: "3.1.0") == expected)
  }

  @Test func swaggerNamesOnlyTheMember() throws {
    let schemas = """
      'Pet':{'discriminator':'t'},'Cat':{'x-ms-discriminator-value':'#cat','allOf':[@Pet,{'required':['fur']}]},
      'Dog':{'x-discriminator-value':'2','allOf':[@Pet,{'required':['barks']}]}
      """
    #expect(
      try issues("{'t':'Cat'},{'t':'#cat'},{'t':2},{'t':'x'},7", of: "@Pet", schemas, version: "2.0") == [
        "/0/fur required rejected", "/1/fur required rejected", "/2/barks required rejected",
      ])
  }

  @Test(arguments: ["'oneOf':[@Cat,@Other],", "'oneOf':[@Cat],", ""])
  func defaultMappingTakesAnUnknownOrMissingTag(union: String) throws {
    let schemas = """
      'Pet':{\(union)'discriminator':{'propertyName':'t','defaultMapping':'Other'}},
      'Cat':{'allOf':[@Pet,{'required':['t']}]},'Other':{'allOf':[@Pet,{'required':['legs']}]}
      """
    #expect(
      try issues("{'t':'Newt'},{},{'t':'Cat'},{'legs':4}", of: "@Pet", schemas, version: "3.2.0") == [
        "/0/legs required rejected", "/1/legs required rejected",
      ])
  }

  @Test(arguments: [
    "{'allOf':[@Base],'oneOf':[@A,@B]}", "{'allOf':[@Base,{'oneOf':[@A,@B]}]}", "{'allOf':[@Base],'anyOf':[@A,@B]}",
    "{'properties':{'id':{}},\(closed),'oneOf':[@A,@B]}", "{'properties':{'id':{}},'oneOf':[@A,@B]}",
    "{'allOf':[@Base],'oneOf':[@A,@B],'discriminator':{'propertyName':'t'}}",
  ])
  func aClosedPartJoinsTheBranchThatIsTaken(item: String) throws {
    let schemas = """
      'Base':{'properties':{'id':{}},\(Self.closed)},'A':{'properties':{'t':{},'a':{}},\(Self.closed)},
      'B':{'properties':{'t':{},'b':{'type':'integer'}},\(Self.closed)}
      """
    let body = "{'id':1,'t':'A','a':1},{'id':1,'t':'B','b':1},{'id':1},{'id':1,'t':'B','b':1,'x':1}"
    #expect(try issues(body, of: item, schemas) == ["/3/x additionalProperties dropped"])
  }

  @Test func closedPartsJoinOnlyUnderAllOfInOpenAPI() throws {
    let schemas = "'A':{'properties':{'a':{}},\(Self.closed)},'B':{'patternProperties':{'^b':{'type':'string'}}}"
    let body = "{'a':1,'b1':'x','c':1}"
    let (b, c) = ("/0/b1 additionalProperties dropped", "/0/c additionalProperties dropped")
    #expect(try issues(body, of: "{'allOf':[@A,@B]}", schemas) == [c])
    #expect(try issues(body, of: "@A", schemas) == [b, c])
    let plain = #"{"allOf":[{"additionalProperties":false},{"properties":{"a":{}}}]}"#
    #expect(try Filtered(#"{"a":1}"#, schema: plain).output == "{}")
  }

  @Test(arguments: [
    "{'type':'string','format':'int-or-string'}", "{'x-kubernetes-int-or-string':true}",
    "{'x-kubernetes-int-or-string':true,'anyOf':[{'type':'integer'},{'type':'string'}]}",
  ])
  func anIntegerOrAString(item: String) throws {
    #expect(try issues("{'p':80},{'p':'80'},{'p':[]}", of: "{'properties':{'p':\(item)}}", "'A':{}").count == 1)
  }

  @Test(arguments: [
    ("duration", ["PT12.5S", "-P1D", "PT-6H3M", "P1Y2D", "PT1H2S", "P2W1D", "PT0,5H", "P0003-06-04T12:30:05"], true),
    ("duration", ["P", "PT", "P1DT", "P1.5DT1H", "P1D1Y", "PT1.S", "5 min", "P1H"], false),
    ("time", ["09:30:00", "09:30:00.123", "09:30:00Z", "09:30:00+05:30"], true),
    ("time", ["24:30:00", "9:30:00", "09:30:00+5", "noon"], false),
  ])
  func durationsAndTimes(format: String, texts: [String], areValid: Bool) throws {
    for text in texts {
      #expect(try issues("'\(text)'", of: "{'format':'\(format)'}", "'A':{}").isEmpty == areValid, "\(text)")
    }
  }

  @Test func writeOnlyCountsBesideAReference() throws {
    let item = "{'properties':{'key':{'$ref':'#/components/schemas/A','writeOnly':true}}}"
    #expect(try issues("{'key':1}", of: item, "'A':{}") == ["/0/key writeOnly dropped"])
  }
}
