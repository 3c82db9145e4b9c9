import Testing
import WinnowEngine
import WinnowTestSupport

@testable import WinnowConfig

struct RoutingTests {
  @Test(arguments: [
    ("/p", "GET /p"), ("/p?x=1&_embed", "GET /p?_embed"), ("/p;s=1?%5Fembed=1", "GET /p?_embed"),
    ("/p?view=a+b", "GET /p?view=a%20b"), ("/p?view=a", "GET /p"), ("/d?beta=true", "GET /d?beta=true"),
    ("/d?beta=false", "GET /d"), ("/d?q=1&beta=true", "GET /d?beta=true&q={q}"),
  ])
  func aPathMayNameQueryParameters(target: String, name: String) throws {
    let paths = ["/d", "/d?beta=true", "/d?beta=true&q={q}"].map { "'\($0)': {get: {}}" }.joined(separator: ", ")
    let routes = ["/p?_embed", "/p?view=a%20b", "/p"].map { "{match: 'GET \($0)', schema: {}}" }.joined(separator: ", ")
    let snapshot = try load(
      "openapi: api.yaml\nroutes: [\(routes)]", files: ["api.yaml": "openapi: 3.0.0\npaths: {\(paths)}"])
    #expect(snapshot.match("GET " + target)?.name == name && snapshot.overview.mistakes.isEmpty)
  }

  private static let settings = """
    routes:
      - match: get /books/{id}/
      - match: GET /books/new
      - match: GET /files/{name}.{ext}
      - match: GET /café/a%20b
      - {match: POST /search, treatAsRead: true}
      - {match: /open/**, mode: block}
      - match: GET /
    """

  @Test(arguments: [
    ("GET /books/7", "GET /books/{id}/"), ("HEAD //b%6Foks//7/?a=/../b", "GET /books/{id}/"),
    ("GET /books/new", "GET /books/{id}/"), ("GET /books/a%2Fb", "GET /books/{id}/"),
    ("GET /books/%", "GET /books/{id}/"),
    ("GET /books/...", "GET /books/{id}/"), ("GET /books", "none"), ("PUT /books/7", "none"),
    ("GET /books/7/x", "none"),
    ("GET /files/a.b.c", "GET /files/{name}.{ext}"), ("GET /files/.a", "none"), ("GET /files/a.", "none"),
    ("GET /caf%C3%A9/a%20b", "GET /café/a%20b"), ("GET /?a", "GET /"),
    ("DELETE /open", "/open/**"), ("GET /open" + String(repeating: "/a", count: 900), "/open/**"),
    ("OPTIONS /open/a", "none"),
    ("GET /a/../books/7", "refused"), ("GET /books/%2e", "refused"), ("GET /a%2F.%2E%2Fbooks", "refused"),
    ("GET /a/..%5Cb", "refused"), ("GET /a/..;x/b", "refused"),
    ("GET " + String(repeating: "/a", count: 900) + "/..", "refused"),
  ])
  func theFirstRouteThatMatchesWins(request: String, expected: String) throws {
    #expect(try load(Self.settings).match(request).map { $0.name ?? "none" } ?? "refused" == expected)
  }

  @Test(arguments: [
    ("/books;jsessionid=1", "/books"), ("/books/;a=1;b", "/books"), ("/;a/books;", "/books"),
    ("/books;a/new;b?c;d/e", "/books/new"), ("/books/7;a", "/books/{id}"), ("/books;v=2", "/books;v={v}"),
    ("/books%3Bx", "none"), ("/open/list;a", "/open/list"), ("/files/a.json;b", "/files/{name}.json"),
    ("/files/a;b.json", "/files/{name}.json"), ("/loans/;a", "none"), ("/books/.;a", "refused"),
    ("/open/%2e%2e;a/books", "refused"),
  ])
  func pathParametersCountOnlyWhereARouteHasThem(path: String, expected: String) throws {
    let routes = [
      "/books/new", "/books/{id}", "/books", "/books;v={v}", "/loans/{id}", "/files/{name}.json", "/open/list",
      "/open/**",
    ]
    let snapshot = try load("routes:\n" + routes.map { "- match: \($0)\n" }.joined())
    #expect(snapshot.match("GET " + path).map { $0.name ?? "none" } ?? "refused" == expected)
    #expect(snapshot.overview.problems == [])
  }

  @Test(arguments: [
    ("GET /books/1", 200, false), ("GET /books/1", 404, true), ("PUT /books/1", 200, true),
    ("POST /search", 200, false),
    ("POST /open/a", 201, false), ("POST /open/a", 500, true),
  ])
  func errorsAndWritesAreNeverRefused(request: String, status: Int, expected: Bool) throws {
    #expect(try load(Self.settings).match(request)?.options(forStatus: status).neverRefuses == expected)
  }

  @Test func aHiddenRouteIsAProblem() throws {
    #expect(try load(Self.settings).overview.problems.map(\.position.line) == [3])
  }

  @Test(arguments: [
    ("schema: {type: array}", "never uses its schema"), ("upstream: http://a/v1/", "upstream's own path"),
  ])
  func aRouteThatCannotWorkIsAProblem(setting: String, expected: String) throws {
    let problems = try load("routes: [{match: /v1/a, schema: {}}]\n" + setting).overview.problems
    #expect(problems.map { $0.message.contains(expected) } == [true])
  }

  @Test func onlyARoutesOwnSchemaInsistsOnJSON() throws {
    let route = try #require(try load("routes: [{match: /a, schema: {type: array}}]").match("GET /a"))
    #expect(route.expectsOnlyJSON && route.expectation(status: 200, mediaType: "text/html".utf8).isOnlyJSON)
    #expect(route.expectation(status: 404, mediaType: "application/json".utf8).contract == nil)
    let everywhere = try load("schema: {type: array}")
    let results = ["application/hal+json", "text/html"].map { everywhere.filter("{}", as: "GET /b", type: $0) }
    #expect(results == ["refused", "no contract"])
  }

  /// Against the obvious way: try each template in turn.
  @Test func theTreeAgreesWithALinearSearch() throws {
    var generator = SeededGenerator(seed: 7)
    func pick(_ choices: [String], count: Int) -> [String] {
      (0..<count).map { _ in
        generator.pick(choices)
      }
    }
    let templates = (0..<60).map { pick(["a", "b", "ab", "{x}", "a{x}"], count: 1 + $0 % 3) }
    let snapshot = try load("routes:\n" + templates.map { "- match: /\($0.joined(separator: "/"))\n" }.joined())
    for round in 0..<500 {
      let path = pick(["a", "b", "ab", "c"], count: 1 + round % 4)
      let first = templates.first { template in
        template.count == path.count
          && zip(template, path).allSatisfy { $0 == $1 || $0 == "{x}" || ($0 == "a{x}" && $1 == "ab") }
      }
      #expect(
        snapshot.match("GET /" + path.joined(separator: "/"))?.name == first.map { "/" + $0.joined(separator: "/") })
    }
  }
}
