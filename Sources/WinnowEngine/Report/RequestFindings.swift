/// What was found in a request, or done to it, before it went upstream. It has no part in the report's outcome.
package struct RequestFindings: Sendable {
  /// How many values write-back put back.
  package var restored = 0
  package var issues = RequestIssues()

  package init() {}
}
