import WinnowCore

/// One `assert` rule, parsed: an expression in a CEL-like syntax.
package final class Assertion {
  package enum Operator: String, BitwiseCopyable {
    case or = "||"
    case and = "&&"
    case equal = "=="
    case unequal = "!="
    case less = "<"
    case atMost = "<="
    case greater = ">"
    case atLeast = ">="
    case among = "in"
    case add = "+"
    case subtract = "-"
    case multiply = "*"
    case divide = "/"
  }

  package enum Function: String, CaseIterable, BitwiseCopyable {
    case has, size, timestamp, duration
  }

  /// Operands are indexes in `expressions`.
  package enum Expression: BitwiseCopyable {
    case subject
    case literal(AssertValue)
    case member(of: Int, Bytes)
    case index(of: Int, Int)
    /// One item of a written list, with the rest of the list.
    case list(first: Int, rest: Int)
    case emptyList
    case not(Int)
    case binary(Operator, Int, Int)
    case conditional(Int, Int, Int)
    case call(Function, Int)
  }

  let expressions: Buffer<Expression>
  let root: Int
  /// By expression, the name of the member of `self` that it reads, if that is all it does. Otherwise empty.
  private(set) var ownMembers = Buffer<KeyName>()
  /// Empty unless it consists of nothing else.
  private(set) var comparisons = Buffer<CountComparison>()

  /// The members of `self` that it names.
  package var members: [String] { ownMembers.all.filter { $0.count > 0 }.map(\.bytes.text) }

  /// Each member of `self` that is one side of `<` or its like, with the other side.
  package var orderings: [(member: String, other: Expression)] {
    expressions.all.flatMap { expression -> [(String, Expression)] in
      guard case .binary(let relation, let left, let right) = expression,
        [.less, .atMost, .greater, .atLeast].contains(relation)
      else { return [] }
      return [(left, right), (right, left)].filter { ownMembers[$0.0].count > 0 }
        .map { (ownMembers[$0].bytes.text, expressions[$1]) }
    }
  }

  package init(_ expressions: [Expression], root: Int) {
    var buffer = Buffer<Expression>()
    for expression in expressions { buffer.append(expression) }
    self.expressions = buffer
    self.root = root
    for expression in expressions {
      if case .member(let owner, let name) = expression, case .subject = expressions[owner] {
        ownMembers.append(KeyName(name))
      } else {
        ownMembers.append(KeyName())
      }
    }
    for comparison in CountComparison.parts(of: root, in: self) ?? [] { comparisons.append(comparison) }
  }
}
