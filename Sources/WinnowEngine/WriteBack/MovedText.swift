/// Restores changed text that the app has put somewhere else, where its name and its value leave no doubt which it is.
struct MovedText: ~Copyable {
  struct Sighting {
    let original: NodeID
    var shownCount = 0
    var writtenCount = 0
    var written = NodeID.root
  }

  private var sightings = Buffer<Sighting>()
  /// By the hash of a name and a text.
  private var indexes = HashIndex<Int>()

  static func restore(in merge: inout Merge) throws(Halt) {
    var moved = MovedText()
    try moved.collect(.root, name: 0, &merge)
    guard !moved.sightings.isEmpty else { return }
    try moved.count(.root, name: 0, in: &merge.versions.shown, isShown: true, merge.versions.budget)
    try moved.count(.root, name: 0, in: &merge.versions.written, isShown: false, merge.versions.budget)
    for sighting in moved.sightings.all where sighting.shownCount == 1 && sighting.writtenCount == 1 {
      try merge.restore(sighting.original, over: sighting.written, nil)
    }
  }

  /// Finds the changed strings that were not undone at their own place. An item goes by the name of its list.
  private mutating func collect(_ node: NodeID, name: UInt64, _ merge: inout Merge) throws(Halt) {
    guard !merge.isUndone[node], merge.versions.isChanged(node) else { return }
    try merge.versions.budget.checkStack()
    let kind = merge.versions.shown.tape[node].kind
    for child in merge.versions.shown.tape.children(of: node) {
      try collect(child, name: kind == .object ? merge.versions.shown.keyHash(child) : name, &merge)
    }
    guard kind == .string, let original = merge.versions.origin(of: node),
      merge.versions.upstream.tape[original].kind == .string
    else { return }
    let text = try merge.versions.shown.hash(node, merge.versions.budget)
    indexes.set(sightings.count, for: SeededHash.shared(name, text))
    sightings.append(Sighting(original: original))
  }

  private mutating func count(
    _ node: NodeID, name: UInt64, in values: inout ComparedTape, isShown: Bool, _ budget: Budget
  ) throws(Halt) {
    try budget.checkStack()
    let kind = values.tape[node].kind
    for child in values.tape.children(of: node) {
      try count(child, name: kind == .object ? values.keyHash(child) : name, in: &values, isShown: isShown, budget)
    }
    guard kind == .string, let index = indexes.value(for: SeededHash.shared(name, try values.hash(node, budget))) else {
      return
    }
    if isShown {
      sightings[index].shownCount += 1
    } else {
      sightings[index].writtenCount += 1
      sightings[index].written = node
    }
  }
}
