import WinnowCore

/// The keys of `x-winnow` that steer cleaning, reshaping and repair. The others are constraints.
package struct RepairRules {
  package enum OnInvalid: String, CaseIterable, BitwiseCopyable {
    case drop, reject, `default`, clamp, truncate, keep
  }

  package enum RejectionLimit: BitwiseCopyable {
    case count(Int)
    case percent(Double)

    func isExceeded(by rejected: Int, of total: Int) -> Bool {
      switch self {
      case .count(let count): rejected > count
      case .percent(let percent): Double(rejected) * 100 > percent * Double(total)
      }
    }
  }

  package var text: TextProfile?
  package var lengthUnit: LengthUnit?
  package var onInvalid: OnInvalid?
  package var uniqueBy: [Bytes]?
  package var sameBy: Bytes?
  package var maxRejected: RejectionLimit?
  package var from: Bytes?
  package var gather: Gathering?
  package var picks: Bool?

  package var reshapes: Bool { from != nil || gather != nil || picks == true }

  var isEmpty: Bool {
    text == nil && lengthUnit == nil && onInvalid == nil && uniqueBy == nil && maxRejected == nil && from == nil
      && gather == nil && picks == nil && sameBy == nil
  }
}

extension RepairRules {
  /// What schemas that apply together say. Where they differ, the outer one wins.
  package init(merging parts: [Schema]) {
    self.init()
    for part in parts where !part.repair.isEmpty {
      text = text ?? part.repair.text
      lengthUnit = lengthUnit ?? part.repair.lengthUnit
      onInvalid = onInvalid ?? part.repair.onInvalid
      uniqueBy = uniqueBy ?? part.repair.uniqueBy
      sameBy = sameBy ?? part.repair.sameBy
      maxRejected = maxRejected ?? part.repair.maxRejected
      from = from ?? part.repair.from
      gather = gather ?? part.repair.gather
      picks = picks ?? part.repair.picks
    }
  }
}

/// `gather`: how numbered keys fold into an array.
package final class Gathering {
  /// A key with a number in it, such as `strIngredient{n}`.
  package struct NumberedKey: BitwiseCopyable {
    let prefix: Bytes
    let suffix: Bytes

    package init(prefix: Bytes, suffix: Bytes) { (self.prefix, self.suffix) = (prefix, suffix) }

    static var placeholder: Bytes { ("{n}" as StaticString).bytes }

    package var spelling: String { prefix.text + Self.placeholder.text + suffix.text }

    /// The digits that stand for `{n}` in a key that matches.
    @inline(always)
    func number(in key: Bytes) -> Bytes? {
      let end = key.count &- suffix.count
      guard end > prefix.count, key.slice(0, prefix.count).equals(prefix),
        suffix.isEmpty || key.slice(end, key.count).equals(suffix)
      else { return nil }
      let digits = key.slice(prefix.count, end)
      return digits.allSatisfy(\.isDigit) ? digits : nil
    }
  }

  package struct Field: BitwiseCopyable {
    /// The item's member; nil where the items are plain values.
    let name: Bytes?
    /// Nil for the number itself.
    package let source: NumberedKey?

    package init(name: Bytes?, source: NumberedKey?) { (self.name, self.source) = (name, source) }
  }

  private(set) var fields = Buffer<Field>()

  package init(_ fields: [Field]) { for field in fields { self.fields.append(field) } }

  /// The field that a key feeds, and the key's number.
  @inline(always)
  package func match(_ key: Bytes) -> (field: Int, number: Bytes)? {
    for index in 0..<fields.count {
      if let number = fields[index].source?.number(in: key) { return (index, number) }
    }
    return nil
  }
}

/// `references`: where the values that a reference may name are.
package final class Reference {
  package struct Target: Hashable {
    /// A JSON Pointer's segments, where `*` is every member or item.
    package let path: [String]
    /// The client path of the response to look in; nil for the same response.
    package let route: String?

    package init(path: [String], route: String?) { (self.path, self.route) = (path, route) }
  }

  package let target: Target
  /// Whether the targets are all that exist, so that a value which is not among them is wrong.
  let isComplete: Bool
  let isLocal: Bool

  package init(_ target: Target, isComplete: Bool) {
    self.target = target
    self.isComplete = isComplete
    isLocal = target.route == nil
  }
}
