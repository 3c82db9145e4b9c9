import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Passes the usual parameters where they stand, in a small part of the time that the engine takes for them.
///
/// It decides nothing by itself: a request that it does not pass is judged in full.
struct ParameterQuickCheck: ~Copyable {
  private var pairs: [ParameterPair] = []
  private var matcher = PatternMatcher()

  mutating func passes(_ parameters: [RequestParameter], of request: borrowing RequestHead) -> Bool {
    request.target.withBytes { target in
      let (path, query) = target.pathAndQuery
      pairs.replace(with: query, at: UInt8(ascii: "&"))
      for parameter in parameters {
        let isFine =
          switch parameter.location {
          case .path: passes(parameter, whole: parameter.text(inPath: path))
          case .query: passesAmongPairs(parameter)
          case .header: passes(parameter, in: request.headers)
          case .cookie: passes(parameter, inCookies: request.headers.cookies)
          }
        guard isFine else { return false }
      }
      return true
    }
  }

  private mutating func passes(_ parameter: RequestParameter, in headers: borrowing Headers) -> Bool {
    guard let value = parameter.name.withBytes({ headers.combinedValue(of: $0) }) else {
      return !parameter.isRequired
    }
    return value.withBytes { passes(parameter, whole: $0) }
  }

  /// Cookies come last, so the query's pairs are no longer needed.
  private mutating func passes(_ parameter: RequestParameter, inCookies cookies: ArraySlice<UInt8>) -> Bool {
    cookies.withBytes { text in
      pairs.replace(with: text, at: UInt8(ascii: ";"))
      return passesAmongPairs(parameter)
    }
  }

  private mutating func passes(_ parameter: RequestParameter, whole text: Bytes?) -> Bool {
    guard let text else { return true }
    return parameter.isPlainScalar && passes(parameter, scalar: text)
  }

  private mutating func passesAmongPairs(_ parameter: RequestParameter) -> Bool {
    guard parameter.isPlainScalar || parameter.isPlainList else { return pairs.isEmpty && !parameter.isRequired }
    if parameter.isPlainList, pairs.contains(where: { $0.nested(in: parameter.name) != nil }) { return false }
    var isPresent = false
    for index in pairs.indices where pairs[index].isNamed(parameter.name) {
      isPresent = true
      let text = pairs[index].value
      guard parameter.isPlainList, !parameter.explodes else {
        if passes(parameter, scalar: text) { continue }
        return false
      }
      guard !text.isEncoded else { return false }
      for item in text.split(separator: parameter.separators[0], omittingEmptySubsequences: false) {
        guard passes(parameter, scalar: Bytes(rebasing: item)) else { return false }
      }
    }
    return isPresent || !parameter.isRequired
  }

  private mutating func passes(_ parameter: RequestParameter, scalar text: Bytes) -> Bool {
    guard let check = parameter.quickCheck else { return true }
    guard text.isEncoded else { return !text.isEmpty && check.passes(text, &matcher) }
    return parameter.decoded(text).withBytes { check.passes($0, &matcher) }
  }
}
