extension Sequence<String> {
  /// The name that takes the fewest edits to reach from a mistyped one, ignoring case.
  package func nearest(to typed: String) -> String? { nearest(to: typed, within: .max) }

  package func nearest(to typed: String, within limit: Int) -> String? {
    let typed = [UInt8](typed.lowercased().utf8.prefix(64))
    return map { (name: $0, edits: editDistance(typed, [UInt8]($0.lowercased().utf8))) }
      .filter { $0.edits <= limit }.min { $0.edits < $1.edits }?.name
  }
}

private func editDistance(_ first: [UInt8], _ second: [UInt8]) -> Int {
  var row = Array(0...second.count)
  for (index, byte) in first.enumerated() {
    var diagonal = row[0]
    row[0] = index + 1
    for column in second.indices {
      let substitution = diagonal + (byte == second[column] ? 0 : 1)
      diagonal = row[column + 1]
      row[column + 1] = min(substitution, diagonal + 1, row[column] + 1)
    }
  }
  return row[second.count]
}

extension String {
  /// A name without the case, dashes and underscores that people get wrong.
  package var bareName: String { lowercased().filter { $0 != "-" && $0 != "_" } }
}
