import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Finds and compiles what a document says of each item of a stream.
struct ItemSchemaReader {
  typealias Located = OpenAPIDocument.Located

  let document: OpenAPIDocument
  let compiler: SchemaCompiler
  let mediaType: [UInt8]
  let name: (Located) -> SchemaName

  private var format: StreamFormat? { StreamFormat(mediaType: mediaType[...]) }

  /// - Parameter holder: The object that has the media type's `itemSchema` or `schema`.
  func contract(in holder: Located) throws(Problems) -> ItemContract? {
    guard format != nil || mediaType.isJSONMediaType else { return nil }
    if let written = holder["itemSchema"], !written.node.isNull { return try contract(ofItem: written) }
    guard format != nil, let schema = holder["schema"], !schema.node.isNull else { return nil }
    // OpenAPI 3.2 describes the whole stream as an array. Older documents mostly describe one item.
    let parts = document.parts(of: schema, throughUnions: true)
    guard parts.contains(where: \.describesArray) else {
      let isText = document.parts(of: schema).contains(where: \.node.describesText)
      return format == .events || !isText ? try contract(ofItem: schema) : nil
    }
    let count = parts.map(\.tuple.count).max() ?? 0
    let contracts = try (0...count).map { position throws(Problems) in
      try item(at: position, of: schema, within: []).flatMap { item throws(Problems) in try contract(ofItem: item) }
    }
    guard count > 0 else { return contracts[0] }
    let rest = contracts[count]
    return ItemContract(
      rest?.contract, byEvent: rest?.byEvent ?? [:], fields: rest?.fields, after: contracts.dropLast())
  }

  /// What an array's schema asks of one item. Nil if it asks nothing.
  private func item(at position: Int, of array: Located, within outer: [JSONNode]) -> Located? {
    guard outer.count < 16, !outer.contains(where: { $0 === array.node }) else { return nil }
    let path = outer + [array.node]
    let rest = array["items"]?.node.items == nil ? array["items"] : array["additionalItems"]
    let own = position < array.tuple.count ? array.tuple[position] : rest
    var parts = [own?.node.members == nil ? nil : own]
    parts += document.conjuncts(of: array).map { item(at: position, of: $0, within: path) }
    for union in array.unions {
      // Beside a branch that is no array, such as an error's, each branch may as well describe one item.
      let arrays = union.filter { document.parts(of: $0, throughUnions: true).contains(where: \.describesArray) }
      guard !arrays.isEmpty else { continue }
      // An array that asks nothing stays among the branches, whose `writeOnly` members must still go.
      let items = arrays.filter { $0.node["maxItems"]?.serialized.text != "0" }.map {
        item(at: position, of: $0, within: path) ?? Located(node: .object([:]), uri: document.base, isNew: true)
      }
      parts.append(document.combining("anyOf", items + (arrays.count < union.count ? union : [])))
    }
    return document.combining("allOf", parts.compactMap(\.self))
  }

  private func contract(ofItem schema: Located) throws(Problems) -> ItemContract? {
    guard format == .events else { return try compile(schema, as: schema).map { ItemContract($0) } }
    guard let event = EventSchema(schema, in: document) else {
      return try compile(data: .allOf([schema], in: document), of: schema).map { ItemContract($0) }
    }
    var byEvent: [[UInt8]: Contract?] = [:]
    for eventName in event.names {
      byEvent[Array(eventName.utf8)] = .some(try compile(data: event.data(named: eventName), of: schema))
    }
    var others = try compile(data: event.data(named: nil), of: schema)
    if others == nil, byEvent.values.contains(where: { $0?.hasWriteOnly == true }) {
      others = try compile(data: event.anyData, of: schema)
    }
    guard others != nil || byEvent.values.contains(where: { $0 != nil }) else { return nil }
    let fields = event.fields.map { Located(node: $0, uri: document.base) }
    return ItemContract(others, byEvent: byEvent, fields: try compile(fields, as: schema))
  }

  /// Data that may be any text breaks no rule, but it must still lose its `writeOnly` members.
  private func compile(data: EventData, of item: Located) throws(Problems) -> Contract? {
    let listed = data.listed.compactMap { try? JSONNode(json: Array($0.utf8), file: "") }
    let others = listed.isEmpty || data.json.isEmpty ? [] : [JSONNode.object(["enum": .array(listed)])]
    let branches = data.json + others.map { Located(node: $0, uri: document.base, isNew: true) }
    let contract = try compile(document.combining("anyOf", branches), as: item)
    return data.mayBeAnyText ? contract.flatMap { compiler.writeOnlyGuard(for: [$0.root]) } : contract
  }

  private func compile(_ schema: Located?, as item: Located) throws(Problems) -> Contract? {
    guard let schema else { return nil }
    let contract = try compiler.contract(schema.node, in: schema.uri, named: name(item))
    return contract.allowsAnything ? nil : contract
  }
}

extension OpenAPIDocument.Located {
  fileprivate var describesArray: Bool {
    node.types.contains("array") || node["items"] != nil || node["prefixItems"] != nil
  }

  fileprivate var tuple: [Self] { list(node["prefixItems"] == nil ? "items" : "prefixItems") }
}
