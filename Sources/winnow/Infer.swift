import Foundation
import WinnowApp
import WinnowCore
import WinnowEngine
import WinnowHAR
import WinnowInference

extension Command {
  static let infer = Command(
    name: "infer", summary: "Draft a contract from sample bodies, or whole settings from a HAR file",
    operands: "FILE...",
    operandLimit: .max,
    details: """
      Give it answers to one request, as many and as varied as you have, or traffic that a browser or a debugging proxy
      saved as HAR. The draft goes to standard output as YAML, and holds none of the samples' values.

        winnow infer page1.json page2.json > books.yaml
        winnow infer session.har > winnow.yaml
        curl -s https://api.example/books | winnow infer
      """
  ) { arguments in
    if arguments.operands.isEmpty, isatty(STDIN_FILENO) == 1 { throw Problem("name sample files, or pipe a body in") }
    let draft = try draft(from: arguments.operands.isEmpty ? ["-"] : arguments.operands)
    let heading =
      (["A draft that knows only its samples. Check what is required, then add limits and rules."] + draft.remarks).map
    { "# \($0.harmless)\n" }.joined()
    try Array((heading + draft.document.yaml).utf8).writeToStandardOutput()
    Terminal.write(
      draft.omittedServers.map { origin, count in
        "winnow: left out \(origin) (\(count.counting("JSON response"))), since a proxy stands in front of one server"
      })
    return .fine
  }

  private static func draft(from operands: [String]) throws(Problem) -> Draft {
    var samples: [JSONNode] = []
    var routes = RouteInference()
    for operand in operands {
      guard !operand.lowercased().hasSuffix(".swift") else {
        throw Problem("infer reads JSON samples; for a contract from Swift models, see winnow probe --help")
      }
      switch try HARReader.open(operand: operand) {
      case .other(let bytes): samples.append(try JSONNode(json: bytes, file: operand.operandName))
      case .archive(let reader): while let entry = try reader.next() { routes.add(entry) }
      }
    }
    if samples.count == operands.count { return Inference.schema(from: samples) }
    guard samples.isEmpty else { throw Problem("give either HAR files or sample bodies, not both") }
    guard let settings = routes.settings else {
      throw Problem(
        "no successful JSON response was recorded; export the HAR file with response content",
        at: SourcePosition(file: operands[0].operandName, line: 0))
    }
    return settings
  }
}
