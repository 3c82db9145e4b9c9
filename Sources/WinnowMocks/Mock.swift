import WinnowCore
import WinnowEngine

/// Made-up bodies that are valid under a contract. For one thread at a time.
package struct Mock {
  private let judge: Judge

  package init(under contract: Contract?, filter: Filter) { judge = Judge(contract, filter: filter) }

  /// The first rule that a body breaks.
  package func fault(in body: [UInt8]) -> Problem? {
    let report = judge.report(on: body)
    guard judge.contract != nil, report.outcome != .valid else { return nil }
    guard let issue = report.issues.first(where: { $0.action != .warned }) else {
      return Problem("it is too large to check")
    }
    return Problem(
      "the rule \(issue.rule) at \(issue.path.isEmpty ? "the root" : issue.path): \(issue.messageWithoutValue)")
  }

  /// - Parameter number: A different one gives different ids.
  package func body(number: Int = 0) throws(Problem) -> JSONNode {
    var maker = ValueMaker()
    let full = maker.best(for: judge.root, at: ValueMaker.Place(number: number)).value
    guard let problem = fault(in: full.serialized) else { return full }
    // An example can break a rule that reaches across the body, and so can an optional member.
    maker.usesExamples = false
    for depth in [maker.fullDepth, 0] {
      maker.fullDepth = depth
      let body = maker.best(for: judge.root, at: ValueMaker.Place(number: number)).value
      if fault(in: body.serialized) == nil { return body }
    }
    throw problem
  }

  /// The body with the values of a path's parameters in the members that they name, where that is valid.
  /// - Parameter namesThing: Whether the path ends in the last parameter, which is then the id of the answer.
  package func text(of body: JSONNode, answering parameters: [(name: String, value: String)], namesThing: Bool)
    -> [UInt8]
  {
    var (body, text) = (body, [UInt8]?.none)
    for (offset, parameter) in parameters.enumerated() {
      let (words, isLast) = (MemberName(parameter.name).words, namesThing && offset == parameters.count - 1)
      let names = isLast ? [words, words.suffix(1), ["id"]] : words == ["id"] ? [] : [words]
      // `{book_id}` is the `id` too, and `{issue_number}` is not.
      var isSet = false
      for name in names.distinct where !isSet || words.last == "id" {
        for edit in Self.edits(of: body, at: name, to: parameter.value) {
          let json = edit.serialized
          guard judge.contract.map({ judge.holds(json: json, under: $0.root) }) ?? true else { continue }
          (body, text, isSet) = (edit, json, true)
          break
        }
      }
    }
    return text ?? body.serialized
  }

  /// In the body, or else in the one object that it wraps.
  private static func edits(of body: JSONNode, at words: [String], to text: String, mayUnwrap: Bool = true)
    -> [JSONNode]
  {
    let members = body.members ?? []
    if let member = members.first(where: { !$0.value.isContainer && MemberName($0.key).words == words }) {
      let number = Int(text).flatMap { String($0) == text ? JSONNode.integer($0) : nil }
      let values = member.value.number == nil ? [.string(text), number] : [number]
      return values.compactMap(\.self).map { body.setting(member.key, to: $0) }
    }
    let objects = members.filter { $0.value.members != nil && !["meta", "links", "_links"].contains($0.key) }
    let inner = objects.first { $0.key == "data" }.map { [$0] } ?? objects
    guard mayUnwrap, inner.count == 1, !members.contains(where: { MemberName($0.key).isOwnID }) else { return [] }
    return edits(of: inner[0].value, at: words, to: text, mayUnwrap: false).map { body.setting(inner[0].key, to: $0) }
  }
}
