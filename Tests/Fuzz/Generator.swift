/// Turns the fuzzer's bytes into a schema and a body. They share a few names and values, so that rules often apply.
struct Generator {
  var choices: ArraySlice<UInt8>

  private static let names = ["a", "b", "c", "n1", "n2"].map { "\"\($0)\"" }
  private static let types = ["object", "array", "string", "integer", "number", "boolean", "null"].map { "\"\($0)\"" }
  private static let scalars = [
    "null", "0", "1", "2", "-1", "1.0", "2.50", "9007199254740993", "true", "false", #""""#, #"" ""#, #""1""#,
    #""true""#, #""x""#, #""xyz""#, #"" x  y""#, #""x\u200b""#, #""2024-01-01""#,
  ]
  private static let simpleKeywords = [
    #""minimum":1"#, #""maximum":1"#, #""multipleOf":2"#, #""minLength":1"#, #""maxLength":1"#, #""pattern":"^x""#,
    #""format":"date""#, #""minItems":2"#, #""maxItems":1"#, #""uniqueItems":true"#, #""minProperties":2"#,
    #""maxProperties":1"#, #""dependentRequired":{"a":["b"]}"#, ##""$ref":"#""##, #""nullable":true"#,
    #""writeOnly":true"#, #""maxContains":1"#, #""discriminator":{"propertyName":"a"}"#,
  ]
  private static let schemaKeywords = [
    "items", "additionalProperties", "not", "contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems",
  ]
  private static let extensions =
    ["drop", "reject", "default", "clamp", "truncate", "keep"].map { #""onInvalid":"\#($0)""# } + [
      #""text":"line""#, #""text":"raw""#, #""uniqueBy":"a""#, #""maxRejected":1"#, #""warn":{"maximum":0}"#,
      #""assert":["self.a <= self.b"]"#, #""references":{"in":"/*/a"}"#, #""references":{"in":"/b/*"}"#,
      #""from":"n1""#, #""gather":"n{n}""#, #""gather":{"a":"{n}","b":"n{n}"}"#, #""pick":true"#,
    ]

  /// Zero once the bytes run out, which always picks the simplest form.
  mutating func choose(_ count: Int) -> Int { Int(choices.popFirst() ?? 0) % count }

  mutating func value(depth: Int) -> String {
    switch depth < 3 ? choose(3) : 0 {
    case 1: "[\(some(upTo: 5) { $0.value(depth: depth + 1) })]"
    case 2: "{\(some(upTo: 4) { "\($0.pick(Self.names)):\($0.value(depth: depth + 1))" })}"
    default: pick(Self.scalars)
    }
  }

  mutating func schema(depth: Int) -> String {
    guard depth < 4, choose(16) < 15 else { return pick(["true", "false"]) }
    return "{\(some(upTo: 4) { $0.keyword(depth: depth + 1) })}"
  }

  private mutating func keyword(depth: Int) -> String {
    switch choose(12) {
    case 0: #""type":\#(pick(Self.types))"#
    case 1: #""type":[\#(pick(Array(Self.types.prefix(4)))),\#(pick(Array(Self.types.suffix(3))))]"#
    case 2: pick(Self.simpleKeywords)
    case 3: #""required":[\#(pick(Self.names))]"#
    case 4: #""\#(pick(["const", "default"]))":\#(value(depth: 2))"#
    case 5: #""enum":[\#(some(upTo: 3) { $0.pick(Self.scalars) })]"#
    case 6: #""\#(pick(Self.schemaKeywords))":\#(schema(depth: depth))"#
    case 7: #""\#(pick(["allOf", "anyOf", "oneOf", "prefixItems"]))":[\#(some(upTo: 3) { $0.schema(depth: depth) })]"#
    case 8: #""if":\#(schema(depth: depth)),"then":\#(schema(depth: depth)),"else":\#(schema(depth: depth))"#
    case 9: #""x-winnow":{\#(some(upTo: 2) { $0.pick(Self.extensions) })}"#
    case 10: #""\#(pick(["patternProperties", "dependentSchemas"]))":{\#(member(depth: depth))}"#
    default: #""properties":{\#(some(upTo: 3) { $0.member(depth: depth) })}"#
    }
  }

  private mutating func member(depth: Int) -> String { "\(pick(Self.names)):\(schema(depth: depth))" }

  private mutating func pick(_ options: [String]) -> String { options[choose(options.count)] }

  private mutating func some(upTo limit: Int, _ make: (inout Generator) -> String) -> String {
    (0..<choose(limit + 1)).map { _ in make(&self) }.joined(separator: ",")
  }
}
