import Foundation
import WinnowEngine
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
    let samples = try (arguments.operands.isEmpty ? ["-"] : arguments.operands).map {
      try JSONNode(json: [UInt8](operand: $0), file: $0.operandName)
    }
    let draft =
      switch samples.count(where: Inference.isHAR) {
      case 0: Inference.schema(from: samples)
      case samples.count: try Inference.settings(fromHAR: samples)
      default: throw Problem("give either HAR files or sample bodies, not both")
      }
    var heading = "# A draft that knows only its samples. Check what is required, then add limits and rules.\n"
    let yaml = draft.yaml
    if yaml.contains(" gather:") || yaml.contains("{gather:") {
      heading +=
        "# Each gather below replaces numbered keys with a list, less the empty ones. Remove it to keep the keys.\n"
    }
    try Array((heading + yaml).utf8).writeToStandardOutput()
    return .fine
  }
}
