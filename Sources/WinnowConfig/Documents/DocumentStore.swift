import Foundation
import WinnowContracts
import WinnowCore
import WinnowEngine

/// The documents of one load, each read once, by URI.
final class DocumentStore {
  var schemaRoots: [(prefix: String, folder: String)] = []
  /// Set for an OpenAPI document that is fetched. Other files of its origin are fetched too, and nothing else is.
  var remote: (origin: String, fetch: (WebURL) throws(Problem) -> [UInt8])?
  /// Every file that was looked for, found or not, as it was just before.
  private(set) var versions: [URL: FileVersion] = [:]
  /// Depends on the documents' contents, and not on their names or order.
  private(set) var digest: UInt64 = 0
  private(set) var warnings: [Problem] = []
  private var documents: [String: Result<JSONNode, Problem>] = [:]
  private var edits: [String: PendingEdits] = [:]
  private var members = MemberIndex()
  /// The URI that each OpenAPI document gives itself in `$self`, and the one that it was found at.
  private var aliases: [(name: String, found: String)] = []

  /// Once a snapshot is in use, only what has been read already can be had.
  var isSealed = false

  func watch(_ file: URL) { versions[file] = versions[file] ?? FileVersion(of: file) }

  /// The whole document at an absolute URI that has no fragment.
  func document(at uri: String) throws(Problem) -> JSONNode {
    let (key, root) = try unedited(at: uri)
    guard let edited = edits.removeValue(forKey: key)?.applied(to: root) else { return root }
    documents[key] = .success(edited)
    return edited
  }

  private func unedited(at uri: String) throws(Problem) -> (key: String, root: JSONNode) {
    let uri = located(uri)
    // A `$ref` may spell a file's name with or without escapes.
    let key = uri.percentDecoded
    let result = documents[key] ?? Result { () throws(Problem) in try load(uri) }
    documents[key] = result
    return (key, try result.get())
  }

  /// The same for a file of the user's own, in which nothing is read past.
  func ownDocument(at uri: String) throws(Problem) -> JSONNode {
    let root = try document(at: uri)
    if root.openAPIVersion == nil, let first = warnings.first(where: { $0.position.file == root.position.file }) {
      throw first
    }
    return root
  }

  /// The value that a URI and its JSON Pointer name, for a reference in the document at `root` or one of its parts.
  func node(at uri: String, under root: String) throws(Problem) -> JSONNode {
    let (document, fragment) = URIReference.split(uri)
    if !root.hasPrefix("file:") { try URIReference.refuseLocalFile(document) }
    let (key, whole) = try unedited(at: document)
    var (pending, node) = (edits[key], whole)
    guard let path = JSONPointer.segments(fragment) else { throw Problem("#\(fragment) is not a JSON Pointer") }
    for segment in path {
      let parent = pending?.value ?? node
      pending = pending?.children[segment]
      node = try members.child(segment, of: parent)
    }
    return pending?.applied(to: node) ?? node
  }

  /// Changes what later readers find at a URI that `node(at:under:)` accepts.
  func replace(at uri: String, with replacement: JSONNode) throws(Problem) {
    let (document, fragment) = URIReference.split(uri)
    let key = try unedited(at: document).key
    let pending = edits[key] ?? PendingEdits()
    pending.replace(JSONPointer.segments(fragment) ?? [], with: replacement)
    edits[key] = pending
  }

  private func load(_ uri: String) throws(Problem) -> JSONNode {
    guard !isSealed else { throw Problem("\(uri) was not read at start-up") }
    let (text, name) = try read(uri)
    digest &+= Digest.of(text)
    let (root, found) = try JSONNode.reading(faultyProse: text, file: name)
    warnings += found
    if let alias = root.ownURI(foundAt: uri), uri.hasPrefix("file:") || !alias.hasPrefix("file:") {
      aliases.append((alias, uri))
    }
    return root
  }

  /// Files that are named beside a document's `$self` lie beside the document, unless `schemaRoots` says otherwise.
  private func located(_ uri: String) -> String {
    if let alias = aliases.first(where: { $0.name == uri }) { return alias.found }
    for (name, found) in aliases where !schemaRoots.contains(where: { uri.hasPrefix($0.prefix) }) {
      let isOnAnotherHost = URIReference.relative(name, to: found) == name && !name.hasPrefix("file:")
      if isOnAnotherHost, case let relative = URIReference.relative(uri, to: name), relative != uri {
        return URIReference.resolve(relative, against: found)
      }
    }
    return uri
  }

  private func read(_ uri: String) throws(Problem) -> (text: [UInt8], name: String) {
    if let root = schemaRoots.first(where: { uri.hasPrefix($0.prefix) }) {
      let name = uri.dropFirst(root.prefix.count).percentDecoded
      // Resolving a reference removes only the dot segments that are not encoded.
      guard !name.utf8.split(separator: .slash).contains(where: { $0.elementsEqual("..".utf8) }) else {
        throw Problem("\(uri) leads out of the folder that schemaRoots gives for it")
      }
      let path = root.folder.percentDecoded + "/" + name
      let candidates = [path, path + ".json"].map(Self.file)
      candidates.forEach(watch)
      let isFile = { (url: URL) in
        (try? url.resolvingSymlinksInPath().resourceValues(forKeys: [.isRegularFileKey]))?.isRegularFile == true
      }
      return try read(candidates.first(where: isFile) ?? candidates[0])
    }
    if uri.hasPrefix("file://") { return try read(Self.file(uri.percentDecoded)) }
    if let remote, let url = try? WebURL(uri), url.origin == remote.origin {
      // A query can hold a token.
      return (try remote.fetch(url), url.origin + url.path)
    }
    throw Problem("\(uri) is not fetched; save it in a folder and map its prefix to that folder with schemaRoots")
  }

  private static func file(_ decodedURI: String) -> URL {
    URL(filePath: String(decodedURI.dropFirst("file://".count))).standardized
  }

  private func read(_ file: URL) throws(Problem) -> (text: [UInt8], name: String) {
    watch(file)
    return (try [UInt8](contentsOf: file), file.displayPath)
  }
}

extension JSONNode {
  /// An OpenAPI document's `$self`, made absolute.
  func ownURI(foundAt uri: String) -> String? {
    guard let name = self["$self"]?.string, openAPIVersion != nil else { return nil }
    return URIReference.split(URIReference.resolve(name, against: uri)).document
  }
}
