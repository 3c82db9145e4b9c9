import WinnowCore
import WinnowEngine

/// Keys that count up together, such as `ingredient1`, `measure1`, `ingredient2`, and so make one array.
struct NumberedKeys {
  /// The keys that differ only in their number.
  private struct Family: Hashable {
    let prefix: Substring
    let suffix: Substring

    func key(_ number: some StringProtocol) -> String { "\(prefix)\(number)\(suffix)" }

    /// Without a leading type tag, as in `strIngredient`.
    var words: [String] {
      let words = FieldName("\(prefix) \(suffix)").words
      return words.count > 1 && ["str", "int"].contains(words[0]) ? Array(words.dropFirst()) : words
    }
  }

  private var families: [Family]
  private let numbers: [Substring]
  /// The first of its keys in the samples, where the array will stand.
  let firstKey: String

  static func find(among keys: [String]) -> [NumberedKeys] {
    var order: [Family] = []
    var numbers: [Family: [Substring]] = [:]
    for key in keys {
      guard let last = key.lastIndex(where: \.isNumber) else { continue }
      let end = key.index(after: last)
      let start = key[..<end].lastIndex { !$0.isNumber }.map(key.index(after:)) ?? key.startIndex
      let family = Family(prefix: key[..<start], suffix: key[end...])
      if numbers[family] == nil { order.append(family) }
      numbers[family, default: []].append(key[start..<end])
    }

    var gatherings: [NumberedKeys] = []
    var indexes: [Set<Substring>: Int] = [:]
    for family in order {
      guard let found = numbers[family], countsUp(found), !family.words.isEmpty else { continue }
      if let index = indexes[Set(found)] {
        gatherings[index].families.append(family)
      } else {
        indexes[Set(found)] = gatherings.count
        gatherings.append(NumberedKeys(families: [family], numbers: found, firstKey: family.key(found[0])))
      }
    }
    return gatherings
  }

  /// Sizes and versions (`icon32`, `sha256`) are not positions, and a few keys (`address1` to `address3`) are no list.
  private static func countsUp(_ spellings: [Substring]) -> Bool {
    let numbers = spellings.compactMap { Int($0) }.sorted()
    guard numbers.count == spellings.count, numbers.count >= 5, spellings.allSatisfy({ $0 == "0" || $0.first != "0" })
    else { return false }
    return numbers[0] <= 1 && numbers[numbers.count - 1] <= 2 * numbers.count
  }

  var keys: [String] { families.flatMap { numbers.map($0.key) } }

  var name: String {
    let singular = FieldName.camelCase(sharedWords > 0 ? families[0].words.prefix(sharedWords) : families[0].words[...])
    return singular.hasSuffix("s") ? singular : singular + "s"
  }

  /// How many leading words the families share, as `item1Name` and `item1Price` share one.
  private var sharedWords: Int {
    let all = families.map(\.words)
    return all[0].indices.prefix { index in all.allSatisfy { $0.count > index + 1 && $0[index] == all[0][index] } }
      .count
  }

  func draft(of objects: [[JSONNode.Member]], in column: Column) -> JSONNode {
    let isPlain = families.count == 1
    let shared = sharedWords
    var taken: Set<String> = []
    let names = families.map { family in
      var name = FieldName.camelCase(family.words.dropFirst(shared))
      while !taken.insert(name).inserted { name += "_" }
      return name
    }
    let slots = slots(in: objects, names: names)
    let items = column.child(slots.map { isPlain ? $0[0].value : JSONNode(.object($0)) }, named: name)
    let patterns = zip(names, families).map { JSONNode.Member($0, .string($1.key("{n}"))) }
    return .object([
      "type": .string("array"),
      "x-winnow": .object(["gather": isPlain ? patterns[0].value : JSONNode(.object(patterns))]),
      "items": items.isUnknown ? nil : items.draft,
    ])
  }

  /// The members of each item that `gather` would make. It leaves out null and blank sources.
  private func slots(in objects: [[JSONNode.Member]], names: [String]) -> [[JSONNode.Member]] {
    var places: [String: (number: Int, name: String)] = [:]
    for (family, name) in zip(families, names) {
      for (position, number) in numbers.enumerated() { places[family.key(number)] = (position, name) }
    }
    return objects.flatMap { object in
      var slots: [Int: [JSONNode.Member]] = [:]
      for member in object where !member.value.isNull {
        guard let place = places[member.key] else { continue }
        if member.value.string?.withBytes(isBlank) == true { continue }
        slots[place.number, default: []].append(.init(place.name, member.value))
      }
      return slots.sorted { $0.key < $1.key }.map(\.value)
    }
  }
}
