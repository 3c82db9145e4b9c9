import WinnowCore

/// The ways in which a request breaks its operation. Each path begins with the part of the request: `/path`, `/query`,
/// `/header`, `/cookie` or `/body`.
package struct RequestIssues: Sendable {
  /// At most `Report.issueLimit` for the parameters, and as many for the body.
  package private(set) var list: [Report.Issue] = []
  /// These hold no values from the request.
  package private(set) var groups: [Report.Group] = []

  package init() {}

  package var isEmpty: Bool { groups.isEmpty }
  package var count: Int { groups.reduce(0) { $0 + $1.count } }

  /// About how much memory it holds.
  package var byteCount: Int {
    list.reduce(0) { $0 + 256 + $1.path.utf8.count + $1.message.utf8.count }
      + groups.reduce(0) { $0 + 192 + $1.path.utf8.count + $1.first.utf8.count }
  }

  /// Takes the faults that a filter found in one part of a request.
  /// - Parameter place: Gives each one's path in the request, or nil if it does not count.
  package mutating func add(_ report: Report, at place: (String) -> String?) {
    func isFault(_ action: Report.Action) -> Bool { action != .warned && action != .sanitized }
    for issue in report.issues where isFault(issue.action) {
      guard let path = place(issue.path) else { continue }
      list.append(issue.with(path: path, action: .kept, value: issue.value))
    }
    for group in report.groups where isFault(group.action) {
      guard let path = place(group.path), let first = place(group.first) else { continue }
      groups.append(group.with(path: path, first: first, action: .kept))
    }
  }

  /// For a fault that no schema finds.
  package mutating func add(path: String, rule: String, message: String, value: String? = nil) {
    let excerpt = value?.abridged(to: IssueList.excerptLength)
    list.append(
      Report.Issue(
        path: path, rule: rule, action: .kept, message: message, messageWithoutValue: message, value: excerpt,
        origin: nil))
    groups.append(Report.Group(path: path, rule: rule, action: .kept, count: 1, first: path))
  }

  /// - Parameter isSecret: Is given each issue's path and value.
  package mutating func mask(where isSecret: (String, String) -> Bool) {
    list = list.map { issue in
      guard let value = issue.value, isSecret(issue.path, value) else { return issue }
      return issue.with(path: issue.path, action: issue.action, value: Mask.stars)
    }
  }

  /// Appends the list to an open object, unless it is empty.
  package func write(to output: inout [UInt8], as name: String, limit: Int = .max) {
    guard !isEmpty else { return }
    output += ",\"\(name)\":".utf8
    output += JSONNode.array(list.prefix(limit).map(\.node)).serialized
  }

  /// For a request that is not sent on.
  package mutating func reject() {
    list = list.map { $0.with(path: $0.path, action: .rejected, value: $0.value) }
    groups = groups.map { $0.with(path: $0.path, first: $0.first, action: .rejected) }
  }
}

extension Report.Issue {
  fileprivate func with(path: String, action: Report.Action, value: String?) -> Self {
    Self(
      path: path, rule: rule, action: action, message: value == Mask.stars ? messageWithoutValue : message,
      messageWithoutValue: messageWithoutValue, value: value, origin: origin, isString: isString)
  }
}

extension Report.Group {
  fileprivate func with(path: String, first: String, action: Report.Action) -> Self {
    Self(path: path, rule: rule, action: action, count: count, first: first, origin: origin)
  }
}
