import Foundation
import WinnowEngine

extension FileHandle {
  /// Opens a file or a pipe. The problem names the cause and, for a mistyped name, the nearest file.
  package static func reading(_ url: URL) throws(Problem) -> FileHandle {
    let descriptor = open(url.path, O_RDONLY | O_CLOEXEC)
    let cause = errno
    guard descriptor >= 0 else {
      let folder = url.deletingLastPathComponent()
      let names = cause == ENOENT ? try? FileManager.default.contentsOfDirectory(atPath: folder.path) : nil
      let nearest = names?.filter { !$0.hasPrefix(".") && $0.contains(".") }.nearest(to: url.lastPathComponent)
      let hint = nearest.map { "; did you mean \(folder.appending(path: $0).displayPath)?" } ?? ""
      throw Problem("cannot read \(url.displayPath): \(String(cString: strerror(cause)))\(hint)")
    }
    return FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
  }
}

extension [UInt8] {
  /// Reads a file or a pipe to its end.
  package init(contentsOf url: URL) throws(Problem) {
    let file = try FileHandle.reading(url)
    defer { try? file.close() }
    try self.init(descriptor: file.fileDescriptor, name: url.displayPath)
  }

  /// Reads straight into the array, so that a large body is held once.
  package init(descriptor: CInt, name: String) throws(Problem) {
    var status = stat()
    var chunk = fstat(descriptor, &status) == 0 ? Swift.max(Int(status.st_size), 1 << 16) : 1 << 16
    self = []
    while true {
      var count = 0
      let bytes = [UInt8](unsafeUninitializedCapacity: chunk) { buffer, filled in
        count = read(descriptor, buffer.baseAddress, chunk)
        filled = Swift.max(count, 0)
      }
      if count == 0 { return }
      if count < 0, errno != EINTR { throw Problem("cannot read \(name): \(String(cString: strerror(errno)))") }
      if isEmpty { self = bytes } else { self += bytes }
      chunk = 1 << 16
    }
  }
}

extension URL {
  /// The path as a person in the working directory would type it.
  package var displayPath: String {
    let here = FileManager.default.currentDirectoryPath + "/"
    return path.hasPrefix(here) ? String(path.dropFirst(here.count)) : path
  }
}
