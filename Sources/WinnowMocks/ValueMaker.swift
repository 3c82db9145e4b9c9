import WinnowCore
import WinnowEngine

/// Builds values from schemas. It proposes, and the engine says whether a proposal holds.
struct ValueMaker {
  /// If it is not valid, it is the best that was found, and shows which rule could not be met.
  struct Made {
    let value: JSONNode
    let isValid: Bool
  }

  struct Place {
    var name = MemberName("")
    /// Differs between the items of a list, and so do the values that are made for it.
    var number = 0
    /// Values to try first.
    var wanted: [JSONNode] = []
    var isItem = false
  }

  var listLength = 3
  var usesExamples = true
  /// From this depth on, and inside itself, a value has no optional lists or objects.
  var fullDepth = 8
  /// Schemas that share parts can describe a value of exponential size.
  private(set) var stepsLeft = 10_000
  /// The schemas of the containers that are being filled.
  private var open: [[ObjectIdentifier]] = []

  /// As full a value as can be made with a bounded effort.
  func best(for outline: Outline, at place: Place = Place()) -> Made {
    var made = Made(value: .null, isValid: false)
    for depth in [fullDepth, 4, 2, 1, 0] where depth <= fullDepth {
      var maker = self
      maker.fullDepth = depth
      made = maker.make(outline, at: place)
      if maker.stepsLeft > 0 { break }
    }
    return made
  }

  /// The kinds to try. Without `type`, the other keywords show what was meant.
  static func kinds(of outline: Outline) -> [Node.Kind] {
    let (limits, subschemas) = (outline.limits, outline.parts.map(\.subschemas))
    let meant: Node.Kind =
      if !outline.memberNames.isEmpty
        || subschemas.contains(where: { $0.additionalProperties != nil || !$0.patternProperties.isEmpty })
      { .object } else if subschemas.contains(where: { $0.items != nil }) || outline.prefixCount > 0 {
        .array
      } else if limits.lowest ?? limits.highest != nil { .integer } else { .string }
    if outline.kinds == .all, meant != .string { return meant == .integer ? [.integer, .decimal] : [meant] }
    return [meant, .string, .decimal, .integer, .boolean, .object, .array].distinct.filter {
      outline.kinds.contains(Kinds($0))
    }
  }

  mutating func make(_ outline: Outline, at place: Place, only kind: Node.Kind? = nil) -> Made {
    stepsLeft -= 1
    guard stepsLeft > 0 else { return Made(value: .null, isValid: false) }
    let given = stated(in: outline, at: place).filter { kind.map(Kinds.init) ?? $0.kinds == $0.kinds }
    if let value = given.first(where: outline.accepts) { return Made(value: value, isValid: true) }
    var failed: JSONNode?
    if let branches = outline.branches {
      // The items of a list show different branches, and null shows nothing.
      for branch in branches.rotated(by: place.isItem ? place.number : 0) {
        let made = make(branch, at: place, only: kind)
        if made.isValid, !made.value.isNull { return made }
        failed = failed ?? made.value
      }
    } else if outline.limits.listed == nil {
      for kind in kind.map({ [$0] }) ?? Self.kinds(of: outline) {
        var made = make(kind, outline, at: place)
        // The value shows which conditions apply.
        if !made.isValid, !outline.undecided.isEmpty {
          made = make(outline.resolved(for: made.value), at: place, only: kind)
        }
        if made.isValid { return made }
        failed = failed ?? made.value
      }
    }
    let isNull = kind == nil && outline.invitesNull
    return Made(value: isNull ? .null : failed ?? given.first ?? .null, isValid: isNull)
  }

  /// The values that the schemas themselves give.
  private func stated(in outline: Outline, at place: Place) -> [JSONNode] {
    let limits = outline.limits
    var examples =
      usesExamples
      ? limits.examples.filter {
        !$0.isNull && $0.string != "" && $0.items?.isEmpty != true && $0.members?.isEmpty != true
      } : []
    let listed = (limits.listed ?? []).filter { !$0.isNull }
    if place.number > 0, place.isItem || place.name.isID || listed.count > 1 {
      examples = listed.isEmpty ? examples.compactMap { Identity.value(after: $0, by: place.number) } : []
    }
    return place.wanted + examples + listed.rotated(by: place.number) + limits.samples
  }

  private mutating func make(_ kind: Node.Kind, _ outline: Outline, at place: Place) -> Made {
    guard kind == .object || kind == .array else {
      let samples = Samples(outline: outline, name: place.name, number: place.number)
      let value = samples.first(ofKind: kind, where: outline.accepts)
      return Made(value: value ?? samples.first(ofKind: kind) { _ in true } ?? .null, isValid: value != nil)
    }
    let identity = outline.parts.filter(\.subschemas.describesChildren).map(ObjectIdentifier.init)
    let repeats = open.count { $0 == identity }
    guard repeats < 3, open.count < 24 else {
      return Made(value: kind == .array ? .array([]) : .object([:]), isValid: false)
    }
    let (outer, isLean) = (fullDepth, repeats > 0 || open.count >= fullDepth)
    if isLean { fullDepth = 0 }
    open.append(identity)
    defer { (fullDepth, open) = (outer, open.dropLast()) }
    return kind == .array ? list(outline, at: place, isLean: isLean) : object(outline, at: place, isLean: isLean)
  }

  private mutating func list(_ outline: Outline, at place: Place, isLean: Bool) -> Made {
    let limits = outline.limits
    let least = min(max(limits.minItems, limits.contained.count), Limits.mostItems)
    let usual = isLean ? 0 : outline.prefixCount > 0 ? outline.prefixCount : listLength
    var (items, seen): ([JSONNode], Set<[UInt8]>) = ([], [])
    for index in 0..<min(max(usual, least), limits.maxItems) {
      var schemas = outline.item(at: index)
      if index < limits.contained.count {
        schemas = Outline(schemas.roots + [limits.contained[index]], judge: outline.judge)
      }
      var (made, isNew) = (Made(value: .null, isValid: true), false)
      for round in 0..<(outline.wantsDistinctItems ? 16 : 3) where made.isValid && !isNew {
        made = make(
          schemas, at: Place(name: place.name, number: index + round + (place.isItem ? place.number : 0), isItem: true))
        isNew = Identity.of(made.value, in: outline).map { seen.insert($0).inserted } ?? true
      }
      if index < least || made.isValid && (isNew || !outline.wantsDistinctItems) {
        items.append(made.value)
      } else {
        break
      }
      guard made.isValid else { return Made(value: .array(items), isValid: false) }
    }
    let fitting = (min(least, items.count)...items.count).reversed().lazy.map {
      JSONNode.array(Array(items.prefix($0)))
    }.first(where: outline.accepts)
    return Made(value: fitting ?? .array(items), isValid: fitting != nil)
  }

  private mutating func object(_ outline: Outline, at place: Place, isLean: Bool) -> Made {
    let (names, examples) = (outline.memberNames + freeNames(in: outline, isLean: isLean), usesExamples)
    defer { usesExamples = examples }
    var fallback: Made?
    // A rule across members, such as an `assert`, may hold for other values.
    for round in 0..<(outline.isEntangled && outline.undecided.isEmpty ? 6 : 1) {
      var members: [(member: JSONNode.Member, isRequired: Bool)] = []
      for (index, name) in names.enumerated() {
        let (schemas, isRequired) = (outline.member(named: name), outline.required.contains(name))
        if schemas.isWriteOnly || isLean && !isRequired && !schemas.isScalar && index >= outline.limits.minMembers {
          continue
        }
        let shift = round < 2 ? 0 : [index, names.count - index, index % 2, index * 10][round - 2]
        let made = make(
          schemas, at: Place(name: MemberName(name), number: place.number + shift, wanted: outline.tags[name] ?? []))
        if made.isValid || isRequired {
          members.append((JSONNode.Member(outline.key(forName: name), made.value), isRequired))
        }
        if isRequired, !made.isValid { return Made(value: JSONNode(.object(members.map(\.member))), isValid: false) }
      }
      func object(with optional: Set<Int>) -> JSONNode {
        JSONNode(
          .object(members.indices.filter { members[$0].isRequired || optional.contains($0) }.map { members[$0].member })
        )
      }
      let full = object(with: Set(members.indices))
      if outline.acceptsExactly(full) { return Made(value: full, isValid: true) }
      let fewer =
        outline.undecided.isEmpty
        ? object(with: acceptable(of: members.count) { outline.acceptsExactly(object(with: $0)) }) : full
      let isValid = outline.acceptsExactly(fewer)
      if outline.accepts(full) { return Made(value: isValid ? fewer : full, isValid: true) }
      usesExamples = false
      if fallback == nil || isValid && fallback?.isValid == false {
        fallback = Made(value: isValid ? fewer : full, isValid: isValid)
      }
      stepsLeft -= members.count
    }
    return fallback ?? Made(value: .null, isValid: false)
  }

  /// The keys of a map, and those that `minProperties` asks for.
  private mutating func freeNames(in outline: Outline, isLean: Bool) -> [String] {
    let (subschemas, declared) = (outline.parts.map(\.subschemas), outline.memberNames.count)
    let patterns = subschemas.flatMap(\.patternProperties).map(\.pattern)
    let isMap =
      declared == 0
      && (!patterns.isEmpty || subschemas.contains { $0.additionalProperties?.node.members?.isEmpty == false })
    let count = min(max(isMap && !isLean ? listLength : 0, outline.limits.minMembers - declared), Limits.mostItems)
    return (0..<count).compactMap { number in
      if let pattern = patterns.first { return outline.judge.sampler.text(for: pattern, seed: number, repeats: 3) }
      let place = Place(number: number, wanted: [.string("key\(number + 1)")], isItem: true)
      return make(Outline(outline.limits.keys, judge: outline.judge), at: place, only: .string).value.string
    }.distinct
  }
}

extension Outline {
  fileprivate var isScalar: Bool {
    roots.reduce(Kinds.all) { $0.intersection($1.possibleKinds) }.isDisjoint(with: [Kinds(.object), Kinds(.array)])
  }
}

extension Array {
  fileprivate func rotated(by offset: Int) -> [Element] {
    isEmpty ? [] : Array(self[(offset % count)...] + self[..<(offset % count)])
  }
}
