import WinnowCore

/// The strings that the `enum` and `const` keywords of some schemas list.
final class ListedValues {
  private var values = ByteSet()
  /// Each value in lower case and without the space around it, and by that its index in `values`, unless two share it.
  private var folded = ByteSet()
  private var valueByFolded = Buffer<Int?>()

  init(_ schemas: [Schema]) {
    for constraint in schemas.lazy.flatMap(\.constraints) {
      guard case .among(let set) = constraint.check else { continue }
      for index in 0..<set.object.values.count { add(set.object.values[index]) }
    }
  }

  /// - Parameter canonical: Values in their canonical form.
  init(_ canonical: borrowing ByteSet) {
    for index in 0..<canonical.count { add(canonical[index]) }
  }

  private func add(_ value: Bytes) {
    // The canonical form of any other value begins with this byte.
    guard value.first != 0xFF, values.insert(value).isNew else { return }
    let (index, isNew) = Self.folding(value) { folded.insert($0) }
    if isNew { valueByFolded.append(values.count - 1) } else { valueByFolded[index] = nil }
  }

  var isEmpty: Bool { values.count == 0 }

  func contains(_ text: Bytes) -> Bool { values.index(of: text) != nil }

  /// The one value from which the text differs only by case or the space around it.
  func value(resembling text: Bytes) -> Bytes? {
    guard let index = Self.folding(text, { folded.index(of: $0) }).flatMap({ valueByFolded[$0] }) else { return nil }
    return values[index].equals(text) ? nil : values[index]
  }

  /// The value that stands for all that are not listed.
  private(set) lazy var catchAll: Bytes? = {
    let names = (0..<values.count).map { values[$0].text.lowercased() }
    let index =
      names.firstIndex(of: "unknown") ?? names.firstIndex(of: "other")
      ?? names.firstIndex { $0.hasSuffix("unspecified") }
    return index.map { values[$0] }
  }()

  private static func folding<Result>(_ text: Bytes, _ use: (Bytes) -> Result) -> Result {
    let trimmed = text.trimmingWhitespace
    guard trimmed.allSatisfy({ $0 < 0x80 }) else { return trimmed.text.lowercased().withBytes(use) }
    return withUnsafeTemporaryAllocation(of: UInt8.self, capacity: trimmed.count) { lowered in
      for index in trimmed.indices { lowered[index] = trimmed[index].lowercased }
      return use(Bytes(lowered).slice(0, trimmed.count))
    }
  }
}
