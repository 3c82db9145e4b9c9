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
        if case .guardLine(let range) = preamble { output.copy(from: range.lowerBound, to: range.upperBound) }
        write(.root, to: &output)
        output.copy(from: startOfSpace(before: source.count), to: source.count)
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
    output.copy(from: Int(self[node].start), to: Int(self[node].end))
  }

  private mutating func write(edited node: NodeID, to output: inout SplicedOutput) {
    let container = self[node]
    let isObject = container.kind == .object
    let hasLayout = !container.state.contains(.gathered) && Int(container.start) < source.count
    output.append(isObject ? .openBrace : .openBracket)
    // Where the last child's comma ends, if that child was untouched.
    var afterComma = -1
    var separator = (start: 0, end: 0)
    var isFirst = true
    for child in children(of: node) {
      let start = hasLayout ? upstreamStart(of: child, isMember: isObject) : nil
      let (isUntouched, end) = (start != nil && isUntouched(child), Int(self[child].end))
      if let start, isUntouched, start == afterComma || startOfSpace(before: start) == afterComma {
        output.copy(from: afterComma &- 1, to: end)
        afterComma = end &+ 1
        continue
      }
      // A child whose place is not known follows an earlier one, unless that would multiply a long run of space.
      separator =
        start.map { (startOfSpace(before: $0), $0) } ?? (separator.start, min(separator.end, separator.start &+ 64))
      if !isFirst { output.append(.comma) }
      let indentation = isFirst && hasLayout ? space(after: Int(container.start)) : separator
      if indentation.start < indentation.end { output.copy(from: indentation.start, to: indentation.end) }
      (isFirst, afterComma) = (false, isUntouched ? end &+ 1 : -1)
      if let start, isUntouched {
        output.copy(from: start, to: end)
      } else {
        if isObject { writeKey(of: child, hasLayout: hasLayout, to: &output) }
        write(child, to: &output)
      }
    }
    let closer = Int(container.end) &- 1
    if hasLayout, !isFirst { output.copy(from: startOfSpace(before: closer), to: closer) }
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

  @inline(always)
  private mutating func writeKey(of member: NodeID, hasLayout: Bool, to output: inout SplicedOutput) {
    let span = upstreamKeySpan(of: member).map { (start: Int($0.start), end: Int($0.start &+ $0.count)) }
    if let span, !self[member].keyTraits.contains(.renamed) {
      output.copy(from: span.start &- 1, to: span.end &+ 1)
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
