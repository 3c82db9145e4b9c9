import Foundation

/// What tells one version of a file from the next. It follows symbolic links, so a swapped link is a change.
package struct FileVersion: Sendable, Equatable {
  private let inode: UInt64?
  private let size: UInt64?
  private let modified: Date?

  package init(of url: URL) {
    let attributes = try? FileManager.default.attributesOfItem(atPath: url.resolvingSymlinksInPath().path)
    inode = attributes?[.systemFileNumber] as? UInt64
    size = attributes?[.size] as? UInt64
    modified = attributes?[.modificationDate] as? Date
  }
}
