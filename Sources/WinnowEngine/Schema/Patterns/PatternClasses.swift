/// The character classes that ECMA-262 and PCRE2 define or name differently.
enum PatternClasses {
  static let whitespace = spelled(whitespaceRanges)

  static let nonWhitespace = spelled(
    zip([0] + whitespaceRanges.map { $0.upperBound + 1 }, whitespaceRanges.map { $0.lowerBound - 1 } + [0x10FFFF])
      .map(...))

  /// These mean ASCII only, as they do in Go, Java and the C locale.
  static let posixNames: Set = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
  ]
  /// Java writes a POSIX class as a property. ECMA-262 has none of these names.
  static let javaNames: Set = ["Alnum", "Blank", "Cntrl", "Digit", "Graph", "Print", "Punct", "XDigit"]

  /// PCRE2's name for a property. It knows scripts and binary properties by ECMA-262's names already.
  static func property(named name: String) -> String {
    let prefix = ["General_Category=", "gc="].first(where: name.hasPrefix) ?? ""
    let value = String(name.dropFirst(prefix.count))
    return shortNames[value] ?? value
  }

  private static let whitespaceRanges = [
    0x09...0x0D, 0x20...0x20, 0xA0...0xA0, 0x1680...0x1680, 0x2000...0x200A, 0x2028...0x2029, 0x202F...0x202F,
    0x205F...0x205F, 0x3000...0x3000, 0xFEFF...0xFEFF,
  ]

  private static func spelled(_ ranges: [ClosedRange<Int>]) -> String {
    ranges.map { "\\x{\(String($0.lowerBound, radix: 16))}-\\x{\(String($0.upperBound, radix: 16))}" }.joined()
  }

  private static let shortNames = [
    "Letter": "L", "Cased_Letter": "L&", "LC": "L&", "Uppercase_Letter": "Lu", "Lowercase_Letter": "Ll",
    "Titlecase_Letter": "Lt", "Modifier_Letter": "Lm", "Other_Letter": "Lo",
    "Mark": "M", "Combining_Mark": "M", "Nonspacing_Mark": "Mn", "Spacing_Mark": "Mc", "Enclosing_Mark": "Me",
    "Number": "N", "Decimal_Number": "Nd", "digit": "Nd", "Letter_Number": "Nl", "Other_Number": "No",
    "Punctuation": "P", "punct": "P", "Connector_Punctuation": "Pc", "Dash_Punctuation": "Pd",
    "Open_Punctuation": "Ps", "Close_Punctuation": "Pe", "Initial_Punctuation": "Pi", "Final_Punctuation": "Pf",
    "Other_Punctuation": "Po",
    "Symbol": "S", "Math_Symbol": "Sm", "Currency_Symbol": "Sc", "Modifier_Symbol": "Sk", "Other_Symbol": "So",
    "Separator": "Z", "Space_Separator": "Zs", "Line_Separator": "Zl", "Paragraph_Separator": "Zp",
    "Other": "C", "Control": "Cc", "cntrl": "Cc", "Format": "Cf", "Surrogate": "Cs", "Private_Use": "Co",
    "Unassigned": "Cn", "Assigned": "^Cn",
  ]
}
