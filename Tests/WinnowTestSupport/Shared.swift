import Foundation
import Testing

/// Test data: the project's own cases, and the public corpora that may lie beside the checkout.
public enum Shared {
  public static let checkout = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "../..")
    .standardized
  public static let root = checkout.deletingLastPathComponent().appending(path: "shared").resolvingSymlinksInPath()

  /// A file under `Tests/Cases`.
  public static func cases(_ name: String) -> URL { checkout.appending(path: "Tests/Cases/\(name)") }

  public static func url(_ path: String) -> URL { root.appending(path: path) }

  /// The files at any depth under a folder of the corpora, in a fixed order.
  public static func files(under path: String, suffix: String = ".json") throws -> [URL] {
    try FileManager.default.subpathsOfDirectory(atPath: url(path).path)
      .filter { $0.hasSuffix(suffix) }.sorted().map { url(path).appending(path: $0) }
  }
}

extension Trait where Self == ConditionTrait {
  public static var needsShared: Self {
    .enabled(if: FileManager.default.fileExists(atPath: Shared.root.path), "the corpora in ../shared are absent")
  }
}
