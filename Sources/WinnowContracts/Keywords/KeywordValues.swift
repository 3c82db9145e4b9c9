import WinnowCore
import WinnowEngine

/// Reading a keyword's value, or saying what it should have been.
extension JSONNode.Member {
  func wrong(_ expected: String) -> Problem { Problem("\(key) must be \(expected)", at: position) }

  func text() throws(Problem) -> String {
    guard let string = value.string else { throw wrong("a string") }
    return string
  }

  func flag() throws(Problem) -> Bool {
    guard let bool = value.bool else { throw wrong("true or false") }
    return bool
  }

  func object() throws(Problem) -> [JSONNode.Member] {
    guard let members = value.members else { throw wrong("an object") }
    return members
  }

  func list() throws(Problem) -> [JSONNode] {
    guard let items = value.items else { throw wrong("a list") }
    return items
  }

  func names() throws(Problem) -> [String] {
    guard let names = value.items?.compactMap(\.string), names.count == value.items?.count else {
      throw wrong("a list of strings")
    }
    return names
  }

  func oneOrMoreNames() throws(Problem) -> [String] {
    if let name = value.string { return [name] }
    guard let names = try? names(), !names.isEmpty else { throw wrong("a string or a list of strings") }
    return names
  }

  /// One beyond any real size counts as the largest `Int`.
  func count() throws(Problem) -> Int {
    let count = value.number?.withBytes { spelling -> Int? in
      let number = ExactNumber(spelling)
      return number.isWhole && !number.isNegative ? number.integer ?? .max : nil
    }
    guard let count = count ?? nil else { throw wrong("a whole number, 0 or more") }
    return count
  }

  func choice<Option: RawRepresentable<String> & CaseIterable>() throws(Problem) -> Option {
    if let option = value.string.flatMap(Option.init(rawValue:)) { return option }
    let names = Option.allCases.map(\.rawValue)
    let hint = value.string.flatMap(names.nearest).map { "; did you mean '\($0)'?" } ?? ""
    throw wrong("one of \(names.joined(separator: ", "))\(hint)")
  }

  func unknown(in place: String, known: [String]) -> Problem {
    let hint = known.nearest(to: key).map { "did you mean '\($0)'?" } ?? "it has \(known.joined(separator: ", "))"
    return Problem("unknown key '\(key)' in \(place); \(hint)", at: position)
  }
}
