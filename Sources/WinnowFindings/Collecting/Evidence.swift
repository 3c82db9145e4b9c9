import WinnowCore
import WinnowEngine

/// What the values that broke one rule had in common, in bounded space.
struct Evidence {
  private(set) var count = 0
  private(set) var types: [String] = []
  /// The first different scalars, in the order seen. Secrets are never among them.
  private(set) var values: [(value: JSONNode, count: Int)] = []
  private(set) var lowest: JSONNode?
  private(set) var highest: JSONNode?
  /// Of strings and containers.
  private(set) var sizes: ClosedRange<Int>?
  private var positions: [[UInt8]: Int] = [:]
  private var hasOtherValues = false

  private static var valueLimit: Int { 100 }

  /// Nil unless `values` holds them all.
  var allValues: [JSONNode]? { hasOtherValues ? nil : values.map(\.value) }
  var isOnlyEmptyText: Bool { types == ["string"] && sizes == 0...0 }
  var fitsInt64: Bool { types == ["integer"] && [lowest, highest].allSatisfy { Int64($0?.number ?? "") != nil } }

  mutating func add(_ sample: Survey.Sample) {
    count += 1
    if !types.contains(sample.kind.typeName) { types.append(sample.kind.typeName) }
    if let size = sample.size { sizes = min(size, sizes?.lowerBound ?? size)...max(size, sizes?.upperBound ?? size) }
    guard let value = sample.value else { return hasOtherValues = true }
    let spelling = value.serialized
    if let position = positions[spelling] { return values[position].count += 1 }
    if let number = value.number {
      if lowest?.number.map({ Self.compare(number, $0) < 0 }) ?? true { lowest = value }
      if highest?.number.map({ Self.compare(number, $0) > 0 }) ?? true { highest = value }
    }
    guard values.count < Self.valueLimit else { return hasOtherValues = true }
    positions[spelling] = values.count
    values.append((value, 1))
  }

  private static func compare(_ first: String, _ second: String) -> Int {
    first.withBytes { first in second.withBytes { ExactNumber(first).compare(ExactNumber($0)) } }
  }
}

extension Node.Kind {
  /// As `type` names it.
  var typeName: String {
    switch self {
    case .null: "null"
    case .boolean: "boolean"
    case .integer: "integer"
    case .decimal: "number"
    case .string: "string"
    case .array: "array"
    case .object: "object"
    }
  }
}
