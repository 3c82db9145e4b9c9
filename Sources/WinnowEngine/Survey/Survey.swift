/// What one body shows about its contract: how often each schema applied, which rules failed on what, and which members
/// the contract does not name. It takes a pass of its own, so that filtering pays nothing for it.
package struct Survey {
  /// A value that broke a rule.
  package struct Sample {
    package let kind: Node.Kind
    /// The length of a string, or the number of a container's children.
    package var size: Int?
    /// A short scalar that is no secret, or the tag of an object that no alternative took.
    package var value: JSONNode?
  }

  package struct UndeclaredMember {
    package let owner: WrittenSchema
    package let name: String
    package let kind: Node.Kind
    package var count: Int
  }

  /// By the schema written for a member, an item or the root.
  package var valueCounts: [(SchemaName, Int)] = []
  /// By each schema that applied to an object.
  package var objectCounts: [(SchemaName, Int)] = []
  package var undeclared: [UndeclaredMember] = []
  /// `item` is the id of the thing that the example is part of, as JSON.
  package var breaches: [(breach: Breach, example: Report.Issue, samples: [Sample], item: String?)] = []
}

/// A schema as its document has it. Unlike a `Schema`, it keeps nothing else of the document alive.
package struct WrittenSchema: Hashable, Sendable {
  package let name: SchemaName
  package let node: JSONNode

  init(_ schema: Schema) { (name, node) = (schema.name, schema.node) }

  package static func == (left: Self, right: Self) -> Bool { left.name == right.name }
  package func hash(into hasher: inout Hasher) { hasher.combine(name) }
}

/// One rule failing at one place in a contract.
package struct Breach: Equatable {
  package let rule: Rule
  /// Such as `Task.created_at`. Nil for a rule that needs no contract.
  package var name: String?
  /// The schema that is written for the value, which may only refer to another.
  package var site: WrittenSchema?
  /// The schema that has the rule, or that does not allow the member.
  package var declaring: WrittenSchema?
  /// The member that is missing or not allowed.
  package var member: String?
  package var isNull = false
  /// Whether the rule was tried on each object of `declaring`, and not on each value of `site`.
  package var isOfObject = false

  package var isOfUndeclaredMember: Bool {
    member != nil && (rule == .additionalProperties || rule == .unevaluatedProperties)
  }
}

extension KeptBody {
  /// Nil without a contract, or if the body cannot be read.
  /// - Parameter withBreaches: False for a body that is known to have none.
  package func survey(withBreaches: Bool, isRecorded: Bool, using filter: Filter, memoryLimit: Int) -> Survey? {
    guard let contract else { return nil }
    // Where nothing is removed, no fault follows from the repair of another.
    var mending = options
    (mending.mode, mending.maxMemory) = (options.mode == .clean ? .clean : .mend, min(options.maxMemory, memoryLimit))
    return try? filter.work(on: body, contract, mending) { walker, root throws(Halt) in
      if contract.hasSecrets {
        try SecretMarker(budget: walker.budget, names: options.secrets).mark(.root, root, &walker.tape, &walker.shapes)
      }
      var census = Census(root: contract.root, nodeCount: withBreaches ? walker.tape.nodes.count : 0)
      try census.visit(.root, root, &walker)
      var survey = census.survey(in: &walker)
      guard withBreaches else { return survey }
      _ = try walker.repairBody(under: root, of: contract)
      survey.breaches = try BreachFinder(
        census: census, excusesBlanks: !options.mode.keepsFaults, excusesMasks: isRecorded
      )
      .breaches(in: &walker)
      return survey
    }.get()
  }
}
