import Foundation
import Testing
import WinnowEngine

@testable import WinnowConfig

struct SettingsTests {
  @Test func flagsBeatVariablesWhichBeatTheFile() throws {
    let folder = try Folder([
      "winnow.yaml": """
      upstream: {url: "${UNSET}", headers: {Authorization: "Bearer ${KEY}"}}
      mode: block
      text: line
      log: off
      admin: 9000
      """
    ])
    let snapshot = try folder.load(
      flags: [.mode: "Report", .upstream: "HTTPS://API.example:443/v1/"],
      environment: [
        "WINNOW_MODE": "off", "WINNOW_TEXT": "raw", "WINNOW_LOG": "", "WINNOW_ADMIN_TOKEN": "${t}", "KEY": "k\n",
      ])
    let settings = snapshot.settings
    #expect(snapshot.options.mode == .report && snapshot.options.text == .raw && settings.log == .off)
    #expect(settings.upstream?.url.description == "https://api.example/v1")
    #expect(settings.upstream?.headers.map(\.value) == ["Bearer k"])
    #expect(settings.admin == Settings.Admin(listen: ListenAddress(host: "127.0.0.1", port: 9000), token: "${t}"))
  }

  @Test(arguments: [
    ("", "127.0.0.1:4800 127.0.0.1:4801"), ("listen: ':80'", "0.0.0.0:80 127.0.0.1:81"),
    ("listen: '[::1]:0'", "[::1]:0 127.0.0.1:0"), ("listen: LocalHost:5\nadmin: off", "localhost:5 off"),
  ])
  func theAdminPortFollowsTheProxys(yaml: String, expected: String) throws {
    let settings = try load(yaml).settings
    #expect("\(settings.listen) \(settings.admin?.listen.description ?? "off")" == expected)
  }

  /// The modes are those of a route with a schema, one without, one in `block`, one in `off`, and no route.
  @Test(
    arguments: [
      ("", nil, "repair clean block off clean"), ("schema: {}", nil, "repair repair block off repair"),
      ("mode: report", nil, "report report block off report"),
      ("mode: mend\nschema: {}", nil, "mend mend block off mend"),
      ("mode: block", "report", "report report report off report"), ("", "repair", "repair repair repair off repair"),
      ("", "off", "off off off off off"),
    ] as [(String, String?, String)])
  func theModeFollowsTheContractUnlessItIsGiven(setting: String, ceiling: String?, expected: String) throws {
    let routes = "routes: [{match: /a, schema: {}}, {match: /b}, {match: /c, mode: block}, {match: /d, mode: off}]\n"
    let folder = try Folder(["winnow.yaml": routes + setting])
    for snapshot in [
      try folder.load(flags: ceiling.map { [.mode: $0] } ?? [:]),
      try folder.load(environment: ["WINNOW_MODE": ceiling ?? ""]),
    ] {
      #expect("abcde".compactMap { snapshot.match("GET /\($0)")?.mode.rawValue }.joined(separator: " ") == expected)
    }
  }

  @Test func aCeilingChangesTheRevision() throws {
    let folder = try Folder(["winnow.yaml": "mode: mend\nroutes: [{match: /a, mode: repair}]"])
    #expect(try folder.load().revision != folder.load(flags: [.mode: "mend"]).revision)
  }

  @Test func readsSizesAndTimes() throws {
    let settings = try load("limits: {jsonBody: 1.5 mb, requestHead: 4096}\ntimeouts: {idle: 2m, connect: 0.25}")
      .settings
    #expect(settings.limits == Settings.Limits(jsonBody: 1_572_864, requestHead: 4096))
    #expect(settings.timeouts == Settings.Timeouts(connect: .milliseconds(250), idle: .seconds(120)))
  }

  @Test(arguments: [
    ("\nupstrem: http://a", #"winnow.yaml:2: unknown key "upstrem"; did you mean "upstream"?"#),
    ("limits:\n  jsonbody: 1", #"winnow.yaml:2: unknown key "jsonbody" in limits; did you mean "jsonBody"?"#),
    ("port: 80", #"did you mean "listen"?"#), ("upstream: {base_url: 'http://a'}", #"did you mean "url"?"#),
    ("mode: fix", "winnow.yaml:1: mode: unknown value \"fix\"; use off, report, clean, mend, repair or block"),
    ("headers: {A: b}", #"did you mean "upstream.headers"?"#), ("admin: {token: $TOKEN}", "is written ${TOKEN}"),
    ("admin: {token: '${A:-b}'}", "no default"), ("routes: [{match: /a/<id>}]", "write {name}"),
    ("routes: [{match: '* /a'}]", "*; leave it out"),
    ("tolerate: [requierd]", "did you mean required?"),
    ("tolerate: [enum, null]", "did you mean nulls?"), ("tolerate: nuls", "did you mean nulls?"),
    ("routes: [{match: /a, tolerate: [~]}]", "did you mean nulls?"),
    ("upstream: {url: 'http://a', headers: {A: }}", "upstream.headers.A: it has no value"),
    ("upstream: api.example", "starts with http://"),
    ("upstream: http://a:b@api.example", "cannot hold a user name"),
    ("upstream: http://a/?b", "cannot have a query"),
    ("upstream: ${NOPE}", "the variable NOPE is not set"),
    ("upstream: {url: 'http://a', headers: {A: \"b\\nC: d\"}}", "upstream.headers.A: not a header"),
    ("upstream: {url: 'http://a', headers: {Content-Length: 1}}", "sets this header itself"),
    ("upstream: {url: 'http://a', caFile: ca.pem}", "upstream.caFile: cannot read ca.pem"),
    ("listen: localhost", "expected HOST:PORT"),
    ("admin: 4800", "the proxy itself listens there"),
    ("limits: {jsonBody: 99999999999999999999GB}", "expected a size"),
    ("timeouts: {idle: -1s}", "expected a time"),
    ("webhook: {every: 5s}", "\"url\" is missing"),
    ("routes:\n  - match: GTE /a", "winnow.yaml:2: routes.match: unknown method GTE; did you mean GET?"),
    ("routes:\n  - match: GET books/1", "a path from the root"),
    ("routes:\n  - match: /a/:id", "write {name}"),
    ("routes:\n  - match: /a#b", "leave out the #"),
    (
      "routes:\n  - {match: /a, schema: bok.yaml}",
      "winnow.yaml:2: routes.schema: cannot read bok.yaml: No such file or directory; did you mean book.yaml?"
    ),
    ("routes:\n  - {match: /a, schema: book.yaml}", "book.yaml:2:"),
    ("amend: {Book: {}}", "no openapi document"),
    ("- a", "expected settings"),
  ])
  func aMistakeNamesItsPlaceAndCause(yaml: String, expected: String) throws {
    let problems = try Folder(["winnow.yaml": yaml, "book.yaml": "type: object\nminProperties: many"]).problems()
    #expect(problems.contains(expected))
  }

  @Test(
    arguments: [
      (.schema, "upstream: http://a\nrouts: []", "a settings file; give it as --config"),
      (.schema, "$schema: editor/settings.schema.json\nopenapi: 2024.yaml", "a settings file"),
      (.schema, "swagger: 2.0", "an OpenAPI document; give it as --openapi, or name one schema"),
      (.schema, "openapi: 4.0.0\npaths: {}", "an OpenAPI document; give it as --openapi"),
      (.schema, "type: object\nmode: strict\nroutes: []", "no problem"), (.schema, "title: Any\nlog: 1", "no problem"),
      (.schema, "own: 1", "no problem"), (.schema, "{}", "no problem"),
      (.config, "$schema: https://json-schema.org/schema\ntype: array", "a JSON Schema; give it as --schema"),
      (.config, "openapi: 3.1.0\ncomponents: {}", "an OpenAPI document; give it as --openapi"),
      (.config, "format: ignore", #"did you mean "formats"?"#), (.config, "mode: off\ntype: a", "unknown key"),
      (.openapi, "openapi: api.yaml", "a settings file; give it as --config"),
      (.openapi, "items: {}", "a JSON Schema; give it as --schema"),
    ] as [(Option, String, String)])
  func aFileInAnothersPlaceIsNamedForWhatItIs(option: Option, text: String, expected: String) throws {
    let folder = try Folder(["winnow.yaml": "", "given.yaml": text])
    #expect(folder.problems(flags: [option: folder.url.appending(path: "given.yaml").path]).contains(expected))
  }

  @Test func everyProblemIsListedAtOnce() throws {
    let folder = try Folder(["winnow.yaml": "routes:\n  - {match: /a, schema: {type: 1}}\ndebug: maybe"])
    let places = folder.problems(flags: [.workers: "0"]).split(separator: "\n").map { $0.prefix { $0 != " " } }
    #expect(places == ["--workers:", "winnow.yaml:2:", "winnow.yaml:3:"])
  }

  @Test func schemasComeFromFilesPointersAndRoots() throws {
    let snapshot = try load(
      """
      schemaRoots: {"https://schemas.example/": vendor}
      routes:
        - {match: /pointer, schema: "my schemas/all.yaml#/$defs/list"}
        - {match: /inline, schema: {items: {$ref: "https://schemas.example/flag"}}}
      """,
      files: [
        "my schemas/all.yaml": "$defs: {list: {items: {$ref: ../vendor/flag.json}}}",
        "vendor/flag.json": "\u{FEFF}{\r\n\"type\": \"boolean\"}",
      ])
    #expect(["GET /pointer", "GET /inline"].map { snapshot.filter("[true,{}]", as: $0) } == ["[true]", "[true]"])
  }

  @Test(arguments: ["%2e%2e/private", "..%2Fprivate"])
  func aReferenceStaysInsideItsSchemaRoot(name: String) throws {
    let folder = try Folder([
      "winnow.yaml": "schemaRoots: {'https://s.example/': vendor}\nschema: {$ref: 'https://s.example/\(name)'}",
      "vendor/a.json": "{}", "private.json": "{}",
    ])
    #expect(folder.problems().contains("leads out of the folder"))
  }

  @Test func theRevisionFollowsTheRulesAlone() throws {
    func revision(_ extra: String, schema: String = "type: array") throws -> String {
      try load("routes: [{match: /a, schema: a.yaml}]\n" + extra, files: ["a.yaml": schema]).revision
    }
    let plain = try revision("")
    #expect(try revision("listen: 9\nworkers: 3 # elsewhere") == plain)
    #expect(try Set([plain, revision("text: raw"), revision("", schema: "type: object")]).count == 3)
    #expect(plain.count == 8)
  }
}
