import Testing
import WinnowContracts

@testable import WinnowEngine

struct LoadingTests {
  @Test(arguments: [
    (#"{"type":"float"}"#, "use one of"), (#"{"x-winnow":{"assert":["this.a > 1"]}}"#, "self.NAME"),
    (#"{"x-winnow":{"assert":[{"self.a ? true":false}]}}"#, "in quotes"),
    (#"{"type":"strng"}"#, "did you mean 'string'"), (#"{"minLength":-1}"#, "0 or more"),
    (#"{"required":true}"#, "list of strings"), (#"{"pattern":"("}"#, "pattern"), (#"{"multipleOf":0}"#, "above 0"),
    (#"{"items":[{}]}"#, "prefixItems"), (#"{"properties":{"a":1}}"#, "must be an object"),
    (##"{"$ref":"#/$defs/bok","$defs":{"book":{}}}"##, "did you mean 'book'"),
    (#"{"$ref":"gone.json"}"#, "gone.json"),
    (##"{"$ref":"#"}"##, "endless"), (##"{"$defs":{"a":{"anyOf":[{"not":{"$ref":"#/$defs/a"}}]}}}"##, "endless"),
    (#"{"$schema":"https://other.example/s"}"#, "is not draft"), (#"{"X-Winnow":{}}"#, "did you mean 'x-winnow'"),
    (#"{"x-winnow":null,"pick":true}"#, "indent its keys"),
    (#"{"x-winnow":{"uniqBy":"id"}}"#, "did you mean 'uniqueBy'"), (#"{"x-winnow":{"text":"Line"}}"#, "'line'"),
    (#"{"x-winnow":{"url":{"hosts":["https://a.example"]}}}"#, "without scheme"),
    (#"{"x-winnow":{"maxRejected":"half"}}"#, "50%"), (#"{"x-winnow":{"gather":"tag"}}"#, "{n}"),
    (#"{"x-winnow":{"references":{"in":"books"}}}"#, "/books/*/id"),
    (#"{"x-winnow":{"onInvalid":"default"}}"#, "needs a default"),
    (#"{"items":{"enum":["a"],"default":"b","x-winnow":{"onInvalid":"default"}}}"#, "fails its own schema"),
    (#"{"properties":{"a":{"x-winnow":{"from":"b"}}},"allOf":[{"properties":{"b":{}}}]}"#, "'b' is a source key"),
    (#"{"properties":{"l":{"x-winnow":{"gather":"t{n}"}},"t1":{}}}"#, "'t1' is a source key"),
  ])
  func aWrongContractSaysWhy(schema: String, cause: String) {
    let error = #expect(throws: Problems.self) { try Contract.compile(schema) }
    #expect(error?.description.hasPrefix("schema.json:1: ") == true && error?.description.contains(cause) == true)
  }

  @Test func allProblemsAreListedByLine() {
    let schema =
      "{\"properties\":{\n\"a\":{\"minimum\":\"1\"},\n\"b\":{\"type\":1,\n\"x-winnow\":{\"pik\":true,\n\"text\":1}}}}"
    #expect(#expect(throws: Problems.self) { try Contract.compile(schema) }?.all.map(\.position.line) == [2, 3, 4, 5])
  }

  @Test func aFlawTakesDownOnlyTheContractsThatReachIt() throws {
    let document = try JSONNode(
      text: ##"{"openapi":"3.1.0","Good":{},"Bad":{"type":"no"},"User":{"items":{"$ref":"#/Bad"}}}"##)
    let compiler = SchemaCompiler { _ in document }
    let loads = ["Bad", "Good", "User"].map { (try? compiler.contract(at: "file:///api.json#/\($0)")) != nil }
    #expect(loads == [false, true, false])
  }

  @Test(
    arguments: [
      (#"{"requierd":["a"]}"#, "'required'"), (#"{"item":{}}"#, "'items'"), (#"{"uniqueBy":"id"}"#, "under x-winnow"),
      (#"{"properties":{"copies":{}},"x-winnow":{"assert":["self.copeis > 0 && self.other > 0"]}}"#, "'copies'"),
      (#"{"properties":{"x-winnow":{"assert":["self.a"],"pick":true}}}"#, "put it beside properties"),
      (#"{"properties":{"x-winnow":{"type":"object"},"url":{},"assert":{}}}"#, nil),
      (#"{"items":{"x-winnow":{"uniqueBy":"id"},"type":"object"}}"#, "'uniqueBy' needs an array"),
      (#"{"type":"integer","x-winnow":{"assert":["self.a <= self.b"]}}"#, "'self.a' needs an object"),
      (#"{"type":["array","null"],"x-winnow":{"uniqueBy":"id","assert":["size(self) > 0"]}}"#, nil),
      (#"{"type":"string","nullable":true}"#, "outside OpenAPI"), (#"{"type":["string","null"],"nullable":true}"#, nil),
      (#"{"type":"object","name":{"type":"string"}}"#, "under properties"), (#"{"id":1,"name":"a"}"#, "winnow infer"),
      (#"{"type":"object","x-note":{"type":"string"},"meta":{"type":"draft"}}"#, nil),
      (#"{"type":"array","required":["id"]}"#, "under items"), (#"{"format":"datetime"}"#, "'date-time'"),
      (#"{"format":"color"}"#, nil), (#"{"items":{"required":["id"]},"x-winnow":{"uniqueBy":"ID"}}"#, "'id'"),
      (#"{"required":["inStock"],"x-winnow":{"assert":["self.instock > 0"]}}"#, "'inStock'"),
      (#"{"properties":{"a":{"type":"string"}},"x-winnow":{"assert":["0 < self.a","self.a < 'z'"]}}"#, "always fails"),
      (
        #"{"properties":{"a":{"type":"string","format":"date-time"}},"x-winnow":{"assert":["self.a < self.b"]}}"#,
        "timestamp(self.a)"
      ),
      (#"{"title":"","description":"","examples":[],"readOnly":true,"$comment":"","then":{},"deprecated":true}"#, nil),
    ] as [(String, String?)])
  func aLikelySlipIsPointedOut(schema: String, hint: String?) throws {
    let (node, compiler) = (try JSONNode(text: schema), SchemaCompiler { _ in .null })
    _ = try compiler.contract(node, in: "file:///schema.json")
    #expect(compiler.mistakes.map { $0.message.contains(hint ?? "") } == (hint == nil ? [] : [true]))
  }

  @Test func aFetchedDocumentReachesNoLocalFile() throws {
    let fetched = try JSONNode(text: #"{"$id":"file:///home/","items":{"$ref":"private.json"}}"#)
    let compiler = SchemaCompiler { $0.hasPrefix("https:") ? fetched : .bool(true) }
    let error = #expect(throws: Problems.self) { try compiler.contract(at: "https://api.example/schema.json") }
    #expect(error?.description.contains("cannot refer to a local file") == true)
  }

  @Test func aLongChainOfReferencesLoads() throws {
    let links = (0..<5000).map { ##""d\##($0)":{"$ref":"#/$defs/d\##($0 + 1)"},"## }.joined()
    let schema = ##"{"$ref":"#/$defs/d0","$defs":{\##(links)"d5000":{"type":"string"}}}"##
    #expect(try Filtered("1", schema: schema).output == #""1""#)
  }

  @Test func aContractFreesItsSchemas() throws {
    weak var root: Schema?
    do {
      let contract = try Contract.compile(##"{"items":{"anyOf":[{"$ref":"#"}]}}"##)
      #expect(Filtered("[[]]", contract).report.outcome == .valid)
      root = contract.root
    }
    #expect(root == nil)
  }
}
