import WinnowCore

extension Assessment {
  /// A failure for each new finding, a skipped case for each excused one, and a pass for each route that has neither.
  package var junit: String {
    func testCase(_ name: String, in group: String, _ content: String = "") -> String {
      #"    <testcase classname="winnow.\#(group)" name="\#(name.inXML)">\#(content)</testcase>"#
    }
    let faulty = Set(drift.findings.flatMap(\.routes))
    var cases = drift.findings.map { whole in
      let new = baseline.unexcused(whole)
      let finding = new ?? whole
      let attributes = #"type="\#(finding.rule.inXML)" message="\#("\(finding.name): \(finding.message)".inXML)""#
      let failure = "<failure \(attributes)>\(finding.details.map(\.inXML).joined(separator: "\n"))</failure>"
      return testCase(
        finding.title, in: "findings", new == nil ? #"<skipped message="in the baseline"/>"# : failure)
    }
    cases += drift.routes.filter { !faulty.contains($0) }.map { testCase($0, in: "routes") }
    cases += errors.map { testCase($0, in: "run", #"<error message="\#($0.inXML)"/>"#) }
    let failures = newFindings.count
    let counts = #"tests="\#(cases.count)" failures="\#(failures)" errors="\#(errors.count)""#
    let opening = [
      #"<?xml version="1.0" encoding="UTF-8"?>"#, "<testsuites \(counts)>",
      #"  <testsuite name="winnow" \#(counts) skipped="\#(drift.findings.count - failures)">"#,
    ]
    return (opening + cases + ["  </testsuite>", "</testsuites>", ""]).joined(separator: "\n")
  }
}

extension String {
  fileprivate var inXML: String {
    harmless.unicodeScalars.map { "&<>\"".unicodeScalars.contains($0) ? "&#\($0.value);" : String($0) }.joined()
  }
}
