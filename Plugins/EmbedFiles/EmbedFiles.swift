import Foundation
import PackagePlugin

/// Puts files into the binary, as `Embedded.files`. Resource bundles do not survive installing it, and `embedInCode` is
/// slow to compile.
@main struct EmbedFiles: BuildToolPlugin {
  /// By target: a folder of the package, and the kinds of file to take from it.
  private static let sources = [
    "WinnowAdmin": (folder: "Sources/WinnowAdmin/Page/Web", kinds: ["html", "css", "js"]),
    "WinnowApp": (folder: "config", kinds: ["yaml", "json"]),
    "winnow": (folder: "Sources/WinnowProbe", kinds: ["swift"]),
  ]

  func createBuildCommands(context: PluginContext, target: any Target) throws -> [Command] {
    guard let (path, kinds) = Self.sources[target.name] else { return [] }
    let folder = context.package.directoryURL.appending(path: path)
    let files = try FileManager.default.subpathsOfDirectory(atPath: folder.path).sorted()
      .filter { kinds.contains(URL(filePath: $0).pathExtension) }
    let output = context.pluginWorkDirectoryURL.appending(path: "Embedded.swift")
    return [
      .buildCommand(
        displayName: "Embedding \(path)", executable: try context.tool(named: "embed-files").url,
        arguments: [output.path, folder.path] + files, inputFiles: files.map { folder.appending(path: $0) },
        outputFiles: [output])
    ]
  }
}
