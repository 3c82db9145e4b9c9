import WinnowCore

/// Header fields in their order, spelled as they came. They are ranges of one buffer, so reading makes no `String`.
@usableFromInline package struct Headers: Sendable {
  /// Offsets of a line of the form `Name: value`, which the buffer follows with CRLF.
  private struct Line {
    let known: HeaderName?
    let start: Int
    let colon: Int
    let end: Int
  }

  package struct Field {
    package let known: HeaderName?
    package let name: ArraySlice<UInt8>
    package let value: ArraySlice<UInt8>
  }

  /// Grown ahead of need and filled in place, which costs a fraction of appending each part of a line.
  private var buffer: [UInt8] = []
  private var lines: [Line] = []
  /// How much of the buffer is in use, which is no less than `write(to:)` appends.
  package private(set) var sizeBound = 0
  /// The known names that are present.
  @usableFromInline package private(set) var names: HeaderNames = []

  package init() {}

  package init(_ fields: KeyValuePairs<String, String>) {
    for (name, value) in fields { add(name, value) }
  }

  @inlinable package func contains(_ name: HeaderName) -> Bool { names.contains(HeaderNames(name)) }

  func contains(_ name: HeaderName, where matches: (ArraySlice<UInt8>) -> Bool) -> Bool {
    contains(name) && lines.contains { $0.known == name && matches(value(of: $0)) }
  }

  /// The first value.
  @inlinable package subscript(name: HeaderName) -> ArraySlice<UInt8>? { contains(name) ? firstValue(name) : nil }

  @usableFromInline func firstValue(_ name: HeaderName) -> ArraySlice<UInt8>? {
    for line in lines where line.known == name { return value(of: line) }
    return nil
  }

  /// The first value of any name, as text.
  package subscript(name: String) -> String? {
    fields.first { $0.name.equalsIgnoringCase(name.utf8) }?.value.text
  }

  /// All the values of any name, as one list.
  package func combinedValue(of name: Bytes, separator: UInt8 = .comma) -> ArraySlice<UInt8>? {
    var combined: ArraySlice<UInt8>?
    for line in lines where line.colon - line.start == name.count {
      guard buffer.withUnsafeBufferPointer({ $0.slice(line.start, line.colon).equalsIgnoringCase(name) }) else {
        continue
      }
      if combined == nil {
        combined = value(of: line)
      } else {
        combined?.append(contentsOf: [separator] + value(of: line))
      }
    }
    return combined
  }

  package var fields: [Field] {
    lines.map { Field(known: $0.known, name: buffer[$0.start..<$0.colon], value: value(of: $0)) }
  }

  package func values(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    contains(name) ? lines.compactMap { $0.known == name ? value(of: $0) : nil } : []
  }

  package func count(of name: HeaderName) -> Int { contains(name) ? lines.count { $0.known == name } : 0 }

  /// The members of a comma-separated list of tokens, over all of its lines.
  package func list(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    guard contains(name) else { return [] }
    return values(name).flatMap { $0.split(separator: .comma) }.map(\.trimmed).filter { !$0.isEmpty }
  }

  /// Whether a list holds a token, in any case.
  package func contains(_ name: HeaderName, token: StaticString) -> Bool {
    guard let first = self[name] else { return false }
    if count(of: name) == 1, !first.contains(.comma) { return first.equalsIgnoringCase(token) }
    return list(name).contains { $0.equalsIgnoringCase(token) }
  }

  /// The caller vouches that the value holds no line break.
  @inlinable package mutating func add(_ name: HeaderName, _ value: some Collection<UInt8>) {
    value.withBytes { append(name, spelled: name.spelling.bytes, $0) }
  }

  package mutating func add(_ name: HeaderName, _ value: String) { add(name, value.utf8.map(Self.harmless)) }

  package mutating func add(_ name: String, _ value: String) {
    name.utf8.withBytes { name in
      value.utf8.map(Self.harmless).withBytes { append(HeaderName(name), spelled: name, $0) }
    }
  }

  package mutating func add(_ field: Field) {
    field.name.withBytes { name in field.value.withBytes { append(field.known, spelled: name, $0) } }
  }

  /// Whether a name and a value can be sent as one header line.
  package static func accepts(name: String, value: String) -> Bool {
    var scratch = Headers()
    return !name.contains(":") && !value.utf8.contains(.newline)
      && "\(name): \(value)".withBytes { scratch.add(line: $0) }
  }

  /// Adds a `Name: value` line that has lost its line end. Returns false, adding nothing, if it is malformed.
  ///
  /// A response may have spaces before the colon, which a proxy removes (RFC 9112 §5.1). libcurl would not
  /// recognise a framing header that has them, or that is folded, and would then frame the body otherwise than we do.
  mutating func add(line: Bytes, isResponse: Bool = false) -> Bool {
    guard let colon = line.offset(of: .colon) else { return false }
    var (name, rest) = (line.slice(0, colon), line.slice(colon + 1, line.count))
    var known = HeaderName(name)
    // A name that is recognised needs no closer look.
    if known == nil {
      var gap = name
      name = gap.take(while: \.isToken)
      if !gap.isEmpty { known = HeaderName(name) }
      guard !name.isEmpty, gap.isEmpty || (isResponse && gap.allSatisfy(\.isBlank)), known?.framesBody != true
      else { return false }
    }
    guard Self.isHarmless(rest) else { return false }
    _ = rest.take(while: \.isBlank)
    let value = rest.last?.isBlank == true ? Bytes(rebasing: rest.trimmed) : rest
    append(known, spelled: name, value)
    return true
  }

  /// Joins an obsolete continuation line to the field before it. Returns false if it is malformed.
  mutating func unfold(_ continuation: Bytes) -> Bool {
    // Each fold copies the value, so their number must not multiply with a large size.
    guard Self.isHarmless(continuation), (lines.last.map(value)?.count ?? 0) < 32 << 10, let last = lines.popLast(),
      last.known?.framesBody != true
    else { return false }
    let joined = (value(of: last) + [.space] + continuation.trimmed).trimmed
    let name = Array(buffer[last.start..<last.colon])
    sizeBound = last.start
    add(Field(known: last.known, name: name[...], value: joined))
    return true
  }

  @inlinable package mutating func set(_ name: HeaderName, _ value: some Collection<UInt8>) {
    remove(name)
    add(name, value)
  }

  package mutating func set(_ name: HeaderName, _ value: String) {
    remove(name)
    add(name, value)
  }

  @inlinable package mutating func remove(_ name: HeaderName) { remove(HeaderNames(name)) }

  @inlinable package mutating func remove(_ unwanted: HeaderNames) {
    if !names.isDisjoint(with: unwanted) { removeLines(unwanted) }
  }

  @usableFromInline mutating func removeLines(_ unwanted: HeaderNames) {
    lines.removeAll { $0.known.map { unwanted.contains(HeaderNames($0)) } ?? false }
    names.subtract(unwanted)
  }

  /// Removes fields by their names in lower case.
  package mutating func remove(spelled unwanted: Set<[UInt8]>) {
    lines.removeAll { [buffer] in unwanted.contains(buffer[$0.start..<$0.colon].lowercased) }
    names = lines.compactMap(\.known).reduce([]) { $0.union(HeaderNames($1)) }
  }

  /// Replaces each value of a name where it stands. A nil result leaves that value alone.
  package mutating func rewrite(_ name: HeaderName, with transform: (ArraySlice<UInt8>) -> [UInt8]?) {
    guard contains(name) else { return }
    for index in lines.indices where lines[index].known == name {
      guard let replacement = transform(value(of: lines[index])) else { continue }
      let spelling = Array(buffer[lines[index].start..<lines[index].colon])
      spelling.withBytes { spelling in replacement.withBytes { append(name, spelled: spelling, $0) } }
      lines.swapAt(index, lines.count - 1)
      lines.removeLast()
    }
  }

  /// Appends the lines as they go on the wire.
  package func write(to output: inout [UInt8]) {
    // SAFETY: each line and its CRLF lie within the buffer.
    buffer.withUnsafeBufferPointer { buffer in
      // Lines that are still neighbours in the buffer are copied together.
      var run = 0..<0
      for line in lines {
        if line.start != run.upperBound {
          output.append(contentsOf: Bytes(rebasing: buffer[run]))
          run = line.start..<line.start
        }
        run = run.lowerBound..<line.end + 2
      }
      output.append(contentsOf: Bytes(rebasing: buffer[run]))
    }
  }

  private func value(of line: Line) -> ArraySlice<UInt8> { buffer[(line.colon + 2)..<line.end] }

  @usableFromInline mutating func append(_ known: HeaderName?, spelled name: Bytes, _ value: Bytes) {
    let start = sizeBound
    let colon = start + name.count
    let end = colon + 2 + value.count
    sizeBound = end + 2
    if sizeBound > buffer.count { grow() }
    // SAFETY: the buffer has been grown to hold the whole line.
    buffer.withUnsafeMutableBufferPointer { buffer in
      guard let base = buffer.baseAddress else { return }
      if let source = name.baseAddress { (base + start).initialize(from: source, count: name.count) }
      if let source = value.baseAddress { (base + colon + 2).initialize(from: source, count: value.count) }
      (buffer[colon], buffer[colon + 1]) = (.colon, .space)
      (buffer[end], buffer[end + 1]) = (.carriageReturn, .newline)
    }
    lines.append(Line(known: known, start: start, colon: colon, end: end))
    if let known { names.insert(HeaderNames(known)) }
  }

  private static let blank = [UInt8](repeating: 0, count: 640)

  @inline(never)
  private mutating func grow() {
    while buffer.count < sizeBound { buffer += Self.blank }
    lines.reserveCapacity(16)
  }

  /// For part of a line, which cannot hold an LF.
  private static func isHarmless(_ value: Bytes) -> Bool {
    value.offset(of: 0) == nil && value.offset(of: .carriageReturn) == nil
  }

  /// A space in place of a byte that would end the line or the string early (RFC 9110 §5.5).
  private static func harmless(_ byte: UInt8) -> UInt8 {
    byte == 0 || byte == .carriageReturn || byte == .newline ? .space : byte
  }
}
