import Foundation
import Testing
import WinnowTestSupport

/// Keeps the manual true to the program.
struct ManualTests {
  private struct FullReport: Decodable {
    struct Issue: Decodable {
      let path, rule, action: String
    }
    let issues: [Issue]?
  }

  private func read(_ path: String) throws -> String {
    try String(contentsOf: Shared.checkout.appending(path: path), encoding: .utf8)
  }

  @Test(arguments: [
    "docs/reference/contracts.md", "Tests/Cases/examples.md", "Tests/Cases/0.1.0/examples.md",
    "Tests/Cases/0.2.0/examples.md",
  ])
  func contractExamplesDoWhatTheySay(page: String) throws {
    let examples = try read(page).components(separatedBy: "```yaml\n").dropFirst().map {
      $0.components(separatedBy: "```")[0]
    }
    #expect(examples.count >= 10)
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

  private func pages() throws -> [String] {
    try FileManager.default.subpathsOfDirectory(atPath: Shared.checkout.path + "/docs").filter { $0.hasSuffix(".md") }
      .map { "docs/" + $0 }
  }

  @Test func everyLinkLeadsToAFileAndItsHeading() throws {
    for page in try ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"] + pages() {
      for link in try read(page).matches(of: /\]\(([^:#)]*)(?:#([^)]+))?\)/) {
        let target =
          link.1.isEmpty ? page : page.prefix(upTo: page.lastIndex(of: "/") ?? page.startIndex) + "/" + link.1
        #expect(FileManager.default.fileExists(atPath: Shared.checkout.path + "/" + target), "\(page): \(link.0)")
        guard let anchor = link.2 else { continue }
        let anchors = try read(target).split(separator: "\n").filter { $0.hasPrefix("#") }.map {
          $0.drop { "# ".contains($0) }.lowercased().replacing(" ", with: "-").filter {
            $0.isLetter || $0.isNumber || $0 == "-"
          }
        }
        #expect(anchors.contains(String(anchor)), "\(page): \(link.0)")
      }
    }
  }

  @Test func theManualAndEachShellKnowEveryCommandAndFlag() throws {
    let manual = try pages().filter { $0.contains("reference/") }.map(read).joined()
    let (bash, zsh, fish) = try (
      output("completions", "bash"), output("completions", "zsh"), output("completions", "fish")
    )
    let commands = try output("--help").matches(of: /\n {2}([a-z]+) {2}/).map { String($0.1) }
    #expect(commands.count >= 8)
    for command in commands {
      #expect(manual.contains("| `winnow \(command)"))
      let inBash = try #require(bash.split(separator: "\n").first { $0.contains(" \(command):*:-*)") })
      let inZsh = try #require(zsh.components(separatedBy: ";;").first { $0.contains(" \(command)) _arguments") })
      for flag in try output(command, "--help").matches(of: /\n  --([a-z-]+)/).map(\.1) {
        #expect(manual.contains("--\(flag)") && inBash.contains("--\(flag)") && inZsh.contains("'--\(flag)["))
        #expect(fish.contains("from \(command)' -l \(flag) "))
      }
    }
  }

  @Test func helpGivesTheRealDefaultMode() throws {
    #expect(try output("serve", "--help").contains("(default clean; repair with a schema or a model)"))
  }

  @Test(arguments: [
    "Formula/winnow.rb", "docs/guides/deploying.md", "config/deploy/compose.yaml", "config/deploy/kubernetes.yaml",
  ])
  func imagesAndPackagesHaveTheProgramsVersion(file: String) throws {
    let named = try read(file).matches(of: /(?:winnow[:_-]|"v)(\d+\.\d+\.\d+)/).map { "winnow \($0.1)\n" }
    #expect(try Set(named) == [output("--version")])
  }

  private func output(_ words: String...) throws -> String {
    let winnow = try WinnowProcess(words)
    #expect(try winnow.exitStatus() == 0)
    return winnow.standardOutput
  }
}
