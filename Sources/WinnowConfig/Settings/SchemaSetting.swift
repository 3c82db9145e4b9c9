import Foundation
import WinnowContracts
import WinnowEngine

extension Field {
  /// The contract that a `schema` setting holds, or names as a file with an optional `#/pointer`.
  func contract(from compiler: SchemaCompiler, store: DocumentStore, named name: String) throws(Problems) -> Contract {
    guard let location = node.string else {
      return try compiler.contract(node, in: base.absoluteString, named: SchemaName(name))
    }
    // A `#` that has a file's extension after it, and starts no pointer, is part of a name.
    let hash = location.lastIndex(of: "#").flatMap { index in
      location[index...].hasPrefix("#/") || !location[index...].contains(".") ? index : nil
    }
    let path = String(location[..<(hash ?? location.endIndex)])
    let fragment = location.dropFirst(path.count)
    let uri = path.contains("://") ? path : file(at: path).absoluteString
    // Read as a schema, another kind of file would have no known keyword and so accept everything.
    if fragment.count <= 1, let root = try? store.document(at: uri), let kind = DocumentKind(of: root),
      kind != .contract
    {
      let document = try? OpenAPIDocument(at: uri, in: store)
      let pointer = document.map { ", or name one schema: \(path)#\(JSONPointer.string($0.schemasPath))/NAME" }
      throw Problems([Problem(kind.misplaced(path, in: self) + (pointer ?? ""))])
    }
    return try compiler.contract(at: uri + fragment)
  }
}
