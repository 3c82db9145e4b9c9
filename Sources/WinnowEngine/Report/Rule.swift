/// What an issue names as its `rule`: the keyword that failed, or one of our own.
package enum Rule: String, CaseIterable, BitwiseCopyable {
  case type, const, format, not, anyOf, oneOf, allOf, then, `else`, `enum`
  case minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf
  case minLength, maxLength, pattern
  case items, prefixItems, additionalItems, unevaluatedItems, minItems, maxItems, uniqueItems
  case contains, minContains, maxContains
  case properties, patternProperties, additionalProperties, unevaluatedProperties, propertyNames
  case required, dependentRequired, dependentSchemas, dependencies, minProperties, maxProperties
  case url, assert, uniqueBy, references, maxRejected
  /// A `false` schema that stands under no keyword of its own.
  case never = "false"
  case writeOnly, blank, text, encoding, duplicateKey, syntax, limit
  /// A GraphQL error's `path` was changed to follow the data.
  case path
  /// Always a warning: the value's part of an OpenAPI document has a flaw.
  case contractError = "contract-error"

  /// The rules that a schema can fail, and so that `tolerate` can name.
  package static var keywords: [Rule] { Array(allCases.prefix { $0 != .never }) }

  /// Whether someone wrote it for winnow, under `x-winnow`. Only such a rule may delete in `mend`.
  var isExtension: Bool { (Rule.url.ordinal...Rule.maxRejected.ordinal).contains(ordinal) }

  var ordinal: UInt8 { unsafeBitCast(self, to: UInt8.self) }
  var bit: UInt64 { 1 << ordinal }
}

/// A way to fail, apart from where it happened. Messages come from the contract, never from a body.
struct Fault: Hashable {
  var rule: Rule
  var message: String
  /// The schema that it comes from, or the member that a schema misses. Nil if no contract has a part in it.
  var origin: SchemaName?
  var format: FormatName?
  /// Whether the message lists values or types, so that it can go on to say what came instead.
  var saysWhatIsAllowed = false
  /// For a model: what the member is, and the times that it takes.
  var swiftType: String?
  var times: TimeSpellings?
}

/// A fault by number, so that logging an issue touches no string.
struct FaultID: BitwiseCopyable, Hashable {
  let index: Int32

  init(index: Int) { self.index = Int32(truncatingIfNeeded: index) }
  init(_ common: CommonFault) { index = common.rawValue }
}

/// The faults that do not depend on a contract.
enum CommonFault: Int32, CaseIterable {
  case byteOrderMark, malformedText, malformedKey, repeatedKey, unsafeText, untidyText, unsafeKey, sparedText, sparedKey
  case hiddenText, hiddenKey, blank, unsettled, outsideDecimal, notFinite, rawControl, rawControlInKey, linesBeforeJSON,
    bareText, errorPath

  var fault: Fault {
    let (rule, message): (Rule, String) =
      switch self {
      case .byteOrderMark: (.encoding, "the body began with a byte order mark")
      case .malformedText: (.encoding, "held invalid UTF-8 or half of a surrogate pair")
      case .malformedKey: (.encoding, "its key held invalid UTF-8 or half of a surrogate pair")
      case .repeatedKey: (.duplicateKey, "its key occurs more than once in the object")
      case .unsafeText: (.text, "held hidden characters or too many combining marks")
      case .untidyText: (.text, "held hidden characters, stray whitespace or uncomposed accents")
      case .unsafeKey: (.text, "its key held hidden characters or too many combining marks")
      case .sparedText: (.text, "is not clean, but was left as it is, since it may be sent back as an identifier")
      case .sparedKey: (.text, "its key is not clean, but was left as it is, since it would repeat another")
      case .hiddenText: (.text, "is not clean, and was left as it is")
      case .hiddenKey: (.text, "its key is not clean, and was left as it is")
      case .notFinite: (.syntax, "is NaN or infinite, which JSON cannot say")
      case .rawControl: (.syntax, "held a line break or control character that was not escaped")
      case .rawControlInKey: (.syntax, "its key held a line break or control character that was not escaped")
      case .linesBeforeJSON: (.syntax, "the body had lines of other text before its JSON")
      case .bareText: (.syntax, "the body was text without the quotes of a JSON string")
      case .errorPath: (.path, "pointed at or past an item that was removed")
      case .blank: (.blank, "was blank")
      case .unsettled: (.allOf, "cannot be repaired: each repair changes which conditions apply")
      case .outsideDecimal: (.assert, "a rule was not checked: a number is too long or too large for exact arithmetic")
      }
    return Fault(rule: rule, message: message)
  }
}
