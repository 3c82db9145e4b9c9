@testable import WinnowContracts
@testable import WinnowEngine

/// One filter for the whole run, as a worker has, so that state left over from an earlier body shows up.
nonisolated(unsafe) let sharedFilter = Filter()

func compile(_ schema: JSONNode, openAPI: Bool = false) -> Contract? {
  let uri = "file:///contract.json"
  let compiler = SchemaCompiler(openAPI: openAPI) { address throws(Problem) in
    guard address == uri else { throw Problem("no such file") }
    return schema
  }
  return try? compiler.contract(at: uri)
}

/// Filters a body, and checks that what leaves is sound and stable.
@discardableResult
func filterAndCheck(
  _ body: [UInt8], contract: Contract?, options: FilterOptions, context: String = ""
) -> (output: [UInt8]?, report: Report) {
  let result = sharedFilter.run(body, contract: contract, options: options)
  let header = result.report.header
  check(header.count <= Report.headerLimit && header.allSatisfy { (0x20..<0x7F).contains($0) }, "an unsafe header")
  let output: [UInt8]
  switch result.body {
  case .refused: return (nil, result.report)
  case .unchanged: output = body
  case .changed(let bytes): output = bytes
  }
  let again = sharedFilter.run(output, contract: contract, options: options)
  let account = "\(context)\nin:  \(text(body))\nout: \(text(output))\n"
  check(options.mode.keepsFaults || !again.report.hasFaults, "sound \(account)\(text(again.report.full))")
  if case .unchanged = again.body { return (output, result.report) }
  check(again.report.reason == .tooComplex || cleansSparedText(again.report, after: result.report), "stable \(account)")
  return (output, result.report)
}

/// A secret's text is spared for its name, which it can lose when its key is cleaned.
private func cleansSparedText(_ second: Report, after first: Report) -> Bool {
  let actions = first.groups.filter { $0.rule == "text" }.map(\.action)
  let changes = second.groups.filter { $0.action != .warned && $0.action != .kept }
  return actions.contains(.warned) && actions.contains(.sanitized) && !changes.isEmpty
    && changes.allSatisfy { $0.rule == "text" }
}

/// The input chooses a contract and a body, and the result must keep the five guarantees of docs/reference/contracts.md.
func fuzzEngine(_ input: [UInt8]) {
  var generator = Generator(choices: input[...])
  var options = FilterOptions()
  options.convert = generator.choose(4) > 0
  let isOpenAPI = generator.choose(4) == 3
  let body = Array(generator.value(depth: 0).utf8)
  let source = generator.schema(depth: 0)
  guard let schema = try? JSONNode(json: Array(source.utf8), file: ""),
    let contract = compile(schema, openAPI: isOpenAPI)
  else { return }
  let context = "(convert \(options.convert), OpenAPI \(isOpenAPI))\nschema: \(source)"
  let (output, report) = filterAndCheck(body, contract: contract, options: options, context: context)
  let account = "\(context)\nin:  \(text(body))\nout: \(text(output ?? []))\n\(text(report.full))"

  let reshapes = ["\"from\"", "\"gather\"", "\"pick\""].contains { source.contains($0) }
  check(
    reshapes || report.hasIssues || output == body || report.reason == .tooComplex, "faithful, accounted for \(account)"
  )
  check(report.outcome != .repaired || output != body, "repaired, yet unchanged \(account)")

  // Cleaning and truncating only take away. The property tests know what each conversion may do.
  let isConverted = report.groups.contains { $0.action == .converted }
  let sources = scalars(in: body) + scalars(in: Array(source.utf8)) + ["1", "2"]
  for scalar in scalars(in: output ?? []) where !isConverted {
    check(sources.contains { scalar.isSubsequence(of: $0) }, "nothing invented: \(scalar) \(account)")
  }

  options.mode = .report
  if case .unchanged = sharedFilter.run(body, contract: contract, options: options).body { return }
  check(false, "report mode touched the body \(account)")
}

private func text(_ bytes: [UInt8]) -> String { String(decoding: bytes, as: UTF8.self) }

/// The text of each string and number.
private func scalars(in json: [UInt8]) -> [String] {
  func scalars(in node: JSONNode) -> [String] {
    (node.string ?? node.number).map { [$0] } ?? (node.items ?? node.members?.map(\.value) ?? []).flatMap(scalars)
  }
  return (try? JSONNode(json: json, file: "")).map(scalars) ?? []
}

extension String {
  fileprivate func isSubsequence(of other: String) -> Bool {
    var rest = utf8[...]
    for byte in other.utf8 where byte == rest.first { rest.removeFirst() }
    return rest.isEmpty
  }
}
