import WinnowEngine

/// Which schemas of an OpenAPI document extend which, by `allOf`. A parent does not name its children.
struct Inheritance {
  /// A schema that a tag can name.
  struct Named {
    let site: Site
    /// Where it lies in its file.
    let fragment: String
    var identity: ObjectIdentifier { ObjectIdentifier(site.node) }
  }

  private let resources: ResourceIndex
  private var indexedDocuments = 0
  private var extenders: [ObjectIdentifier: [JSONNode]] = [:]
  private var linked = Set<ObjectIdentifier>()
  private var names: [ObjectIdentifier: [(name: String, schema: Named)]] = [:]
  private var byName: [String: Named] = [:]

  init(_ resources: ResourceIndex) { self.resources = resources }

  /// The named schemas that extend `parent`, nearest first.
  mutating func descendants(of parent: JSONNode) -> [(name: String, schema: Named)] {
    indexDocuments()
    var found = [parent]
    var seen: Set = [ObjectIdentifier(parent)]
    var index = 0
    while index < found.count {
      found += (extenders[ObjectIdentifier(found[index])] ?? []).filter { seen.insert(ObjectIdentifier($0)).inserted }
      index += 1
    }
    return found.flatMap { names[ObjectIdentifier($0)] ?? [] }
  }

  /// The schema at `site` and all that it extends, nearest first.
  func ancestry(of site: Site) -> [Site] {
    var found = [site]
    var seen: Set = [ObjectIdentifier(site.node)]
    var index = 0
    while index < found.count {
      found += parents(of: found[index]).filter { seen.insert(ObjectIdentifier($0.node)).inserted }
      index += 1
    }
    return found
  }

  /// What a value of `mapping` stands for: the schema of that name, or else the one at that reference.
  mutating func target(of mapped: String, from resource: Resource) -> Named? {
    indexDocuments()
    return byName[mapped] ?? referenced(mapped, from: resource)
  }

  /// The schema at a reference, past those that only pass it on.
  func referenced(_ reference: String, from resource: Resource) -> Named? {
    guard let site = try? resources.resolve(reference, from: resource) else { return nil }
    return unwrapped(Named(site: site, fragment: URIReference.split(reference).fragment))
  }

  private func unwrapped(_ start: Named) -> Named {
    var current = start
    for _ in 0..<16 {
      guard let reference = current.site.node.soleReference,
        let site = try? resources.resolve(reference, from: current.site.resource)
      else { break }
      current = Named(site: site, fragment: URIReference.split(reference).fragment)
    }
    return current
  }

  private func parents(of site: Site) -> [Site] {
    let referenced = site.node["$ref"]?.string.flatMap { try? resources.resolve($0, from: site.resource) }
    let parts = (site.node["allOf"]?.items ?? []).map { resources.site(of: $0, in: site.resource) }
    return (referenced.map { [$0] } ?? []) + parts
  }

  /// Only a document that has a `discriminator` pays for this.
  private mutating func indexDocuments() {
    while indexedDocuments < resources.openAPIDocuments.count {
      let document = resources.openAPIDocuments[indexedDocuments]
      indexedDocuments += 1
      for path in [["components", "schemas"], ["definitions"]] {
        for member in path.reduce(Optional(document.root), { $0?[$1] })?.members ?? [] {
          let site = resources.site(of: member.value, in: document)
          let schema = unwrapped(Named(site: site, fragment: JSONPointer.string(path + [member.key])))
          let value = member.value["x-discriminator-value"] ?? member.value["x-ms-discriminator-value"]
          for name in [member.key] + (value?.string.map { [$0] } ?? []) {
            names[schema.identity, default: []].append((name, schema))
          }
          if byName[member.key] == nil { byName[member.key] = schema }
          link(schema.site)
        }
      }
    }
  }

  private mutating func link(_ start: Site) {
    var pending = [start]
    while let site = pending.popLast() {
      guard linked.insert(ObjectIdentifier(site.node)).inserted else { continue }
      for parent in parents(of: site) {
        extenders[ObjectIdentifier(parent.node), default: []].append(site.node)
        pending.append(parent)
      }
    }
  }
}

extension JSONNode {
  /// The reference of a schema that adds nothing to it but annotations, as in `allOf: [$ref]` beside `nullable`.
  var soleReference: String? {
    let keywords = (members ?? []).filter {
      $0.key.isSchemaKeyword && !$0.key.isAnnotation || $0.key == "discriminator"
    }
    guard keywords.count == 1, let only = keywords.first else { return nil }
    if only.key == "allOf", let parts = only.value.items, parts.count == 1 { return parts[0].soleReference }
    return only.key == "$ref" ? only.value.string : nil
  }
}
