import WinnowCore
import WinnowHTTP

/// A path template that has a parameter with a secret's name, such as `/reset/{token}`.
struct SecretPath: Sendable {
  private enum Segment: Equatable {
    case literal([UInt8])
    case parameter(isSecret: Bool)
  }

  private let template: Substring
  private let segments: [Segment]
  private let lastSecret: Int
  /// The last literal before that, if it is sure to be in the client's path and not in the upstream's own.
  fileprivate let anchor: [UInt8]

  /// Nil if the route or operation of this name has no such parameter.
  init?(name: String, secrets: SecretNames, basePath: [[UInt8]]) {
    template = name.drop { $0 != "/" }
    segments = template.prefix { $0 != "?" }.split(separator: "/").filter { $0 != "**" }.map { text in
      let names = text.split(separator: "{", omittingEmptySubsequences: false).dropFirst()
      guard !names.isEmpty else { return .literal(Array(text.percentDecoded.utf8)) }
      return .parameter(isSecret: names.contains { secrets.contains(String($0.prefix { $0 != "}" })) })
    }
    guard let last = segments.lastIndex(of: .parameter(isSecret: true)) else { return nil }
    lastSecret = last
    var literal: [UInt8] = []
    for case .literal(let text) in segments[..<last] { literal = text }
    anchor = basePath.contains { $0.equalsIgnoringCase(literal) } ? [] : literal.lowercased
  }

  /// The indexes of the secret segments. Any method and any base path will do: a preflight or a 404 leaks as much.
  /// - Parameters:
  ///   - path: Decoded segments, of which the first `baseCount` are the upstream's own.
  ///   - contract: The name of the route or operation that the request matched.
  func secrets(in path: [[UInt8]], baseCount: Int, contract: String?) -> [Int] {
    let isAnchored = segments[..<lastSecret].contains { if case .literal = $0 { true } else { false } }
    let compared = isAnchored ? segments[...lastSecret] : segments[...]
    // With no literal before it, the secret could be any segment of any path, so all the template must fit.
    let starts =
      isAnchored
      ? Array(path.indices) : contract?.hasSuffix(template) == true ? [path.count - compared.count] : [baseCount]
    return starts.flatMap { start -> [Int] in
      guard start >= 0, start + compared.count <= path.count,
        isAnchored || template.hasSuffix("*") || start + compared.count == path.count,
        zip(compared, path[start...]).allSatisfy({ segment, text in
          if case .literal(let literal) = segment { literal.equalsIgnoringCase(text) } else { true }
        })
      else { return [] }
      return compared.indices.filter { compared[$0] == .parameter(isSecret: true) }.map { start + $0 }
    }
  }
}

/// A quick test that spares most paths from being split and decoded. A large document has many secret paths, but few
/// words before their secrets.
struct SecretPathAnchors: Sendable {
  private let anchors: [[UInt8]]
  /// A bit for the low six of each anchor's first byte.
  private let initials: UInt64
  private let hasUnanchored: Bool

  init(of paths: [SecretPath]) {
    anchors = Array(Set(paths.map(\.anchor)))
    initials = anchors.compactMap(\.first).reduce(0) { $0 | 1 &<< UInt64($1) }
    hasUnanchored = anchors.contains([])
  }

  func mayMatch(_ path: Bytes) -> Bool {
    guard !anchors.isEmpty else { return false }
    if hasUnanchored || path.offset(of: UInt8(ascii: "%")) != nil { return true }
    for start in path.indices where initials &>> UInt64(path[start].lowercased) & 1 == 1 {
      let rest = path.slice(start, path.count)
      if anchors.contains(where: { $0[0] == rest[0].lowercased && rest.startsIgnoringCase(with: $0) }) { return true }
    }
    return false
  }
}
