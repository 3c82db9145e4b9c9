import Foundation
import WinnowConfig

/// The rules under these settings, and under this OpenAPI document if there is one.
func load(_ settings: String, document: String?) throws -> Snapshot {
  let folder = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID())")
  try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
  defer { try? FileManager.default.removeItem(at: folder) }
  let file = folder.appending(path: "winnow.yaml")
  try (settings + (document == nil ? "" : "\nopenapi: api.yaml")).write(to: file, atomically: false, encoding: .utf8)
  try document?.write(to: folder.appending(path: "api.yaml"), atomically: false, encoding: .utf8)
  return try Loader(Invocation(flags: [.config: file.path])) { _, _ in [] }.load()
}
