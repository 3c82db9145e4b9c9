import WinnowCore

/// A keyword that a value passes or fails as a whole.
package struct Constraint {
  package let check: Check
  let fault: Fault

  package init(_ check: Check, _ rule: Rule, _ message: String, format: FormatName? = nil) {
    self.check = check
    let listsValues = if case .among = check { true } else { false }
    let times: TimeSpellings? = if case .text(.time(let times)) = check { times.object } else { nil }
    fault = Fault(rule: rule, message: message, format: format, saysWhatIsAllowed: listsValues, times: times)
  }
}

/// A constraint's operands, in a form that costs nothing to copy.
package enum Check: BitwiseCopyable {
  case never
  case among(Unretained<ValueSet>)
  case minimum(Bound, isExclusive: Bool)
  case maximum(Bound, isExclusive: Bool)
  case multipleOf(Bound)
  case minLength(Int)
  case maxLength(Int)
  case text(TextCheck)
  case minCount(Int, of: Node.Kind)
  case maxCount(Int, of: Node.Kind)
  case minContains(Int, Unretained<Schema>)
  case maxContains(Int, Unretained<Schema>)
  case propertyNames(Unretained<Schema>)
  case not(Unretained<Schema>)
  case assert(Unretained<Assertion>)
  case references(Unretained<Reference>)
  case warn(Unretained<Schema>)

  /// The values that it has something to say about.
  var subjects: Kinds {
    switch self {
    case .never, .among, .not, .assert, .warn: .all
    case .minimum, .maximum, .multipleOf: .number
    case .minLength, .maxLength, .text: Kinds(.string)
    case .minCount(_, let kind), .maxCount(_, let kind): Kinds(kind)
    case .minContains, .maxContains: Kinds(.array)
    case .propertyNames: Kinds(.object)
    case .references: [.number, Kinds(.string), Kinds(.boolean)]
    }
  }

  /// Later stages look only at values that passed the earlier ones.
  var stage: Int {
    switch self {
    case .assert: 1
    case .references: 2
    case .warn: 3
    default: 0
    }
  }

  var subschema: Schema? {
    switch self {
    case .minContains(_, let schema), .maxContains(_, let schema), .propertyNames(let schema), .not(let schema),
      .warn(let schema):
      schema.object
    default: nil
    }
  }

  var checksTextAsItCame: Bool { if case .text(let check) = self { check.readsTextAsItCame } else { false } }
}

/// A rule on what a string says.
package enum TextCheck: BitwiseCopyable {
  case pattern(Unretained<Pattern>)
  case format(Format)
  case url(Unretained<Box<URLRule>>)
  case among(Unretained<ValueSet>)
  case time(Unretained<TimeSpellings>)

  /// Cleaning must not turn a link into another link.
  var readsTextAsItCame: Bool {
    switch self {
    case .url: true
    case .format(let format): format.checksTextAsItCame
    case .pattern, .among, .time: false
    }
  }
}

/// A number in a contract.
package struct Bound: BitwiseCopyable {
  package let spelling: Bytes
  /// The value, if it is whole. One of over 18 digits stands as 10^18, which compares alike with any shorter integer.
  let integer: Int?

  package init(_ spelling: Bytes) {
    let number = ExactNumber(spelling)
    self.spelling = spelling
    integer = number.integer ?? (number.isWhole ? (number.isNegative ? -1 : 1) * 1_000_000_000_000_000_000 : nil)
  }
}

/// The values of an `enum` or a `const`, in canonical form.
package final class ValueSet {
  package let written: [JSONNode]
  let values: ByteSet
  let kinds: Kinds
  /// The one value, if there is only one: a tag that tells a union's branches apart.
  let only: [UInt8]?

  package init(_ list: JSONNode) throws {
    var values = ByteSet()
    var kinds: Kinds = []
    var last: [UInt8] = []
    try list.withTape { tape throws(Halt) in
      for item in tape.children(of: .root) {
        let value = try tape.canonical(item)
        values.insert(value)
        kinds.formUnion(tape[item].kind.isNumber ? .number : Kinds(tape[item].kind))
        last = Array(value)
      }
    }
    (only, written) = (values.count == 1 ? last : nil, list.items ?? [])
    self.values = values
    self.kinds = kinds
  }

  @inline(never)
  func contains(_ canonical: Bytes) -> Bool {
    values.count == 1 ? values[0].equals(canonical) : values.view.index(of: canonical) != nil
  }
}

extension JSONNode {
  fileprivate func withTape(_ body: (inout Tape) throws(Halt) -> Void) throws(Halt) {
    try serialized.withBytes { json throws(Halt) in
      var tape = Tape()
      tape.reset(to: json)
      try tape.scan(maxDepth: Tape.valueDepth)
      try body(&tape)
    }
  }
}
