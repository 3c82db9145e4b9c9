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
    return (try? found.get()) ?? item.withBytes(\.beginsAsError)
  }
}

extension Bytes {
  /// For an item or an event that cannot be read: whether its first member is such an error, or its first field names one.
  package var beginsAsError: Bool {
    let start = prefix(64).filter { $0 > .space }.text.trimmingPrefix("data:")
    let values = [#"{"error":"#, #"{"errors":"#].filter(start.hasPrefix).map { start.dropFirst($0.count) }
    return start.hasPrefix("event:errordata:")
      || values.contains { !["null", "false", "\"\"", "[]", "{}"].contains(where: $0.hasPrefix) }
  }
}
