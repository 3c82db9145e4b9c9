import Foundation
import Testing
import WinnowContracts
import WinnowHAR
import WinnowTestSupport

@testable import WinnowEngine
@testable import WinnowInference

struct InferenceTests {
  private func node(_ json: String) throws -> JSONNode { try JSONNode(json: Array(json.utf8), file: "sample.json") }

  private func text(_ node: JSONNode?) -> String {
    String(decoding: node?.serialized ?? [], as: UTF8.self).replacing("\"", with: "")
  }

  private func draft(_ samples: [String]) throws -> String {
    text(JSONNode(.object(Array((Inference.schema(from: try samples.map(node)).document.members ?? []).dropFirst()))))
  }

  @Test(arguments: [
    (["[]"], "{type:array}"),
    ([#"[1.5,"a",null]"#], "{type:array,items:{type:[string,number,null]}}"),
    (
      [#"{"id":1,"price":2,"note":null,"tag":"a"}"#, #"{"id":2,"price":3,"note":null}"#],
      "{type:object,required:[id,price],properties:{id:{type:integer},price:{type:number},note:{},tag:{type:string}}}"
    ),
    ([#""2024-01-01""#, "null"], "{type:[string,null],format:date}"),
    ([#""https://a.example""#, #""""#], "{type:string}"),
    ([#""note:this""#], "{type:string}"),
    ([#"{"17":true,"ada@b.example":false}"#], "{type:object,additionalProperties:{type:boolean}}"),
    ([#"{"ok":true,"ada@b.example":1}"#], "{type:object,required:[ok],properties:{ok:{type:boolean}}}"),
    (
      [#"{"ada":{"login":"ada"},"bo":{"login":"bo"}}"#],
      "{type:object,additionalProperties:{type:object,required:[login],properties:{login:{type:string}}}}"
    ),
    (
      [#"{"tag1":"a","tag2":" ","tag3":null,"tag4":"","tag5":""}"#],
      "{type:object,required:[tags],properties:{tags:{type:array,x-winnow:{gather:tag{n}},items:{type:string}}}}"
    ),
    ([#"{"a1":null,"a2":null,"a3":null,"a4":null}"#], "{type:object,properties:{a1:{},a2:{},a3:{},a4:{}}}"),
    ([#"{"icon16":null,"icon32":null,"icon64":null}"#], "{type:object,properties:{icon16:{},icon32:{},icon64:{}}}"),
  ])
  func aDraftSaysOnlyWhatTheSamplesShow(samples: [String], expected: String) throws {
    #expect(try draft(samples) == expected)
  }

  @Test func keysThatCountTogetherBecomeOneArray() throws {
    let meal = """
      {"strIngredient1":"Rice","strIngredient2":"Salt","strIngredient3":"","strIngredient4":"","strIngredient5":"",
       "strMeasure1":"1 cup","strMeasure2":" ","strMeasure3":null,"strMeasure4":null,"strMeasure5":null}
      """
    let ingredients = Inference.schema(from: [try node(meal)]).document["properties"]?["ingredients"]
    #expect(text(ingredients?["x-winnow"]) == "{gather:{ingredient:strIngredient{n},measure:strMeasure{n}}}")
    #expect(text(ingredients?["items"]?["required"]) == "[ingredient]")
  }

  @Test(.needsShared) func aDraftAcceptsTheRealResponseThatItCameFrom() throws {
    // The two largest files would take most of the suite's time in a debug build.
    for file in try Shared.files(under: "corpora/responses") where !file.path.contains("/benchmark/") {
      let body = Array(try Data(contentsOf: file))
      let draft = Inference.schema(from: [try JSONNode(json: body, file: file.path)])
      let contract = try SchemaCompiler { _ in draft.document }.contract(at: "file:///draft.json")
      let report = Filter().run(body, contract: contract, options: FilterOptions()).report
      #expect(report.outcome != .invalid && !report.hasFaults, "\(file.path)")
      #expect(draft.notes.gathers == file.path.contains("themealdb"), "\(file.path)")
    }
  }

  private func entry(
    _ url: String, _ body: String, status: Int = 200, type: String = "application/json", sent: String? = nil
  ) -> JSONNode {
    .object([
      "request": .object([
        "method": .string(sent == nil ? "GET" : "POST"), "url": .string(url),
        "postData": sent.map { .object(["text": .string($0)]) },
        "headers": .array([.object(["name": .string("Authorization"), "value": .string("hunter2")])]),
      ]),
      "response": .object([
        "status": .integer(status),
        "content": .object([
          "mimeType": .string(type), "encoding": .string("base64"),
          "text": .string(Data(body.utf8).base64EncodedString(options: .lineLength64Characters)),
        ]),
      ]),
    ])
  }

  private func archive(_ entries: [JSONNode]) -> [UInt8] {
    let log = JSONNode.object(["pages": .array([.object(["title": .string("\"]}\\")])]), "entries": .array(entries)])
    return "\u{FEFF}".utf8 + JSONNode.object(["log": log]).serialized
  }

  private func open(_ bytes: [UInt8]) throws -> HARReader.Content {
    let file = FileManager.default.temporaryDirectory.appending(path: "\(UUID()).har")
    try Data(bytes).write(to: file)
    defer { try? FileManager.default.removeItem(at: file) }
    return try HARReader.open(FileHandle(forReadingFrom: file), name: "a.har")
  }

  @Test func anEntryEndsWhereItsBodyDoesWhateverThatEscapes() throws {
    var random = SeededGenerator(seed: 5)
    let bodies = (0..<300).map { count in
      String((0..<count % 60).compactMap { _ in #"\\\""}]{ab"#.randomElement(using: &random) })
    }
    let entries = bodies.map { body in
      JSONNode.object([
        "request": .object(["url": .string("http://a.example/")]),
        "response": .object(["content": .object(["text": .string(body)])]),
      ])
    }
    guard
      case .archive(let reader) = try open(JSONNode.object(["log": .object(["entries": .array(entries)])]).serialized)
    else { throw Problem("no archive") }
    for body in bodies { #expect(try reader.next()?.response.body == Array(body.utf8)) }
    #expect(try reader.next() == nil)
  }

  private func settings(from archive: [UInt8]) throws -> Draft? {
    guard case .archive(let reader) = try open(archive) else { throw Problem("no archive") }
    var routes = RouteInference()
    while let entry = try reader.next() { routes.add(entry) }
    return routes.settings
  }

  @Test func anArchiveBecomesRoutesWithoutItsValues() throws {
    let base = "https://ada:hunter2@API.example/v1"
    let har = archive([
      entry("\(base)/books/7?key=hunter2", #"{"title":"hunter2"}"#),
      entry("\(base)/books/8/", #"{"title":null}"#, status: 304, type: "x-unknown"),
      entry("\(base)/books/9", #"{"error":1}"#, status: 404), entry("\(base)/books/new;jsessionid=hunter2", "[]"),
      entry("\(base)/users/ada/loans/2eb8aa08-aa98-11ea-b4aa-73b441d16380", #"{"user":{"login":"ada"}}"#),
      entry("\(base)/users/bob/loans/1", #"{"user":{"login":"bob"}}"#), entry("\(base)/wp/posts", #"{"name":"wp"}"#),
      entry("\(base)/reset/kQzXwPbNvTrLmYhG", "{}"), entry("\(base)/page", "<p>", type: "text/html"),
      entry("https://analytics.example/hit", "{}"),
    ])
    let draft = try #require(try settings(from: har))
    let settings = draft.document
    #expect(draft.omittedServers.map(\.origin) == ["https://analytics.example"] && settings["mode"]?.string == "mend")
    #expect(settings["upstream"]?.string == "https://api.example")
    #expect(
      settings["routes"]?.items?.map { $0["match"]?.string } == [
        "GET /v1/books/new", "GET /v1/books/{id}", "GET /v1/reset/{id}", "GET /v1/users/{userId}/loans/{id}",
        "GET /v1/wp/posts",
      ])
    #expect(text(settings["routes"]?.items?[1]["schema"]?["properties"]) == "{title:{type:[string,null]}}")
    #expect(!text(settings).contains("hunter2") && !text(settings).contains("ada"))
  }

  @Test func eachGraphQLOperationGetsARouteThatAcceptsErrors() throws {
    let (url, failure) = ("https://a.example/graphql", #"{"data":{"me":null},"errors":[{"message":"no"}]}"#)
    let har = archive([
      entry(url, #"{"data":{"me":{"id":1}}}"#, sent: #"{"query":"query Me { me { id } }"}"#),
      entry(url, failure, sent: #"{"operationName":"Me"}"#), entry(url, failure, sent: #"{"operationName":"Add"}"#),
      entry(url, #"{"data":{"n":1}}"#, sent: #"{"query":"{ n }"}"#),
      entry("https://a.example/search", #"{"data":[]}"#, sent: #"{"query":"red shoes"}"#),
    ])
    let routes = try #require(try settings(from: har)?.document["routes"]?.items)
    #expect(
      routes.map { text($0["match"]) + " " + text($0["operation"]) } == [
        "POST /graphql Add", "POST /graphql Me", "POST /search ",
      ])
    let contract = try Contract.compile(try #require(routes[1]["schema"]))
    let bodies = [#"{"data":{"me":{"id":2}}}"#, failure, #"{"errors":[{}]}"#, #"{"data":{"me":null}}"#]
    #expect(bodies.map { Filtered($0, contract).report.hasFaults } == [false, false, false, true])
  }

  @Test func timesWithoutAZoneAreNoticed() throws {
    let body = #"{"date":"2030-01-02T03:04:05"}"#
    let (settings, schema) = try (
      settings(from: archive([entry("https://a.example/a", body)])), Inference.schema(from: [JSONNode(text: body)])
    )
    #expect(
      text(settings?.document["routes"]).contains("format:date-time")
        && text(settings?.document["dates"]) == "{zone:UTC}")
    #expect(!text(schema.document).contains("format") && schema.remarks.first == "Times come without a zone, in: date.")
  }

  @Test func anArchiveWithoutBodiesGivesNoSettings() throws {
    #expect(try settings(from: archive([entry("https://a.example", "")])) == nil)
  }

  @Test func aLongArchiveIsReadToItsEnd() throws {
    let usual = entry("https://a.example/notes", #"{"id":1,"text":"\#(String(repeating: "a", count: 30_000))"}"#)
    let har = archive(Array(repeating: usual, count: 60) + [entry("https://a.example/notes", #"{"id":2}"#)])
    #expect(text(try settings(from: har)?.document["routes"]?.items?[0]["schema"]?["required"]) == "[id]")
    let error = #expect(throws: Problem.self) { try settings(from: Array(har.dropLast(40))) }
    #expect(error?.message.contains("cut short") == true)
  }

  @Test(arguments: [#"{"log":{"entries":[{"id":1}]}}"#, #"{"log":{"entries":[]}}"#, "[1]", "{"])
  func anyOtherFileComesBackWhole(text: String) throws {
    guard case .other(let bytes) = try open(Array(text.utf8)) else { throw Problem("taken for an archive") }
    #expect(bytes == Array(text.utf8))
  }
}
