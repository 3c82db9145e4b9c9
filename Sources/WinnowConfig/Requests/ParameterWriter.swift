import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Spells a request's parameters as one JSON object, so that the engine can judge them: `{"query":{"limit":5}}`.
///
/// Text becomes a number or a boolean where its schema allows one and it reads as one. Otherwise it stays a string.
struct ParameterWriter: ~Copyable {
  /// Both are still percent-encoded.
  struct Pair {
    let name: Bytes
    let value: Bytes
  }

  var json = ParameterJSON()
  /// The path parameters that are not spelled in their style, each with what it should begin with.
  var misspelt: [(parameter: RequestParameter, expected: String)] = []
  /// Those of the location in hand.
  private var pairs: [Pair] = []

  mutating func write(_ parameters: [RequestParameter], of request: borrowing RequestHead, preferringText: Bool) {
    json.reset(preferringText: preferringText)
    if !misspelt.isEmpty { misspelt = [] }
    request.target.withUnsafeBufferPointer { target in
      let pathEnd = target.firstIndex(of: UInt8(ascii: "?")) ?? target.count
      json.open(.openBrace)
      var start = 0
      while start < parameters.count {
        let location = parameters[start].location
        var end = start + 1
        while end < parameters.count, parameters[end].location == location { end += 1 }
        json.open(location)
        switch location {
        case .path: for index in start..<end { write(parameters[index], inPath: target.slice(0, pathEnd)) }
        case .query:
          write(
            parameters[start..<end], in: target.slice(min(pathEnd + 1, target.count), target.count),
            separator: UInt8(ascii: "&"))
        case .header: for index in start..<end { write(parameters[index], in: request.headers) }
        case .cookie:
          let cookies = request.headers.combinedValue(
            of: ("cookie" as StaticString).bytes, separator: UInt8(ascii: ";"))
          (cookies ?? []).withUnsafeBufferPointer {
            write(parameters[start..<end], in: $0, separator: UInt8(ascii: ";"))
          }
        }
        json.close(.closeBrace)
        start = end
      }
      json.close(.closeBrace)
    }
  }

  private mutating func write(_ parameter: RequestParameter, inPath path: Bytes) {
    guard let place = parameter.place, var text = Self.segment(of: path, fromEnd: place.fromEnd) else { return }
    if !place.keepsSemicolon { text = text.slice(0, text.firstIndex(of: UInt8(ascii: ";")) ?? text.count) }
    guard let value = place.segment.value(ofParameter: place.index, in: text) else { return }
    write(parameter, whole: value)
  }

  private static func segment(of path: Bytes, fromEnd: Int) -> Bytes? {
    var (start, end) = (path.count, path.count)
    for _ in 0...fromEnd {
      end = start
      while end > 0, path[end - 1] == .slash { end -= 1 }
      start = end
      while start > 0, path[start - 1] != .slash { start -= 1 }
    }
    return start < end ? path.slice(start, end) : nil
  }

  private mutating func write(_ parameter: RequestParameter, in headers: Headers) {
    parameter.name.withUnsafeBufferPointer { headers.combinedValue(of: $0) }?.withUnsafeBufferPointer {
      write(parameter, whole: $0)
    }
  }

  /// For a parameter that has a text to itself, as in a path or a header.
  private mutating func write(_ parameter: RequestParameter, whole text: Bytes) {
    if parameter.isPlainScalar { return json.write(parameter, scalar: text) }
    var values = [text]
    switch parameter.style {
    case .plain, .json, .deepObject: break
    case .label:
      guard text.first == .period else { return misspelt.append((parameter, "a full stop")) }
      values = [text.slice(1, text.count)]
    case .matrix:
      let expected = ";\(parameter.name.text)="
      guard text.first == UInt8(ascii: ";") else { return misspelt.append((parameter, expected)) }
      split(text, at: UInt8(ascii: ";"))
      if !write(parameter, amongPairsOf: []) { misspelt.append((parameter, expected)) }
      return
    }
    json.write(parameter, values: values)
  }

  private mutating func write(_ parameters: ArraySlice<RequestParameter>, in text: Bytes, separator: UInt8) {
    split(text, at: separator)
    for parameter in parameters { write(parameter, amongPairsOf: parameters) }
  }

  private mutating func split(_ text: Bytes, at separator: UInt8) {
    pairs.removeAll(keepingCapacity: true)
    var start = 0
    while start < text.count {
      var (equals, end) = (-1, start)
      while end < text.count, text[end] != separator {
        if equals < 0, text[end] == UInt8(ascii: "=") { equals = end }
        end &+= 1
      }
      while start < end, text[start].isBlank { start &+= 1 }
      if start < end {
        pairs.append(
          Pair(
            name: text.slice(start, equals < 0 ? end : equals), value: text.slice(equals < 0 ? end : equals + 1, end)))
      }
      start = end + 1
    }
  }

  /// Says whether the parameter was there.
  /// - Parameter all: The parameters that share the pairs.
  @discardableResult
  private mutating func write(_ parameter: RequestParameter, amongPairsOf all: ArraySlice<RequestParameter>) -> Bool {
    if parameter.isPlainScalar {
      // Where it is repeated, servers differ. Most take the last.
      guard let pair = pairs.last(where: { $0.isNamed(parameter.name) }) else { return false }
      json.write(parameter, scalar: pair.value)
      return true
    }
    let values = pairs.filter { $0.isNamed(parameter.name) }.map(\.value)
    if parameter.style == .deepObject, case let nested = pairs.compactMap({ $0.nested(in: parameter.name) }),
      !nested.isEmpty
    {
      json.write(parameter, nested: nested)
    } else if !values.isEmpty {
      json.write(parameter, values: values)
    } else if parameter.explodes, parameter.style != .deepObject, parameter.style != .json,
      parameter.kinds.contains(Kinds(.object))
    {
      // Each member stands in the query under its own name, so an object without any cannot be told from none.
      let declared = parameter.schema?.memberNames.map { Array($0.utf8) } ?? []
      let members = pairs.filter { pair in
        declared.isEmpty ? !all.contains { pair.isNamed($0.name) } : declared.contains(where: pair.isNamed)
      }
      guard !members.isEmpty || parameter.isRequired else { return false }
      json.write(parameter, nested: members.map { ([$0.name.percentDecoded(keepingPlus: false)], $0.value) })
    } else {
      return false
    }
    return true
  }
}

extension ParameterWriter.Pair {
  fileprivate func isNamed(_ wanted: [UInt8]) -> Bool {
    guard name.count >= wanted.count else { return false }
    if wanted.withUnsafeBufferPointer(name.equals) { return true }
    return name.contains { $0 == UInt8(ascii: "%") || $0 == .plus } && name.percentDecoded(keepingPlus: false) == wanted
  }

  /// The keys of a name such as `filter[size][max]`, with the value.
  fileprivate func nested(in parent: [UInt8]) -> (keys: [[UInt8]], value: Bytes)? {
    let whole = name.percentDecoded(keepingPlus: false)
    guard whole.starts(with: parent + [.openBracket]), whole.last == .closeBracket else { return nil }
    let keys = whole.dropFirst(parent.count + 1).split(separator: .openBracket, omittingEmptySubsequences: false)
    return (keys.prefix(8).map { Array($0.dropLast()) }, value)
  }
}
