import WinnowEngine

/// What a contract needs to know of all the schemas that its root leads to.
///
/// In a large document each of many contracts reaches most schemas. So this is worked out once for each set of schemas
/// that lead to each other, and shared with those that add nothing to it.
struct ReachIndex {
  final class Findings {
    let problems: Set<Problem>
    let referenceTargets: Set<Reference.Target>

    init(problems: Set<Problem>, referenceTargets: Set<Reference.Target>) {
      (self.problems, self.referenceTargets) = (problems, referenceTargets)
    }
  }

  private var findings: [ObjectIdentifier: Findings] = [:]

  /// Nil where there are none, as for most schemas.
  func findings(from root: Schema) -> Findings? { findings[ObjectIdentifier(root)] }

  /// Adds schemas that lead only to each other and to earlier ones. This is Gabow's search for strongly connected
  /// components, which finishes each component after all that it leads to.
  mutating func add(_ schemas: [Schema]) {
    let unseen = -1
    var places = Dictionary(uniqueKeysWithValues: schemas.map { (ObjectIdentifier($0), unseen) })
    var open: [(schema: Schema, links: [Schema])] = []
    var componentStarts: [Int] = []
    var path: [(place: Int, nextLink: Int)] = []
    func enter(_ schema: Schema) {
      places[ObjectIdentifier(schema)] = open.count
      componentStarts.append(open.count)
      path.append((open.count, 0))
      open.append((schema, schema.subschemas.inPlace + schema.subschemas.children + schema.subschemas.others))
    }
    for start in schemas where places[ObjectIdentifier(start)] == unseen {
      enter(start)
      while let (place, nextLink) = path.last {
        if nextLink < open[place].links.count {
          path[path.count - 1].nextLink += 1
          let linked = open[place].links[nextLink]
          guard let earlier = places[ObjectIdentifier(linked)] else { continue }
          if earlier == unseen { enter(linked) }
          while earlier != unseen, let last = componentStarts.last, last > earlier { componentStarts.removeLast() }
          continue
        }
        path.removeLast()
        guard componentStarts.last == place else { continue }
        componentStarts.removeLast()
        finish(open[place...])
        for member in open[place...] { places[ObjectIdentifier(member.schema)] = nil }
        open.removeSubrange(place...)
      }
    }
  }

  private mutating func finish(_ component: ArraySlice<(schema: Schema, links: [Schema])>) {
    var (hasSecret, hasWriteOnly, reshapes, removes) = (false, false, false, false)
    var (problems, targets) = (Set<Problem>(), Set<Reference.Target>())
    var inherited: [ObjectIdentifier: Findings] = [:]
    for (schema, links) in component {
      hasSecret = hasSecret || schema.isSecret || links.contains(where: \.reachesSecret)
      hasWriteOnly = hasWriteOnly || schema.isWriteOnly || links.contains(where: \.reachesWriteOnly)
      // A definition that nothing refers to reshapes nothing.
      let used = links.dropLast(schema.subschemas.others.count)
      reshapes = reshapes || schema.repair.reshapes || used.contains(where: \.reachesReshaping)
      removes = removes || schema.mayRemove || used.contains(where: \.reachesRemoval)
      problems.formUnion(schema.problems)
      for case .references(let reference) in schema.constraints.lazy.map(\.check) {
        targets.insert(reference.object.target)
      }
      for found in links.lazy.compactMap(findings(from:)) { inherited[ObjectIdentifier(found)] = found }
    }
    var result = inherited.values.first
    if inherited.count > 1 || !problems.isEmpty || !targets.isEmpty {
      for found in inherited.values {
        problems.formUnion(found.problems)
        targets.formUnion(found.referenceTargets)
      }
      result = Findings(problems: problems, referenceTargets: targets)
    }
    for (schema, _) in component {
      (schema.reachesSecret, schema.reachesWriteOnly, schema.reachesReshaping) = (hasSecret, hasWriteOnly, reshapes)
      schema.reachesRemoval = removes
      if let result { findings[ObjectIdentifier(schema)] = result }
    }
  }
}
