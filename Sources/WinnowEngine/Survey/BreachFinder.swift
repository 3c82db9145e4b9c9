import WinnowCore

/// Traces each fault in a finished walk's log to the schemas that it came from.
struct BreachFinder {
  private struct Key: Hashable {
    let fault: FaultID
    let slot: Census.Slot?
    let isRoot: Bool
    let isNull: Bool
    /// Of a member that is not allowed.
    var name: [UInt8]?
    /// A value that is not listed, which gets an example of its own.
    var value: [UInt8]?

    /// Each fault of a body is hashed, and the other parts only tell a few apart.
    func hash(into hasher: inout Hasher) {
      hasher.combine(fault)
      if let slot { hasher.combine(Int(slot.container.index) &<< 24 &+ slot.index) }
      if let name = name ?? value { hasher.combine(name) }
    }
  }

  let census: Census
  /// Where faults are not kept, dropping a blank optional member counts as cleaning.
  let excusesBlanks: Bool
  /// In a recording, a mask says nothing about the value that it stands for.
  let excusesMasks: Bool

  private static var longestValue: Int { 256 }

  func breaches(in walker: inout Walker) throws(Halt) -> [(Breach, Report.Issue, [Survey.Sample], String?)] {
    var found: [(breach: Breach, example: Report.Issue, samples: [Survey.Sample], item: String?)] = []
    var numbers: [Key: Int] = [:]
    var builder = ReportBuilder()
    for entry in walker.log.entries {
      guard let action = entry.action, action != .warned, action != .sanitized, !isExcusedBlank(entry, &walker),
        !isExcusedMask(entry, &walker)
      else { continue }
      let rule = walker.shapes.rule(of: entry.fault)
      // A repeated item is logged where it stands, but the rule is its list's.
      let node = rule == .uniqueItems ? walker.tape.parent(of: entry.node) : entry.node
      var key = Key(
        fault: entry.fault, slot: census.slot(of: node), isRoot: node == .root,
        isNull: node == entry.node && entry.kind == .null)
      if rule == .additionalProperties || rule == .unevaluatedProperties {
        let name = walker.tape.key(of: entry.node)
        let isHidden = try walker.tape.isWithinSecret(walker.tape.parent(of: entry.node), walker.options.secrets)
        key.name = Array(
          isHidden || name.count > Self.longestValue || walker.options.masker.text(name) != nil
            ? ("*" as StaticString).bytes : name)
      }
      if [.enum, .const, .anyOf, .oneOf].contains(rule), !entry.kind.isContainer,
        entry.end - entry.start <= Self.longestValue
      {
        key.value = Array(walker.tape.bytes(at: entry.start, count: entry.end - entry.start))
        // The rest share one, so that many values cannot crowd out other breaches.
        if found.count >= 100, numbers[key] == nil { key.value = nil }
      }
      let number = numbers[key] ?? found.count
      if number == found.count {
        guard found.count < Report.issueLimit else { continue }
        numbers[key] = number
        found.append(
          (
            breach(entry, key, &walker), try builder.issue(of: entry, as: action, in: &walker), [],
            try itemID(around: entry.node, &walker)
          ))
      }
      let tag = entry.kind == .object ? found[number].breach.declaring?.node["discriminator"]?["propertyName"] : nil
      found[number].samples.append(try sample(of: entry, tag: tag?.string, &walker))
      MemoryMeter.record(128)
      try walker.budget.spend(20)
    }
    return found
  }

  /// That of the nearest item of a list that has one, or else that of the nearest object.
  private func itemID(around start: NodeID, _ walker: inout Walker) throws(Halt) -> String? {
    var (node, nearest) = (start, String?.none)
    while true {
      let members =
        walker.tape[node].kind == .object ? [NodeID](walker.tape.children(of: node, includingRemoved: true)) : []
      if let id = members.first(where: { walker.tape.key(of: $0).isIDName && !walker.tape[$0].kind.isContainer }),
        try !walker.tape.isWithinSecret(id, walker.options.secrets),
        walker.options.masker.text(walker.tape.spelling(of: id)) == nil
      {
        let json = walker.tape.spelling(of: id).text.abridged(to: 80)
        if node != .root, walker.tape[walker.tape.parent(of: node)].kind == .array { return json }
        nearest = nearest ?? json
      }
      guard node != .root else { return nearest }
      node = walker.tape.parent(of: node)
    }
  }

  private func isExcusedMask(_ entry: IssueLog.Entry, _ walker: inout Walker) -> Bool {
    guard excusesMasks, !entry.kind.isContainer, walker.shapes.rule(of: entry.fault) != .writeOnly else { return false }
    let spelling = walker.tape.bytes(at: entry.start, count: entry.end - entry.start)
    return walker.tape.isMask(entry.node, spelled: spelling, walker.options.secrets)
  }

  private func isExcusedBlank(_ entry: IssueLog.Entry, _ walker: inout Walker) -> Bool {
    guard excusesBlanks, entry.kind == .string, entry.action == .kept, let slot = census.slot(of: entry.node),
      slot.isMember, slot.index < 0 || walker.shapes[slot.container].entry(slot.index).member.tally != .required
    else { return false }
    return walker.tape.transientText(of: entry.node).text.allSatisfy(\.isWhitespace)
  }

  private func breach(_ entry: IssueLog.Entry, _ key: Key, _ walker: inout Walker) -> Breach {
    let fault = walker.shapes[entry.fault]
    var breach = Breach(rule: fault.rule, name: fault.origin?.description)
    guard let origin = fault.origin, key.slot != nil || key.isRoot else { return breach }
    if let name = key.name, let slot = key.slot,
      let owner = Census.owner(among: walker.shapes.schemas(of: slot.container).parts)
    {
      (breach.declaring, breach.member, breach.isOfObject) = (WrittenSchema(owner), name.text, true)
      breach.name = "\(owner.name).\(name.text)"
      return breach
    }
    breach.member = walker.shapes.missingMember(of: entry.fault)?.name.text
    for site in census.sites(of: key.slot, in: &walker) {
      let reached = Schema.closure(of: [site], through: \.inPlace)
      let named = reached.first { schema in
        (breach.member.map { SchemaName("properties", $0, in: schema.name) } ?? schema.name) == origin
      }
      guard var declaring = named else { continue }
      // The fault names the first schema that has a type, which need not be the one that excludes this value.
      if fault.rule == .type {
        declaring =
          Schema.closure(of: [declaring, site]).first { $0.kinds?.contains(Kinds(entry.kind)) == false } ?? declaring
      }
      (breach.site, breach.declaring) = (WrittenSchema(site), WrittenSchema(declaring))
      breach.isNull = key.isNull && fault.rule != .writeOnly && !fault.rule.isExtension && site.node.members != nil
      // A rule about a whole object is that object's schema's, wherever the object stands.
      let isAboutObject = entry.kind == .object && fault.rule != .type && fault.rule != .uniqueItems
      breach.isOfObject = isAboutObject && declaring.speaksForItself
      if breach.member == nil {
        breach.name = (isAboutObject ? declaring : site).name.description
      }
      break
    }
    return breach
  }

  /// - Parameter tag: The member that tells an object's alternatives apart.
  private func sample(of entry: IssueLog.Entry, tag: String?, _ walker: inout Walker) throws(Halt) -> Survey.Sample {
    var sample = Survey.Sample(kind: entry.kind)
    if entry.kind.isContainer {
      sample.size = walker.tape.count(of: entry.node)
      guard let tag, let member = tag.withBytes({ walker.tape.member($0, of: entry.node) }),
        walker.tape[member].kind == .string,
        try !walker.tape.isWithinSecret(member, walker.options.secrets),
        walker.options.masker.text(walker.tape.transientText(of: member)) == nil
      else { return sample }
      sample.value = .string(walker.tape.transientText(of: member).text.abridged())
      return sample
    }
    guard let text = try walker.textUnlessSecret(of: entry) else { return sample }
    if entry.kind == .string { sample.size = LengthUnit.scalars.length(of: text) }
    guard text.count <= Self.longestValue else { return sample }
    sample.value =
      switch entry.kind {
      case .string: .string(text.text)
      case .integer, .decimal: JSONNode(.number(text.text))
      case .boolean: .bool(text.equals("true"))
      case .null, .array, .object: .null
      }
    return sample
  }
}
