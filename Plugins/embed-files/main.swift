import Foundation

// Usage: embed-files OUTPUT FOLDER FILE...
let folder = URL(filePath: CommandLine.arguments[2])
let entries = try CommandLine.arguments.dropFirst(3).map { name in
  let text = try String(contentsOf: folder.appending(path: name), encoding: .utf8)
  // A checkout may have CRLF line ends.
  return "    \(name.debugDescription): \(text.replacing("\r\n", with: "\n").debugDescription),\n"
}
try "enum Embedded {\n  static let files: [String: String] = [\n\(entries.joined())  ]\n}\n"
  .write(toFile: CommandLine.arguments[1], atomically: true, encoding: .utf8)
