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
    guard format != nil || mediaType.isJSONMediaType, let schema = itemSchema(in: holder, format: format)
    else { return nil }
    if format == .events, let event = EventSchema(schema, in: document) {
      return try contract(of: event, named: name(schema))
    }
    return try compile(schema.node, in: schema.uri, named: name(schema)).map { ItemContract($0) }
  }

  /// A string stands for the text of the stream or of an event. Held to it, the word `42` would get quotes.
  private func itemSchema(in holder: Located, format: StreamFormat?) -> Located? {
    func resolved(_ schema: Located) -> Located { (try? document.resolve(schema)) ?? schema }
    func json(in schema: Located) -> Located? {
      schema.node.describesText || resolved(schema).node.describesText ? resolved(schema)["contentSchema"] : schema
    }
    if let written = holder["itemSchema"], !written.node.isNull {
      return format == .events ? json(in: written) : written
    }
    guard format != nil, let schema = holder["schema"], !schema.node.isNull else { return nil }
    let whole = resolved(schema)
    guard whole.node.types.contains("array") || whole["items"] != nil else { return json(in: schema) }
    return whole["items"].flatMap { $0.node.members == nil ? nil : json(in: $0) }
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
