/// The parts of a value that most values lack, behind one reference that is then nil. It makes the value cheap to copy.
struct RareParts<Parts: Sendable>: Sendable {
  /// It is changed only while one value alone refers to it.
  final class Storage: @unchecked Sendable {
    fileprivate(set) var parts: Parts

    fileprivate init(_ parts: Parts) { self.parts = parts }
  }

  private(set) var storage: Storage?

  /// - Parameter empty: What stands for having none of the parts.
  mutating func change(from empty: @autoclosure () -> Parts, _ edit: (inout Parts) -> Void) {
    if !isKnownUniquelyReferenced(&storage) { storage = Storage(storage?.parts ?? empty()) }
    if let storage { edit(&storage.parts) }
  }
}
