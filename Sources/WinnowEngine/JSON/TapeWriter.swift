import WinnowCore

/// Splices a tape's edits into the original bytes. Whatever was not edited is copied, never spelled anew, and an
/// indented body stays indented.
extension Tape {
  mutating func written() throws(Halt) -> [UInt8] {
    // Edits seldom add more than they have put in the arena.
    let size = source.count + min(source.count / 16, 1024) + arenaSize + 64
    try MemoryMeter.request(size)
    defer { MemoryMeter.release(size) }
    var output: [UInt8] = []
    output.reserveCapacity(size)
    if case .guardLine(let range) = preamble { output.append(contentsOf: source[range]) }
    write(.root, to: &output)
    output.append(contentsOf: space(before: source.count))
    return output
  }

  private mutating func write(_ node: NodeID, to output: inout [UInt8]) {
    let container = self[node]
    guard container.state.contains(.edited) else { return output.append(contentsOf: spelling(of: node)) }
    let isObject = container.kind == .object
    let hasLayout = !container.state.contains(.gathered) && Int(container.start) < source.count
    output.append(isObject ? .openBrace : .openBracket)
    // Untouched neighbours leave in one copy.
    var run = 0..<0
    var separator = Bytes(start: nil, count: 0)
    var isFirst = true
    for child in children(of: node) {
      let start = hasLayout ? upstreamStart(of: child, isMember: isObject) : nil
      let isUntouched = start != nil && isUntouched(child)
      if let start, isUntouched, !run.isEmpty,
        start == run.upperBound + 1 || start - space(before: start).count == run.upperBound + 1
      {
        run = run.lowerBound..<Int(self[child].end)
        continue
      }
      // A child whose place is not known follows an earlier one, unless that would multiply a long run of space.
      separator = start.map { space(before: $0) } ?? separator.slice(0, min(separator.count, 64))
      if !run.isEmpty { output.append(contentsOf: source.slice(run.lowerBound, run.upperBound)) }
      if !isFirst { output.append(.comma) }
      let indentation = isFirst && hasLayout ? space(after: Int(container.start)) : separator
      if !indentation.isEmpty { output.append(contentsOf: indentation) }
      isFirst = false
      run = 0..<0
      if let start, isUntouched {
        run = start..<Int(self[child].end)
      } else {
        if isObject { writeKey(of: child, hasLayout: hasLayout, to: &output) }
        write(child, to: &output)
      }
    }
    if !run.isEmpty { output.append(contentsOf: source.slice(run.lowerBound, run.upperBound)) }
    if hasLayout, !isFirst { output.append(contentsOf: space(before: Int(container.end) - 1)) }
    output.append(isObject ? .closeBrace : .closeBracket)
  }

  /// Where a child began in the body, key included, if that is still known.
  @inline(always)
  private func upstreamStart(of child: NodeID, isMember: Bool) -> Int? {
    if isMember { return upstreamKeySpan(of: child).map { Int($0.start) - 1 } }
    return Int(self[child].start) < source.count ? Int(self[child].start) : nil
  }

  @inline(always)
  private func isUntouched(_ child: NodeID) -> Bool {
    !self[child].state.contains(.edited) && Int(self[child].start) < source.count
      && !self[child].keyTraits.contains(.renamed)
  }

  private mutating func writeKey(of member: NodeID, hasLayout: Bool, to output: inout [UInt8]) {
    let span = upstreamKeySpan(of: member)
    if let span, !self[member].keyTraits.contains(.renamed) {
      output.append(contentsOf: bytes(at: span.start - 1, count: span.count + 2))
    } else {
      output.append(contentsOf: quoted(key(of: member)))
    }
    output.append(.colon)
    if hasLayout, let span, source[Int(span.start + span.count) + 2] == .space { output.append(.space) }
  }

  @inline(always)
  private func space(before end: Int) -> Bytes {
    var start = end
    while start > 0, source[start &- 1] <= .space { start &-= 1 }
    return source.slice(start, end)
  }

  private func space(after bracket: Int) -> Bytes {
    var end = bracket + 1
    while source[end] <= .space { end += 1 }
    return source.slice(bracket + 1, end)
  }
}
