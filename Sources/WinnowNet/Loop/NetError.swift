import Foundation

/// A failure that is ready to show to a person.
package struct NetError: Error, Sendable, CustomStringConvertible {
  package let description: String
  let code: CInt

  package init(_ description: String) {
    self.description = description
    code = 0
  }

  /// For a system call that has just failed.
  init(failedTo action: String, code: CInt = errno) {
    description = "cannot \(action): \(String(cString: strerror(code)).lowercased())"
    self.code = code
  }
}
