import WinnowCore

/// Counts the members of a body that their objects' schemas do not name.
struct UndeclaredCounts {
  struct Member: Hashable {
    let object: ShapeID
    let key: [UInt8]
    let kind: Node.Kind
  }

  private struct Entry {
    let member: Member
    var count = 1
    /// The entry that was met after this one last time. In a list of like objects it will be again.
    var follower = 0
  }

  private var entries: [Entry] = []
  private var places: [Member: Int] = [:]
  private var last = 0

  var count: Int { entries.count }
  var all: [(member: Member, count: Int)] { entries.map { ($0.member, $0.count) } }

  /// False if it has not been added.
  mutating func countAgain(_ key: Bytes, _ kind: Node.Kind, in object: ShapeID) -> Bool {
    guard !entries.isEmpty else { return false }
    let guess = entries[last].follower
    let isRight =
      entries[guess].member.object == object && entries[guess].member.kind == kind
      && entries[guess].member.key.withBytes { $0.equals(key) }
    guard let place = isRight ? guess : places[Member(object: object, key: Array(key), kind: kind)] else {
      return false
    }
    entries[place].count += 1
    meet(place)
    return true
  }

  mutating func add(_ key: Bytes, _ kind: Node.Kind, in object: ShapeID) {
    let member = Member(object: object, key: Array(key), kind: kind)
    places[member] = entries.count
    entries.append(Entry(member: member))
    meet(entries.count - 1)
  }

  private mutating func meet(_ place: Int) {
    entries[last].follower = place
    last = place
  }
}
