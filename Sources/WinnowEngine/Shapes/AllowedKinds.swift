/// The kinds of value that some schemas allow, in themselves and through their unions.
struct AllowedKinds: BitwiseCopyable {
  /// By `type`.
  let typed: Kinds
  /// The same, narrowed by `enum` and `const`.
  let possible: Kinds
  /// Whether null is allowed by name, and not only for lack of a rule.
  let invitesNull: Bool

  init(_ parts: [Schema]) {
    typed = Self.kinds(of: parts, readingValues: false)
    possible = Self.kinds(of: parts, readingValues: true)
    invitesNull = possible.contains(Kinds(.null)) && Self.namesNull(parts)
  }

  /// Unions nested deeper than this are taken to allow anything; it also ends the circle from a variant to its base.
  private static let unionDepth = 4

  private static func unions(in parts: [Schema]) -> [Union] {
    parts.flatMap(\.subschemas.choices).compactMap { if case .union(let union) = $0 { union } else { nil } }
  }

  private static func valueKinds(in parts: [Schema]) -> [Kinds] {
    parts.flatMap(\.constraints).compactMap { constraint in
      switch constraint.check {
      case .among(let values): values.object.kinds
      case .never: Kinds()
      default: nil
      }
    }
  }

  private static func kinds(of parts: [Schema], readingValues: Bool, depth: Int = 0) -> Kinds {
    var limits = parts.compactMap(\.kinds) + (readingValues ? valueKinds(in: parts) : [])
    for union in unions(in: parts) where depth < unionDepth && union.variants.isEmpty {
      let branches = union.branches.map {
        Self.kinds(of: Schema.closure(of: [$0]), readingValues: readingValues, depth: depth + 1)
      }
      limits.append(branches.reduce([]) { $0.union($1) })
    }
    let kinds = limits.reduce(Kinds.all) { $0.intersection($1) }
    return parts.contains(where: \.isNullable) ? kinds.union(Kinds(.null)) : kinds
  }

  private static func namesNull(_ parts: [Schema], depth: Int = 0) -> Bool {
    parts.contains(where: \.isNullable)
      || (parts.compactMap(\.kinds) + valueKinds(in: parts)).contains { $0.contains(Kinds(.null)) }
      || depth < unionDepth
        && unions(in: parts).contains {
          $0.variants.isEmpty && $0.branches.contains { namesNull(Schema.closure(of: [$0]), depth: depth + 1) }
        }
  }
}
