import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// The JSON that a request's parameters stand for, while it is being written.
struct ParameterJSON: ~Copyable {
  private(set) var bytes: [UInt8] = []
  /// Whether `prefersText` would give another reading: a string for a number or a boolean, one item for those that an
  /// encoded separator parts, or an object with the pairs that no parameter claims.
  var isAmbiguous = false
  /// Those that are empty under `allowEmptyValue`. They are left out, but are not missing.
  private(set) var excused: [RequestParameter] = []
  private(set) var prefersText = false
  private var needsComma = false

  mutating func reset(preferringText: Bool) {
    bytes.removeAll(keepingCapacity: bytes.capacity < 1 << 16)
    if !excused.isEmpty { excused = [] }
    (isAmbiguous, prefersText, needsComma) = (false, preferringText, false)
  }

  mutating func open(_ bracket: UInt8) {
    separate()
    bytes.append(bracket)
    needsComma = false
  }

  mutating func open(_ location: RequestParameter.Location) {
    bytes.append(needsComma ? ",\"" : "\"")
    bytes.append(location.member)
    bytes.append("\":{")
    needsComma = false
  }

  mutating func close(_ bracket: UInt8) {
    bytes.append(bracket)
    needsComma = true
  }

  /// - Parameter spelled: With its quotes and its colon.
  private mutating func key(_ spelled: Bytes) {
    separate()
    bytes.append(contentsOf: spelled)
    needsComma = false
  }

  private mutating func separate() {
    if needsComma { bytes.append(.comma) }
    needsComma = true
  }

  private mutating func begin(_ parameter: RequestParameter) { parameter.key.withBytes { key($0) } }

  mutating func write(_ parameter: RequestParameter, scalar text: Bytes) {
    if text.isEmpty, parameter.allowsEmpty { return excused.append(parameter) }
    begin(parameter)
    scalar(text, of: parameter, as: parameter.kinds)
  }

  /// - Parameter values: One for each time that the parameter's name occurs.
  mutating func write(_ parameter: RequestParameter, values: [Bytes]) {
    guard let last = values.last else { return }
    let (kinds, separator) = (parameter.kinds, parameter.separators[0])
    let allowsScalar = !kinds.subtracting([Kinds(.array), Kinds(.object), Kinds(.null)]).isEmpty
    // In a query, an exploded list repeats its name instead of using a separator.
    let repeatsName =
      parameter.explodes
      && (parameter.location == .query || parameter.location == .cookie || parameter.style == .matrix)
    let pieces = repeatsName ? values : values.flatMap { self.pieces(of: $0, at: separator, in: parameter) }
    if parameter.style == .json, parameter.schema != nil,
      let value = try? JSONNode(json: parameter.decoded(last), file: "")
    {
      begin(parameter)
      separate()
      bytes += value.serialized
    } else if parameter.style == .json || allowsScalar && pieces.count <= 1 || last.isEmpty && parameter.allowsEmpty {
      write(parameter, scalar: last)
    } else if kinds.contains(Kinds(.array)) {
      begin(parameter)
      list(repeatsName && values.count == 1 && last.isEmpty ? [] : pieces, of: parameter, schema: nil, depth: 1)
    } else if !repeatsName, let members = Self.members(among: pieces, of: parameter) {
      write(parameter, nested: members.map { ([parameter.decoded($0.name)], $0.value) })
    } else {
      write(parameter, scalar: last)
    }
  }

  /// An object's members are `a=1,b=2` if it is exploded, and otherwise `a,1,b,2`.
  private static func members(among pieces: [Bytes], of parameter: RequestParameter) -> [ParameterPair]? {
    guard parameter.kinds.contains(Kinds(.object)), parameter.style != .deepObject else { return nil }
    guard parameter.explodes else {
      guard pieces.count.isMultiple(of: 2) else { return nil }
      return stride(from: 0, to: pieces.count, by: 2).map { .init(name: pieces[$0], value: pieces[$0 + 1]) }
    }
    let members = pieces.compactMap { piece in
      piece.firstIndex(of: UInt8(ascii: "=")).map {
        ParameterPair(name: piece.slice(0, $0), value: piece.slice($0 + 1, piece.count))
      }
    }
    return members.count == pieces.count ? members : nil
  }

  mutating func write(_ parameter: RequestParameter, nested: [(keys: [[UInt8]], value: Bytes)]) {
    begin(parameter)
    tree(nested.map { ($0.keys[...], $0.value) }, of: parameter, schema: parameter.schema)
  }

  /// Writes what the names with brackets say of one value, as `a[b][0]=1` and `a[c][]=2` do.
  private mutating func tree(
    _ leaves: [(keys: ArraySlice<[UInt8]>, value: Bytes)], of parameter: RequestParameter, schema: SchemaView?
  ) {
    let kinds = schema?.kinds ?? .all
    let branches = leaves.filter { !$0.keys.isEmpty }
    guard !branches.isEmpty || leaves.isEmpty else {
      guard kinds.contains(Kinds(.array)), leaves.count > 1 || !kinds.contains(Kinds(.string)) else {
        return scalar(leaves[leaves.count - 1].value, of: parameter, as: kinds)
      }
      return list(leaves.map(\.value), of: parameter, schema: schema, depth: parameter.separators.count)
    }
    var groups: [(key: [UInt8], leaves: [(keys: ArraySlice<[UInt8]>, value: Bytes)])] = []
    var indexes: [[UInt8]: Int] = [:]
    for leaf in branches {
      let key = leaf.keys[leaf.keys.startIndex]
      if key.isEmpty || indexes[key] == nil {
        indexes[key] = groups.count
        groups.append((key, []))
      }
      groups[indexes[key, default: 0]].leaves.append((leaf.keys.dropFirst(), leaf.value))
    }
    let isList = kinds.contains(Kinds(.array)) && !groups.isEmpty && groups.allSatisfy { $0.key.allSatisfy(\.isDigit) }
    open(isList ? .openBracket : .openBrace)
    for group in groups {
      if !isList { (JSONNode.string(group.key.text).serialized + [.colon]).withBytes { key($0) } }
      tree(group.leaves, of: parameter, schema: isList ? schema?.item : schema?.member(group.key.text))
    }
    close(isList ? .closeBracket : .closeBrace)
  }

  /// - Parameter schema: That of the list, or nil if it is the parameter's own.
  private mutating func list(_ items: [Bytes], of parameter: RequestParameter, schema: SchemaView?, depth: Int) {
    let kinds = schema?.item.kinds ?? parameter.itemKinds
    open(.openBracket)
    for item in items {
      if kinds == Kinds(.array), depth < parameter.separators.count {
        let inner = pieces(of: item, at: parameter.separators[depth], in: parameter)
        list(inner, of: parameter, schema: (schema ?? parameter.schema)?.item, depth: depth + 1)
      } else {
        scalar(item, of: parameter, as: kinds)
      }
    }
    close(.closeBracket)
  }

  /// Many clients encode the separators too, so encoded ones count where there is no plain one.
  private mutating func pieces(of text: Bytes, at separator: UInt8, in parameter: RequestParameter) -> [Bytes] {
    let takesEncoded = parameter.isPercentEncoded && !prefersText && !text.contains(separator)
    var pieces: [Bytes] = []
    var (start, index) = (0, 0)
    while index < text.count {
      let isPlain = text[index] == separator || separator == .space && text[index] == .plus
      let width = isPlain ? 1 : takesEncoded && text.escapedByte(at: index) == separator ? 3 : 0
      if width > 0 {
        if !isPlain { isAmbiguous = true }
        pieces.append(text.slice(start, index))
        start = index + width
      }
      index += max(width, 1)
    }
    if !text.isEmpty { pieces.append(text.slice(start, text.count)) }
    return parameter.location == .header ? pieces.map { Bytes(rebasing: $0.trimmed) } : pieces
  }

  private mutating func scalar(_ text: Bytes, of parameter: RequestParameter, as kinds: Kinds) {
    separate()
    guard text.isEncoded else { return scalar(text, as: kinds) }
    parameter.decoded(text).withBytes { scalar($0, as: kinds) }
  }

  private mutating func scalar(_ text: Bytes, as kinds: Kinds) {
    let allowsText = kinds.contains(Kinds(.string))
    if !allowsText || !prefersText, kinds != Kinds(.string), appendLiteral(text, as: kinds) {
      if allowsText { isAmbiguous = true }
    } else if text.allSatisfy({ $0 &- .space < 0x5F && $0 != .quote && $0 != .backslash }) {
      bytes.append(.quote)
      bytes.append(contentsOf: text)
      bytes.append(.quote)
    } else {
      bytes.appendJSON(text.text)
    }
  }

  /// Says whether the text reads as a number, a boolean or null, of a kind that is allowed.
  private mutating func appendLiteral(_ text: Bytes, as kinds: Kinds) -> Bool {
    if !kinds.isDisjoint(with: [Kinds(.integer), Kinds(.decimal)]), let digits = text.magnitudeAsJSON {
      if text[0] == .minus { bytes.append(.minus) }
      bytes.append(contentsOf: digits)
    } else if kinds.contains(Kinds(.boolean)), text.equalsIgnoringCase("true") || text.equalsIgnoringCase("false") {
      bytes.append(text.count == 4 ? "true" : "false")
    } else if kinds.contains(Kinds(.boolean)), text.equals("1") || text.equals("0") {
      bytes.append(text.equals("1") ? "true" : "false")
    } else if kinds.contains(Kinds(.null)), text.isEmpty {
      bytes.append("null")
    } else {
      return false
    }
    return true
  }
}
