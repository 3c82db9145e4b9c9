import Foundation
import Testing
import WinnowTestSupport

/// Runs the examples of the contract reference through `winnow check`.
struct ManualTests {
  private struct FullReport: Decodable {
    struct Issue: Decodable {
      let path, rule, action: String
    }
    let issues: [Issue]?
  }

  @Test func contractExamplesDoWhatTheySay() throws {
    let manual = try String(contentsOf: Shared.checkout.appending(path: "docs/contracts.md"), encoding: .utf8)
    let examples = manual.components(separatedBy: "```yaml\n").dropFirst().map { $0.components(separatedBy: "```")[0] }
    #expect(examples.count >= 20)
    for example in examples {
      func lines(_ label: String) -> [String] {
        example.split(separator: "\n").filter { $0.hasPrefix("# \(label) ") }.map { String($0.dropFirst(8)) }
      }
      let winnow = try WinnowProcess(
        ["check", "--config", "winnow.yaml", "--schema", "contract.yaml", "--report", "report.json"],
        files: ["contract.yaml": example, "winnow.yaml": lines("with").first ?? "{}"],
        input: Array(lines("in").joined().utf8))
      #expect(try winnow.exitStatus() < 2, "\(winnow.standardError)")
      #expect([winnow.standardOutput.isEmpty ? "refused" : winnow.standardOutput] == lines("out"))
      let report = try JSONDecoder().decode(FullReport.self, from: Data(winnow.read("report.json").utf8))
      #expect((report.issues ?? []).map { "\($0.path) \($0.rule) \($0.action)" } == lines("issue"))
    }
  }
}
