import WinnowCore

/// What an API's document says of one place in a request's body.
package protocol RequestSchema: Sendable {
  /// Whether a member that the app left out may be added.
  func allowsRestoring(_ key: String) -> Bool
  func member(_ key: String) -> Self
  var item: Self { get }
}

/// Remembers a request schema's answers, since every item of a list asks the same.
final class RequestPlace {
  private let schema: any RequestSchema
  private var keys = ByteSet()
  private var members: [(isAllowed: Bool, place: RequestPlace)] = []
  private(set) lazy var item = RequestPlace(schema.item)

  /// About what one takes, with its schema.
  private static let size = 1024

  init(_ schema: any RequestSchema) { self.schema = schema }

  func member(_ key: Bytes, _ budget: Budget) throws(Halt) -> (isAllowed: Bool, place: RequestPlace) {
    let (index, isNew) = keys.insert(key)
    guard isNew else { return members[index] }
    MemoryMeter.record(Self.size)
    try budget.spend(500)
    members.append((schema.allowsRestoring(key.text), RequestPlace(schema.member(key.text))))
    return members[index]
  }

  /// The place of a member or an item of the written value that is here.
  func inside(_ child: NodeID, _ versions: inout Versions) throws(Halt) -> RequestPlace {
    guard versions.written.tape[versions.written.tape.parent(of: child)].kind == .object else { return item }
    return try member(versions.written.tape.key(of: child), versions.budget).place
  }

}
