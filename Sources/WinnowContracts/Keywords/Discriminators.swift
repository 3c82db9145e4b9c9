import WinnowEngine

/// `anyOf`, `oneOf`, and OpenAPI's `discriminator`, which names a member whose value, the tag, picks an object's schema.
extension KeywordReader {
  private struct Discriminator {
    let member: String
    let mapping: [(tag: String, target: String)]
    let defaultTarget: String?
    /// What the targets are resolved against.
    let resource: Resource

    init?(at site: Site) {
      // Swagger 2.0 writes only the member's name.
      guard let node = site.node["discriminator"], let member = (node["propertyName"] ?? node).string else {
        return nil
      }
      self.member = member
      mapping = (node["mapping"]?.members ?? []).compactMap { entry in entry.value.string.map { (entry.key, $0) } }
      defaultTarget = node["defaultMapping"]?.string
      resource = site.resource
    }
  }

  func readUnion(_ keyword: Keyword) throws(Problem) {
    var branches = try subschemas(keyword)
    var tags: (member: String, branches: [[UInt8]: Int])?
    var defaultBranch: Int?
    if reading.isOpenAPI, let written = keyword.value.items,
      let discriminator = Discriminator(at: site) ?? inheritedDiscriminator(of: written)
    {
      var (names, indexes) = branchNames(written)
      let implicit = names
      for (tag, reference) in discriminator.mapping {
        let target = compiler.inheritance.target(of: reference, from: discriminator.resource)
        names[Array(tag.utf8)] = implicit[Array(reference.utf8)] ?? target.flatMap { indexes[$0.identity] }
      }
      tags = (discriminator.member, names)
      if let target = discriminator.defaultTarget.flatMap({
        compiler.inheritance.target(of: $0, from: discriminator.resource)
      }) {
        if indexes[target.identity] == nil, site.node["discriminator"] != nil, target.site.node !== site.node {
          indexes[target.identity] = branches.count
          branches.append(schema(at: target.site, fragment: target.fragment))
        }
        defaultBranch = indexes[target.identity]
      }
    }
    let union = Union(branches: branches, isExclusive: keyword.key == "oneOf", toleratesOverlap: reading.isOpenAPI)
    union.discriminator = tags.map { (store.keep(text: $0.member), $0.branches) }
    union.defaultBranch = defaultBranch
    schema.subschemas.choices.append(.union(union))
  }

  /// Makes a parent's `discriminator` a choice among the schemas that extend it.
  func readChildren() {
    guard let discriminator = Discriminator(at: site), site.node["oneOf"] == nil, site.node["anyOf"] == nil else {
      return
    }
    // The first branch adds nothing: it is the parent itself.
    var branches = [store.makeSchema(.object([:]), named: schema.name)]
    var indexes = [ObjectIdentifier(site.node): 0]
    func branch(for child: Inheritance.Named) -> Int {
      if let known = indexes[child.identity] { return known }
      indexes[child.identity] = branches.count
      branches.append(schema(at: child.site, fragment: child.fragment))
      return branches.count - 1
    }
    func branch(mappedTo reference: String) -> Int? {
      guard let target = compiler.inheritance.target(of: reference, from: discriminator.resource),
        compiler.inheritance.ancestry(of: target.site).contains(where: { $0.node === site.node })
      else { return nil }
      return branch(for: target)
    }
    var names: [[UInt8]: Int] = [:]
    for (name, child) in compiler.inheritance.descendants(of: site.node) {
      names[Array(name.utf8)] = branch(for: child)
    }
    for (tag, reference) in discriminator.mapping { names[Array(tag.utf8)] = branch(mappedTo: reference) ?? 0 }
    let defaultBranch = discriminator.defaultTarget.flatMap(branch(mappedTo:)) ?? 0
    allowTag(discriminator.member)
    guard branches.count > 1 else { return }
    let union = Union(branches: branches, isExclusive: true, toleratesOverlap: true)
    union.discriminator = (store.keep(text: discriminator.member), names)
    (union.defaultBranch, union.isInheritance) = (defaultBranch, true)
    schema.subschemas.choices.append(.union(union))
  }

  /// A closed parent often leaves out the member that its serializer adds.
  private func allowTag(_ member: String) {
    guard schema.isClosed, schema.subschemas.properties[Array(member.utf8)] == nil else { return }
    schema.subschemas.propertyNames.append(member)
    schema.subschemas.properties[Array(member.utf8)] = store.makeSchema(
      .bool(true), named: SchemaName("properties", member, in: schema.name))
  }

  /// Swashbuckle and Springdoc list the children where they are used, and leave the `discriminator` on their parent.
  private func inheritedDiscriminator(of branches: [JSONNode]) -> Discriminator? {
    guard branches.count > 1, branches.allSatisfy({ $0["$ref"] != nil }) else { return nil }
    func ancestry(_ branch: JSONNode) -> [Site] {
      compiler.inheritance.ancestry(of: compiler.resources.site(of: branch, in: site.resource))
    }
    return ancestry(branches[0]).first { parent in
      parent.node["discriminator"] != nil
        && branches.dropFirst().allSatisfy { ancestry($0).contains { $0.node === parent.node } }
    }.flatMap(Discriminator.init)
  }

  /// A branch goes by the name of the schema that it refers to.
  private func branchNames(_ branches: [JSONNode]) -> (names: [[UInt8]: Int], indexes: [ObjectIdentifier: Int]) {
    var names: [[UInt8]: Int] = [:]
    var indexes: [ObjectIdentifier: Int] = [:]
    for (index, branch) in branches.enumerated() {
      guard let reference = branch["$ref"]?.string ?? branch.soleReference,
        let target = compiler.inheritance.referenced(reference, from: site.resource)
      else { continue }
      indexes[target.identity] = indexes[target.identity] ?? index
      if let name = JSONPointer.segments(URIReference.split(reference).fragment)?.last {
        names[Array(name.utf8)] = index
      }
    }
    return (names, indexes)
  }
}
