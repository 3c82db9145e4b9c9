import WinnowCore

/// Splices a tape's edits into the original bytes. Whatever was not edited is copied, never spelled anew, and an
/// indented body stays indented.
extension Tape {
  mutating func written() throws(Halt) -> [UInt8] {
    // Edits seldom add more than they have put in the arena.
    var size = source.count + min(source.count / 16, 1024) + arenaSize + 64
    while true {
      let room = size
      try MemoryMeter.request(room)
      defer { MemoryMeter.release(room) }
      let body = [UInt8](unsafeUninitializedCapacity: room) { memory, count in
        var output = SplicedOutput(from: source, into: UnsafeMutableBufferPointer(rebasing: memory[..<room]))
        if case .guardLine(let range) = preamble { output.copy((range.lowerBound, range.upperBound)) }
        write(.root, to: &output)
        output.copy((startOfSpace(before: source.count), source.count))
        size = output.finish()
        count = size <= room ? size : 0
      }
      if size <= room { return body }
    }
  }

  @inline(always)
  private mutating func write(_ node: NodeID, to output: inout SplicedOutput) {
    if self[node].state.contains(.edited) { return write(edited: node, to: &output) }
    guard Int(self[node].start) < source.count else { return output.append(spelling(of: node)) }
    output.copy((Int(self[node].start), Int(self[node].end)))
  }

  private mutating func write(edited node: NodeID, to output: inout SplicedOutput) {
    let isObject = self[node].kind == .object
    let hasLayout = !self[node].state.contains(.gathered) && Int(self[node].start) < source.count
    output.append(isObject ? .openBrace : .openBracket)
    let isEmpty =
      switch (hasLayout, isObject) {
      // Each call has constant arguments, which takes their tests out of its loop.
      case (true, true): writeChildren(of: node, areMembers: true, hasLayout: true, to: &output)
      case (true, false): writeChildren(of: node, areMembers: false, hasLayout: true, to: &output)
      case (false, _): writeChildren(of: node, areMembers: isObject, hasLayout: false, to: &output)
      }
    let closer = Int(self[node].end) &- 1
    if hasLayout, !isEmpty { output.copy((startOfSpace(before: closer), closer)) }
    output.append(isObject ? .closeBrace : .closeBracket)
  }

  /// Says whether there were none.
  @inline(always)
  private mutating func writeChildren(
    of container: NodeID, areMembers: Bool, hasLayout: Bool, to output: inout SplicedOutput
  ) -> Bool {
    // Where the last child's comma ends, if that child was untouched.
    var afterComma = -1
    var separator = (start: 0, end: 0)
    var isFirst = true
    var upcoming = self[container].firstChild
    while upcoming != .root {
      let child = upcoming
      upcoming = self[child].next
      if self[child].isRemoved { continue }
      defer { isFirst = false }
      guard hasLayout, let start = upstreamStart(of: child, isMember: areMembers) else {
        // A child whose place is not known follows an earlier one, unless that would multiply a long run of space.
        separator.end = min(separator.end, separator.start &+ 64)
        if !isFirst { output.append(.comma) }
        if hasLayout { output.copy(isFirst ? space(after: Int(self[container].start)) : separator) }
        afterComma = -1
        write(changed: child, isMember: areMembers, hasLayout: hasLayout, to: &output)
        continue
      }
      let isUntouched = isUntouched(child)
      var end = Int(self[child].end)
      // Untouched neighbours with nothing but a comma between them leave together.
      while isUntouched, upcoming != .root, !self[upcoming].isRemoved, self.isUntouched(upcoming),
        Int(areMembers ? self[upcoming].keyStart &- 1 : self[upcoming].start) == end &+ 1
      {
        (end, upcoming) = (Int(self[upcoming].end), self[upcoming].next)
      }
      let space = start == afterComma ? start : startOfSpace(before: start)
      if space != afterComma || !isUntouched { separator = (space, start) }
      if isFirst {
        output.copy(self.space(after: Int(self[container].start)))
      } else if source[space &- 1] == .comma {
        output.copy((space &- 1, start))
      } else {
        output.append(.comma)
        output.copy((space, start))
      }
      afterComma = isUntouched ? end &+ 1 : -1
      if isUntouched {
        output.copy((start, end))
      } else {
        write(changed: child, isMember: areMembers, hasLayout: true, to: &output)
      }
    }
    return isFirst
  }

  @inline(always)
  private mutating func write(changed child: NodeID, isMember: Bool, hasLayout: Bool, to output: inout SplicedOutput) {
    if isMember { writeKey(of: child, hasLayout: hasLayout, to: &output) }
    write(child, to: &output)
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

  @inline(always)
  private mutating func writeKey(of member: NodeID, hasLayout: Bool, to output: inout SplicedOutput) {
    let span = upstreamKeySpan(of: member).map { (start: Int($0.start), end: Int($0.start &+ $0.count)) }
    if let span, !self[member].keyTraits.contains(.renamed) {
      if source[span.end &+ 1] == .colon, source[span.end &+ 2] != .space {
        return output.copy((span.start &- 1, span.end &+ 2))
      }
      output.copy((span.start &- 1, span.end &+ 1))
    } else {
      writeNewKey(key(of: member), to: &output)
    }
    output.append(.colon)
    if hasLayout, let span, source[span.end &+ 2] == .space { output.append(.space) }
  }

  private mutating func writeNewKey(_ key: Bytes, to output: inout SplicedOutput) {
    guard key.endOfUnescaped(from: 0) == key.count else { return output.append(quoted(key)) }
    output.append(.quote)
    output.append(key)
    output.append(.quote)
  }

  @inline(always)
  private func startOfSpace(before end: Int) -> Int {
    var start = end
    while start > 0, source[start &- 1] <= .space { start &-= 1 }
    return start
  }

  @inline(always)
  private func space(after bracket: Int) -> (start: Int, end: Int) {
    var end = bracket &+ 1
    while source[end] <= .space { end &+= 1 }
    return (bracket &+ 1, end)
  }
}
