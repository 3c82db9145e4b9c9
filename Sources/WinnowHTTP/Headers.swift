/// Header fields in their order, spelled as they came. They are ranges of one buffer, so reading makes no `String`.
public struct Headers: Sendable {
  /// Offsets of a line of the form `Name: value`, which the buffer follows with CRLF.
  private struct Line {
    let known: HeaderName?
    let start: Int
    let colon: Int
    let end: Int
  }

  public struct Field {
    public let known: HeaderName?
    public let name: ArraySlice<UInt8>
    public let value: ArraySlice<UInt8>
  }

  private var buffer: [UInt8] = []
  private var lines: [Line] = []
  /// The known names that are present.
  public private(set) var names: HeaderNames = []

  public init() {}

  public init(_ fields: KeyValuePairs<String, String>) {
    for (name, value) in fields { add(name, value) }
  }

  public mutating func reserveCapacity(bytes: Int, fields: Int) {
    buffer.reserveCapacity(bytes)
    lines.reserveCapacity(fields)
  }

  /// No less than `write(to:)` appends.
  public var sizeBound: Int { buffer.count }

  public func contains(_ name: HeaderName) -> Bool { names.contains(HeaderNames(name)) }

  /// The first value.
  public subscript(name: HeaderName) -> ArraySlice<UInt8>? {
    guard contains(name) else { return nil }
    return lines.first { $0.known == name }.map(value)
  }

  /// The first value of any name, as text.
  public subscript(name: String) -> String? {
    fields.first { $0.name.equalsIgnoringCase(name.utf8) }?.value.text
  }

  public var fields: [Field] {
    lines.map { Field(known: $0.known, name: buffer[$0.start..<$0.colon], value: value(of: $0)) }
  }

  public func values(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    contains(name) ? lines.compactMap { $0.known == name ? value(of: $0) : nil } : []
  }

  public func count(of name: HeaderName) -> Int { contains(name) ? lines.count { $0.known == name } : 0 }

  /// The members of a comma-separated list of tokens, over all of its lines.
  public func list(_ name: HeaderName) -> [ArraySlice<UInt8>] {
    values(name).flatMap { $0.split(separator: UInt8(ascii: ",")) }.map(\.trimmed).filter { !$0.isEmpty }
  }

  /// Whether a list holds a token, in any case.
  public func contains(_ name: HeaderName, token: StaticString) -> Bool {
    guard let first = self[name] else { return false }
    if count(of: name) == 1, !first.contains(UInt8(ascii: ",")) { return first.equalsIgnoringCase(token) }
    return list(name).contains { $0.equalsIgnoringCase(token) }
  }

  /// The caller vouches that the value holds no line break.
  public mutating func add(_ name: HeaderName, _ value: some Collection<UInt8>) {
    append(name, spelled: name.spelling.bytes, value)
  }

  public mutating func add(_ name: HeaderName, _ value: String) { add(name, value.utf8.map(Self.harmless)) }

  public mutating func add(_ name: String, _ value: String) {
    Array(name.utf8).withUnsafeBufferPointer { append(HeaderName($0), spelled: $0, value.utf8.map(Self.harmless)) }
  }

  public mutating func add(_ field: Field) {
    field.name.withUnsafeBufferPointer { append(field.known, spelled: $0, field.value) }
  }

  /// Adds a `Name: value` line that has lost its line end. Returns false, adding nothing, if it is malformed.
  ///
  /// A response may have spaces before the colon, which a proxy removes (RFC 9112 §5.1).
  public mutating func add(line: Bytes, isResponse: Bool = false) -> Bool {
    var colon = 0
    while colon < line.count, line[colon].isToken { colon += 1 }
    let name = Bytes(rebasing: line[..<colon])
    while isResponse, colon < line.count, line[colon].isBlank { colon += 1 }
    guard !name.isEmpty, colon < line.count, line[colon] == UInt8(ascii: ":") else { return false }
    let value = Bytes(rebasing: line[(colon + 1)...].trimmed)
    guard value.allSatisfy({ $0 == Self.harmless($0) }) else { return false }
    append(HeaderName(name), spelled: name, value)
    return true
  }

  /// Joins an obsolete continuation line to the field before it. Returns false if it is malformed.
  public mutating func unfold(_ continuation: Bytes) -> Bool {
    guard continuation.allSatisfy({ $0 == Self.harmless($0) }), let last = lines.popLast() else { return false }
    buffer.removeLast(buffer.count - last.end)
    if last.end > last.colon + 2 { buffer.append(" ") }
    buffer += continuation.trimmed
    lines.append(Line(known: last.known, start: last.start, colon: last.colon, end: buffer.count))
    buffer.append("\r\n")
    return true
  }

  public mutating func set(_ name: HeaderName, _ value: some Collection<UInt8>) {
    remove(name)
    add(name, value)
  }

  public mutating func set(_ name: HeaderName, _ value: String) {
    remove(name)
    add(name, value)
  }

  public mutating func remove(_ name: HeaderName) { remove(HeaderNames(name)) }

  public mutating func remove(_ unwanted: HeaderNames) {
    guard !names.isDisjoint(with: unwanted) else { return }
    lines.removeAll { $0.known.map { unwanted.contains(HeaderNames($0)) } ?? false }
    names.subtract(unwanted)
  }

  /// Removes fields by their names in lower case.
  public mutating func remove(spelled unwanted: Set<[UInt8]>) {
    lines.removeAll { [buffer] in unwanted.contains(buffer[$0.start..<$0.colon].lowercased) }
    names = lines.compactMap(\.known).reduce([]) { $0.union(HeaderNames($1)) }
  }

  /// Replaces each value of a name where it stands. A nil result leaves that value alone.
  public mutating func rewrite(_ name: HeaderName, with transform: (ArraySlice<UInt8>) -> [UInt8]?) {
    guard contains(name) else { return }
    for index in lines.indices where lines[index].known == name {
      guard let replacement = transform(value(of: lines[index])) else { continue }
      let spelling = Array(buffer[lines[index].start..<lines[index].colon])
      spelling.withUnsafeBufferPointer { append(name, spelled: $0, replacement) }
      lines.swapAt(index, lines.count - 1)
      lines.removeLast()
    }
  }

  /// Appends the lines as they go on the wire.
  public func write(to output: inout [UInt8]) {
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

  private mutating func append(_ known: HeaderName?, spelled name: Bytes, _ value: some Collection<UInt8>) {
    let start = buffer.count
    buffer.append(contentsOf: name)
    buffer.append(": ")
    buffer.append(contentsOf: value)
    lines.append(Line(known: known, start: start, colon: start + name.count, end: buffer.count))
    buffer.append("\r\n")
    if let known { names.insert(HeaderNames(known)) }
  }

  /// A space in place of a byte that would end the line or the string early (RFC 9110 §5.5).
  private static func harmless(_ byte: UInt8) -> UInt8 {
    byte == 0 || byte == .carriageReturn || byte == .lineFeed ? UInt8(ascii: " ") : byte
  }
}
