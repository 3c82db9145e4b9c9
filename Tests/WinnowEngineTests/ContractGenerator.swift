@testable import WinnowEngine

/// Makes schemas out of every kind of keyword, and documents that nearly satisfy them.
struct ContractGenerator {
  /// Which rules under `x-winnow` it uses.
  enum Extensions {
    /// Only the text profiles, which delete nothing.
    case text
    /// Also the remedies whose result follows from the input.
    case remedies
    /// Also reshaping, rules across values, `keep`, `writeOnly` and object defaults.
    case all
  }

  var random: SeededGenerator
  private let extensions: Extensions

  private static let names = ["a", "b", "c", "k"]
  private static let scalars = [
    "null", "true", "false", "0", "1", "2", "7", "-3", "1.0", "2.50", "1e1", "9007199254740993", #""""#, #"" ""#,
    #""x""#,
    #""y""#, #""xy""#, #""1""#, #""2.50""#, #""true""#, #""x\u202e""#, #"" x  y""#, #""\u0079""#, #""e\u0301""#,
    #"" 2 ""#, #""1e1""#, #""FALSE""#, #"" X""#,
  ]
  /// By format, a value that is right, others that can be converted, and one that cannot.
  private static let formatted = [
    "date-time": [
      #""2030-02-03T04:05:06.5+01:00""#, #""2030-02-03 04:05+0530""#, #""2030-02-03T00:00:00""#, "1896321906",
      #""soon""#,
    ],
    "date": [#""2030-02-03""#, #""2030-02-03T00:00:00""#, #""2030-02-03 04:05+0530""#],
    "uri": [#""http://a.example/""#, #""http://a.example/b c""#, #""/b c""#],
  ]
  /// What a repair may put in: the defaults, the bounds and the catch-all below.
  static let offered = ["null", #""x""#, "1", "0", "2", "5", "[]", #""other""#]

  private static let otherRules = [
    #""x-winnow":{"references":{"in":"/*/a"}}"#, #""x-winnow":{"references":{"in":"/*"}}"#,
    #""x-winnow":{"references":{"in":"/a/*"},"onInvalid":"reject"}"#, #""x-winnow":{"gather":"g{n}"}"#,
    #""x-winnow":{"gather":{"a":"g{n}","b":"h{n}"}}"#, #""x-winnow":{"from":"z"}"#, #""x-winnow":{"pick":true}"#,
    #""x-winnow":{"assert":["self.a != self.b"]}"#, #""x-winnow":{"assert":["self != 2"]}"#,
    #""x-winnow":{"onInvalid":"keep"}"#, #""writeOnly":true"#, #""x-winnow":{"warn":{"type":"string"}}"#,
    #""default":{"a":1},"x-winnow":{"onInvalid":"default"}"#, #""default":{},"x-winnow":{"onInvalid":"default"}"#,
  ]

  init(seed: UInt64, extensions: Extensions = .remedies) {
    (random, self.extensions) = (SeededGenerator(seed: seed), extensions)
  }

  private mutating func chance(_ percent: Int) -> Bool { Int.random(in: 0..<100, using: &random) < percent }

  mutating func contract() -> String {
    #"{"$defs":{"d":\#(schema(depth: 2, mayRefer: false))},"allOf":[\#(schema(depth: 3, mayRefer: true))]}"#
  }

  /// `mayRefer` is false where a reference would apply a schema to the same value again.
  private mutating func schema(depth: Int, mayRefer: Bool) -> String {
    if chance(3) { return random.pick(["true", "false"]) }
    var keywords: [String] = []
    switch depth == 0 ? 0 : random.pick([0, 1, 1, 1, 2, 2, 3]) {
    case 0: keywords = scalarKeywords()
    case 1: keywords = objectKeywords(depth: depth - 1)
    case 2: keywords = arrayKeywords(depth: depth - 1)
    default: break
    }
    if mayRefer, chance(12) { keywords.append(##""$ref":"#/$defs/d""##) }
    if depth > 0, keywords.isEmpty || chance(25) {
      let (first, second) = (schema(depth: depth - 1, mayRefer: mayRefer), schema(depth: depth - 1, mayRefer: mayRefer))
      let tagged =
        #"[{"properties":{"k":{"const":"x"}},"allOf":[\#(first)]},{"properties":{"k":{"const":"y"}},"allOf":[\#(second)]}]"#
      keywords.append(
        random.pick([
          #""allOf":[\#(first),\#(second)]"#, #""anyOf":[\#(first),\#(second)]"#, #""oneOf":[\#(first),\#(second)]"#,
          #""anyOf":[\#(first),{"type":"null"}]"#, #""oneOf":\#(tagged)"#, #""not":\#(first)"#,
          #""if":\#(first),"then":\#(second)"#, #""if":{"required":["a"]},"then":\#(first),"else":\#(second)"#,
          #""dependentSchemas":{"b":\#(first)}"#,
        ]))
    }
    if chance(8) {
      keywords.append(#""default":\#(random.pick([#""x""#, "1", "[]"]))"#)
    } else if extensions == .text {
      keywords += some([#""x-winnow":{"text":"\#(random.pick(["line", "raw"]))"}"#], each: 10)
    } else if extensions == .all, chance(20) {
      keywords.append(random.pick(Self.otherRules))
    } else if chance(25) {
      keywords.append(
        random.pick(
          ["drop", "reject", "clamp", "truncate"].map { #""x-winnow":{"onInvalid":"\#($0)"}"# }
            + ["line", "raw"].map { #""x-winnow":{"text":"\#($0)"}"# }
            + [#""x""#, "1", "[]"].map { #""default":\#($0),"x-winnow":{"onInvalid":"default"}"# }
            + [#""x-winnow":{"uniqueBy":"a","maxRejected":2}"#]))
    }
    return "{" + keywords.joined(separator: ",") + "}"
  }

  private mutating func some(_ keywords: [String], each percent: Int) -> [String] {
    keywords.filter { _ in chance(percent) }
  }

  private mutating func scalarKeywords() -> [String] {
    if chance(15) { return [#""type":"string","format":"\#(random.pick(Self.formatted.keys.sorted()))""#] }
    if chance(5) { return [#""enum":["x","other"]"#] }
    let type = random.pick([
      #""string""#, #""string""#, #""integer""#, #""number""#, #""boolean""#, #"["string","null"]"#,
      #"["integer","null"]"#,
    ])
    return some([#""type":\#(type)"#], each: 85)
      + some(
        [
          #""minimum":\#(random.pick([0, 1]))"#, #""maximum":\#(random.pick([2, 5]))"#, #""multipleOf":0.5"#,
          #""minLength":1"#, #""maxLength":1"#, #""pattern":"^[x1]""#, #""enum":["x","y",1,2,null]"#,
        ], each: 15)
  }

  private mutating func objectKeywords(depth: Int) -> [String] {
    let properties = some(Self.names, each: 55).map { #""\#($0)":\#(schema(depth: depth, mayRefer: true))"# }
    let required = some(Self.names, each: 20).map { #""\#($0)""# }
    let other = chance(50) ? "false" : schema(depth: 0, mayRefer: true)
    return [
      #""properties":{\#(properties.joined(separator: ","))}"#, #""required":[\#(required.joined(separator: ","))]"#,
    ]
      + some([#""type":"object""#], each: 70)
      + some(
        [
          #""additionalProperties":\#(other)"#, #""unevaluatedProperties":\#(other)"#, #""minProperties":1"#,
          #""maxProperties":3"#, #""patternProperties":{"^[ck]":\#(schema(depth: 0, mayRefer: true))}"#,
          #""dependentRequired":{"a":["b"]}"#, #""propertyNames":{"pattern":"^[abck]"}"#,
        ], each: 10)
  }

  private mutating func arrayKeywords(depth: Int) -> [String] {
    some([#""type":"array""#, #""items":\#(schema(depth: depth, mayRefer: true))"#], each: 80)
      + some(
        [
          #""prefixItems":[\#(schema(depth: depth, mayRefer: true))]"#, #""minItems":1"#, #""maxItems":2"#,
          #""uniqueItems":true"#, #""contains":\#(schema(depth: 0, mayRefer: true))"#, #""unevaluatedItems":false"#,
        ], each: 12)
  }

  /// A document that follows the schema's outline most of the time.
  mutating func document(for schema: JSONNode?, in root: JSONNode, depth: Int = 4) -> String {
    guard let schema, depth > 0, !chance(6) else { return random.pick(Self.scalars + ["{}", "[]", #"{"a":1}"#]) }
    var guides =
      ["allOf", "anyOf", "oneOf"].flatMap { schema[$0]?.items ?? [] } + ["then", "else"].compactMap { schema[$0] }
    if schema["$ref"] != nil, let target = root["$defs"]?["d"] { guides.append(target) }
    if !guides.isEmpty, schema["type"] == nil, chance(80) {
      return document(for: random.pick(guides), in: root, depth: depth)
    }
    if let properties = schema["properties"] {
      let sources = extensions == .all ? some(["g1", "g2", "h1"], each: 15) : []
      let members = (some(Self.names, each: 80) + some(["z"], each: 10) + sources).map { name in
        let value = name == "k" && chance(60) ? random.pick([#""x""#, #""y""#]) : nil
        return #""\#(name)": \#(value ?? document(for: properties[name], in: root, depth: depth - 1))"#
      }
      let object = "{" + members.joined(separator: ", ") + "}"
      return chance(4) ? JSONNode.string(object).text : object
    }
    if schema["items"] != nil || schema["type"]?.string == "array" {
      let items = (0..<random.pick([0, 1, 2, 3, 6])).map { _ in
        document(for: schema["items"], in: root, depth: depth - 1)
      }
      if chance(8), let lone = items.first { return lone }
      if chance(8) { return "{" + items.enumerated().map { #""\#($0 * 2)":\#($1)"# }.joined(separator: ",") + "}" }
      let list = "[" + items.joined(separator: ",") + "]"
      return chance(4) ? JSONNode.string(list).text : list
    }
    if let values = schema["format"]?.string.flatMap({ Self.formatted[$0] }) { return random.pick(values) }
    let fitting = ["string": [#""x""#, #""y""#], "integer": ["1", "2"], "number": ["1.0", "2"], "boolean": ["true"]]
    return random.pick(chance(60) ? fitting[schema["type"]?.string ?? ""] ?? Self.scalars : Self.scalars)
  }
}
