import WinnowCore

extension Fault {
  /// Says what is wrong with a value, without any part of it.
  /// - Parameter excerpt: Nil for a container or a secret.
  func message(about excerpt: String?, of kind: Node.Kind, _ action: Report.Action) -> String {
    if rule == .type || saysWhatIsAllowed && (kind == .null || kind.isContainer) {
      return "\(message), not \(kind.phrase)"
    }
    guard let format = format?.stringFormat, let flaw = excerpt?.withBytes({ format.flaw(in: $0, action) }) else {
      return message
    }
    return "\(message), but \(flaw)"
  }

  /// Sets the value against what is allowed, so that `"3"` can be told from `3`. Nil if that would add nothing.
  func message(quoting excerpt: String, of kind: Node.Kind) -> String? {
    guard rule == .type || saysWhatIsAllowed, kind != .null else { return nil }
    let shown = excerpt.abridged(to: 40)
    let name = rule != .type ? "" : kind == .string ? "the string " : kind.isNumber ? "the number " : ""
    return "\(message), not \(name)\(kind == .string ? "\"\(shown)\"" : shown)"
  }
}

extension Format {
  /// The commonest reasons why a text that looks right is not.
  fileprivate func flaw(in text: Bytes, _ action: Report.Action) -> String? {
    switch self {
    case _ where isBlank(text): return "is blank"
    case .dateTime where Format.date.accepts(text): return "has no time of day"
    case .dateTime:
      guard let time = CalendarTime(anySpelling: text) else { return nil }
      guard time.offset == nil else { return "is not spelled as RFC 3339 asks" }
      return "has no time zone" + (action == .converted ? "" : "; the setting dates.zone can supply one in responses")
    case .time: return Format.isoTime.accepts(text) ? "has no time zone" : nil
    case .date: return CalendarTime(anySpelling: text) == nil ? nil : "has a time of day"
    case .uri where text.contains(.openBrace): return "has the braces of a template"
    case .uri: return URIParts(text, isInternational: true).flatMap { $0.scheme == nil ? "is relative" : nil }
    default: return nil
    }
  }
}

extension Union {
  /// The fault of a value that no branch is meant for. It lists the constants, types or tags that would have been.
  func mismatch(in owner: Schema?) -> Fault {
    let parts = branches.map { Schema.closure(of: [$0]) }
    var fault = Fault(
      rule: isExclusive ? .oneOf : .anyOf, message: "matches none of the alternatives", origin: owner?.name)
    let kinds = parts.map { AllowedKinds($0).possible }.reduce(Kinds()) { $0.union($1) }
    if let constants = Self.constants(ofEach: parts) {
      (fault.message, fault.saysWhatIsAllowed) = ("must be \(constants)", true)
    } else if let (name, tags) = Self.tags(ofEach: parts) {
      fault.message += ": it must be an object whose \(name) is \(tags)"
    } else if !kinds.isEmpty, parts.allSatisfy({ $0.allSatisfy(\.subschemas.choices.isEmpty) }),
      !kinds.contains(Kinds(.object))
    {
      (fault.message, fault.saysWhatIsAllowed) = ("must be \(kinds.phrase)", true)
    }
    return fault
  }

  /// Whether it is an `enum` in effect, whose values are spread over several branches that say nothing of repairs.
  var spreadsConstants: Bool {
    let parts = branches.map { Schema.closure(of: [$0]) }
    return parts.count { AllowedKinds($0).possible != Kinds(.null) } > 1 && Self.constants(ofEach: parts) != nil
      && parts.joined().allSatisfy {
        $0.repair.isEmpty && $0.constraints.count <= 1 && !$0.subschemas.describesChildren
      }
  }

  private static func tags(ofEach branches: [[Schema]]) -> (name: String, values: String)? {
    for name in branches.first?.flatMap(\.subschemas.propertyNames) ?? [] {
      let key = Array(name.utf8)
      let members = branches.lazy.map { Schema.closure(of: $0.compactMap { $0.subschemas.properties[key] }) }
      if let values = constants(ofEach: members) { return (name, values) }
    }
    return nil
  }

  /// Nil unless each of them allows only values that it lists.
  private static func constants(ofEach branches: some Sequence<[Schema]>) -> String? {
    var (constants, seen) = ([String](), Set<String>())
    for parts in branches {
      let listed = parts.lazy.compactMap { part -> [JSONNode]? in
        part.kinds == Kinds(.null) ? [.null] : part.node["const"].map { [$0] } ?? part.node["enum"]?.items
      }
      guard let values = listed.first else { return nil }
      constants += values.map { $0.serialized.text.abridged() }.filter { seen.insert($0).inserted }
    }
    return (constants.count > 1 ? "one of " : "") + constants.joined(separator: ", ")
  }
}
