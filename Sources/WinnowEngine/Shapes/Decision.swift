import WinnowCore

/// A choice at one position, indexed so that a value finds its way quickly.
final class Decision {
  /// A branch of a union, or a side of a condition.
  struct Outcome: BitwiseCopyable {
    let shape: ShapeID
    var kinds = Kinds.all
    var tags = Shape.Slice()
    /// The one value that the whole branch allows, as an index in `values`; negative if it allows more.
    var onlyValue = -1
    /// The path of choices that last came this way, and the one that it became.
    var lastStep = (from: Int32(-1), to: Int32(-1))
  }

  /// A member that has only one value in its branch.
  struct Tag: BitwiseCopyable {
    let name: Int
    let value: Int
    let rule: Rule
    let allowsNull: Bool
  }

  /// What is asked of a value, without the references that a `Choice` holds.
  enum Question {
    case condition(test: ShapeID)
    case dependency(member: Bytes)
    case union
  }

  let question: Question
  /// Whether any outcome leads to something write-only.
  let reachesWriteOnly: Bool
  private(set) var noBranch = FaultID(index: 0)
  private(set) var severalBranches = FaultID(index: 0)
  private(set) var isExclusive = false
  private(set) var toleratesOverlap = false
  /// Whether the branches only list values, so that none is closer than another to a value that is not listed.
  private(set) var spreadsConstants = false
  /// The member that names its object's branch, those names, and the branch of each.
  private(set) var discriminator: Bytes?
  private(set) var branchNames = ByteSet()
  private(set) var branchByName = Buffer<Int>()
  /// The branch for an object whose tag is missing or names none.
  private(set) var defaultBranch: Int?
  /// Whether nothing but a tag chooses, as among the children of the schemas that apply already.
  private(set) var isByTagOnly = false
  /// A value that came through a variant without children has no choice left.
  private(set) var isForegone = false
  private(set) var outcomes = Buffer<Outcome>()
  private(set) var tags = Buffer<Tag>()
  private(set) var tagNames = ByteSet()
  /// For each name, the profile that its text is cleaned with, if a branch names one.
  private(set) var tagProfiles = Buffer<TextProfile?>()
  private(set) var values = ByteSet()
  private(set) lazy var listedValues = ListedValues(values)
  private(set) var hasOnlyValues = false
  /// The kinds of value that have only one branch, whatever they hold.
  private(set) var tellingKinds: Kinds = []
  /// Where one tag, or the value itself, differs in every branch: for each of `values`, its branch or -1.
  private(set) var branchByValue = Buffer<Int32>()
  /// That tag's name; nil for the value itself.
  private(set) var tellingTag: Int?
  /// The member that can pick a branch alone: the discriminator, the telling tag or the only tag.
  private(set) var leadingTag: Bytes?

  init(_ choice: Choice, among parts: [Schema], table: inout ShapeTable) {
    reachesWriteOnly = choice.outcomes.contains { $0?.reachesWriteOnly == true }
    let children = Self.children(in: choice, of: parts)
    for (index, schema) in choice.outcomes.enumerated() {
      let schema = children?.open.contains(index) == false ? nil : schema
      let shape = schema.map { table.shape(of: [$0] + Self.oneWayMembers(requiredBy: $0, among: parts)) }
      outcomes.append(Outcome(shape: shape ?? .open))
    }
    switch choice {
    case .condition(let test, _, _): question = .condition(test: table.shape(of: test))
    case .dependency(let member, _): question = .dependency(member: member)
    case .union(let union):
      question = .union
      (isByTagOnly, isForegone) = (children != nil, children?.open.isEmpty == true)
      defaultBranch = union.defaultBranch ?? children?.taken
      let owner = parts.first { part in
        part.subschemas.choices.contains { if case .union(let other) = $0 { other === union } else { false } }
      }
      noBranch = table.identifier(of: union.mismatch(in: owner).ofMember(describedBy: parts))
      severalBranches = table.fault(.oneOf, "matches more than one alternative", from: owner)
      describe(union, table: &table)
      leadingTag = discriminator ?? (tellingTag ?? (tagNames.count == 1 ? 0 : nil)).map { tagNames[$0] }
    }
  }

  /// For a parent, or a value that came through a variant: the branches that extend all that applies, and one that adds
  /// nothing to it. Nil for any other choice.
  private static func children(in choice: Choice, of parts: [Schema]) -> (open: Set<Int>, taken: Int)? {
    guard case .union(let union) = choice, !union.variants.isEmpty else { return nil }
    let applying = Set(parts.map(ObjectIdentifier.init))
    let taken = union.variants.filter { applying.contains(ObjectIdentifier($0.value)) }
    guard let first = union.isInheritance ? 0 : taken.keys.min() else { return nil }
    let open = union.variants.filter { index, variant in
      guard taken[index] == nil, union.discriminator != nil else { return false }
      let ancestors = Schema.closure(of: [variant])
      return taken.values.allSatisfy { parent in ancestors.contains { $0 === parent } }
    }
    return (Set(open.keys), first)
  }

  /// A branch is tested alone, and must not miss a member that the schemas around it say is never sent.
  private static func oneWayMembers(requiredBy branch: Schema, among parts: [Schema]) -> [Schema] {
    Schema.closure(of: [branch]).flatMap(\.required).compactMap { name in
      let member = parts.compactMap { $0.subschemas.properties[Array(name.utf8)] }
        .first { Schema.closure(of: [$0], through: \.withBranches).contains(where: \.isOneWay) }
      guard let member else { return nil }
      let schema = Schema(member.node, named: branch.name)
      (schema.subschemas.propertyNames, schema.subschemas.properties) = ([name], [Array(name.utf8): member])
      return schema
    }
  }

  private func describe(_ union: Union, table: inout ShapeTable) {
    (isExclusive, toleratesOverlap, discriminator) = (
      union.isExclusive, union.toleratesOverlap, union.discriminator?.member
    )
    for (name, branch) in union.discriminator?.branches ?? [:] {
      name.withBytes { _ = branchNames.insert($0) }
      branchByName.append(branch)
    }
    if isByTagOnly { return }
    spreadsConstants = union.spreadsConstants
    for index in 0..<outcomes.count { describeBranch(index, table: &table) }
    for kind in Node.Kind.allCases where kind != .object || tags.isEmpty && union.discriminator == nil {
      let family: Kinds = kind == .decimal ? [Kinds(kind), .wholeDecimal] : Kinds(kind)
      let allowing = outcomes.all.map(\.kinds).filter { !$0.isDisjoint(with: family) }
      if allowing.count == 1, allowing[0].contains(Kinds(kind)) { tellingKinds.insert(Kinds(kind)) }
    }
    hasOnlyValues = outcomes.all.contains { $0.onlyValue >= 0 }
    if indexBranches(by: outcomes.all.map(\.onlyValue)) { return }
    tellingTag = outcomes[0].tags.indices.map { tags[$0].name }.first { name in
      indexBranches(by: outcomes.all.map { tags.all[$0.tags.indices].first { $0.name == name }?.value ?? -1 })
    }
  }

  private func describeBranch(_ index: Int, table: inout ShapeTable) {
    let merged = table.schemas(of: outcomes[index].shape)
    let firstTag = tags.count
    for (name, member) in merged.parts.flatMap(\.subschemas.properties) {
      guard let only = Schema.onlyValue(of: Schema.closure(of: [member])) else { continue }
      let tag = table.shape(of: member)
      let (name, isNew) = name.withBytes { tagNames.insert($0) }
      if isNew { tagProfiles.append(table.schemas(of: tag).repair.text) }
      let allowsNull = table.allowedKinds(tag).possible.contains(Kinds(.null))
      tags.append(Tag(name: name, value: number(only.value), rule: only.rule, allowsNull: allowsNull))
    }
    outcomes[index].kinds = table.allowedKinds(outcomes[index].shape).possible
    outcomes[index].tags = Shape.Slice(firstTag..<tags.count)
    outcomes[index].onlyValue = Schema.onlyValue(of: merged.parts).map { number($0.value) } ?? -1
  }

  private func number(_ value: [UInt8]) -> Int { value.withBytes { values.insert($0).index } }

  private func indexBranches(by branchValues: [Int]) -> Bool {
    guard !branchValues.contains(-1), Set(branchValues).count == branchValues.count else { return false }
    branchByValue.append(-1, times: values.count)
    for (branch, value) in branchValues.enumerated() { branchByValue[value] = Int32(branch) }
    return true
  }
}
