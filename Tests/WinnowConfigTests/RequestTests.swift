import Testing
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowConfig
@testable import WinnowExchange

struct RequestTests {
  private func snapshot(
    _ operation: String, path: String = "/a", version: String = "openapi: 3.0.3", settings: String = ""
  ) throws -> Snapshot {
    try load(
      "openapi: api.yaml\n" + settings,
      files: [
        "api.yaml": "\(version)\npaths: {'\(path)': {post: \(operation)}}", "size.yaml": "{type: integer, maximum: 9}",
      ])
  }

  private func issues(_ snapshot: Snapshot, _ target: String, _ headers: Headers = Headers(), hasBody: Bool = false)
    throws -> [Report.Issue]
  {
    var request = RequestHead(method: "POST", target: Array(target.utf8), headers: headers)
    if hasBody { request.framing = .length(2) }
    let match = try #require(snapshot.match("POST " + target))
    let (checker, contract) = (RequestChecker(), try #require(match.request))
    let found = checker.issues(inHead: request, under: contract, match: match)?.list ?? []
    checker.takesShortcut = false
    #expect(found.count == checker.issues(inHead: request, under: contract, match: match)?.list.count ?? 0, "\(target)")
    return found
  }

  private func rules(_ snapshot: Snapshot, _ target: String, _ headers: Headers = Headers(), hasBody: Bool = false)
    throws -> [String]
  {
    try issues(snapshot, target, headers, hasBody: hasBody).map { "\($0.path) \($0.rule)" }
  }

  @Test(arguments: ["f[type]=a", "f=1&f=2&f[other]=a"]) func aKeyInBracketsIsNotAListsItem(query: String) throws {
    let parameters = "{name: f, in: query, \(Self.list)}, {name: 'f[type]', in: query, schema: {type: string}}"
    #expect(try rules(try snapshot("{parameters: [\(parameters)]}"), "/a?" + query) == [])
  }

  private static let list = "schema: {type: array, minItems: 2, items: {type: integer, maximum: 9}}"
  private static let object =
    "schema: {type: object, required: [a], properties: {a: {type: integer, maximum: 9}, b: {type: boolean}}}"

  /// Each parameter is named `p`. After it come queries that conform, and queries that do not.
  @Test(arguments: [
    (
      "schema: {type: integer, minimum: 1}", ["", "p=1", "p=007", "%70=%31", "q=x&p=2&"],
      ["p=0", "p=a", "p=", "p", "p=1.5", "p=1e"]
    ),
    ("required: true, schema: {}", ["p", "p=x"], ["", "q=1", "pp=1"]),
    ("required: true, allowEmptyValue: true, schema: {type: integer}", ["p=", "p", "p=1"], ["", "p=a"]),
    ("schema: {type: boolean}", ["p=true", "p=False", "p=1", "p=0"], ["p=yes", "p=2"]),
    ("schema: {type: number, nullable: true}", ["p=-1.5e3", "p="], ["p=.", "p=-", "p=NaN"]),
    (
      "schema: {enum: ['a b', é, '1', '\"']}", ["p=a+b", "p=a%20b", "p=%C3%A9", "p=1", "p=%22"],
      ["p=a", "p=%FF", "p=%", "p=%00"]
    ),
    ("schema: {type: string, format: date-time}", ["p=2030-01-01T00:00:00%2B01:00"], ["p=2030-01-01T00:00:00+01:00"]),
    ("allowReserved: true, schema: {enum: [a+b]}", ["p=a+b"], ["p=a%20b"]),
    ("schema: {anyOf: [{type: integer, maximum: 5}, {enum: ['10', all]}]}", ["p=5", "p=10", "p=all"], ["p=7", "p=x"]),
    ("schema: {$ref: size.yaml}", ["p=9"], ["p=10"]),
    (list, ["p=1&p=2", "p[]=1&p%5B%5D=2", "p[0]=1&p[1]=2"], ["p=1", "p=1,2", "p=1&p=10", "p[]=1&p[]=x"]),
    ("required: true, explode: false, " + list, ["p[]=1&p[]=2", "p[]=1,2"], ["", "p[]=1"]),
    ("schema: {type: array, items: \(object.dropFirst(8))}", ["p[0][a]=1&p[1][a]=2"], ["p[0][a]=x"]),
    (
      "schema: {type: object, required: [a, z], properties: {a: {type: integer}}}", ["a=1&z=2"], ["a=1", "a=x&z=2"]
    ),
    ("explode: false, " + list, ["p=1,2", "p=1%2C2"], ["p=1", "p=1,x", "p=1,", "p="]),
    ("style: spaceDelimited, " + list, ["p=1%202", "p=1+2"], ["p=1,2"]),
    ("style: pipeDelimited, " + list, ["p=1|2", "p=1%7c2"], ["p=1|10"]),
    (
      "explode: false, schema: {type: array, items: {enum: ['a,b', c]}}", ["p=a%2Cb,c", "p=a%2Cb"],
      ["p=a,b", "p=a%2Cc"]
    ),
    (
      "schema: {anyOf: [{type: string, maxLength: 1}, {type: array, items: {type: integer}}]}", ["p=a", "p=10&p=2"],
      ["p=ab", "p=a&p=b"]
    ),
    (object, ["", "a=1&b=true&c=x"], ["b=true", "a=10"]),
    ("required: true, schema: {type: object, properties: {page: {type: integer}}}", ["", "page=1"], ["page=x"]),
    ("schema: {type: object, additionalProperties: {type: integer}}", ["x=1&y=2"], ["x=a"]),
    ("explode: false, " + object, ["p=a,1,b,true"], ["p=a,10", "p=a", "p=b,true"]),
    ("style: deepObject, " + object, ["p[a]=1&p%5Bb%5D=true"], ["p[a]=x", "p[b]=true", "p=1", "p[a][c]=1"]),
    ("style: deepObject, " + list, ["p[]=1&p[]=2", "p[0]=1&p[1]=2"], ["p[]=1", "p[x]=1&p[y]=2"]),
    (
      "style: deepObject, schema: {properties: {n: {properties: {max: {type: integer}}}}}", ["p[n][max]=1"],
      ["p[n][max]=x"]
    ),
    ("content: {application/json: {\(object)}}", ["p=%7B%22a%22:1%7D"], ["p=%7B%22a%22:%221%22%7D", "p=%7B"]),
  ])
  func aQueryIsReadInItsStyle(parameter: String, good: [String], bad: [String]) throws {
    let snapshot = try snapshot("{parameters: [{name: p, in: query, \(parameter)}]}")
    for query in good { #expect(try rules(snapshot, "/a?" + query) == [], "\(query)") }
    for query in bad { #expect(try rules(snapshot, "/a?" + query).first?.hasPrefix("/query/p") == true, "\(query)") }
  }

  @Test(arguments: [
    ("schema: {type: integer}", ["7", "7/", "7;jsessionid=a", "%37"], ["x"]), (list, ["1,2"], ["1", "1,10"]),
    (object, ["a,1"], ["a=1"]), ("explode: true, " + object, ["a=1,b=true"], ["a,1", "a=10"]),
    ("style: label, schema: {type: number}", [".1.5"], ["1", ".x"]), ("style: label, " + list, [".1,2"], [".1.2"]),
    ("style: label, explode: true, " + list, [".1.2"], [".1,2"]),
    ("style: label, explode: true, " + object, [".a=1.b=true"], [".a=x"]),
    ("style: matrix, schema: {type: integer}", [";p=1"], ["1", ";q=1", ";p=x"]),
    ("style: matrix, " + list, [";p=1,2"], [";p=1"]),
    ("style: matrix, explode: true, " + list, [";p=1;p=2"], [";p=1,2"]),
    ("style: matrix, explode: true, " + object, [";a=1;b=true"], [";a=x"]),
  ])
  func aPathIsReadInItsStyle(parameter: String, good: [String], bad: [String]) throws {
    let snapshot = try snapshot(
      "{servers: [{url: /v1}], parameters: [{name: p, in: path, \(parameter)}]}", path: "/a/{p}")
    for text in good { #expect(try rules(snapshot, "/v1/a/" + text) == [], "\(text)") }
    for text in bad { #expect(try rules(snapshot, "/v1/a/" + text).first?.hasPrefix("/path/p") == true, "\(text)") }
  }

  @Test func aCookieInItsOwnStyleIsNotDecoded() throws {
    let snapshot = try snapshot("{parameters: [{name: p, in: cookie, style: cookie, schema: {enum: [a%20b]}}]}")
    #expect(try rules(snapshot, "/a", Headers(["Cookie": "q=1; p=a%20b"])) == [])
    #expect(try rules(snapshot, "/a", Headers(["Cookie": "p=a b"])) == ["/cookie/p enum"])
  }

  @Test func parametersMayShareASegment() throws {
    let parameters = "{name: name, in: path, schema: {maxLength: 3}}, {name: type, in: path, schema: {enum: [json]}}"
    let snapshot = try snapshot("{parameters: [\(parameters)]}", path: "/v{name}.{type}/x")
    #expect(try rules(snapshot, "/va.b.json/x") == [])
    #expect(try rules(snapshot, "/vabcd.xml/x") == ["/path/name maxLength", "/path/type enum"])
  }

  @Test func headersAndCookies() throws {
    let snapshot = try snapshot(
      """
      {parameters: [{name: X-Ids, in: header, required: true, \(Self.list)}, {name: Accept, in: header, required: true},
        {name: X-Added, in: header, required: true}, {name: n, in: cookie, required: true, schema: {type: integer}}]}
      """, settings: "upstream: {url: 'http://a', headers: {x-added: b}}")
    #expect(try rules(snapshot, "/a", Headers(["x-ids": "1, 2", "Cookie": "a=b; n=1"])) == [])
    #expect(try rules(snapshot, "/a", Headers(["X-IDS": "1", "X-Ids": "2", "Cookie": "a=b", "cookie": "n=1"])) == [])
    #expect(try rules(snapshot, "/a", Headers(["x-ids": "1, 2", "Cookie": "n=\"1\""])) == [])
    #expect(try rules(snapshot, "/a").sorted() == ["/cookie/n required", "/header/X-Ids required"])
    #expect(
      try rules(snapshot, "/a", Headers(["X-Ids": "1,x", "Cookie": "n=x"])).sorted() == [
        "/cookie/n type", "/header/X-Ids/1 type",
      ])
  }

  @Test(arguments: [("csv", "p=1,2"), ("ssv", "p=1%202"), ("tsv", "p=1%092"), ("pipes", "p=1|2"), ("multi", "p=1&p=2")])
  func swaggerHasCollectionFormats(format: String, query: String) throws {
    let parameter =
      "{name: p, in: query, required: true, type: array, minItems: 2, items: {type: integer}, collectionFormat: \(format)}"
    let snapshot = try snapshot("{parameters: [\(parameter)]}", version: "swagger: '2.0'")
    #expect(try rules(snapshot, "/a?" + query) == [])
    #expect(try rules(snapshot, "/a?\(query)x") + rules(snapshot, "/a") == ["/query/p/1 type", "/query/p required"])
  }

  @Test func secretsAreMasked() throws {
    let parameters =
      ["api_key, in: query", "sig, in: query", "n, in: query", "sid, in: cookie", "X-Auth, in: header"]
      .map { "{name: \($0), schema: {enum: [a]}}" } + [
        "{name: q, in: query, schema: {format: password, maxLength: 1}}"
      ]
    let snapshot = try snapshot("{parameters: [\(parameters.joined(separator: ", "))]}")
    let found = try issues(
      snapshot, "/a?api_key=hunter2&sig=hunter2&n=plain&q=hunter2",
      Headers(["Cookie": "sid=hunter2", "X-Auth": "hunter2"]))
    #expect(found.count == 6 && found.compactMap(\.value).filter { $0 != Mask.stars } == ["plain"])
    #expect(!found.contains { $0.message.contains("hunter2") })
  }

  @Test func theBodyMustBeThereAndOfAListedType() throws {
    let snapshot = try snapshot("{requestBody: {required: true, content: {application/json: {}, image/*: {}}}}")
    #expect(try rules(snapshot, "/a") == ["/body required"])
    for type in ["Application/JSON; charset=utf-8", "image/png"] {
      #expect(try rules(snapshot, "/a", Headers(["Content-Type": type]), hasBody: true) == [])
    }
    for headers in [Headers(["Content-Type": "text/plain"]), Headers()] {
      #expect(try rules(snapshot, "/a", headers, hasBody: true) == ["/header/Content-Type content"])
    }
  }

  @Test func aToleratedRuleIsNoIssue() throws {
    let snapshot = try snapshot("{parameters: [{name: p, in: query, schema: {enum: [a]}}]}", settings: "tolerate: enum")
    #expect(try rules(snapshot, "/a?p=b") == [])
  }

  @Test func aBodyIsJudgedAsItIsWritten() throws {
    let snapshot = try snapshot(
      """
      {requestBody: {content: {application/json: {schema: {required: [id, pin, n], additionalProperties: false, properties: {
        id: {readOnly: true}, pin: {writeOnly: true}, n: {type: integer, x-winnow: {from: m}}, old: {not: {}},
        tags: {items: {oneOf: [{properties: {a: {}, at: {readOnly: true}}}, {type: string}]}}}}}}}}
      """)
    var request = RequestHead(
      method: "POST", target: Array("/a".utf8), headers: Headers(["Content-Type": "application/json"]))
    request.framing = .chunked
    let match = try #require(snapshot.match("POST /a"))
    let contract = try #require(match.request?.bodyContract(for: request))
    func rules(_ body: String) -> [String] {
      Filter().run(Array(body.utf8), contract: contract, options: match.requestOptions).report.issues.map {
        "\($0.path) \($0.rule)"
      }
    }
    #expect(rules(#"{"pin":"\u202e","n":1}"#) == [] && rules(#"{"id":1,"pin":1,"n":1}"#) == [])
    #expect(rules(#"{"n":"1"}"#) == ["/n type", "/pin required"])
    let view = SchemaView(contract)
    #expect(["id", "pin", "n", "old", "new"].map(view.allowsRestoring) == [false, false, true, false, false])
    #expect(["a", "at", "new"].map(view.member("tags").item.allowsRestoring) == [true, false, true])
  }

  @Test func theShortcutChangesNoVerdict() throws {
    let rules = [
      "type: integer", "type: string", "type: boolean", "type: number", "type: [integer, string]", "minimum: 2",
      "exclusiveMaximum: 10", "maximum: 2.5", "multipleOf: 2", "minLength: 2", "maxLength: 1",
      "enum: [a, '1', 2, true]",
      "pattern: '^a'", "format: int32", "format: date", "not: {const: 1}", "anyOf: [{type: 'null'}, {maxLength: 2}]",
    ]
    let texts = ["", "1", "2", "10", "01", "3000000000", "a", "ab", "%61", "a+", "%C3%A9", "true", "2030-01-01", "1,2"]
    var random = SeededGenerator(seed: 3)
    for _ in 0..<80 {
      let scalar = "{allOf: [{\(random.pick(rules))}, {\(random.pick(rules))}]}"
      let schema = random.pick([scalar, scalar, "{type: array, items: \(scalar)}"])
      let parameter = "{name: p, in: query, explode: \(random.pick([true, false])), schema: \(schema)}"
      let snapshot = try snapshot("{parameters: [\(parameter)]}", version: "openapi: 3.1.0")
      for text in texts {
        _ = try issues(snapshot, "/a?p=\(text)" + random.pick(["", "", "&p=" + random.pick(texts)]))
      }
    }
  }

  @Test func anyTargetGetsAVerdict() throws {
    let styles = ["form", "deepObject", "pipeDelimited", "spaceDelimited"].flatMap { style in
      [Self.list, Self.object, "schema: {}, required: true"].flatMap {
        ["style: \(style), explode: true, \($0)", "style: \(style), explode: false, \($0)"]
      }
    }
    var random = SeededGenerator(seed: 7)
    let pieces = [
      "p", "a", "=", "&", "[", "]", "%", "%5B", "%2C", "%FF", ",", "|", "+", "1", "-", ".", ";", "e", "\"", "\\", "p=",
      "p[",
    ]
    for style in styles {
      let snapshot = try snapshot(
        "{parameters: [{name: p, in: query, \(style)}, {name: p, in: path, style: matrix, \(Self.object)}]}",
        path: "/a/x{p}")
      for _ in 0..<60 {
        let text = (0..<Int.random(in: 1...9, using: &random)).map { _ in random.pick(pieces) }.joined()
        guard snapshot.match("POST /a/x\(text)") != nil else { continue }
        #expect(try !rules(snapshot, "/a/x\(text)?\(text)").contains { $0.hasSuffix(" syntax") }, "\(text)")
      }
    }
  }
}
