import Foundation
import WinnowEngine

/// A copy of the sample settings, contracts and bodies, which the user may edit while the demo runs.
package struct DemoFolder: Sendable {
  package let url = FileManager.default.temporaryDirectory.appending(path: "winnow-demo-\(UUID().uuidString.prefix(8))")

  package init() throws(Problem) {
    do { try unpack() } catch {
      remove()
      throw Problem("cannot write the demo's files to \(url.path); set TMPDIR to a folder with room")
    }
  }

  private func unpack() throws {
    try FileManager.default.createDirectory(
      at: url, withIntermediateDirectories: false, attributes: [.posixPermissions: 0o700])
    for (name, text) in Embedded.files {
      let file = url.appending(path: name)
      try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try Data(text.utf8).write(to: file)
    }
  }

  package func remove() { try? FileManager.default.removeItem(at: url) }
}
