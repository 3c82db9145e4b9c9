import Foundation
import WinnowEngine

extension Field {
  /// The contract that a `schema` setting holds, or names as a file with an optional `#/pointer`.
  func contract(from compiler: SchemaCompiler, store: DocumentStore) throws(Problems) -> Contract {
    guard let location = node.string else { return try compiler.contract(node, in: base.absoluteString) }
    // A `#` that has a file's extension after it, and starts no pointer, is part of a name.
    let hash = location.lastIndex(of: "#").flatMap { index in
      location[index...].hasPrefix("#/") || !location[index...].contains(".") ? index : nil
    }
    let path = String(location[..<(hash ?? location.endIndex)])
    let fragment = location.dropFirst(path.count)
    let uri = path.contains("://") ? path : file(at: path).absoluteString
    if fragment.count <= 1, let document = try? OpenAPIDocument(at: uri, in: store) {
      // Read as a schema, it would have no known keyword and so accept everything.
      let example = "\(path)#\(JSONPointer.string(document.schemasPath))/NAME"
      throw Problems([Problem("\(path) is an OpenAPI document; give it as openapi, or name one schema: \(example)")])
    }
    return try compiler.contract(at: uri + fragment)
  }
}
