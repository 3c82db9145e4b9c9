import WinnowEngine

/// Grows a list for `many`, with copies of its items that have other ids.
struct ListGrowth {
  private let list: Outline
  private let name: MemberName

  private static let length = 100

  init(_ list: Outline, key: String) { (self.list, name) = (list, MemberName(key)) }

  func grown(_ value: JSONNode) -> JSONNode {
    var items = value.items ?? []
    let wanted = min(Self.length, list.limits.maxItems)
    // A tuple's places have meanings.
    guard items.count < wanted, list.prefixCount == 0 else { return value }
    let (real, models) = (items.count, items.isEmpty ? madeUpItems : items)
    var seen = Set(items.compactMap { Identity.of($0, in: list) })
    for number in 0..<(models.isEmpty ? 0 : 3 * wanted) where items.count < wanted {
      let item = copy(of: models[number % models.count], number: number)
      guard Identity.of(item, in: list).map({ seen.insert($0).inserted }) ?? true || !list.wantsDistinctItems else {
        continue
      }
      items.append(item)
    }
    guard list.isEntangled, !list.accepts(.array(items)), list.accepts(value) else { return .array(items) }
    func grown(by added: Set<Int>) -> JSONNode { .array(items[..<real] + added.sorted().map { items[real + $0] }) }
    return grown(by: acceptable(of: items.count - real) { list.accepts(grown(by: $0)) })
  }

  private var madeUpItems: [JSONNode] {
    guard !list.item(at: 0).parts.isEmpty else { return [] }
    var maker = ValueMaker()
    maker.fullDepth = 3
    return (0..<3).map { maker.best(for: list.item(at: 0), at: ValueMaker.Place(name: name, number: $0, isItem: true)) }
      .filter(\.isValid).map(\.value)
  }

  /// An id that the contract allows no other value for stays.
  private func copy(of item: JSONNode, number: Int) -> JSONNode {
    let outline = list.item(at: 0)
    var paths = Identity.paths(in: item, of: list)
    if paths.isEmpty, list.wantsDistinctItems || name.isID {
      paths =
        item.isContainer
        ? (item.members ?? []).filter { $0.value.string ?? $0.value.number != nil }.prefix(1).map { [$0.key] } : [[]]
    }
    return paths.reduce(item) { copy, path in
      let next = Self.renumbered(copy, at: path[...], outline, number: number) ?? copy
      return !outline.isEntangled || outline.accepts(next) || !outline.accepts(item) ? next : copy
    }
  }

  private static func renumbered(_ value: JSONNode, at path: ArraySlice<String>, _ place: Outline, number: Int)
    -> JSONNode?
  {
    let outline = place.resolved(for: value)
    if let key = path.first {
      let member = outline.member(named: outline.name(ofKey: key))
      return value[key].flatMap { renumbered($0, at: path.dropFirst(), member, number: number) }.map {
        value.setting(key, to: $0)
      }
    }
    let unlikely = Identity.unlikely(like: value, number: number, under: outline.limits)
    guard place.accepts(value) else { return unlikely.first }
    if let id = unlikely.first(where: place.accepts) { return id }
    var maker = ValueMaker()
    maker.usesExamples = false
    let made = maker.make(place, at: ValueMaker.Place(number: 9000 + number))
    return made.isValid ? made.value : nil
  }
}
