import WinnowCore

/// Evaluates one `assert` rule on one value.
struct AssertEvaluator {
  enum Outcome { case holds, fails, outOfRange }

  /// SAFETY: these lie in the assertion, which its contract keeps alive.
  private let expressions: UnsafeBufferPointer<Assertion.Expression>
  private let ownMembers: UnsafeBufferPointer<KeyName>
  private let root: Int
  private let subject: NodeID
  private let budget: Budget

  @inline(always)
  init(_ assertion: Unretained<Assertion>, subject: NodeID, _ budget: Budget) {
    expressions = assertion.use { $0.expressions.all }
    ownMembers = assertion.use { $0.ownMembers.all }
    root = assertion.use { $0.root }
    (self.subject, self.budget) = (subject, budget)
  }

  @inline(always)
  func evaluate(_ tape: inout Tape) throws(Halt) -> Outcome {
    try budget.spend(expressions.count &* 4)
    do {
      return try truth(of: root, &tape) ? .holds : .fails
    } catch {
      switch error {
      case .skipped: return .holds
      case .outOfRange: return .outOfRange
      case .error: return .fails
      case .halted(let halt): throw halt
      }
    }
  }

  private func truth(of expression: Int, _ tape: inout Tape) throws(AssertStop) -> Bool {
    switch expressions[expression] {
    case .not(let operand): return try !truth(of: operand, &tape)
    case .binary(.and, let left, let right): return try truth(of: left, &tape) ? truth(of: right, &tape) : false
    case .binary(.or, let left, let right): return try truth(of: left, &tape) ? true : truth(of: right, &tape)
    case .binary(let relation, let left, let right) where !relation.isArithmetic:
      if asksAboutNull(left, relation, right) {
        return try holds(try valueOrNull(of: left, &tape), relation, try valueOrNull(of: right, &tape), &tape)
      }
      return try holds(try value(of: left, &tape), relation, try value(of: right, &tape), &tape)
    default:
      guard case .bool(let truth) = try value(of: expression, &tape) else { throw .error }
      return truth
    }
  }

  /// Whether one side of `==` or `!=` is `null`, or the list after `in` has it. Such a rule must see a null.
  @inline(always)
  private func asksAboutNull(_ left: Int, _ relation: Assertion.Operator, _ right: Int) -> Bool {
    func isNull(_ expression: Int) -> Bool {
      if case .literal(.null) = expressions[expression] { true } else { false }
    }
    guard relation == .among else {
      return (relation == .equal || relation == .unequal) && (isNull(left) || isNull(right))
    }
    var cell = right
    while case .list(let first, let rest) = expressions[cell] {
      if isNull(first) { return true }
      cell = rest
    }
    return false
  }

  @inline(never)
  private func valueOrNull(of expression: Int, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    var node: NodeID?
    switch expressions[expression] {
    case .subject: return try value(at: subject, allowingNull: true, &tape)
    case .member(let owner, let name): node = try child(.text(name), of: try value(of: owner, &tape), &tape)
    case .index(let owner, let index):
      let (owner, key) = (try value(of: owner, &tape), try value(of: index, &tape))
      if case .list = owner { return try element(key, of: owner, &tape) }
      node = try child(key, of: owner, &tape)
    case .conditional(let condition, let then, let otherwise):
      return try valueOrNull(of: try truth(of: condition, &tape) ? then : otherwise, &tape)
    default: return try value(of: expression, &tape)
    }
    return try node.map { tape[$0].kind } == .null ? .null : read(node, &tape)
  }

  /// Most operands are members of `self` or literals.
  @inline(always)
  private func value(of expression: Int, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    if ownMembers[expression].count > 0, tape[subject].kind == .object { return try ownMember(expression, &tape) }
    if case .literal(let value) = expressions[expression] { return value }
    return try compute(expression, &tape)
  }

  @inline(never)
  private func ownMember(_ expression: Int, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    try read(tape.recentMember(ownMembers[expression], of: subject), &tape)
  }

  private func compute(_ expression: Int, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    switch expressions[expression] {
    case .literal(let value): return value
    case .list, .emptyList: return .list(expression)
    case .subject: return try value(at: subject, &tape)
    case .member(let owner, let name): return try element(.text(name), of: try value(of: owner, &tape), &tape)
    case .index(let owner, let index):
      let owner = try value(of: owner, &tape)
      return try element(try value(of: index, &tape), of: owner, &tape)
    case .conditional(let condition, let then, let otherwise):
      return try value(of: try truth(of: condition, &tape) ? then : otherwise, &tape)
    case .binary(let operation, let left, let right) where operation.isArithmetic:
      let operands = (try value(of: left, &tape), try value(of: right, &tape))
      if case (.text(let head), .text(let tail)) = operands, operation == .add { return try joined(head, tail, &tape) }
      if operation == .add, isList(operands.0, &tape), isList(operands.1, &tape) { return .list(expression) }
      return try operands.0.applying(operation, operands.1)
    case .not, .binary: return .bool(try truth(of: expression, &tape))
    case .call(.has, let member): return .bool(try isPresent(member, &tape))
    case .call(let function, let argument): return try call(function, try value(of: argument, &tape), &tape)
    }
  }

  @inline(always)
  private func read(_ node: NodeID?, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    guard let node, !tape[node].state.contains(.invalid) else { throw .skipped }
    if let small = tape[node].smallInteger { return .integer(small) }
    return try value(at: node, &tape)
  }

  @inline(always)
  private func value(at node: NodeID, allowingNull: Bool = false, _ tape: inout Tape) throws(AssertStop) -> AssertValue
  {
    switch tape[node].kind {
    case .null: if allowingNull { return .null } else { throw .skipped }
    case .boolean: return .bool(tape.isTrue(node))
    case .array, .object: return .container(node.index)
    case .string: do { return .text(try tape.text(of: node)) } catch { throw .halted(error) }
    case .integer, .decimal:
      guard let number = AssertValue(spelling: tape.spelling(of: node)) else { throw .outOfRange }
      return number
    }
  }

  @inline(never)
  private func child(_ key: AssertValue, of owner: AssertValue, _ tape: inout Tape) throws(AssertStop) -> NodeID? {
    guard case .container(let container) = owner else { throw .error }
    switch (key, tape[NodeID(index: container)].kind) {
    case (.text(let name), .object): return tape.member(name, of: NodeID(index: container))
    case (.integer(let index), .array) where index >= 0:
      return tape.children(of: NodeID(index: container)).dropFirst(index).first { _ in true }
    default: throw .error
    }
  }

  @inline(never)
  private func element(
    _ key: AssertValue, of owner: AssertValue, _ tape: inout Tape
  ) throws(AssertStop) -> AssertValue {
    guard case (.integer(let index), .list) = (key, owner) else {
      return try read(try child(key, of: owner, &tape), &tape)
    }
    let items = try items(of: owner, &tape)
    guard (0..<items.count).contains(index) else { throw .error }
    return items[index]
  }

  @inline(never)
  private func isPresent(_ expression: Int, _ tape: inout Tape) throws(AssertStop) -> Bool {
    do {
      switch expressions[expression] {
      case .member(let owner, let name): return try child(.text(name), of: try value(of: owner, &tape), &tape) != nil
      case .index(let owner, let index):
        let owner = try value(of: owner, &tape)
        return try child(try value(of: index, &tape), of: owner, &tape) != nil
      default: return false
      }
    } catch {
      if case .skipped = error { return false }
      throw error
    }
  }

  @inline(always)
  private func call(
    _ function: Assertion.Function, _ argument: AssertValue, _ tape: inout Tape
  ) throws(AssertStop) -> AssertValue {
    let result: AssertValue? =
      switch (function, argument) {
      case (.size, .text(let text)): .integer(LengthUnit.scalars.length(of: text))
      case (.size, .container(let node)): .integer(tape.count(of: NodeID(index: node)))
      case (.size, .list): .integer(try items(of: argument, &tape).count)
      case (.timestamp, .text(let text)): AssertValue(timestamp: text)
      case (.duration, .text(let text)): AssertValue(duration: text)
      case (.timestamp, .timestamp), (.duration, .duration): argument
      default: nil
      }
    guard let result else { throw .error }
    return result
  }

  @inline(never)
  private func joined(_ head: Bytes, _ tail: Bytes, _ tape: inout Tape) throws(AssertStop) -> AssertValue {
    do {
      let start = try tape.store(head)
      _ = try tape.store(tail)
      return .text(tape.bytes(at: start, count: (head.count + tail.count).narrow))
    } catch {
      throw .halted(error)
    }
  }

  private func isList(_ value: AssertValue, _ tape: inout Tape) -> Bool {
    if case .container(let node) = value { return tape[NodeID(index: node)].kind == .array }
    if case .list = value { return true }
    return false
  }

  /// The items of a written list, a sum of lists or an array in the body. None for any other value.
  @inline(never)
  private func items(of list: AssertValue, _ tape: inout Tape) throws(AssertStop) -> Buffer<AssertValue> {
    var items = Buffer<AssertValue>()
    try append(itemsOf: list, to: &items, &tape)
    return items
  }

  private func append(
    itemsOf list: AssertValue, to items: inout Buffer<AssertValue>, _ tape: inout Tape
  ) throws(AssertStop) {
    switch list {
    case .list(var cell):
      try spend(expressions.count &* 4)
      if case .binary(.add, let left, let right) = expressions[cell] {
        for part in [left, right] { try append(itemsOf: try value(of: part, &tape), to: &items, &tape) }
      }
      while case .list(let first, let rest) = expressions[cell] {
        items.append(try value(of: first, &tape))
        cell = rest
      }
    case .container(let array) where isList(list, &tape):
      for item in tape.children(of: NodeID(index: array)) {
        items.append(try value(at: item, allowingNull: true, &tape))
        try spend(2)
      }
    default: break
    }
  }

  private func spend(_ work: Int) throws(AssertStop) {
    do { try budget.spend(work) } catch { throw .halted(error) }
  }

  @inline(always)
  private func holds(
    _ left: AssertValue, _ relation: Assertion.Operator, _ right: AssertValue, _ tape: inout Tape
  ) throws(AssertStop) -> Bool {
    switch relation {
    case .equal: return try areEqual(left, right, &tape)
    case .unequal: return try !areEqual(left, right, &tape)
    case .among: return try isAmong(left, right, &tape)
    default:
      guard let order = left.compare(right), let orders = Orders(relation) else { throw .error }
      return orders.contains(order: order)
    }
  }

  @inline(never)
  private func isAmong(_ value: AssertValue, _ all: AssertValue, _ tape: inout Tape) throws(AssertStop) -> Bool {
    guard isList(all, &tape) else { return try child(value, of: all, &tape) != nil }
    let items = try items(of: all, &tape)
    for index in 0..<items.count where try areEqual(value, items[index], &tape) { return true }
    return false
  }

  private func areEqual(_ left: AssertValue, _ right: AssertValue, _ tape: inout Tape) throws(AssertStop) -> Bool {
    if let order = left.compare(right) { return order == 0 }
    return try areEqual(unordered: left, right, &tape)
  }

  @inline(never)
  private func areEqual(
    unordered left: AssertValue, _ right: AssertValue, _ tape: inout Tape
  ) throws(AssertStop) -> Bool {
    switch (left, right) {
    case (.null, .null): return true
    case (.container(let first), .container(let second)):
      do { return try tape.areEqual(NodeID(index: first), NodeID(index: second), budget) } catch {
        throw .halted(error)
      }
    default:
      guard isList(left, &tape), isList(right, &tape) else { return false }
      let firsts = try items(of: left, &tape)
      let seconds = try items(of: right, &tape)
      guard firsts.count == seconds.count else { return false }
      for index in 0..<firsts.count where try !areEqual(firsts[index], seconds[index], &tape) { return false }
      return true
    }
  }
}

extension Assertion.Operator {
  fileprivate var isArithmetic: Bool { self == .add || self == .subtract || self == .multiply || self == .divide }
}
