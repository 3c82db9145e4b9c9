import WinnowCore

/// Header fields in their order, spelled as they came. They are ranges of one buffer, so reading makes no `String`.
@usableFromInline package struct Headers: Sendable {
  package struct Field {
    package let known: HeaderName?
    package let name: ArraySlice<UInt8>
    package let value: ArraySlice<UInt8>
  }

  private var lines = HeaderLines()
  /// The known names that are present.
  @usableFromInline package private(set) var names: HeaderNames = []

  package init() {}

  /// No less than `write(to:)` appends.
  package var sizeBound: Int { lines.textCount }

  package init(_ fields: KeyValuePairs<String, String>) {
    for (name, value) in fields { add(name, value) }
  }

  @inlinable package func contains(_ name: HeaderName) -> Bool { names.contains(HeaderNames(name)) }

  func contains(_ name: HeaderName, where matches: (ArraySlice<UInt8>) -> Bool) -> Bool {
    contains(name) && lines.contains { $0.known == name && matches(lines.value(of: $0)) }
  }

  /// The first value.
  @inlinable package subscript(name: HeaderName) -> ArraySlice<UInt8>? { contains(name) ? firstValue(name) : nil }

  @usableFromInline func firstValue(_ name: HeaderName) -> ArraySlice<UInt8>? {
    for index in lines.indices where lines[index].known == name { return lines.value(of: lines[index]) }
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
      guard lines.withText({ $0.slice(line.start, line.colon).equalsIgnoringCase(name) }) else { continue }
      if combined == nil {
        combined = lines.value(of: line)
      } else {
        combined?.append(contentsOf: [separator] + lines.value(of: line))
      }
    }
    return combined
  }

  /// Whether a header's name says that it vouches for the body's bytes, as `X-Amz-Checksum-Crc32` does.
  package var vouchForBody: Bool {
    !names.isDisjoint(with: .proofs)
      || lines.withText { text in
        lines.indices.contains { lines[$0].known == nil && text.slice(lines[$0].start, lines[$0].colon).namesProof }
      }
  }

  package var fields: [Field] {
    lines.map { Field(known: $0.known, name: lines.name(of: $0), value: lines.value(of: $0)) }
  }

  package func values(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    contains(name) ? lines.compactMap { $0.known == name ? lines.value(of: $0) : nil } : []
  }

  package func count(of name: HeaderName) -> Int {
    contains(name) ? lines.indices.count { lines[$0].known == name } : 0
  }

  /// Lends each member of a comma-separated list of tokens, over all of its lines.
  package func forEachMember(of name: HeaderName, _ visit: (Bytes) -> Void) {
    guard contains(name) else { return }
    lines.withText { text in
      for index in lines.indices where lines[index].known == name {
        var rest = text.slice(lines[index].colon + 2, lines[index].end)
        while !rest.isEmpty {
          let member = Bytes(rebasing: rest.take { $0 != .comma }.trimmed)
          if !member.isEmpty { visit(member) }
          _ = rest.take(1)
        }
      }
    }
  }

  /// Copies of those members.
  package func list(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    var members: [ArraySlice<UInt8>] = []
    forEachMember(of: name) { members.append(ArraySlice($0)) }
    return members
  }

  /// Whether a list holds a token, in any case.
  package func contains(_ name: HeaderName, token: StaticString) -> Bool {
    var isFound = false
    forEachMember(of: name) { isFound = isFound || $0.equalsIgnoringCase(token) }
    return isFound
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
    guard Self.isHarmless(continuation), let last = lines.last, lines.value(of: last).count < 32 << 10,
      last.known?.framesBody != true
    else { return false }
    let joined = (Array(lines.value(of: last)) + [.space] + continuation.trimmed).trimmed
    let name = Array(lines.name(of: last))
    lines.removeLast()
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
    lines.removeAll { [lines] in unwanted.contains(lines.name(of: $0).lowercased) }
    names = lines.compactMap(\.known).reduce([]) { $0.union(HeaderNames($1)) }
  }

  /// Replaces each value of a name where it stands. A nil result leaves that value alone.
  package mutating func rewrite(_ name: HeaderName, with transform: (ArraySlice<UInt8>) -> [UInt8]?) {
    guard contains(name) else { return }
    for index in lines.indices where lines[index].known == name {
      guard let replacement = transform(lines.value(of: lines[index])) else { continue }
      let spelling = Array(lines.name(of: lines[index]))
      spelling.withBytes { spelling in replacement.withBytes { append(name, spelled: spelling, $0) } }
      lines.swapAt(index, lines.count - 1)
      lines.removeLast()
    }
  }

  /// Appends the lines as they go on the wire.
  package func write(to output: inout [UInt8]) {
    lines.withText { text in
      // Lines that are still neighbours in the text are copied together.
      var run = 0..<0
      for index in lines.indices {
        let line = lines[index]
        if line.start != run.upperBound {
          output.append(contentsOf: text.slice(run.lowerBound, run.upperBound))
          run = line.start..<line.start
        }
        run = run.lowerBound..<line.end + 2
      }
      output.append(contentsOf: text.slice(run.lowerBound, run.upperBound))
    }
  }

  @usableFromInline mutating func append(_ known: HeaderName?, spelled name: Bytes, _ value: Bytes) {
    lines.append(known, spelled: name, value)
    if let known { names.insert(HeaderNames(known)) }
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

extension HeaderNames {
  package static let proofs = HeaderNames(
    names: .contentDigest, .reprDigest, .digest, .contentMD5, .signature, .signatureInput)
}

extension Bytes {
  fileprivate var namesProof: Bool {
    indices.contains { start in
      func holds(_ word: StaticString) -> Bool {
        start &+ word.utf8CodeUnitCount <= count
          && slice(start, start &+ word.utf8CodeUnitCount).equalsIgnoringCase(word)
      }
      return switch self[start] | 0x20 {
      case UInt8(ascii: "c"): holds("checksum")
      case UInt8(ascii: "d"): holds("digest")
      case UInt8(ascii: "m"): holds("md5")
      case UInt8(ascii: "s"): holds("signature")
      default: false
      }
    }
  }
}
