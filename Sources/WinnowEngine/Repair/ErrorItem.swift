import WinnowCore

extension Filter {
  /// Whether an item of a stream has an `error` or `errors` member that is not null, false or empty.
  package func tellsOfError(_ item: [UInt8], options: FilterOptions) -> Bool {
    let found = work(on: item, nil, options) { walker, _ throws(Halt) in
      walker.tape[.root].kind == .object
        && walker.tape.children(of: .root).contains { member in
          let (key, value) = (walker.tape.key(of: member), walker.tape.spelling(of: member))
          guard key.equals("error") || key.equals("errors") else { return false }
          return walker.tape[member].kind.isContainer
            ? walker.tape.hasChildren(member) : !["null", "false", "\"\""].contains(value.text)
        }
    }
    return (try? found.get()) == true
  }
}
