import WinnowEngine

/// Why a service's OpenAPI document cannot be had just now.
package struct Outage: Sendable {
  package let problem: Problem
  /// For clients: the same without the server's name.
  package let cause: String

  package init(_ problem: Problem, cause: String) {
    self.problem = problem
    self.cause = cause
  }
}
