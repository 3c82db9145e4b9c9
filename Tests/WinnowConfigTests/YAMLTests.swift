import Testing
import WinnowEngine

@testable import WinnowConfig

struct YAMLTests {
  private func json(_ yaml: String, file: String = "a.yaml") -> String {
    do {
      return String(decoding: try JSONNode.reading(document: Array(yaml.utf8), file: file).serialized, as: UTF8.self)
    } catch {
      return error.description
    }
  }

  @Test(arguments: [
    (
      "[NO, yes, 2030-01-02, 1_000, .inf, 1.2.3, 0x, -, 1e]",
      #"["NO","yes","2030-01-02","1_000",".inf","1.2.3","0x","-","1e"]"#
    ),
    (
      "[010, +1, -0, .5, 1., 1.50, 1E+3, 0x1F, 0o17, 9007199254740993]",
      "[10,1,-0,0.5,1,1.50,1E+3,31,15,9007199254740993]"
    ),
    ("[~, Null, TRUE, '1', !!str 2, ! 3, !!int '4']", #"[null,null,true,"1","2","3",4]"#),
    ("200: a\n010: b\nnull: c\nd:", #"{"200":"a","010":"b","null":"c","d":null}"#),
    ("\u{FEFF}a: |\r\n  x\r\n  y\r\n", #"{"a":"x\ny\n"}"#),
    (
      "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {<<: [*a, *b], x: 3, '<<': 4}",
      #"[{"x":1,"y":1},{"y":2,"z":2},{"y":1,"z":2,"x":3,"<<":4}]"#
    ),
    ("---\na: 1\n---\n", #"{"a":1}"#),
    ("# nothing", "null"),
    (#"{"a": "\ud83d\ude00"}"#, #"{"a":"\ud83d\ude00"}"#),
  ])
  func readsTheCoreSchema(yaml: String, expected: String) {
    #expect(json(yaml) == expected)
  }

  @Test(arguments: [
    ("a: 1\nb: 2\na: 3", "a.yaml:3: the key \"a\" is already on line 1"),
    ("a:\n\tb: 1", "indent with spaces"),
    ("a: &x\n  b: *x", "a.yaml:2: the alias *x"),
    ("a: 1\n---\nb: 2", "a.yaml:3: a second YAML document"),
    ("a: !include b.yaml", "a.yaml:1: unknown YAML tag !include"),
    ("a: {{name}}", "a key must be plain text"),
    ("a:\n\u{A0}\u{A0}b: 1", "a.yaml:2: a no-break space"), ("a:\u{A0}1\nb: 2", "no-break space"),
    ("a: {<<: 1}", "<< takes a mapping"),
    ("a: 1\nb: \u{1}", "a.yaml:2: not valid YAML"),
  ])
  func namesTheLineAndTheCause(yaml: String, expected: String) {
    #expect(json(yaml).contains(expected))
  }

  @Test(arguments: [
    ("- {match: GET /books/{id}}", true), ("a: [{match: /café/{id}/b, mode: off}]", true), ("a: {url: ${A}}", true),
    ("assert: [self.a[0] > 1]", true), ("pattern: [a-z]+", true), ("gather: {n}th", true),
    ("assert: [self.a in [1, 2]]", true), ("a: {b: '/{id}', c: d: e}", false),
    ("a: [{b: 1} {c: 2}]", false), ("a: {b: 1}}", false), ("a: {b: 1\nc: 2", false),
  ])
  func aBracketInTextAsksForQuotes(yaml: String, asks: Bool) {
    #expect(json(yaml).contains("not valid YAML") && json(yaml).contains("put quotes around") == asks)
  }

  @Test func aJSONFileGetsJSONsSyntaxError() {
    #expect(json("{\n\"a\": 1,\n}", file: "a.JSON").hasPrefix("a.JSON:3:"))
  }

  @Test func aliasesCannotExplode() {
    let lists = (1...40).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1)]" }
    let merges = (1...40).map { "a\($0): &a\($0) {<<: [*a\($0 - 1), *a\($0 - 1)]}" }
    for levels in [lists, merges] {
      #expect(json((["a0: &a0 {x: 1}"] + levels).joined(separator: "\n")).contains("aliases expand this file"))
    }
  }

  @Test func depthIsLimitedThroughAliasesToo() {
    let chain = ["a0: &a0 x"] + (1...300).map { "a\($0): &a\($0) [*a\($0 - 1)]" }
    for yaml in [chain.joined(separator: "\n"), "a: " + String(repeating: "[", count: 100_000)] {
      #expect(json(yaml).contains("nested more than 256 levels"))
    }
  }

  @Test func whatIsWrittenReadsBackTheSame() throws {
    let texts = [
      "", "no", "1", "a: b", "#", "<<", "é😀\u{202E}\u{85}\n\"\\", "$ref", "- x", "{n}",
      String(repeating: "k", count: 2000),
    ]
    var node = JSONNode.array(
      texts.map(JSONNode.string) + [.null, .bool(true), .integer(-3), .array([]), .object([:])])
    for text in texts {
      node = .array([
        .array([node]), JSONNode(.object([JSONNode.Member(text, .array([.object(["a": .string(text)])]))])),
      ])
      #expect(try JSONNode.reading(document: Array(node.yaml.utf8), file: "").serialized == node.serialized)
    }
  }
}
