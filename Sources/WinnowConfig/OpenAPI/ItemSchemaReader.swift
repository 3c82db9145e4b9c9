import WinnowContracts
import WinnowEngine
import WinnowHTTP

/// Finds and compiles what a document says of each item of a stream.
struct ItemSchemaReader {
  typealias Located = OpenAPIDocument.Located

  let document: OpenAPIDocument
  let compiler: SchemaCompiler

  /// - Parameter holder: The object that has the media type's `itemSchema` or `schema`.
  func contract(in holder: Located, mediaType: [UInt8], named name: (Located) -> SchemaName) throws(Problems)
    -> ItemContract?
  {
    let format = StreamFormat(mediaType: mediaType[...])
    guard format != nil || mediaType.isJSONMediaType, let schema = itemSchema(in: holder, isStream: format != nil)
    else { return nil }
    if format == .events, let event = EventSchema(schema, in: document) {
      return try contract(of: event, named: name(schema))
    }
    return try compile(schema.node, in: schema.uri, named: name(schema)).map { ItemContract($0) }
  }

  private func itemSchema(in holder: Located, isStream: Bool) -> Located? {
    if let written = holder["itemSchema"], !written.node.isNull { return written }
    guard isStream, let schema = holder["schema"], !schema.node.isNull else { return nil }
    let resolved = (try? document.resolve(schema)) ?? schema
    // A string stands for the text of the whole stream.
    if schema.node.describesText || resolved.node.describesText { return nil }
    guard resolved.node.types.contains("array") || resolved["items"] != nil else { return schema }
    return resolved["items"].flatMap { $0.node.members == nil ? nil : $0 }
  }

  private func contract(of event: EventSchema, named name: SchemaName) throws(Problems) -> ItemContract? {
    var byEvent: [[UInt8]: Contract?] = [:]
    for eventName in event.names {
      byEvent[Array(eventName.utf8)] = .some(try compile(event.data(named: eventName), in: document.base, named: name))
    }
    var others = try compile(event.data(named: nil), in: document.base, named: name)
    if others == nil, byEvent.values.contains(where: { $0?.hasWriteOnly == true }) {
      others = try compile(event.anyData, in: document.base, named: name)
    }
    guard others != nil || byEvent.values.contains(where: { $0 != nil }) else { return nil }
    return ItemContract(others, byEvent: byEvent, fields: try compile(event.fields, in: document.base, named: name))
  }

  private func compile(_ schema: JSONNode?, in uri: String, named name: SchemaName) throws(Problems) -> Contract? {
    guard let schema else { return nil }
    let contract = try compiler.contract(schema, in: uri, named: name)
    return contract.allowsAnything ? nil : contract
  }
}

extension JSONNode {
  /// The names under a schema's `type`.
  var types: [String] { self["type"].map { ($0.items ?? [$0]).compactMap(\.string) } ?? [] }

  /// The values under a schema's `const` or `enum`, if it has one and they are strings.
  var allowedStrings: [String]? {
    guard let values = self["const"].map({ [$0] }) ?? self["enum"]?.items else { return nil }
    return values.allSatisfy { $0.string != nil || $0.isNull } ? values.compactMap(\.string) : nil
  }

  /// Whether a schema stands for text or bytes, and not for a value in JSON.
  var describesText: Bool {
    let types = types.filter { $0 != "null" }
    return types == ["string"] || types == ["file"] || self["format"]?.string == "binary" || allowedStrings != nil
  }
}
