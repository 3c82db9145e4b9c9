import Foundation
import Testing
import WinnowTestSupport

/// `--mock`, `vary` and the page's switches, through the binary.
struct VariationTests {
  private let upstream: ScriptedUpstream
  private let json = ["Content-Type: application/json"]
  private let api = """
    openapi: 3.0.3
    paths:
      /books: {post: {responses: {201: {content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}}}}
      /books/{bookId}:
        get:
          responses:
            200: {content: {application/json: {schema: {$ref: '#/components/schemas/Book'}, example: {id: wrong}}}}
            404: {content: {application/json: {examples: {a: {value: [1]}, b: {value: [2]}}}}}
      /never: {get: {responses: {200: {content: {application/json: {schema: {type: integer, minimum: 2, maximum: 1}}}}}}}
      /feed: {get: {responses: {200: {content: {application/x-ndjson: {schema: {$ref: '#/components/schemas/Book'}}}}}}}
    components:
      schemas:
        Book: {required: [id], properties: {id: {type: integer}, pin: {writeOnly: true}, tier: {enum: [gold]}}}
    """

  init() throws {
    upstream = try ScriptedUpstream { _, connection in
      try connection.reply(200, [#"ETag: "1""#], json: #"{"items":[{"id":1}]}"#)
    }
  }

  @Test func aMockAnswersEachOperation() throws {
    let winnow = try WinnowProcess.serve(settings: "openapi: api.yaml", arguments: ["--mock"], files: ["api.yaml": api])
    let book = try winnow.request("GET /books/42")
    check([book.text, book.report?.outcome, book.report?.source], [#"{"id":42,"tier":"gold"}"#, "valid", "made-up"])
    check(try winnow.request("GET /books/abc").text, #"{"id":1,"tier":"gold"}"#)
    check(try winnow.request("POST /books").status, 201)
    check(try winnow.request("GET /feed").text.split(separator: "\n").count, 3)
    let chosen = try winnow.request("GET /books/1", [#"Prefer: code=404, example="b""#])
    check("\(chosen.status) \(chosen.text)", "404 [2]")
    check(try winnow.request("GET /books/1", ["Prefer: code=500"]).text, contains: "no response for the status 500")
    let never = try winnow.request("GET /never")
    check(never.status, 501)
    check(never.text, contains: "the rule maximum")
    check(try winnow.request("GET /other").status, 404)
  }

  @Test func aVariedAnswerIsNeitherCachedNorSaved() throws {
    let settings = "routes: [{match: GET /list, vary: Empty, set: {/note: null}}, {match: '/list/{id}'}]"
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: settings)
    let varied = try winnow.request("GET /list", [#"If-None-Match: "1""#])
    check([varied.text, varied["Cache-Control"], varied["ETag"]], [#"{"items":[],"note":null}"#, "no-store", nil])
    check(varied.report?.varied, ["empty", "set"])
    check(upstream.requests.last?["If-None-Match"], nil)
    let writes = ["PUT /a", "PATCH /a", "DELETE /a", "POST /list/1", "POST /a?_method=delete", "POST /login"]
    check(try writes.map { try winnow.request($0, json, body: "{}".bytes).status }, [409, 409, 409, 409, 409, 200])
    check(upstream.requests.count, 2)
  }

  @Test func aRequestAsksOnlyUnderDebug() throws {
    let ask = ["X-Validation-Vary: /items/*/id=x"]
    check(try WinnowProcess.serve(upstream: upstream.url).request("GET /", ask).report?.varied, nil)
    let winnow = try WinnowProcess.serve(upstream: upstream.url, settings: "debug: true")
    check(try winnow.request("GET /", ask).text, #"{"items":[{"id":"x"}]}"#)
    check(upstream.requests.last?["X-Validation-Vary"], nil)
    check(try winnow.request("GET /", ["X-Validation-Vary: emtpy"]).status, 400)
  }

  @Test func onlyThePageOrTheTokenSteers() throws {
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "openapi: api.yaml", files: ["api.yaml": api])
    let (put, own) = ("PUT /overrides?route=GET+/books/{bookId}&", ["Origin: http://localhost"])
    check(
      try [[], ["Origin: http://localhost:1"], ["Origin: null"]].map {
        try winnow.adminRequest(put + "vary=empty", $0).status
      }, [403, 403, 403])
    check(try winnow.adminRequest(put + "vary=empty", own).status, 200)
    check(try winnow.request("GET /books/7").text, #"{"items":[]}"#)
    check(try winnow.request("DELETE /x").status, 409)
    check(try winnow.adminRequest("GET /drift").text, contains: #""findings":[]"#)
    check(try winnow.adminRequest(put + "status=404", own).status, 200)
    check(try ["GET /books/7", "DELETE /x"].map { try winnow.request($0).status }, [404, 200])
    check(try winnow.adminRequest("DELETE /overrides", own).text, "[]\n")
    check(try winnow.request("GET /books/7").text, #"{"items":[{"id":1}]}"#)

    let guarded = try WinnowProcess.serve(upstream: upstream.url, settings: "admin: {token: t}")
    check(try guarded.adminRequest(put + "delay=1", ["Authorization: Bearer t"]).status, 200)
  }
}
