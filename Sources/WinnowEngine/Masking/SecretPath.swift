import WinnowCore

/// A path template that has a secret parameter, such as `/reset/{token}`.
package struct SecretPath: Sendable, Equatable {
  private enum Segment: Equatable {
    case literal([UInt8])
    case parameter(isSecret: Bool)
  }

  /// In a client's path, this stands in the place of the upstream's base path. Both are decoded segments.
  package var mount: [[UInt8]] = []
  private let basePath: [[UInt8]]
  private let template: Substring
  private let segments: [Segment]
  private let lastSecret: Int
  /// The last literal before that, if it is sure to be in the client's path and not in the upstream's own.
  fileprivate let anchor: [UInt8]

  /// Nil if the route or operation of this name has no such parameter.
  package init?(name: String, basePath: [[UInt8]], isSecret: (String) -> Bool) {
    (template, self.basePath) = (name.drop { $0 != "/" }, basePath)
    segments = template.prefix { $0 != "?" }.split(separator: "/").filter { $0 != "**" }.map { text in
      let names = text.split(separator: "{", omittingEmptySubsequences: false).dropFirst()
      guard !names.isEmpty else { return .literal(Array(text.percentDecoded.utf8)) }
      return .parameter(isSecret: names.contains { isSecret(String($0.prefix { $0 != "}" })) })
    }
    guard let last = segments.lastIndex(of: .parameter(isSecret: true)) else { return nil }
    lastSecret = last
    var literal: [UInt8] = []
    for case .literal(let text) in segments[..<last] { literal = text }
    anchor = basePath.contains { $0.isSpelledLike(literal) } ? [] : literal.map(\.lowercased)
  }

  /// The indexes of the secret segments. Any method and any base path will do: a preflight or a 404 leaks as much.
  /// - Parameter contract: The name of the route or operation that the request matched.
  func secrets(in path: [[UInt8]], contract: String?) -> [Int] {
    // An operation such as `/tokens/mine` beats `/tokens/{token}`.
    guard contract.map({ $0.contains("/") && !$0.contains(where: "{*".contains) }) != true else { return [] }
    let asSent = path.starts(with: mount) ? secrets(inUpstreams: basePath + path.dropFirst(mount.count), contract) : []
    return asSent.filter { $0 >= basePath.count }.map { $0 - basePath.count + mount.count }
      + (!basePath.isEmpty && path.starts(with: basePath) ? secrets(inUpstreams: path, contract) : [])
  }

  private func secrets(inUpstreams path: [[UInt8]], _ contract: String?) -> [Int] {
    let isAnchored = segments[..<lastSecret].contains { if case .literal = $0 { true } else { false } }
    let compared = isAnchored ? segments[...lastSecret] : segments[...]
    // With no literal before it, the secret could be any segment of any path, so all the template must fit.
    let starts =
      isAnchored
      ? Array(path.indices) : contract?.hasSuffix(template) == true ? [path.count - compared.count] : [basePath.count]
    return starts.flatMap { start -> [Int] in
      guard start >= 0, start + compared.count <= path.count,
        isAnchored || template.hasSuffix("*") || start + compared.count == path.count,
        zip(compared, path[start...]).allSatisfy({ segment, text in
          if case .literal(let literal) = segment { literal.isSpelledLike(text) } else { true }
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
    if hasUnanchored { return true }
    for start in path.indices where initials &>> UInt64(path[start].lowercased) & 1 == 1 {
      if anchors.contains(where: { $0.isSpelledLike(path[start...].prefix($0.count)) }) { return true }
    }
    return false
  }
}

extension [UInt8] {
  fileprivate func isSpelledLike(_ other: some Sequence<UInt8>) -> Bool {
    elementsEqual(other) { $0.lowercased == $1.lowercased }
  }
}
