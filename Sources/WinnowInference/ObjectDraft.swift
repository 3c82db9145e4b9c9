import WinnowEngine

/// The keywords that describe the objects in a column: as a record, or as a map whose keys are data.
struct ObjectDraft {
  private let column: Column
  private let objects: [[JSONNode.Member]]
  /// In order of first appearance.
  private var keys: [String] = []
  private var valuesByKey: [String: [JSONNode]] = [:]

  init(_ column: Column) {
    self.column = column
    objects = column.values.compactMap(\.members)
    for member in objects.joined() {
      if valuesByKey[member.key] == nil { keys.append(member.key) }
      valuesByKey[member.key, default: []].append(member.value)
    }
  }

  var keywords: [JSONNode.Member] {
    guard !keys.isEmpty else { return [] }
    let names = keys.filter { !FieldName($0).isData }
    let gatherings = NumberedKeys.find(among: names)
    if names.isEmpty || gatherings.isEmpty && isMap(namedKeys: names.count) {
      let entries = column.child(objects.joined().map(\.value), named: "")
      return entries.isUnknown ? [] : [.init("additionalProperties", entries.draft)]
    }

    var properties: [JSONNode.Member] = []
    var required: [String] = []
    var taken = Set(keys)
    var pending = Dictionary(gatherings.map { ($0.firstKey, $0) }) { first, _ in first }
    let gathered = Set(gatherings.flatMap(\.keys))
    for key in names {
      if let gathering = pending.removeValue(forKey: key) {
        column.notes.gathers = true
        var name = gathering.name
        while !taken.insert(name).inserted { name += "List" }
        properties.append(.init(name, gathering.draft(of: objects, in: column)))
        required.append(name)
      } else if !gathered.contains(key) {
        let member = column.child(valuesByKey[key] ?? [], named: key)
        properties.append(.init(key, member.draft))
        if member.values.count == objects.count && !member.isUnknown { required.append(key) }
      }
    }
    let record = JSONNode.object([
      "required": required.isEmpty ? nil : .array(required.map(JSONNode.string)),
      "properties": JSONNode(.object(properties)),
    ])
    return record.members ?? []
  }

  private func isMap(namedKeys: Int) -> Bool {
    if keys.count > 500 { return true }
    let members = Array(objects.joined())
    let areMostlyData = keys.count >= 10 && namedKeys * 2 < keys.count
    let areCodes = keys.count >= 8 && keys.allSatisfy { $0.utf8.count == keys[0].utf8.count && $0.utf8.count <= 3 }
    let rarelyRepeat = objects.count >= 5 && keys.count >= 10 && members.count * 2 < keys.count * 3
    let areTheEntriesOwnIDs =
      keys.count >= 2
      && members.allSatisfy { entry in entry.value.members?.contains { $0.value.string == entry.key } ?? false }
    return areMostlyData || areCodes || rarelyRepeat || areTheEntriesOwnIDs || holdsManyAlikeRecords(members)
  }

  private func holdsManyAlikeRecords(_ members: [JSONNode.Member]) -> Bool {
    guard keys.count >= 5, let first = members.first?.value.members, !first.isEmpty else { return false }
    return members.allSatisfy { $0.value.members?.elementsEqual(first) { $0.key == $1.key } ?? false }
  }
}
