import WinnowEngine

/// What a contract may say of one place in a value, under any of its branches.
///
/// SAFETY: schemas never change once their contract is handed out, and the view keeps that contract alive.
package struct SchemaView: RequestSchema, @unchecked Sendable {
  private let contract: Contract
  private let schemas: [Schema]

  package init(_ contract: Contract) { self.init(contract, [contract.root]) }

  private init(_ contract: Contract, _ schemas: [Schema]) { (self.contract, self.schemas) = (contract, schemas) }

  private var parts: [Schema] { Schema.closure(of: schemas, through: \.withBranches) }

  /// Where the schemas are those of different branches, any one of them will do.
  package var kinds: Kinds { schemas.isEmpty ? .all : schemas.reduce([]) { $0.union($1.possibleKinds) } }

  package var memberNames: [String] { parts.flatMap(\.subschemas.propertyNames) }

  package var item: SchemaView {
    SchemaView(contract, parts.flatMap { $0.subschemas.prefixItems + [$0.subschemas.items].compactMap(\.self) })
  }

  package func member(_ key: String) -> SchemaView {
    let declared = declarations(of: key)
    guard declared.isEmpty else { return SchemaView(contract, declared) }
    let others = parts.flatMap { part in
      part.subschemas.patternProperties.map(\.schema) + [part.subschemas.additionalProperties].compactMap(\.self)
    }
    return SchemaView(contract, others.filter { !$0.possibleKinds.isEmpty })
  }

  /// Whether a form's field, such as `user[answer]` or `users.0.answer`, is or lies in a secret.
  package func isSecret(field name: String) -> Bool {
    var view = self
    for key in name.split(whereSeparator: "[].".contains).map(String.init) where !view.schemas.isEmpty {
      let item = view.item
      view = SchemaView(contract, view.member(key).schemas + (Int(key) == nil ? item.member(key) : item).schemas)
      if view.isSecret { return true }
    }
    return member(name).isSecret
  }

  /// A list of secrets is sent as one field, repeated.
  private var isSecret: Bool { (parts + item.parts).contains(where: \.isSecret) }

  /// Whether this member of an object is neither forbidden nor `readOnly`. What a response holds under the name of a
  /// `writeOnly` one, such as a password's hash, must not be sent as that either.
  package func allowsRestoring(_ key: String) -> Bool {
    let declared = declarations(of: key)
    guard declared.isEmpty else {
      return !Schema.closure(of: declared, through: \.withBranches).contains {
        $0.isReadOnly || $0.node["writeOnly"]?.bool == true
      }
        && !declared.allSatisfy(Self.isForbidden)
    }
    return schemas.isEmpty || !schemas.allSatisfy { Self.isClosed($0) }
  }

  /// `false`, or `not: {}` as OpenAPI 3.0 has to write it.
  private static func isForbidden(_ schema: Schema) -> Bool {
    schema.possibleKinds.isEmpty || schema.node["not"]?.members?.isEmpty == true
  }

  private func declarations(of key: String) -> [Schema] {
    parts.compactMap { $0.subschemas.properties[Array(key.utf8)] }
  }

  /// Whether it takes no undeclared member, whichever branch applies.
  private static func isClosed(_ schema: Schema, depth: Int = 0) -> Bool {
    let parts = Schema.closure(of: [schema])
    guard parts.allSatisfy(\.subschemas.patternProperties.isEmpty) else { return false }
    return parts.contains { part in
      part.isClosed || part.subschemas.unevaluatedProperties?.possibleKinds.isEmpty == true
        || depth < 4
          && part.subschemas.choices.contains { choice in
            guard case .union(let union) = choice, union.variants.isEmpty else { return false }
            return union.branches.allSatisfy {
              !$0.possibleKinds.contains(Kinds(.object)) || isClosed($0, depth: depth + 1)
            }
          }
    }
  }
}
