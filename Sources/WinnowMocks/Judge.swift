import WinnowEngine

/// Asks the engine about values under one contract, so that nothing here has to know what a keyword means.
final class Judge {
  let contract: Contract?
  var sampler = PatternSampler()
  private let filter: Filter

  init(_ contract: Contract?, filter: Filter) { (self.contract, self.filter) = (contract, filter) }

  var root: Outline { Outline(contract.map { [$0.root] } ?? [], judge: self) }

  func holds(_ value: JSONNode, under schema: Schema) -> Bool { holds(json: value.serialized, under: schema) }

  func holds(json: [UInt8], under schema: Schema) -> Bool {
    contract.map { filter.holds(json, under: schema, in: $0) == true } ?? true
  }

  /// Of a whole body, under the rules that reach across it too.
  func report(on body: [UInt8]) -> Report {
    var options = FilterOptions()
    options.mode = .report
    return filter.run(body, contract: contract, options: options).report
  }
}

/// Some of `count` changes that can be made together. It halves those that cannot, and gives up after a while.
func acceptable(of count: Int, _ accepts: (Set<Int>) -> Bool) -> Set<Int> {
  var (taken, pending, triesLeft) = (Set<Int>(), [0..<count], 128)
  while triesLeft > 0, let range = pending.popLast() {
    triesLeft -= 1
    if accepts(taken.union(range)) {
      taken.formUnion(range)
    } else if range.count > 1 {
      pending += [range.dropFirst(range.count / 2), range.prefix(range.count / 2)]
    }
  }
  return taken
}
