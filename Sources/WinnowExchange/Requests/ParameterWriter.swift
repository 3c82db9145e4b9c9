import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Spells a request's parameters as one JSON object, so that the engine can judge them: `{"query":{"limit":5}}`.
///
/// Text becomes a number or a boolean where its schema allows one and it reads as one. Otherwise it stays a string.
struct ParameterWriter: ~Copyable {
  var json = ParameterJSON()
  /// The path parameters that are not spelled in their style, each with what it should begin with.
  var misspelt: [(parameter: RequestParameter, expected: String)] = []
  /// Those of the location in hand.
  private var pairs: [ParameterPair] = []

  mutating func write(_ parameters: [RequestParameter], of request: borrowing RequestHead, preferringText: Bool) {
    json.reset(preferringText: preferringText)
    if !misspelt.isEmpty { misspelt = [] }
    request.target.withBytes { target in
      let (path, query) = target.pathAndQuery
      json.open(.openBrace)
      var start = 0
      while start < parameters.count {
        let location = parameters[start].location
        var end = start + 1
        while end < parameters.count, parameters[end].location == location { end += 1 }
        json.open(location)
        switch location {
        case .path: for index in start..<end { write(parameters[index], inPath: path) }
        case .query:
          write(
            parameters[start..<end], in: query,
            separator: UInt8(ascii: "&"))
        case .header: for index in start..<end { write(parameters[index], in: request.headers) }
        case .cookie:
          request.headers.cookies.withBytes {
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
    if let text = parameter.text(inPath: path) { write(parameter, whole: text) }
  }

  private mutating func write(_ parameter: RequestParameter, in headers: Headers) {
    parameter.name.withBytes { headers.combinedValue(of: $0) }?.withBytes {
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
      pairs.replace(with: text, at: UInt8(ascii: ";"))
      if !write(parameter, amongPairsOf: []) { misspelt.append((parameter, expected)) }
      return
    }
    json.write(parameter, values: values)
  }

  private mutating func write(_ parameters: ArraySlice<RequestParameter>, in text: Bytes, separator: UInt8) {
    pairs.replace(with: text, at: separator)
    for parameter in parameters { write(parameter, amongPairsOf: parameters) }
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
    var values = pairs.filter { $0.isNamed(parameter.name) }.map(\.value)
    var nested = parameter.style == .json ? [] : pairs.compactMap { $0.nested(in: parameter.name) }
    // Many clients write a list as `ids[]=1` or `ids[0]=1`, whatever its style. Any other key is another parameter's.
    if parameter.style != .deepObject, !parameter.kinds.contains(Kinds(.object)) || !values.isEmpty {
      nested.removeAll { !$0.keys[0].allSatisfy(\.isDigit) }
    }
    if parameter.isPlainList, nested.allSatisfy({ $0.keys.count == 1 && $0.keys[0].allSatisfy(\.isDigit) }) {
      (values, nested) = (values + nested.map(\.value), [])
    }
    if !nested.isEmpty {
      json.write(parameter, nested: nested)
    } else if !values.isEmpty {
      json.write(parameter, values: values)
    } else if parameter.explodes, parameter.style != .deepObject, parameter.style != .json,
      parameter.kinds.contains(Kinds(.object))
    {
      // Each member stands in the query under its own name, so an object without any cannot be told from none.
      let declared = Self.memberNames(of: parameter)
      let claimed = all.flatMap { [$0.name] + Self.memberNames(of: $0) }
      func isFurther(_ pair: ParameterPair) -> Bool {
        !claimed.contains(where: pair.isNamed) && !all.contains { pair.nested(in: $0.name) != nil }
      }
      if !declared.isEmpty, pairs.contains(where: isFurther) { json.isAmbiguous = true }
      let takesFurther = declared.isEmpty || json.prefersText
      let members = pairs.filter { declared.contains(where: $0.isNamed) || takesFurther && isFurther($0) }
      guard !members.isEmpty || parameter.isRequired else { return false }
      json.write(parameter, nested: members.map { ([$0.name.percentDecoded(keepingPlus: false)], $0.value) })
    } else {
      return false
    }
    return true
  }

  /// Those that stand among the pairs under their own names.
  private static func memberNames(of parameter: RequestParameter) -> [[UInt8]] {
    guard parameter.explodes, parameter.style == .plain || parameter.style == .matrix else { return [] }
    return parameter.schema?.memberNames.map { Array($0.utf8) } ?? []
  }
}
