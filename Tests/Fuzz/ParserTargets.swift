@testable import WinnowConfig
@testable import WinnowCore
@testable import WinnowEngine
@testable import WinnowInference

/// Any bytes, with no contract: what leaves is JSON, and is left alone the second time.
func fuzzJSON(_ input: [UInt8]) {
  var options = FilterOptions()
  options.text = TextProfile.allCases[input.count % TextProfile.allCases.count]
  let output = filterAndCheck(input, contract: nil, options: options).output
  check(output != nil || sharedFilter.masked(input) == nil, "a body that was refused can be shown")
  guard let document = try? JSONNode(json: input, file: "") else { return }
  check((try? JSONNode(json: document.serialized, file: ""))?.serialized == document.serialized, "a round trip differs")

  let draft = Inference.schema(from: [document]).document
  let report = filterAndCheck(document.serialized, contract: compile(draft), options: FilterOptions()).report
  // Unclean text and repeated keys are faults under any contract.
  let faults = report.groups.filter { $0.action != .sanitized && $0.rule != "text" && $0.rule != "duplicateKey" }
  check(faults.isEmpty, "a draft refuses its sample")
}

func fuzzAssert(_ input: [UInt8]) {
  let rule = JSONNode.string(String(decoding: input, as: UTF8.self))
  guard let contract = compile(.object(["x-winnow": .object(["assert": .array([rule])])])) else { return }
  for body in sampleBodies { filterAndCheck(body, contract: contract, options: FilterOptions()) }
}

/// Any YAML or JSON either fails to load or gives a contract that can be used.
func fuzzContract(_ input: [UInt8]) {
  guard let schema = try? JSONNode.reading(faultyProse: input, file: "").root else {
    return
  }
  for contract in [compile(schema), compile(schema, openAPI: true)] where contract != nil {
    for body in sampleBodies { filterAndCheck(body, contract: contract, options: FilterOptions()) }
  }
}

/// The first line is a pattern, and the rest is text for it and for every format.
func fuzzPattern(_ input: [UInt8]) {
  let line = input.prefix { $0 != .newline }
  String(decoding: input.dropFirst(line.count + 1), as: UTF8.self).withBytes { text in
    let formats = Format.allCases.filter { $0.accepts(text) }
    check(!formats.contains(.dateTime) || Timestamp(text) != nil, "a date-time has no timestamp")
    check(
      !URLRule(schemes: nil, hosts: ["*.example"]).accepts(text) || formats.contains(.uri), "a URL is no URI")
    guard let pattern = try? Pattern(String(decoding: line, as: UTF8.self)) else { return }
    var matcher = PatternMatcher()
    var budget = 1_000_000
    _ = matcher.matches(pattern, text, budget: &budget)
  }
}

private let sampleBodies = [
  #"{"a":1,"b":2.5,"c":"x","d":[{"e":"é"},null],"t":"2024-02-29T12:00:00Z","a1":"3","a2":1e400}"#,
  #"[1,"1",[true,{}],{"a":"x"},1," "]"#, #""text""#, "-0.0", "null",
].map { Array($0.utf8) }
