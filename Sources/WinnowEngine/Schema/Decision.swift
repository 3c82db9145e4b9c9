/// A choice at one position, indexed so that a value finds its way quickly.
final class Decision {
  struct Branch: BitwiseCopyable {
    let shape: ShapeID
    let kinds: Kinds
    let tags: Shape.Slice
    /// The one value that the whole branch allows, as an index in `values`; negative if it allows more.
    let onlyValue: Int
  }

  /// A member that has only one value in its branch.
  struct Tag: BitwiseCopyable {
    let name: Int
    let value: Int
    let allowsNull: Bool
  }

  let choice: Choice
  /// The shape of an `if`.
  let test: ShapeID
  /// A value that came through a variant has no choice left.
  let isForegone: Bool
  let branches: Buffer<Branch>
  let tags: Buffer<Tag>
  let tagNames: ByteSet
  let values: ByteSet
  let hasOnlyValues: Bool
  /// The shape that follows from each outcome, and last from applying nothing. Filled in as values need them.
  let successors: Buffer<ShapeID>

  var nothing: Int { successors.count - 1 }

  init(_ choice: Choice, among parts: [Schema], table: inout ShapeTable) {
    var branches = Buffer<Branch>()
    var tags = Buffer<Tag>()
    var tagNames = ByteSet()
    var values = ByteSet()
    var successors = Buffer<ShapeID>()
    successors.append(.unknown, times: choice.outcomes.count + 1)
    var isForegone = false
    if case .union(let union) = choice {
      isForegone = union.variants.contains { variant in parts.contains { $0 === variant } }
      for branch in union.branches {
        let shape = table.shape(of: branch)
        let blend = table.blend(shape)
        let firstTag = tags.count
        for (name, member) in blend.parts.flatMap(\.subschemas.properties) {
          guard let only = Schema.onlyValue(of: Schema.closure(of: [member])) else { continue }
          let index = name.withUnsafeBufferPointer { tagNames.insert($0).index }
          let allowsNull = table.blend(table.shape(of: member)).possibleKinds.contains(Kinds(.null))
          let value = only.withUnsafeBufferPointer { values.insert($0).index }
          tags.append(Tag(name: index, value: value, allowsNull: allowsNull))
        }
        let only = Schema.onlyValue(of: blend.parts)?.withUnsafeBufferPointer { values.insert($0).index }
        let slice = Shape.Slice(start: Int32(firstTag), end: Int32(tags.count))
        branches.append(Branch(shape: shape, kinds: blend.possibleKinds, tags: slice, onlyValue: only ?? -1))
      }
    }
    if case .condition(let condition, _, _) = choice { test = table.shape(of: condition) } else { test = .open }
    self.choice = choice
    hasOnlyValues = branches.all.contains { $0.onlyValue >= 0 }
    self.isForegone = isForegone
    self.branches = branches
    self.tags = tags
    self.tagNames = tagNames
    self.values = values
    self.successors = successors
  }
}
