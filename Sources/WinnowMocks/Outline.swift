import WinnowCore
import WinnowEngine

/// The schemas that apply at one place in a body, once some of their choices are made. It remembers the places below it.
final class Outline {
  /// What a value here is judged by.
  let roots: [Schema]
  let parts: [Schema]
  let undecided: [Choice]
  /// By name, the values of a member that select the chosen branches.
  let tags: [String: [JSONNode]]
  let judge: Judge
  private var members: [String: Outline] = [:]
  private var items: [Int: Outline] = [:]
  private var outcomes: [[Int]: Outline] = [:]

  private(set) lazy var limits = Limits(parts)
  private(set) lazy var required = Set(parts.flatMap(\.required)).union(tags.keys)
  private(set) lazy var invitesNull = Schema.inviteNull(parts) && accepts(.null)
  private(set) lazy var textInOtherScripts = firstAccepted(of: FreeText.inOtherScripts(under: limits))
  private(set) lazy var prefixCount = parts.map(\.subschemas.prefixItems.count).max() ?? 0
  /// Whether a list or an object can fail even though each of its children passes.
  private(set) lazy var isEntangled = parts.contains {
    !$0.subschemas.choices.isEmpty || !$0.constraints.isEmpty || $0.hasUniqueItems || $0.repair.uniqueBy != nil
      || $0.subschemas.unevaluatedItems ?? $0.subschemas.unevaluatedProperties != nil
  }

  convenience init(_ roots: [Schema], judge: Judge) {
    let parts = Schema.closure(of: roots)
    self.init(roots, parts, undecided: parts.flatMap(\.subschemas.choices), tags: [:], judge)
  }

  private init(_ roots: [Schema], _ parts: [Schema], undecided: [Choice], tags: [String: [JSONNode]], _ judge: Judge) {
    (self.roots, self.parts, self.undecided, self.tags, self.judge) = (roots, parts, undecided, tags, judge)
  }

  func accepts(_ value: JSONNode) -> Bool { roots.allSatisfy { judge.holds(value, under: $0) } }

  func firstAccepted(of texts: [String]) -> JSONNode? { texts.lazy.map(JSONNode.string).first(where: accepts) }

  /// OpenAPI's `oneOf` only warns of a value that several branches take, and other tools refuse it.
  func acceptsExactly(_ value: JSONNode) -> Bool {
    accepts(value)
      && parts.flatMap(\.subschemas.choices).allSatisfy { choice in
        guard case .union(let union) = choice, union.isExclusive, union.discriminator == nil else { return true }
        return union.branches.count { judge.holds(value, under: $0) } < 2
      }
  }

  /// Whether the items of this list must differ.
  var wantsDistinctItems: Bool { parts.contains { $0.hasUniqueItems || $0.repair.uniqueBy != nil } }

  var kinds: Kinds { parts.compactMap(\.kinds).reduce(.all) { $0.intersection($1) } }
  var isWriteOnly: Bool { parts.contains(where: \.isWriteOnly) }
  var memberNames: [String] {
    (parts.flatMap { $0.subschemas.propertyNames + $0.required } + tags.keys.sorted()).distinct
  }
  /// The members that a contract names as the identity of this list's items, or of this object.
  var identityNames: [String] {
    parts.flatMap { ($0.repair.uniqueBy ?? []) + [$0.repair.sameBy].compactMap(\.self) }.map(\.text)
  }

  func name(ofKey key: String) -> String { judge.contract?.name(ofKey: key) ?? key }
  func key(forName name: String) -> String { judge.contract?.key(forName: name) ?? name }

  func member(named name: String) -> Outline {
    guard !parts.isEmpty else { return self }
    if let known = members[name] { return known }
    var schemas = parts.flatMap { part in
      let patterned = part.subschemas.patternProperties.filter { judge.sampler.matches($0.pattern, name) }
      let own = [part.subschemas.properties[Array(name.utf8)]].compactMap(\.self) + patterned.map(\.schema)
      // Whether a closed part allows the members of the others is left to the engine.
      return own.isEmpty && !part.isClosed ? [part.subschemas.additionalProperties].compactMap(\.self) : own
    }
    if schemas.isEmpty { schemas = parts.compactMap(\.subschemas.unevaluatedProperties) }
    let outline = Outline(schemas, judge: judge)
    members[name] = outline
    return outline
  }

  func item(at index: Int) -> Outline {
    guard !parts.isEmpty else { return self }
    let index = min(index, prefixCount)
    if let known = items[index] { return known }
    let schemas = parts.compactMap { $0.subschemas.prefixItems.dropFirst(index).first ?? $0.subschemas.items }
    let outline = Outline(schemas.isEmpty ? parts.compactMap(\.subschemas.unevaluatedItems) : schemas, judge: judge)
    items[index] = outline
    return outline
  }

  // MARK: Choices

  /// One for each branch that its first union can take. Nil if no union is left.
  var branches: [Outline]? {
    for case (let index, .union(let union)) in undecided.enumerated() {
      // A value that came through a child of the union's schema stays that child.
      let entered = parts.lazy.compactMap { part in
        union.branches.indices.first {
          union.variants[$0] === part || union.isInheritance && union.branches[$0] === part
        }
      }
      let all = union.isInheritance ? union.branches.indices.dropFirst() + [0] : Array(union.branches.indices)
      return (entered.first.map { [$0] } ?? all).map { deciding(index, by: $0) }
    }
    return nil
  }

  /// With each choice made as this value makes it.
  func resolved(for value: JSONNode) -> Outline {
    var outline = self
    while let choice = outline.undecided.first { outline = outline.deciding(0, by: outcome(of: choice, for: value)) }
    return outline
  }

  /// An index in `choice.outcomes`, or one that is not.
  private func outcome(of choice: Choice, for value: JSONNode) -> Int {
    switch choice {
    case .condition(let test, _, _): return judge.holds(value, under: test) ? 0 : 1
    case .dependency(let member, _): return value[key(forName: member.text)] == nil ? -1 : 0
    case .union(let union):
      if let (member, tags) = union.discriminator, let tag = value[member.text]?.string,
        let named = tags[Array(tag.utf8)]
      {
        return named
      }
      let fitting = union.branches.indices.filter { !union.branches[$0].possibleKinds.isDisjoint(with: value.kinds) }
      return fitting.count == 1 ? fitting[0] : fitting.first { judge.holds(value, under: union.branches[$0]) } ?? -1
    }
  }

  private func deciding(_ index: Int, by outcome: Int) -> Outline {
    if let known = outcomes[[index, outcome]] { return known }
    var (rest, tags) = (undecided, tags)
    let choice = rest.remove(at: index)
    let chosen = choice.outcomes.indices.contains(outcome) ? choice.outcomes[outcome] : nil
    let added = Schema.closure(of: chosen.map { [$0] } ?? []).filter { new in !parts.contains { $0 === new } }
    if case .union(let union) = choice, let (member, branches) = union.discriminator, let chosen,
      tags[member.text] == nil
    {
      // A tag from `mapping` comes before the schema's own name.
      let own = Schema.closure(of: [chosen]).map(\.name.declaration)
      let all = branches.filter { $0.value == outcome }.map(\.key.text).sorted()
      tags[member.text] = (all.filter { !own.contains($0) } + all.filter(own.contains)).map(JSONNode.string)
    }
    let outline = Outline(
      roots, parts + added, undecided: rest + added.flatMap(\.subschemas.choices), tags: tags, judge)
    outcomes[[index, outcome]] = outline
    return outline
  }
}

extension JSONNode {
  /// Those of a schema that could allow it.
  var kinds: Kinds {
    switch value {
    case .null: Kinds(.null)
    case .bool: Kinds(.boolean)
    case .number(let spelling): Kinds(spelling.contains { ".eE".contains($0) } ? .decimal : .integer)
    case .string: Kinds(.string)
    case .array: Kinds(.array)
    case .object: Kinds(.object)
    }
  }

  var isContainer: Bool { items != nil || members != nil }

  /// With the member in its place, or at the end. Nil removes it.
  func setting(_ key: String, to value: JSONNode?) -> JSONNode {
    var members = members ?? []
    let index = members.firstIndex { $0.key == key }
    members.replaceSubrange(
      index.map { $0..<$0 + 1 } ?? members.count..<members.count, with: value.map { [Member(key, $0)] } ?? [])
    return JSONNode(.object(members))
  }
}
