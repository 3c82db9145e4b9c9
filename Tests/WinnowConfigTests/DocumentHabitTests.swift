import Testing
import WinnowCore
import WinnowEngine

@testable import WinnowConfig

/// Paths, servers and responses as the generators of documents write them.
struct DocumentHabitTests {
  private func load(_ document: String, settings: String = "", files: [String: String] = [:]) throws -> Snapshot {
    try WinnowConfigTests.load("openapi: api.yaml\n" + settings, files: files.merging(["api.yaml": document]) { $1 })
  }

  private static func get(_ schema: String) -> String {
    "{get: {responses: {200: {content: {application/json: {schema: \(schema)}}}}}}"
  }

  @Test(
    arguments: [
      ("/api/Users", "/api/Users"), ("/API/users/", "/api/Users"), ("/api/Users/ME", "/api/Users/{id}"),
      ("/api/users/ME", "/api/Users/me"), ("/F/A.JSON", "/f/{name}.json"), ("/files/a", "/files/{name}"),
      ("/files/a/b/c", "/files/{proxy+}"), ("/files/a/b/acl", "/files/{key+}/acl"), ("/Files/x/y", "/files/x/y"),
      ("/files", nil), ("/tree", "/tree/{path}*"), ("/tree/a", "/tree/{path}*"), ("/TREE/a/b", "/tree/{path}*"),
      ("/v1/a/b:stop", "/v1/{+name}:stop"), ("/v1/a/b:go", nil), ("/api/Users/1/2", nil),
    ] as [(String, String?)])
  func anExactPathBeatsAnotherCaseWhichBeatsSpanning(request: String, expected: String?) throws {
    let paths = [
      "/files/{proxy+}", "/files/{name}", "/files/{key+}/acl", "/files/x/y", "/api/Users", "/api/Users/me",
      "/api/Users/{id}", "/f/{name}.json", "/tree/{path}*", "/v1/{+name}:stop",
    ]
    let snapshot = try load("openapi: 3.0.3\npaths:\n" + paths.map { "  '\($0)': {get: {}}\n" }.joined())
    #expect(snapshot.match("GET " + request)?.name == expected.map { "GET " + $0 })
  }

  @Test(
    arguments: [
      ("/api/v2/v1/books/7?a=b", "add /api/v2 to the document's servers"), ("/books/7", "add /v1 to the end"),
      ("/favicon.ico", nil), ("/a/b/c", nil),
    ] as [(String, String?)])
  func aMissingPrefixIsNamedWithItsCure(target: String, cure: String?) throws {
    let snapshot = try load("openapi: 3.0.3\npaths: {'/v1/books/{id}': {get: {}}, '/v1/{any}': {get: {}}}")
    let hint = snapshot.prefixHint(method: "GET", target: Array(target.utf8))
    #expect(cure.map { hint?.contains($0) == true } ?? (hint == nil), "\(hint ?? "")")
  }

  @Test(arguments: [(".", "/api/docs/books"), ("v1", "/api/docs/v1/books"), ("../v2/", "/api/v2/books")])
  func aServerMayBeRelativeToTheDocument(server: String, path: String) throws {
    let url = "https://a.example/api/docs/openapi.yaml"
    let snapshot = try Folder(["winnow.yaml": "openapi: \(url)"])
      .load(remote: [url: "openapi: 3.0.3\nservers: [{url: \(server)}]\npaths: {/books: {get: {}}}"])
    #expect(snapshot.match("GET " + path)?.name == "GET /books")
  }

  @Test(arguments: [
    ("https://a.example/api/main", "https://a.example/api/main#/components/schemas/A"),
    ("https://a.example/api/main", "/api/main#/components/schemas/A"), ("https://a.example/api/main", "parts/b.yaml"),
    ("https://a.example/api/main", "https://a.example/api/parts/b.yaml"), ("urn:example:api", "parts/c.yaml"),
    ("/api/main", "/api/main#/components/schemas/A"),
  ])
  func aDocumentMayNameItself(name: String, reference: String) throws {
    let snapshot = try load(
      """
      openapi: 3.2.0
      $self: \(name)
      paths: {/a: \(Self.get("{$ref: '\(reference)'}"))}
      components: {schemas: {A: {type: string}}}
      """, settings: "amend: {A: {type: integer}}",
      files: [
        "parts/b.yaml": "$ref: '../main#/components/schemas/A'",
        "parts/c.yaml": "$ref: '\(name)#/components/schemas/A'",
      ])
    #expect(snapshot.filter(#""1""#, as: "GET /a") == "1")
  }

  @Test(
    arguments: [
      ("; version=2", "2"), (";Version=\"1\"; charset=utf-8", "1"), ("; version=2; pretty=1", "3"),
      ("; version=9", nil),
    ] as [(String, String?)])
  func contentKeysMayDifferByAParameter(parameters: String, allowed: String?) throws {
    let contents = ["version=1", "version=2", "version=2;pretty=1"].enumerated()
      .map { "'application/json; \($1)': {schema: {const: \($0 + 1)}}" }.joined(separator: ", ")
    let snapshot = try load("openapi: 3.1.0\npaths: {/a: {get: {responses: {200: {content: {\(contents)}}}}}}")
    #expect(
      snapshot.filter(allowed ?? "1", as: "GET /a", type: "application/json" + parameters) == allowed ?? "no contract")
  }

  @Test(arguments: [
    ("{}", false), ("true", false), ("{title: Response, nullable: true}", false), ("{$ref: '#/Any'}", false),
    ("{allOf: [{$ref: '#/Any'}]}", false), ("{type: object}", true), ("{x-winnow: {text: line}}", true),
  ])
  func anEmptySchemaIsNoContract(schema: String, isContract: Bool) throws {
    let snapshot = try load("openapi: 3.1.0\nAny: {description: Anything}\npaths: {/a: \(Self.get(schema))}")
    #expect(snapshot.filter("{}", as: "GET /a") == (isContract ? "{}" : "no contract"))
  }

  @Test func anInlineSchemaIsNamedAsAmendTakesIt() throws {
    let document = "openapi: 3.1.0\npaths: {'/a/{id}': \(Self.get("{type: string}"))}"
    let contract = try load(document).match("GET /a/1")?.expectation(status: 200, mediaType: "".utf8).contract
    let name = try #require(contract?.root.name)
    #expect(name.declaration == "GET /a/{id} 200")
    #expect(
      try load(document, settings: "amend: {'\(name.reference)': {type: integer}}").filter(#""1""#, as: "GET /a/1")
        == "1")
  }

  @Test(
    arguments: [
      ("amend: {Task: {title: {nullable: true}}}", "belongs under properties"),
      ("amend: {Task: {properties: {titel: {nullable: true}}}}", "did you mean 'title'"),
      ("amend: {Task: {properties: {createdAt: {nullable: true}}}}", "did you mean 'created_at'"),
      ("amend: {Task: {required: [titl]}}", "did you mean 'title'"),
      ("amend: {Task: {properties: {title: {type: string}}}}", "changes nothing"),
      ("amend: {Task: {}}", "changes nothing"),
      ("amend: {Task: {properties: {created_at: {format: null}}}}", "amend the schema that declares it"),
      ("amend: {Task: {properties: {title: {tpye: integer}}}}", "did you mean 'type'"),
      ("amend: {Task: {properties: {owner: {type: string}}, required: [owner]}}", nil),
      ("routes: [{match: GET /task/**, mode: repair}]", "matches no operation"),
      ("routes: [{match: PUT /tasks/7, mode: repair}]", "matches no operation"),
      ("routes: [{match: /tasks/**, mode: repair}]", nil), ("routes: [{match: 'GET /{a}/7', mode: repair}]", nil),
      ("routes: [{match: /a, schema: {tpye: string}}]", "did you mean 'type'"),
      ("routes: [{match: /a, schema: {properties: {pin: {writeOnly: true}}}}]", "only masks"),
      ("schema: {properties: {users: {}, by: {x-winnow: {references: {in: /usres/*/id}}}}}", "did you mean 'users'"),
      ("schema: {properties: {users: {items: {}}, by: {x-winnow: {references: {in: /users/id}}}}}", "write */id"),
      (
        "routes: [{match: /a, schema: {x-winnow: {references: {route: /tasks/1, in: /titel}}}}]", "did you mean 'title'"
      ),
      ("routes: [{match: /a, schema: {x-winnow: {references: {route: /tasks/1, in: /title}}}}]", nil),
    ] as [(String, String?)])
  func aSlipInTheSettingsIsPointedOut(settings: String, expected: String?) throws {
    let document = """
      openapi: 3.0.3
      paths: {'/tasks/{id}': \(Self.get("{$ref: '#/components/schemas/Task'}"))}
      components:
        schemas:
          Dated: {properties: {created_at: {format: date}}}
          Task: {allOf: [{$ref: '#/components/schemas/Dated'}], properties: {title: {type: string}}}
      """
    let slips = try load(document, settings: settings).overview.mistakes
    #expect(slips.map { $0.message.contains(expected ?? "") } == (expected == nil ? [] : [true]), "\(slips)")
  }

  @Test func aSlipInTheDocumentIsPointedOut() throws {
    let slips = try load("openapi: 3.0.3\npaths:\n  /items/:id: {}\n  /a: \(Self.get("{tpye: string}"))").overview
      .mistakes
    #expect(slips.map(\.position.line) == [3, 4] && slips[0].message.contains("write {id}"))
  }

  @Test(
    arguments: [("tls", nil), ("tetx", "text"), ("timeout", "timeouts"), ("upstreamAddress", "upstream")]
      as [(String, String?)])
  func onlyANearNameIsOffered(typed: String, meant: String?) {
    #expect(["text", "timeouts", "upstream"].nearest(to: typed) == meant)
  }
}
