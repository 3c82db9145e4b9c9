import Testing
import WinnowTestSupport

struct RequestCheckTests {
  private static let document = """
    openapi: 3.0.3
    paths:
      /tasks:
        parameters: [{name: limit, in: query, schema: {type: integer}}]
        get: {responses: {200: {content: {application/json: {schema: {type: object}}}}}}
        post:
          requestBody:
            required: true
            content:
              image/png: {}
              application/json:
                schema:
                  required: [id, title]
                  properties: {id: {readOnly: true}, title: {type: string}, code: {type: string, writeOnly: true}}
          responses: {200: {content: {application/json: {schema: {type: object}}}}}
        patch:
          requestBody:
            content:
              application/json: {schema: {type: object, properties: {a: {type: string}, l: {items: {type: string}}}}}
    """
  private let json = ["Content-Type: application/json"]

  private func rig(_ settings: String = "", readsBodies: Bool = true) throws -> Rig {
    try Rig(
      settings: "openapi: api.yaml\ndebug: true\n" + settings, files: ["api.yaml": Self.document],
      readsBodies: readsBodies
    ) {
      try $1.reply(json: "{}")
    }
  }

  private func report(_ response: Message) -> String { response.values("X-Validation-Report").joined() }

  @Test func faultsAreCountedAndTheRequestGoesOnAsItIs() throws {
    let rig = try rig()
    let body = #"{ "title": 7, "code": 1234 }"#.bytes
    let response = try rig.winnow.request("POST /tasks?limit=x", json, body: body)
    check(report(response), contains: #""outcome":"valid""#)
    check(report(response), contains: #""requestIssues":3,"id":"#)
    check(rig.upstream.requests.map(\.body), [body])

    let full = try rig.winnow.request("POST /tasks?limit=x", json + ["X-Validation-Mode: explain"], body: body).text
    check(full, contains: #""request":[{"path":"/query/limit","rule":"type","action":"kept""#)
    check(full, contains: #""path":"/body/code""#)
    check(full.contains("1234"), false)
    let zipped = try shell("gzip", input: body)
    check(
      report(try rig.winnow.request("POST /tasks", json + ["Content-Encoding: gzip"], body: zipped)),
      contains: #""requestIssues":2"#)
    check(report(try rig.winnow.request("GET /tasks?limit=x")), contains: #""requestIssues":1"#)
    let good = try rig.winnow.request("POST /tasks?limit=1", json, body: #"{"title":"a\u202e","code":"b"}"#.bytes)
    check(report(good).contains("requestIssues"), false)
  }

  @Test(arguments: [
    ("merge-patch+json", #"{"a":null}"#, 200), ("merge-patch+json", #"{"l":[null]}"#, 422),
    ("json", #"{"a":null}"#, 422),
    ("vnd.a+json", #"{"a":"b"}"#, 200), ("vnd.a+json", #"{"a":1}"#, 422), ("json-patch+json", "[]", 200),
    ("xml", "", 200), ("xml", "<a/>", 422), ("json", "", 200),
  ])
  func aChunkedBodyIsJudgedAsItsTypeMeansIt(type: String, body: String, status: Int) throws {
    let rig = try rig("requests: block")
    let client = try rig.winnow.connect()
    try client.send(
      "PATCH /tasks HTTP/1.1\r\nHost: a\r\nContent-Type: application/\(type)\r\nTransfer-Encoding: chunked\r\n\r\n")
    if !body.isEmpty { try client.sendChunk(body) }
    try client.sendChunk("")
    check(try client.readMessage().status, status)
  }

  @Test func blockRefusesWhatIsTooDeepToCheck() throws {
    let rig = try rig("requests: block\nlimits: {jsonDepth: 3}")
    check(try rig.winnow.request("PATCH /tasks", json, body: #"{"a":1,"b":[[[[]]]]}"#.bytes).status, 413)
    check(rig.upstream.requests.count, 0)
  }

  @Test func blockAnswersWithoutGoingUpstream() throws {
    let rig = try rig("requests: block\nlimits: {jsonBody: 1KB}")
    let refused = try rig.winnow.request("POST /tasks?limit=x", json, body: "{}".bytes)
    check(refused.status, 422)
    check(refused.values("Content-Type"), ["application/problem+json"])
    check(refused.text, contains: #"{"path":"/body/title","rule":"required","action":"rejected""#)
    check(report(refused), contains: #""requestIssues":2"#)
    for (headers, body) in [(json, "{"), (json, ""), (["Content-Type: text/plain"], #"{"title":"a"}"#)] {
      check(try rig.winnow.request("POST /tasks", headers, body: body.bytes).status, 422, body)
    }
    check(try rig.winnow.request("GET /tasks?limit=x").status, 422)
    check(
      try rig.exchange("POST /tasks HTTP/1.1\r\nHost: a\r\n\(json[0])\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n")
        .status, 422)
    check(
      try rig.winnow.request("POST /tasks", json, body: ("{}" + String(repeating: " ", count: 2000)).bytes).status, 413)
    check(rig.upstream.requests.count, 0)
    check(try rig.winnow.request("POST /tasks", json, body: #"{"title":"a"}"#.bytes).status, 200)
  }

  @Test(arguments: ["requests: off", "mode: off", "requests: block\nroutes: [{match: /tasks, requests: off}]"])
  func checksCanBeSwitchedOff(settings: String) throws {
    let rig = try rig(settings)
    let response = try rig.winnow.request("POST /tasks?limit=x", json, body: "{}".bytes)
    check(rig.upstream.requests.count, 1)
    check(report(response).contains("requestIssues"), false)
  }

  @Test(arguments: [
    ("requests: block", "image/png", "Content-Length: 100\r\n\r\nab"),
    ("", "application/json", "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"),
    ("", "application/json", "Content-Length: 5000000\r\n\r\n[1,"),
  ])
  func anUploadStreams(settings: String, type: String, start: String) throws {
    let rig = try rig(settings, readsBodies: false)
    check(try rig.exchange("POST /tasks HTTP/1.1\r\nHost: a\r\nContent-Type: \(type)\r\n" + start).status, 200)
  }

  @Test func eachGraphQLOperationHasItsOwnContract() throws {
    let routes = ["a", "b"].map {
      "  - {match: /graphql, operation: \($0.uppercased()), schema: {properties: {\($0): {}}, additionalProperties: false}}\n"
    }
    let rig = try Rig(settings: "routes:\n" + routes.joined()) { try $1.reply(json: #"{"a":1,"b":2}"#) }
    let bodies = [#"{"operationName":"A"}"#, #"{"query":"query B { b }"}"#, #"{"query":"query C { a b }"}"#]
    check(
      try bodies.map { try rig.winnow.request("POST /graphql", json, body: $0.bytes).text },
      [#"{"a":1}"#, #"{"b":2}"#, #"{"a":1,"b":2}"#])
    check(rig.upstream.requests.map(\.text), bodies)
    check(try rig.winnow.request("GET /graphql?operationName=B").text, #"{"b":2}"#)
    check(
      try rig.winnow.request("POST /graphql", ["Content-Type: application/graphql"], body: "query A { a }".bytes).text,
      #"{"a":1}"#)
  }
}
