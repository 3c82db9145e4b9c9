import WinnowCore

/// The body that `clean` sends: the upstream's own bytes, but for the text that was cleaned and the URLs that were mapped.
/// Whatever else the walk did to its tape served only the checks.
struct TextSplices: ~Copyable {
  private struct Splice: BitwiseCopyable {
    let node: NodeID
    let isKey: Bool
    /// In the body, between the quotes.
    let start: UInt32
    let end: UInt32
  }

  private var splices = Buffer<Splice>()

  static func body(of walker: inout Walker) throws(Halt) -> FilterResult.Body {
    let mappings = walker.options.urlMappings
    guard walker.tape.isChanged || !mappings.isEmpty, !walker.options.keepsBytes else { return .unchanged }
    var found = TextSplices()
    let size = walker.tape.source.count
    for entry in walker.log.entries where entry.action == .sanitized {
      if entry.fault != FaultID(.unsafeKey) {
        found.add(entry.node, from: entry.start, to: entry.end, within: size)
      } else if let key = walker.tape.upstreamKeySpan(of: entry.node) {
        found.splices.append(Splice(node: entry.node, isKey: true, start: key.start, end: key.start + key.count))
      }
    }
    if !mappings.isEmpty {
      try URLMapper(mappings).map(.root, &walker.tape) { found.add($0, from: $1.start, to: $1.end, within: size) }
    }
    return found.splices.isEmpty ? .unchanged : .changed(try found.applied(to: &walker.tape, &walker.cleaner))
  }

  /// A string that lies past the body's end was changed before, and has its splice.
  private mutating func add(_ string: NodeID, from start: UInt32, to end: UInt32, within size: Int) {
    if Int(start) < size { splices.append(Splice(node: string, isKey: false, start: start + 1, end: end - 1)) }
  }

  private func applied(to tape: inout Tape, _ cleaner: inout TextCleaner) throws(Halt) -> [UInt8] {
    let room = tape.source.count + tape.arenaSize
    try MemoryMeter.request(room)
    defer { MemoryMeter.release(room) }
    splices.sort { $0.start < $1.start }
    var (output, copied) = ([UInt8](), 0)
    output.reserveCapacity(room)
    for splice in splices.all where Int(splice.start) >= copied {
      output.append(contentsOf: tape.source.slice(copied, Int(splice.start)))
      copied = Int(splice.end)
      let old = tape.source.slice(Int(splice.start), copied)
      // `from` or `gather` may have given the member yet another key.
      let text =
        splice.isKey
        ? cleaner.clean(tape.decode(old, isMalformed: true), as: .strict) ?? tape.key(of: splice.node)
        : try tape.text(of: splice.node)
      if !StringSyntax.append(old, reducedTo: text, to: &output) {
        output.append(contentsOf: tape.quoted(text).dropFirst().dropLast())
      }
    }
    output.append(contentsOf: tape.source.slice(copied, tape.source.count))
    return output
  }
}
