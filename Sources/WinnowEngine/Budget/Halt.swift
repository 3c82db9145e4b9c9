/// Why work on a body stopped.
enum Halt: Error {
  case syntax(expected: Expectation, offset: UInt32)
  case tooDeep, tooLarge, tooComplex

  enum Expectation: UInt8 {
    case value, key, colon, commaOrBrace, commaOrBracket, digit, escape, closingQuote, end
  }
}
