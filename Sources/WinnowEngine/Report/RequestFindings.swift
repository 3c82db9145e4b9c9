/// What was found in a request, or done to it, before it went upstream. It has no part in the report's outcome.
package struct RequestFindings: Sendable {
  /// How many values write-back put back.
  package var restored = 0
  package var issues = RequestIssues()
  /// The operation that the issues are against. The report names it only if it has a contract for the answer.
  package var operation: String?

  package init() {}
}
