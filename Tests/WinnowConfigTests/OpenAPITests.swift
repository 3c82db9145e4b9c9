import Foundation
import Testing
import WinnowEngine

@testable import WinnowConfig

struct OpenAPITests {
  /// A response whose schema keeps only the items that equal `tag`, so that a filtered list shows which one applied.
  private static func content(_ tags: KeyValuePairs<String, String>) -> String {
    "{content: {"
      + tags.map { "'\($0)': {schema: {items: {enum: [\($1)]}, x-winnow: {maxRejected: 100%}}}" }.joined(
        separator: ", ") + "}}"
  }

  private static func json(_ tag: String) -> String { content(["application/json": tag]) }

  private func load(_ document: String, settings: String = "", files: [String: String] = [:]) throws -> Snapshot {
    try WinnowConfigTests.load("openapi: api.yaml\n" + settings, files: files.merging(["api.yaml": document]) { $1 })
  }

  @Test(arguments: [
    ("servers: [{url: 'https://a.example/v1/'}]", "/v1", "/books"),
    ("servers: [{url: 'https://a.example/v1'}]", "", "/v1/books"),
    ("servers: [{url: /api/v1}]", "/api", "/v1/books"),
    ("servers: [{url: 'https://a.example/v1'}]", "/staging", "/books"),
    ("servers: [{url: 'a.example/v1'}]", "", "/v1/books"),
    ("servers: [{url: '{root}/v1', variables: {root: {default: 'https://a.example/x'}}}]", "", "/x/v1/books"),
    ("servers: [{url: '/{v}', variables: {v: {default: v1, enum: [v1, v2]}}}]", "", "/v2/books"),
    ("servers: [{url: 'https://{host}/{tenant}', variables: {tenant: {default: demo}}}]", "", "/acme/books"),
    ("", "/v1", "/books"),
  ])
  func aPathMatchesUnderTheBasePath(servers: String, upstream: String, path: String) throws {
    let snapshot = try load(
      "openapi: 3.0.3\n\(servers)\npaths: {/books: {get: {}}}", settings: "upstream: http://b\(upstream)")
    #expect(snapshot.match("GET " + path)?.name == "GET /books")
  }

  @Test(arguments: [
    ("GET /f/new", "GET /f/new"), ("GET /f/a.json", "GET /f/{name}.json"), ("GET /f/a.xml", "GET /f/{name}.{ext}"),
    ("GET /f/a", "GET /f/{id}"), ("DELETE /f/new", "DELETE /f/{id}"), ("HEAD /f/a", "HEAD /f/{id}"),
    ("GET /g/new", "GET /{any}/new"),
    ("COPY /f/a", "COPY /f/{id}"), ("QUERY /own/f/a", "QUERY /f/{id}"),
  ])
  func literalsBeatMixedSegmentsWhichBeatParameters(request: String, expected: String) throws {
    let snapshot = try load(
      """
      openapi: 3.2.0
      paths:
        /{any}/new: {get: {}}
        /f/{id}: {get: {}, delete: {}, head: {}, query: {servers: [{url: /own}]}, additionalOperations: {COPY: {}}}
        /f/{name}.{ext}: {get: {}}
        /f/{name}.json: {get: {}}
        /f/new: {get: {}}
      """)
    #expect(snapshot.match(request)?.name == expected)
  }

  @Test(arguments: [
    ("/status", 200, "application/json", "a"), ("/status", 201, "application/json", "b"),
    ("/status", 404, "application/json", "c"),
    ("/status", 500, "text/html", "d"), ("/default", 200, "application/json", "d"),
    ("/exact", 201, "application/json", ""),
    ("/media", 200, "Application/HAL+json; charset=utf-8", "a"), ("/media", 200, "text/json", "b"),
    ("/media", 200, "application/json", "c"),
    ("/mixed", 200, "application/json", "a"), ("/mixed", 200, "text/csv", ""), ("/mixed", 200, "text/html", ""),
  ])
  func theStatusAndMediaTypeChooseTheSchema(path: String, status: Int, type: String, tag: String) throws {
    let snapshot = try load(
      """
      openapi: 3.1.0
      paths:
        /status: {get: {responses: {default: \(Self.json("d")), 2XX: \(Self.json("b")), 200: \(Self.json("a")), 4xx: \(Self.json("c"))}}}
        /default: {get: {responses: {default: \(Self.json("d"))}}}
        /exact: {get: {responses: {default: \(Self.json("d")), 200: \(Self.json("a"))}}}
        /media: {get: {responses: {200: \(Self.content(["*/*": "c", "text/*": "b", "application/hal+json; v=1": "a"]))}}}
        /mixed: {get: {responses: {200: \(Self.content(["text/csv": "b", "application/vnd.x+json": "a"]))}}}
      """)
    let output = snapshot.filter(#"["a","b","c","d"]"#, as: "GET " + path, status: status, type: type)
    #expect(output == (tag.isEmpty ? "no contract" : "[\"\(tag)\"]"))
  }

  @Test func onlyAMatrixParameterTakesASemicolon() throws {
    let snapshot = try load(
      """
      openapi: 3.0.3
      servers: [{url: /v1}]
      paths:
        /a: {get: {}}
        /a/{id}: {get: {}}
        /b: {get: {}}
        /b/{id}: {parameters: [{name: id, in: path, style: matrix}], get: {}}
      """)
    #expect(["/a", "/b"].map { snapshot.match("GET /v1\($0)/;id=7")?.name } == ["GET /a", "GET /b/{id}"])
  }

  @Test func swaggerHasBasePathProducesAndFiles() throws {
    let snapshot = try load(
      """
      swagger: 2.0
      host: a.example
      basePath: /v2
      produces: [application/json]
      paths:
        /list: {get: {responses: {200: {$ref: "#/responses/List"}}}}
        /either: {get: {produces: [application/xml, application/json], responses: {200: {$ref: "#/responses/List"}}}}
        /file: {get: {responses: {200: {schema: {type: file}}}}}
      responses: {List: {schema: {type: array}}}
      """)
    #expect(
      ["/list", "/either", "/file"].map { snapshot.match("GET /v2" + $0)?.expectsOnlyJSON } == [true, false, false])
    #expect(
      ["/list", "/either", "/file"].map { snapshot.filter("{}", as: "GET /v2" + $0) } == [
        "refused", "refused", "no contract",
      ])
    #expect(snapshot.overview.openAPI?.servers == ["https://a.example/v2"])
  }

  @Test(arguments: [
    ("http://json-schema.org/draft-07/schema#", true), ("https://www.json-schema.org/draft-07/hyper-schema", true),
    ("https://json-schema.org/draft-06/schema/", true), ("https://spec.openapis.org/oas/3.1/dialect/base", false),
    ("https://own.example/dialect", false),
  ])
  func theDialectHoldsInEveryFile(dialect: String, ignoresSiblings: Bool) throws {
    let response = "{content: {application/json: {schema: {$ref: '#/any', type: array}}}}"
    let snapshot = try load(
      """
      openapi: 3.1.0
      jsonSchemaDialect: "\(dialect)"
      any: {}
      paths: {/here: {get: {responses: {200: \(response)}}}, /there: {$ref: path.yaml}}
      """, files: ["path.yaml": "any: {}\nget: {responses: {200: \(response)}}"])
    for path in ["/here", "/there"] {
      #expect(snapshot.filter("{}", as: "GET " + path) == (ignoresSiblings ? "no contract" : "refused"))
    }
  }

  @Test func aFlawTakesDownOnlyWhatReachesIt() throws {
    let snapshot = try load(
      """
      openapi: 3.0.0
      paths:
        /a: {get: {responses: {200: \(Self.json("a")), 404: {content: {application/json: {schema: {$ref: "#/nowhere"}}}}}}}
        /loop: {get: {responses: {200: {$ref: "#/paths/~1loop/get/responses/200"}}}}
        /lost: {$ref: lost.yaml}
        /fine: {get: {responses: {200: \(Self.json("a"))}}, delete: {responses: {204: {}}}}
      """)
    let results = [("/a", 200), ("/a", 404), ("/loop", 200)].map { snapshot.filter("[]", as: "GET " + $0, status: $1) }
    #expect(results == ["[]", "broken", "broken"])
    #expect(snapshot.overview.openAPI?.covered == ["GET /fine", "DELETE /fine"])
    #expect(snapshot.overview.problems.map(\.position.line) == [3, 4, 5])
  }

  @Test(arguments: ["3.0.3", "3.1.0"], ["true", "false", "'true'", "null"])
  func requiredAsAFlagIsIgnored(version: String, flag: String) throws {
    let schema = "{required: [id], properties: {title: {type: string, required: \(flag)}}}"
    let snapshot = try load(
      "openapi: \(version)\npaths: {/a: {get: {responses: {200: {content: {application/json: {schema: \(schema)}}}}}}}")
    let results = [#"{"id":1}"#, #"{"id":1,"title":[]}"#, "{}"].map { snapshot.filter($0, as: "GET /a") }
    #expect(results == [#"{"id":1}"#, #"{"id":1}"#, "refused"])
  }

  @Test func aMisplacedExtensionIsPointedOut() throws {
    let snapshot = try load(
      """
      openapi: 3.0.3
      paths:
        /a:
          get:
            responses:
              200:
                content:
                  application/json:
                    schema: {$ref: "#/components/schemas/A", uniqueBy: id}
                    x-winnow: {uniqueBy: id}
      components:
        schemas:
          A:
            url: https://docs.example/a
            exmaple: 1
            assert: [self.copies > 0]
            x-winnow: {assert: [self.copie > 0]}
            properties:
              copies: {}
              x-winnow: {pick: true}
          x-winnow: {pick: true}
      """)
    #expect(snapshot.overview.mistakes.map(\.position.line) == [9, 10, 16, 17, 20, 21])
  }

  private static let split = [
    "api.yaml": """
    openapi: 3.0.3
    paths: {/books: {$ref: paths/books.yaml}}
    components: {schemas: {Book: {$ref: schemas/book.yaml}, Alias: {$ref: "#/components/schemas/Book"}}}
    """,
    "paths/books.yaml":
      "get: {responses: {200: {content: {application/json: {schema: {items: {$ref: ../schemas/book.yaml}}}}}}}",
    "schemas/book.yaml": "required: [id, isbn]\nproperties: {id: {type: string, nullable: true}}",
  ]

  @Test(arguments: ["Book", "schemas/book.yaml"])
  func amendReachesASchemaInAnotherFile(name: String) throws {
    let settings = """
      openapi: api.yaml
      amend: {\(name): {required: [id], x-winnow: {pick: true}}}
      routes: [{match: /one, schema: "api.yaml#/components/schemas/Book"}]
      """
    let snapshot = try WinnowConfigTests.load(settings, files: Self.split)
    #expect(snapshot.filter(#"[{"id":null,"x":1}]"#, as: "GET /books") == #"[{"id":null}]"#)
    #expect(snapshot.filter(#"{"id":null,"x":1}"#, as: "GET /one") == #"{"id":null}"#)
  }

  @Test func thousandsOfAmendmentsApplyInTheirOrder() throws {
    let schemas = (0..<5000).map { "S\($0): {properties: {a: {}}}" }.joined(separator: ", ")
    let patches = (0..<5000).map { "S\($0): {properties: {b: {type: integer}}}" }.joined(separator: ", ")
    let inner = "'#/components/schemas/S7/properties/b': {type: boolean}, '#/components/schemas/S7': {required: [a]}"
    let snapshot = try WinnowConfigTests.load(
      "openapi: api.yaml\nroutes: [{match: /a, schema: 'api.yaml#/components/schemas/S7'}]\namend: {\(patches), \(inner)}",
      files: ["api.yaml": "{openapi: 3.1.0, components: {schemas: {\(schemas)}}}"])
    #expect(snapshot.filter(#"{"a":1,"b":"true"}"#, as: "GET /a") == #"{"a":1,"b":true}"#)
    #expect(snapshot.filter("{}", as: "GET /a") == "refused")
  }

  @Test(arguments: [
    (
      "openapi: api.yaml\namend: {Bok: {}}",
      #"winnow.yaml:2: amend.Bok: the document has no schema of that name; did you mean "Book"?"#
    ),
    ("openapi: api.yaml\namend:\n  Book: {x-winnow: {pik: true}}", "winnow.yaml:3:"),
    ("openapi: api.yaml\namend: {Book: {properties: {id: {required: true}}}}", "required must be a list"),
    ("openapi: api.yaml\namend:\n  Book:\n    properties:\n    id: {}", "properties on line 4 is empty"),
    ("openapi: schemas/book.yaml", "book.yaml is a JSON Schema; give it as the schema setting"),
    ("openapi: paths/books.yaml", "paths/books.yaml:1: not an OpenAPI document"),
    ("schema: api.yaml", "is an OpenAPI document"),
  ])
  func aMistakeInTheSettingsStopsTheLoad(settings: String, expected: String) throws {
    #expect(try Folder(Self.split.merging(["winnow.yaml": settings]) { $1 }).problems().contains(expected))
  }

  @Test(arguments: [("{properties: {Name: {}}}", "'name'"), ("{name: {nullable: true}}", "under properties")])
  func aPatchThatMissesItsMemberIsPointedOut(patch: String, expected: String) throws {
    let response = "{content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}"
    let document =
      "openapi: 3.0.0\npaths: {/a: {get: {responses: {200: \(response)}}}}\ncomponents: {schemas: {A: {properties: {name: {}}}}}"
    let slips = try load(document, settings: "amend: {A: \(patch)}").overview.mistakes
    #expect(slips.map { $0.message.contains(expected) } == [true])
  }

  @Test func aRouteOverridesAnOperation() throws {
    let document = "openapi: 3.0.0\npaths: {'/{any}': {get: {responses: {200: \(Self.json("a"))}}}}"
    let routes = "routes: [{match: /own, schema: {items: {const: b}}}, {match: /lax, tolerate: [enum]}]"
    let snapshot = try load(document, settings: routes)
    let results = ["/own", "/lax", "/other"].map { snapshot.filter(#"["a","b"]"#, as: "GET " + $0) }
    #expect(results == [#"["b"]"#, #"["a","b"]"#, #"["a"]"#])
  }

  @Test func aFetchedDocumentReachesOnlyItsOwnOrigin() throws {
    let folder = try Folder(["winnow.yaml": "openapi: http://docs.example/api.yaml", "local.yaml": "get: {}"])
    var remote = Dictionary(uniqueKeysWithValues: Self.split.map { ("http://docs.example/" + $0, $1) })
    #expect(try folder.load(remote: remote).filter("[{}]", as: "GET /books") == "[]")

    remote["http://other.example/path.yaml"] = "get: {}"
    let local = folder.url.appending(path: "local.yaml").absoluteString
    remote["http://docs.example/api.yaml"] =
      "openapi: 3.0.0\npaths: {/a: {$ref: 'http://other.example/path.yaml'}, /b: {$ref: '\(local)'}}"
    let snapshot = try folder.load(remote: remote)
    #expect(["GET /a", "GET /b"].map { snapshot.match($0)?.name } == [nil, nil])
  }
}
