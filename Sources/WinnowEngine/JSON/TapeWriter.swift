/// Splices a tape's edits into the original bytes. Whatever was not edited is copied, never spelled anew.
extension Tape {
  mutating func written() -> [UInt8] {
    var output: [UInt8] = []
    output.reserveCapacity(source.count + source.count / 16 + 64)
    write(0, to: &output)
    return output
  }

  private mutating func write(_ node: Int, to output: inout [UInt8]) {
    guard self[node].state.contains(.edited) else { return output.append(contentsOf: spelling(of: node)) }
    let isObject = self[node].kind == .object
    output.append(isObject ? .openBrace : .openBracket)
    // Untouched neighbours leave in one copy.
    var run = 0..<0
    var isFirst = true
    for child in children(of: node) {
      let span = untouchedSpan(of: child, isMember: isObject)
      // No removed value fits into a gap of two bytes.
      if let span, !run.isEmpty, (1...2).contains(span.lowerBound - run.upperBound) {
        run = run.lowerBound..<span.upperBound
        continue
      }
      if !run.isEmpty { output.append(contentsOf: source.slice(run.lowerBound, run.upperBound)) }
      if !isFirst { output.append(.comma) }
      isFirst = false
      run = span ?? 0..<0
      guard span == nil else { continue }
      if isObject {
        output.append(contentsOf: keySpelling(of: child))
        output.append(.colon)
      }
      write(child, to: &output)
    }
    if !run.isEmpty { output.append(contentsOf: source.slice(run.lowerBound, run.upperBound)) }
    output.append(isObject ? .closeBrace : .closeBracket)
  }

  /// Where a child stands in the body, key included, if that still spells it.
  @inline(always)
  private func untouchedSpan(of child: Int, isMember: Bool) -> Range<Int>? {
    let node = self[child]
    guard !node.state.contains(.edited), Int(node.start) < source.count else { return nil }
    guard isMember else { return Int(node.start)..<Int(node.end) }
    return Int(node.keyStart) < source.count ? Int(node.keyStart) - 1..<Int(node.end) : nil
  }

  private mutating func keySpelling(of member: Int) -> Bytes {
    if !self[member].keyTraits.contains(.renamed), let span = upstreamKeySpan(of: member) {
      return bytes(at: span.start - 1, count: span.count + 2)
    }
    return quoted(key(of: member))
  }
}
