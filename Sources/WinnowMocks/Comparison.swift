import WinnowCore
import WinnowEngine

/// Finds the answers that a document allows and a model cannot decode. It walks both together, and at each place tries
/// what the document allows there.
package final class Comparison {
  package struct Gap {
    /// The model's member, such as `Release.name`, and the type whose init throws.
    package let name: String
    package let owner: String
    package let rule: Rule
    /// What the API does there, such as "send null".
    package let deed: String
    /// As JSON, a value that the model's enum lacks.
    package let unlisted: String?
    package fileprivate(set) var path: [String] = []
    /// Valid under the document.
    package fileprivate(set) var example: JSONNode
  }

  private let filter = Filter()
  /// By the schemas of both sides. A pair that is still being walked has none, which ends recursion.
  private var known: [[ObjectIdentifier?]: [Gap]] = [:]
  private var maker = ValueMaker()
  private var depth = 0

  package init() { (maker.listLength, maker.fullDepth) = (1, 1) }

  /// Nil if no valid body can be made under the document, so that there is nothing to change.
  package func gaps(between document: Contract, and model: Contract) -> [Gap]? {
    let (api, app) = (Judge(document, filter: filter), Judge(model, filter: filter))
    guard maker.best(for: api.root).isValid else { return nil }
    return gaps(api.root, app.root, key: "").filter { gap in
      let body = gap.example.serialized
      return !api.report(on: body).hasFaults && app.report(on: body).hasFaults
    }
  }

  private func gaps(_ api: Outline, _ app: Outline, key: String) -> [Gap] {
    guard !api.roots.isEmpty, !app.roots.isEmpty, depth < 40 else { return [] }
    // The schema that only refers to a type differs at each use, and the type's own members do not.
    let pair = api.roots.map(ObjectIdentifier.init) + [nil] + app.roots.map(ObjectIdentifier.init)
    if let gaps = known[pair] { return gaps }
    known[pair] = []
    depth += 1
    defer { depth -= 1 }
    var seen: Set<[String?]> = []
    let isAnything = api.kinds == .all && ValueMaker.kinds(of: api).count > 2 && api.accepts(.null)
    let own = (api.invitesNull || isAnything) && !app.accepts(.null) ? [gap(in: app, .type, "send null", .null)] : []
    let gaps = (own + alternatives(of: api).flatMap { self.gaps(inBranch: $0, app, key: key) }).filter {
      seen.insert([$0.name, $0.rule.rawValue, $0.deed]).inserted
    }
    known[pair] = gaps
    return gaps
  }

  private func alternatives(of outline: Outline) -> [Outline] {
    var (done, pending) = ([Outline](), [outline])
    while done.count < 256, let next = pending.popLast() {
      if let branches = next.branches { pending += branches.reversed() } else { done.append(next) }
    }
    return done
  }

  private func gaps(inBranch api: Outline, _ app: Outline, key: String) -> [Gap] {
    if let listed = api.limits.listed {
      return listed.filter { !$0.isNull && api.accepts($0) }.compactMap { gap(for: $0, in: app, isListed: true) }
    }
    return ValueMaker.kinds(of: api).flatMap { kind -> [Gap] in
      var maker = maker
      maker.usesExamples = kind != .object && kind != .array
      let made = maker.make(api, at: ValueMaker.Place(name: MemberName(key)), only: kind)
      guard made.isValid else { return [] }
      if made.value.isContainer { return gaps(inContainer: made.value, api, app, key: key) }
      let others = Self.others(ofKind: kind, api, app).filter(api.accepts)
      return Array((others + [made.value]).lazy.compactMap { self.gap(for: $0, in: app, isListed: false) }.prefix(1))
    }
  }

  /// The scalars that an app is most likely to refuse, where it takes the usual one.
  private static func others(ofKind kind: Node.Kind, _ api: Outline, _ app: Outline) -> [JSONNode] {
    let lowest = api.limits.lowest.flatMap(Double.init) ?? api.limits.highest.flatMap(Double.init).map { $0 - 1 } ?? 1
    let unlisted = app.limits.listed?.compactMap { $0.number.flatMap(Int.init) }.max().map { String($0 &+ 1) }
    return switch kind {
    case .string where api.limits.format == "date-time":
      ["2030-01-02T03:04:05Z", "2030-01-02T03:04:05.678Z"].map(JSONNode.string)
    case .string: api.limits.format == nil ? ["any text", ""].map(JSONNode.string) : []
    case .decimal: lowest.isFinite ? [JSONNode(.number(String(lowest + 0.5)))] : []
    case .integer:
      [unlisted, api.limits.lowest, api.limits.highest, "-1", "3000000000"].compactMap {
        $0.map { JSONNode(.number($0)) }
      }
    case .null, .boolean, .array, .object: []
    }
  }

  private func gap(for value: JSONNode, in app: Outline, isListed: Bool) -> Gap? {
    guard !app.accepts(value) else { return nil }
    let (model, json) = (app.resolved(for: value), value.serialized.text)
    if app.roots.contains(where: { $0.possibleKinds.isDisjoint(with: value.kinds) }) {
      return gap(in: app, .type, "send \(value.kindPhrase)", value)
    }
    if let text = value.string,
      model.parts.contains(where: { part in text.withBytes { part.times?.mayTake($0) == true } })
    {
      return nil
    }
    let rule: Rule = model.limits.listed == nil ? .format : .enum
    return gap(
      in: app, rule, isListed ? "send \(json)" : "send \(value.kindPhrase) such as \(json)", value,
      unlisted: isListed && rule == .enum ? json : nil)
  }

  private func gaps(inContainer sample: JSONNode, _ api: Outline, _ app: Outline, key: String) -> [Gap] {
    guard app.roots.allSatisfy({ !$0.possibleKinds.isDisjoint(with: sample.kinds) }) else {
      return [gap(in: app, .type, "send \(sample.kindPhrase)", sample)]
    }
    var (gaps, base) = ([Gap](), sample)
    if sample.members != nil {
      // A tag in the model asks for other members with each of its values.
      let tagged = (app.undecided.isEmpty && api.undecided.isEmpty ? [] : api.memberNames).flatMap { tag in
        (api.member(named: tag).limits.listed ?? []).prefix(64).map { sample.setting(tag, to: $0) }
      }
      for object in [sample] + tagged.filter(api.accepts) {
        gaps += self.gaps(inObject: object, api.resolved(for: object), app.resolved(for: object))
      }
    } else {
      let model = app.resolved(for: sample)
      for index in 0...max(api.prefixCount, model.prefixCount) {
        let items = sample.items ?? []
        guard index <= items.count else { break }
        gaps += self.gaps(api.item(at: index), model.item(at: index), key: key).map { gap in
          gap.moved(to: String(index), in: .array(items.prefix(index) + [gap.example] + items.dropFirst(index + 1)))
        }
      }
      base = [.array([])].first(where: api.accepts) ?? sample
    }
    gaps = gaps.filter {
      (!api.isEntangled || api.accepts($0.example)) && (!app.isEntangled || !app.accepts($0.example))
    }
    guard gaps.isEmpty, let refused = [base, sample].first(where: { !app.accepts($0) }) else { return gaps }
    return app.isEntangled
      ? [gap(in: app, .anyOf, "send \(sample.kindPhrase) that fits none of its forms", refused)] : []
  }

  private func gaps(inObject sample: JSONNode, _ api: Outline, _ model: Outline) -> [Gap] {
    let keys = (api.memberNames + (sample.members ?? []).map(\.key)).distinct.filter {
      !api.member(named: $0).isWriteOnly
    }
    // So that an example fails for its own gap, the rest of it is what the model needs and no more.
    let base = keys.reduce(sample) { object, key in
      let (sent, read) = (api.member(named: key), model.member(named: model.name(ofKey: key)))
      guard model.required.contains(model.name(ofKey: key)) || api.required.contains(key) || api.isEntangled else {
        return object.setting(key, to: nil)
      }
      guard object[key].map(read.accepts) != true else { return object }
      let values = [sent, read].lazy.map { self.maker.best(for: $0, at: ValueMaker.Place(name: MemberName(key))).value }
      return values.first { sent.accepts($0) && read.accepts($0) }.map { object.setting(key, to: $0) } ?? object
    }
    let absent = model.required.sorted().compactMap { name -> Gap? in
      let key = keys.first { model.name(ofKey: $0) == name }
      if let key, api.required.contains(key), api.undecided.isEmpty, !api.isEntangled { return nil }
      let place = key ?? model.key(forName: name)
      return gap(
        in: model.member(named: name), .required,
        key == nil ? "leave it out, since the document does not have it" : "leave it out", .null
      )
      .moved(to: place, in: base.setting(place, to: nil))
    }
    return absent
      + keys.flatMap { key in
        gaps(api.member(named: key), model.member(named: model.name(ofKey: key)), key: key).map {
          $0.moved(to: key, in: base.setting(key, to: $0.example))
        }
      }
  }

  private func gap(in model: Outline, _ rule: Rule, _ deed: String, _ value: JSONNode, unlisted: String? = nil) -> Gap {
    let (site, type) = (model.roots.first?.name, model.parts.lazy.compactMap { $0.model?.type }.first)
    // The schemas of a route are named after it.
    let route = site?.declaration.contains(" ") != false ? type ?? "the answer" : nil
    return Gap(
      name: route ?? site?.description ?? "", owner: route ?? site?.declaration ?? "", rule: rule, deed: deed,
      unlisted: unlisted, example: value)
  }
}

extension Comparison.Gap {
  fileprivate func moved(to step: String, in container: JSONNode) -> Self {
    var gap = self
    (gap.path, gap.example) = ([step] + path, container)
    return gap
  }
}

extension JSONNode {
  fileprivate var kindPhrase: String {
    [Node.Kind.boolean, .integer, .decimal, .string, .array, .object].first { Kinds($0) == kinds }?.phrase ?? "null"
  }
}
