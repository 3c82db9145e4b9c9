extension Sequence<String> {
  /// The name that a mistyped one most likely means, ignoring case. Nil if none is near.
  package func nearest(to typed: String) -> String? {
    let bare = typed.bareName
    let length = bare.utf8.count
    return nearest(to: typed, within: length < 3 ? 0 : length < 6 ? 1 : length < 10 ? 2 : 3)
      ?? first { name in
        let other = name.bareName
        return Swift.min(length, other.utf8.count) >= 4 && (bare.hasPrefix(other) || other.hasPrefix(bare))
      }
  }

  /// The name that takes the fewest edits, and at most `limit`, to reach.
  package func nearest(to typed: String, within limit: Int) -> String? {
    let typed = [UInt8](typed.lowercased().utf8.prefix(64))
    return map { (name: $0, edits: editDistance(typed, [UInt8]($0.lowercased().utf8))) }
      .filter { $0.edits <= limit }.min { $0.edits < $1.edits }?.name
  }

  /// The member that an undeclared name is a near miss of. Members are often alike, so this asks more than `nearest`.
  package func member(misspeltAs name: String) -> String? {
    guard !contains(name) else { return nil }
    return first { $0.bareName == name.bareName } ?? nearest(to: name, within: Swift.min(name.utf8.count / 4, 2))
  }
}

/// An edit adds, removes or changes a byte, or swaps two neighbours.
private func editDistance(_ first: [UInt8], _ second: [UInt8]) -> Int {
  var (beforeLast, last) = ([Int](), Array(0...second.count))
  for (index, byte) in first.enumerated() {
    var row = [index + 1]
    for column in second.indices {
      var edits = min(last[column] + (byte == second[column] ? 0 : 1), last[column + 1] + 1, row[column] + 1)
      if index > 0, column > 0, byte == second[column - 1], first[index - 1] == second[column] {
        edits = min(edits, beforeLast[column - 1] + 1)
      }
      row.append(edits)
    }
    (beforeLast, last) = (last, row)
  }
  return last[second.count]
}

extension String {
  /// A name without the case, dashes and underscores that people get wrong.
  package var bareName: String { lowercased().filter { $0 != "-" && $0 != "_" } }
}
