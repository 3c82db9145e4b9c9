import WinnowCore

extension Report {
  /// nginx refuses 4 KB of response headers, and ours is one of many.
  package static let headerLimit = 1024

  /// The value of `X-Validation-Report`: one JSON object in printable ASCII, within `headerLimit` bytes.
  package var header: [UInt8] {
    var output = summary(contractLimit: 256)
    if hasIssues {
      output.append(#","issues":["#)
      let room = Self.headerLimit - #"],"more":4294967295}"#.utf8.count
      var written = 0
      for group in groups {
        let start = output.count
        if written > 0 { output.append(.comma) }
        group.write(to: &output)
        if output.count <= room {
          written += 1
          continue
        }
        output.removeLast(output.count - start)
        // One very long path must not hide all the others.
        if written > 0 { break }
      }
      output.append(.closeBracket)
      if written < groupCount { output.appendMember("more", groupCount - written) }
    }
    output.append(.closeBrace)
    return output
  }

  /// Whether two reports that are plain have the same header.
  package func hasPlainHeader(of other: Report) -> Bool {
    outcome == other.outcome && mode == other.mode && contract == other.contract && reason == other.reason
      && provenance == other.provenance
  }

  /// The full report, which lists issues singly.
  package var full: [UInt8] {
    var output = summary(contractLimit: .max)
    if hasIssues {
      output.append(#","issues":"#)
      output += JSONNode.array(issues.map(\.node)).serialized
      if issues.count < issueCount { output.appendMember("more", issueCount - issues.count) }
    }
    request?.issues.write(to: &output, as: "request")
    output.append(.closeBrace)
    return output
  }

  /// The members that both forms share, with the object left open.
  private func summary(contractLimit: Int) -> [UInt8] {
    var output: [UInt8] = []
    output.reserveCapacity(hasIssues ? 512 : 160)
    output.append(#"{"outcome":"#)
    output.appendJSON(outcome.rawValue)
    if let reason { output.appendMember("reason", reason.rawValue) }
    if mode != .repair { output.appendMember("mode", mode.rawValue) }
    output.appendMembers(of: provenance)
    if let contract {
      let start = output.count
      output.appendMember("contract", contract)
      if output.count - start > contractLimit {
        output.removeLast(output.count - start)
        // A scalar takes up to twelve bytes once it is escaped.
        let kept = contract.utf8.allSatisfy { $0 < 0x7F && $0 >= .space } ? contractLimit / 2 : contractLimit / 12
        output.appendMember("contract", String(contract.unicodeScalars.prefix(kept)) + "...")
      }
    }
    if let restored = request?.restored, restored > 0 { output.appendMember("restored", restored) }
    if requestIssueCount > 0 { output.appendMember("requestIssues", requestIssueCount) }
    if let id { output.appendMember("id", id) }
    if itemCount > 0 { output.appendMember("items", itemCount) }
    guard hasIssues else { return output }
    output.appendMember("rejected", rejected)
    output.appendMember("repaired", repaired)
    if mode.keepsFaults || kept > 0 { output.appendMember("kept", kept) }
    output.appendMember("sanitized", sanitized)
    output.appendMember("warnings", warnings)
    return output
  }
}

extension Report.Group {
  /// Appends the group as the header lists it.
  package func write(to output: inout [UInt8], withFirst: Bool = true) {
    output.append(#"{"path":"#)
    output.appendJSON(path)
    output.appendMember("rule", rule)
    output.appendMember("action", action.rawValue)
    output.appendMember("count", count)
    if withFirst {
      output.appendMember("first", first)
    } else if let decodingError {
      output.appendMember("message", decodingError)
    }
    output.append(.closeBrace)
  }
}

extension Report.Issue {
  package var node: JSONNode {
    .object([
      "path": .string(path), "rule": .string(rule), "action": .string(action.rawValue), "message": .string(message),
      "value": value.map(JSONNode.string),
    ])
  }
}
