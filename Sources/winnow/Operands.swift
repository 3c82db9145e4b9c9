import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHAR

extension String {
  var isURL: Bool { URLParts(self).isSecure != nil }
  var operandName: String { self == "-" ? "standard input" : self }
}

extension HARReader {
  /// Opens a file that was named on the command line, and says whether it is an archive.
  static func open(operand: String) throws(Problem) -> Content {
    try open(operand == "-" ? .standardInput : .reading(URL(filePath: operand)), name: operand.operandName)
  }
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
