import Foundation

/// Runs a shell command, so that a program other than ours makes or reads a format.
@discardableResult
public func shell(_ command: String, input: [UInt8] = []) throws -> [UInt8] {
  let file = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID())")
  let output = file.appendingPathExtension("out")
  defer { for url in [file, output] { try? FileManager.default.removeItem(at: url) } }
  try Data(input).write(to: file)
  let process = try Process.run(
    URL(filePath: "/bin/sh"), arguments: ["-c", #"(\#(command)) <"$0" >"$1" 2>/dev/null"#, file.path, output.path])
  try eventually("\(command) ends") { !process.isRunning }
  guard process.terminationStatus == 0 else { throw TestFailure("\(command) failed") }
  return try Array(Data(contentsOf: output))
}
