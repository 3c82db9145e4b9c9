import WinnowCore

/// Evaluates `assert` rules on the tape.
extension Repairer {
  private struct Program {
    let expressions: UnsafeBufferPointer<Assertion.Expression>
    let ownMembers: UnsafePointer<KeyPattern>
    let subject: Int
  }

  enum AssertOutcome { case holds, fails, outOfRange }

  @inline(always)
  mutating func evaluate(_ assertion: Unretained<Assertion>, on node: Int) throws(Halt) -> AssertOutcome {
    let (program, root) = assertion.use {
      (Program(expressions: $0.expressions.all, ownMembers: $0.ownMembers.base, subject: node), $0.root)
    }
    try spend(program.expressions.count &* 4)
    do {
      return try truth(of: root, program) ? .holds : .fails
    } catch {
      switch error {
      case .skipped: return .holds
      case .outOfRange: return .outOfRange
      case .error: return .fails
      case .halted(let halt): throw halt
      }
    }
  }

  /// Most rules compare counts, which need not become an `AssertValue` first.
  @inline(always)
  private mutating func truth(of expression: Int, _ program: Program) throws(AssertStop) -> Bool {
    if case .binary(let relation, let left, let right) = program.expressions[expression], relation.orders != 0,
      let left = smallInteger(left, program), let right = smallInteger(right, program)
    {
      return relation.holds(order: left &- right)
    }
    return try decide(expression, program)
  }

  @inline(never)
  private mutating func decide(_ expression: Int, _ program: Program) throws(AssertStop) -> Bool {
    switch program.expressions[expression] {
    case .not(let operand): return try !truth(of: operand, program)
    case .binary(.and, let left, let right): return try truth(of: left, program) ? truth(of: right, program) : false
    case .binary(.or, let left, let right): return try truth(of: left, program) ? true : truth(of: right, program)
    case .binary(let relation, let left, let right) where !relation.isArithmetic:
      if asksAboutNull(left, relation, right, program) {
        return try holds(try valueOrNull(of: left, program), relation, try valueOrNull(of: right, program), program)
      }
      return try holds(try value(of: left, program), relation, try value(of: right, program), program)
    default:
      guard case .bool(let truth) = try value(of: expression, program) else { throw .error }
      return truth
    }
  }

  /// Whether one side of `==` or `!=` is `null`, or the list after `in` has it. Such a rule must see a null.
  @inline(always)
  private func asksAboutNull(_ left: Int, _ relation: Assertion.Operator, _ right: Int, _ program: Program) -> Bool {
    func isNull(_ expression: Int) -> Bool {
      if case .literal(.null) = program.expressions[expression] { true } else { false }
    }
    guard relation == .among else {
      return (relation == .equal || relation == .unequal) && (isNull(left) || isNull(right))
    }
    var cell = right
    while case .list(let first, let rest) = program.expressions[cell] {
      if isNull(first) { return true }
      cell = rest
    }
    return false
  }

  private mutating func valueOrNull(of expression: Int, _ program: Program) throws(AssertStop) -> AssertValue {
    var node: Int?
    switch program.expressions[expression] {
    case .subject: return try value(at: program.subject, allowingNull: true)
    case .member(let owner, let name): node = try child(.text(name), of: try value(of: owner, program))
    case .index(let owner, let index):
      let (owner, key) = (try value(of: owner, program), try value(of: index, program))
      if case .list = owner { return try element(key, of: owner, program) }
      node = try child(key, of: owner)
    case .conditional(let condition, let then, let otherwise):
      return try valueOrNull(of: try truth(of: condition, program) ? then : otherwise, program)
    default: return try value(of: expression, program)
    }
    return try node.map { tape[$0].kind } == .null ? .null : read(node)
  }

  /// Reading a member of `self` is most of what rules do, so that needs no call.
  @inline(always)
  private mutating func value(of expression: Int, _ program: Program) throws(AssertStop) -> AssertValue {
    guard readsOwnMember(expression, program) else { return try compute(expression, program) }
    return try read(tape.recentMember(program.ownMembers + expression, of: program.subject))
  }

  @inline(always)
  private mutating func readsOwnMember(_ expression: Int, _ program: Program) -> Bool {
    program.ownMembers[expression].count > 0 && tape[program.subject].kind == .object
  }

  @inline(always)
  private mutating func smallInteger(_ expression: Int, _ program: Program) -> Int? {
    guard readsOwnMember(expression, program) else {
      guard case .literal(.integer(let value)) = program.expressions[expression] else { return nil }
      return Int32(exactly: value).map(Int.init)
    }
    guard let member = tape.recentMember(program.ownMembers + expression, of: program.subject),
      !tape[member].state.contains(.invalid)
    else {
      return nil
    }
    return tape[member].smallInteger
  }

  private mutating func compute(_ expression: Int, _ program: Program) throws(AssertStop) -> AssertValue {
    switch program.expressions[expression] {
    case .literal(let value): return value
    case .list, .emptyList: return .list(expression)
    case .subject: return try value(at: program.subject)
    case .member(let owner, let name): return try element(.text(name), of: try value(of: owner, program), program)
    case .index(let owner, let index):
      let owner = try value(of: owner, program)
      return try element(try value(of: index, program), of: owner, program)
    case .conditional(let condition, let then, let otherwise):
      return try value(of: try truth(of: condition, program) ? then : otherwise, program)
    case .binary(let operation, let left, let right) where operation.isArithmetic:
      let operands = (try value(of: left, program), try value(of: right, program))
      if case (.text(let head), .text(let tail)) = operands, operation == .add { return try joined(head, tail) }
      if operation == .add, isList(operands.0), isList(operands.1) { return .list(expression) }
      return try operands.0.applying(operation, operands.1)
    case .not, .binary: return .bool(try truth(of: expression, program))
    case .call(.has, let member): return .bool(try isPresent(member, program))
    case .call(let function, let argument): return try call(function, try value(of: argument, program), program)
    }
  }

  @inline(always)
  private mutating func read(_ node: Int?) throws(AssertStop) -> AssertValue {
    guard let node, !tape[node].state.contains(.invalid) else { throw .skipped }
    if let small = tape[node].smallInteger { return .integer(small) }
    return try value(at: node)
  }

  private mutating func value(at node: Int, allowingNull: Bool = false) throws(AssertStop) -> AssertValue {
    switch tape[node].kind {
    case .null: if allowingNull { return .null } else { throw .skipped }
    case .boolean: return .bool(tape.isTrue(node))
    case .array, .object: return .container(node)
    case .string: do { return .text(try tape.text(of: node)) } catch { throw .halted(error) }
    case .integer, .decimal:
      guard let number = AssertValue(ExactNumber(tape.spelling(of: node))) else { throw .outOfRange }
      return number
    }
  }

  private func child(_ key: AssertValue, of owner: AssertValue) throws(AssertStop) -> Int? {
    guard case .container(let container) = owner else { throw .error }
    switch (key, tape[container].kind) {
    case (.text(let name), .object): return tape.member(name, of: container)
    case (.integer(let index), .array) where index >= 0:
      return tape.children(of: container).dropFirst(index).first { _ in true }
    default: throw .error
    }
  }

  private mutating func element(
    _ key: AssertValue, of owner: AssertValue, _ program: Program
  ) throws(AssertStop) -> AssertValue {
    guard case (.integer(let index), .list) = (key, owner) else { return try read(try child(key, of: owner)) }
    let items = try items(of: owner, program) ?? []
    guard items.indices.contains(index) else { throw .error }
    return items[index]
  }

  private mutating func isPresent(_ expression: Int, _ program: Program) throws(AssertStop) -> Bool {
    do {
      switch program.expressions[expression] {
      case .member(let owner, let name): return try child(.text(name), of: try value(of: owner, program)) != nil
      case .index(let owner, let index):
        let owner = try value(of: owner, program)
        return try child(try value(of: index, program), of: owner) != nil
      default: return false
      }
    } catch {
      if case .skipped = error { return false }
      throw error
    }
  }

  private mutating func call(
    _ function: Assertion.Function, _ argument: AssertValue, _ program: Program
  ) throws(AssertStop) -> AssertValue {
    let result: AssertValue? =
      switch (function, argument) {
      case (.size, .text(let text)): .integer(LengthUnit.scalars.length(of: text))
      case (.size, .container(let node)): .integer(tape.count(of: node))
      case (.size, .list): try items(of: argument, program).map { .integer($0.count) }
      case (.timestamp, .text(let text)): AssertValue(timestamp: text)
      case (.duration, .text(let text)): AssertValue(duration: text)
      case (.timestamp, .timestamp), (.duration, .duration): argument
      default: nil
      }
    guard let result else { throw .error }
    return result
  }

  private mutating func joined(_ head: Bytes, _ tail: Bytes) throws(AssertStop) -> AssertValue {
    do {
      let start = try tape.store(head)
      _ = try tape.store(tail)
      return .text(tape.bytes(at: start, count: (head.count + tail.count).narrow))
    } catch {
      throw .halted(error)
    }
  }

  private func isList(_ value: AssertValue) -> Bool {
    if case .container(let node) = value { return tape[node].kind == .array }
    if case .list = value { return true }
    return false
  }

  /// The items of a written list, a sum of lists or an array in the body; nil for any other value.
  private mutating func items(of list: AssertValue, _ program: Program) throws(AssertStop) -> [AssertValue]? {
    var items: [AssertValue] = []
    switch list {
    case .list(var cell):
      if case .binary(.add, let left, let right) = program.expressions[cell] {
        for part in [left, right] { items += try self.items(of: try value(of: part, program), program) ?? [] }
        do { try spend(program.expressions.count &* 4 &+ items.count) } catch { throw .halted(error) }
      }
      while case .list(let first, let rest) = program.expressions[cell] {
        items.append(try value(of: first, program))
        cell = rest
      }
    case .container(let array) where tape[array].kind == .array:
      for item in tape.children(of: array) { items.append(try value(at: item, allowingNull: true)) }
    default: return nil
    }
    return items
  }

  @inline(always)
  private mutating func holds(
    _ left: AssertValue, _ relation: Assertion.Operator, _ right: AssertValue, _ program: Program
  ) throws(AssertStop) -> Bool {
    switch relation {
    case .equal: return try areEqual(left, right, program)
    case .unequal: return try !areEqual(left, right, program)
    case .among: return try isAmong(left, right, program)
    default:
      guard let order = left.compare(right) else { throw .error }
      return relation.holds(order: order)
    }
  }

  private mutating func isAmong(_ value: AssertValue, _ all: AssertValue, _ program: Program) throws(AssertStop) -> Bool
  {
    guard let items = try items(of: all, program) else { return try child(value, of: all) != nil }
    for item in items where try areEqual(value, item, program) { return true }
    return false
  }

  private mutating func areEqual(
    _ left: AssertValue, _ right: AssertValue, _ program: Program
  ) throws(AssertStop) -> Bool {
    if let order = left.compare(right) { return order == 0 }
    switch (left, right) {
    case (.null, .null): return true
    case (.container(let first), .container(let second)):
      form.truncate(to: 0)
      tape.appendCanonical(first, to: &form)
      let middle = form.count
      tape.appendCanonical(second, to: &form)
      do { try spend(form.count * 4) } catch { throw .halted(error) }
      return form.all.slice(0, middle).equals(form.all.slice(middle, form.count))
    default:
      guard let firsts = try items(of: left, program), let seconds = try items(of: right, program),
        firsts.count == seconds.count
      else { return false }
      for (first, second) in zip(firsts, seconds) where try !areEqual(first, second, program) { return false }
      return true
    }
  }
}

extension Assertion.Operator {
  fileprivate var isArithmetic: Bool { self == .add || self == .subtract || self == .multiply || self == .divide }

  /// Where a comparison holds, as three bits: its left side is less, the same, or more.
  @inline(always)
  fileprivate var orders: UInt8 {
    switch self {
    case .less: 0b001
    case .equal: 0b010
    case .greater: 0b100
    case .atMost: 0b011
    case .atLeast: 0b110
    case .unequal: 0b101
    case .or, .and, .among, .add, .subtract, .multiply, .divide: 0
    }
  }

  @inline(always)
  fileprivate func holds(order: Int) -> Bool { orders &>> UInt8(truncatingIfNeeded: order.signum() &+ 1) & 1 == 1 }
}
