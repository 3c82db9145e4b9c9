import WinnowCore
import WinnowEngine

/// Fills one `Schema` from its written keywords. A keyword that is wrong leaves a problem on the schema.
struct KeywordReader {
  typealias Keyword = JSONNode.Member

  let compiler: SchemaCompiler
  let schema: Schema
  let site: Site
  let scope: SchemaCompiler.DynamicScope

  var reading: Reading { site.resource.reading }
  var dialect: Dialect { reading.dialect }
  var store: SchemaStore { compiler.store }
  private var isOnlyReference: Bool { reading.ignoresSiblingsOfReference && site.node["$ref"] != nil }

  func read() {
    guard let keywords = site.node.members else {
      if site.node.bool == false { schema.constraints = [Constraint(.never, .never, "is not allowed")] }
      if site.node.bool == nil {
        schema.problems.append(Problem("a schema must be an object, true or false", at: site.node.position))
      }
      return
    }
    if let models = site.resource.models {
      schema.model = ModelRules(
        type: site.node["title"]?.string, convertsKeys: models["keys"]?.string == "convertFromSnakeCase")
    }
    let isOnlyReference = isOnlyReference
    for keyword in keywords {
      collectingProblem(in: keyword) { () throws(Problem) in
        if try readCore(keyword) { return }
        if isOnlyReference { return review(unknown: keyword) }
        if reading.vocabularies.contains(.validation), try readValidation(keyword) { return }
        if reading.vocabularies.contains(.applicator), try readApplicator(keyword) { return }
        try readOther(keyword)
      }
    }
    if !isOnlyReference {
      readIntegerOrString()
      if reading.isOpenAPI { readChildren() }
    }
    reviewLackOfKeywords()
    reviewMemberRules()
    reviewPlaceOfExtension()
  }

  /// An OpenAPI document is not ours to correct, but a patch on it is.
  func isInOpenAPIDocument(_ keyword: Keyword) -> Bool {
    reading.isOpenAPI && keyword.position.file == site.resource.root.position.file
  }

  func collectingProblem(in keyword: Keyword, _ read: () throws(Problem) -> Void) {
    do {
      try read()
    } catch {
      schema.problems.append(error.placed(at: keyword.position))
    }
  }

  /// The keywords that count even beside a `$ref`. Each `read` says whether the keyword was one of its own.
  private func readCore(_ keyword: Keyword) throws(Problem) -> Bool {
    switch keyword.key {
    case "$ref": schema.subschemas.always.insert(try referenced(by: keyword), at: 0)
    case "$dynamicRef" where dialect == .draft2020, "$recursiveRef" where dialect == .draft2019:
      schema.subschemas.always.insert(try referenced(by: keyword, isDynamic: true), at: 0)
    case "x-winnow": if !compiler.isForRequests { try readExtension(keyword) }
    case "readOnly" where compiler.isForRequests: schema.isReadOnly = keyword.value.bool == true
    case "default": schema.defaultValue = keyword.value
    case "writeOnly" where keyword.value.bool == true:
      schema.isSecret = true
      schema.isWriteOnly = reading.isOpenAPI && !compiler.isForRequests
      if !reading.isOpenAPI { review(maskingWriteOnly: keyword) }
    case "nullable" where reading.isOpenAPI, "x-nullable" where reading.isOpenAPI:
      if keyword.value.bool == true { schema.isNullable = true }
    default:
      guard keyword.key.utf8.last?.lowercased == UInt8(ascii: "w"),
        ["x-winnow", "xwinnow", "x_winnow", "winnow", "x-winow"].contains(keyword.key.lowercased())
      else { return false }
      throw Problem("unknown key '\(keyword.key)'; did you mean 'x-winnow'?")
    }
    return true
  }

  private func readOther(_ keyword: Keyword) throws(Problem) {
    switch keyword.key {
    case "format": try readFormat(keyword)
    case "unevaluatedProperties" where dialect >= .draft2019 && reading.vocabularies.contains(.unevaluated):
      schema.subschemas.unevaluatedProperties = subschema(keyword.value, under: keyword.key)
    case "unevaluatedItems" where dialect >= .draft2019 && reading.vocabularies.contains(.unevaluated):
      schema.subschemas.unevaluatedItems = subschema(keyword.value, under: keyword.key)
    case "$defs" where dialect >= .draft2019, "definitions" where !reading.isOpenAPI:
      schema.subschemas.others += try keyword.object().map { subschema($0.value, under: keyword.key, key: $0.key) }
    default: review(unknown: keyword)
    }
  }

  func referenced(by keyword: Keyword, isDynamic: Bool = false) throws(Problem) -> Schema {
    guard let reference = keyword.value.string else {
      // In YAML an unquoted `#/...` is a comment.
      throw keyword.wrong("a string" + (keyword.value.isNull ? "; put quotes around a value that begins with #" : ""))
    }
    var target: Site
    do {
      target = try compiler.resources.resolve(reference, from: site.resource)
    } catch {
      guard error.position.line == 0 else { throw error }
      throw Problem("\(keyword.key) '\(reference)' leads nowhere: \(error)")
    }
    if isDynamic, case let name = URIReference.split(reference).fragment, target.resource.dynamicAnchors[name] != nil {
      target = scope.anchors[name] ?? target
    }
    return schema(at: target, fragment: URIReference.split(reference).fragment)
  }

  func schema(at target: Site, fragment: @autoclosure () -> String) -> Schema {
    compiler.schema(at: target, scope: scope, named: compiler.name(at: fragment(), in: target.resource.uri))
  }

  /// A `false` schema fails under the name of the keyword that it stands under.
  /// - Parameter key: Its name or index, where the keyword holds several schemas.
  func subschema(_ node: JSONNode, under keyword: String, key: String? = nil, isTest: Bool = false) -> Schema {
    let name = SchemaName(keyword, key, in: schema.name)
    guard node.bool == false else {
      return compiler.schema(at: compiler.resources.site(of: node, in: site.resource), scope: scope, named: name)
    }
    let never = store.makeSchema(node, named: name)
    never.constraints = [Constraint(.never, (isTest ? nil : Rule(rawValue: keyword)) ?? .never, "is not allowed")]
    return never
  }

  func add(_ check: Check, _ rule: Rule, _ message: String) {
    schema.constraints.append(Constraint(check, rule, message))
  }

  func sibling(_ name: String) -> Keyword? { site.node.members?.first { $0.key == name } }
}
