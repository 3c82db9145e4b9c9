import WinnowCore
import WinnowEngine

/// The members that bodies have and their schemas do not name.
struct UndeclaredMembers {
  private struct Member {
    var types: [String] = []
    var count = 0
  }

  private struct Owner {
    let isOfDocument: Bool
    var members: [String: Member] = [:]
  }

  private var owners: [WrittenSchema: Owner] = [:]
  private var count = 0

  private static var limit: Int { 5000 }
  /// An object whose keys are data must not fill the table.
  private static var limitPerSchema: Int { 200 }

  mutating func add(_ survey: Survey, isOfDocument: Bool) {
    for found in survey.undeclared {
      if owners[found.owner]?.members[found.name] == nil {
        guard count < Self.limit, owners[found.owner]?.members.count ?? 0 < Self.limitPerSchema else { continue }
        count += 1
      }
      var member = owners[found.owner]?.members[found.name] ?? Member()
      member.count += found.count
      if !member.types.contains(found.kind.typeName) { member.types.append(found.kind.typeName) }
      owners[found.owner, default: Owner(isOfDocument: isOfDocument)].members[found.name] = member
    }
  }

  func lacks(total: (SchemaName) -> Int?) -> [Lack] { all.map { lack($0.name, $0.member, in: $0.owner, total: total) } }

  func amend(_ amendments: inout Amendments, total: (SchemaName) -> Int?) {
    for (owner, name, member) in all where owners[owner]?.isOfDocument == true {
      let lack = lack(name, member, in: owner, total: total)
      let evidence = "\(lack.name) is not in the document; seen \(howOften(lack.count, of: lack.total))"
      amendments.add(member: name, to: owner, types: member.types, evidence: evidence)
    }
  }

  private var all: [(owner: WrittenSchema, name: String, member: Member)] {
    owners.map { (order: $0.key.name.order, schema: $0.key, members: $0.value.members) }.sorted { $0.order < $1.order }
      .flatMap { owner in owner.members.sorted { $0.key < $1.key }.map { (owner.schema, $0.key, $0.value) } }
  }

  private func lack(_ name: String, _ member: Member, in owner: WrittenSchema, total: (SchemaName) -> Int?) -> Lack {
    let types = member.types.sorted { ($0 == "null" ? 1 : 0, $0) < ($1 == "null" ? 1 : 0, $1) }
    return Lack(
      name: "\(owner.name).\(name)", detail: types.joined(separator: " or "), count: member.count,
      total: total(owner.name))
  }
}

extension SchemaName {
  /// Sorts a schema before those inside it.
  var order: String { ([reference] + pointer).joined(separator: " ") }
}
