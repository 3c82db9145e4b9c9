import Foundation
import WinnowConfig
import WinnowEngine

extension String {
  var operandName: String { self == "-" ? "standard input" : self }
}

extension [UInt8] {
  /// The content of a file that was named on the command line, where `-` is standard input.
  init(operand: String) throws(Problem) {
    self =
      operand == "-"
      ? try Self(descriptor: STDIN_FILENO, name: operand.operandName) : try Self(contentsOf: URL(filePath: operand))
  }

  func writeToStandardOutput() throws(Problem) {
    do { try FileHandle.standardOutput.write(contentsOf: self) } catch {
      throw Problem("cannot write to standard output")
    }
  }
}
