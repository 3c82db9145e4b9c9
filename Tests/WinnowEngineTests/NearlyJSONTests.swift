import Testing

@testable import WinnowEngine

struct NearlyJSONTests {
  private static let string = #"{"type":"string"}"#

  @Test(
    arguments: [
      Example(
        "numbers that are not finite", "{}", #"[NaN,Infinity,-Infinity, "NaN"]"#, #"[null,null,null, "NaN"]"#,
        "/0 syntax replaced", "/1 syntax replaced", "/2 syntax replaced"),
      Example(
        "raw controls", "{}", "{\"a\tb\":\"é\r\n\\\"\n\",\"c\":1}", #"{"a\tb":"é\r\n\"\n","c":1}"#,
        "/a\tb syntax converted", "/a\tb syntax converted"),
      Example("a guard line", "{}", ")]}'\r\n[1]\n", ")]}'\r\n[1]\n"),
      Example(
        "a guard as Spring writes it", #"{"items":{"type":"integer"}}"#, "\u{FEFF})]}', [\"1\"]", ")]}', [1]",
        " encoding sanitized", "/0 type converted"),
    ], [Mode.mend, .repair])
  func bothModes(_ example: Example, mode: Mode) throws { try example.check(options: FilterOptions { $0.mode = mode }) }

  @Test(arguments: [
    Example(
      "warnings", "{}", "<br />\r\n[02-Jan-2030] PHP Notice\n[0] => x\n {\n\"a\": NaN}\n", "{\n\"a\": null}\n",
      " syntax dropped", "/a syntax replaced"),
    Example("a scalar that is asked for", #"{"type":"integer"}"#, "Warning\n42", "42", " syntax dropped"),
    Example("bare text", string, "1.2 \"up\"\n{}", #""1.2 \"up\"\n{}""#, " syntax converted"),
    Example("bare text that then fails", #"{"enum":["pong"]}"#, "ping", nil, " syntax converted", " enum rejected"),
  ])
  func onlyRepair(_ example: Example) throws {
    try example.check()
    let mended = try Filtered(example.input, schema: example.schema, FilterOptions { $0.mode = .mend })
    #expect(mended.isUnchanged && mended.issues == [" syntax kept"])
  }

  @Test(arguments: [
    ("{}", "[nan]"), ("{}", "[NaNa]"), ("{}", "[-NaN]"), ("{}", "[\"a\n"), ("{}", ")]}'\n"), ("{}", "Not found\n404"),
    ("{}", "{\"a\":1}\n{\"a\":2}"), ("{}", "1\n[2]"), ("{}", "{\"a\":[\n{\"b\":1}"), ("{}", "[1,,\n[2]"),
    ("{}", "{\"a\":1} x\n{}"), ("{}", "Warning\n{}\nWarning"), ("{}", "Warning {}"), ("{}", "pong"),
    (#"{"type":["string","object"]}"#, "pong"), (string, ""), (string, " \n"), (string, #""cut"#), (string, #"{"cut"#),
  ])
  func whatIsBrokenStaysBroken(schema: String, body: String) throws {
    #expect(try Filtered(body, schema: schema).issues == [" syntax rejected"])
  }

  @Test(arguments: ["[NaN]", "[\"\n\"]"]) func blockRefusesItAndFilesDoNotLoad(text: String) {
    #expect(Filtered(text, nil, FilterOptions { $0.mode = .block }).bytes == nil)
    #expect(throws: Problem.self) { try JSONNode(text: text) }
  }

  @Test func itIsShownOnlyWhereItsSecretsCanBeMasked() throws {
    #expect(
      Filter().masked(Array(")]}'\n{\"token\":\"a\nb\",\"n\":NaN}".utf8))?.text.contains("a\nb") == false
    )
    #expect(Filter().masked(Array("token hush\n{}".utf8)) == nil)
    #expect(Filter().masked(Array("hush".utf8), under: [try .compile(Self.string)]) == nil)
  }
}
