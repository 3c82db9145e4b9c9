import WinnowCore

/// A path template that has a secret parameter, such as `/reset/{token}`. All segments here are decoded and in lower case.
package struct SecretPath: Sendable, Equatable {
  /// In a client's path, this stands in the place of the upstream's base path.
  package var mount: [String] = []
  private let basePath: [String]
  private let template: Substring
  /// Nil for a parameter.
  private let literals: [String?]
  private let secrets: [Int]
  /// The last literal before the last secret.
  private let anchor: String?

  /// Nil if the route or operation of this name has no such parameter.
  package init?(name: String, basePath: [String], isSecret: (String) -> Bool) {
    (template, self.basePath) = (name.drop { $0 != "/" }, basePath)
    let segments = template.prefix { $0 != "?" }.split(separator: "/").filter { $0 != "**" }
    let names = segments.map { $0.split(separator: "{", omittingEmptySubsequences: false).dropFirst() }
    secrets = names.indices.filter { names[$0].contains { isSecret(String($0.prefix { $0 != "}" })) } }
    guard let last = secrets.last else { return nil }
    literals = segments.map { $0.contains("{") ? nil : $0.percentDecoded.lowercased() }
    anchor = literals[..<last].compactMap(\.self).last
  }

  /// What a client's path must hold if it is to match.
  var clue: [UInt8] { Array((anchor.flatMap { basePath.contains($0) ? nil : $0 } ?? "").utf8) }

  /// The indexes of the secret segments. Any method and any base path will do: a preflight or a 404 leaks as much.
  /// - Parameter contract: The name of the route or operation that the request matched.
  func secrets(in path: [String], contract: String?) -> [Int] {
    // An operation such as `/tokens/mine` beats `/tokens/{token}`.
    guard contract.map({ $0.contains("/") && !$0.contains(where: "{*".contains) }) != true else { return [] }
    let asSent = path.starts(with: mount) ? secrets(inUpstreams: basePath + path.dropFirst(mount.count), contract) : []
    return asSent.filter { $0 >= basePath.count }.map { $0 - basePath.count + mount.count }
      + (!basePath.isEmpty && path.starts(with: basePath) ? secrets(inUpstreams: path, contract) : [])
  }

  private func secrets(inUpstreams path: [String], _ contract: String?) -> [Int] {
    // With no literal before it, the secret could be any segment of any path, so all the template must fit.
    let compared = anchor == nil ? literals[...] : literals[...(secrets.last ?? 0)]
    let only = contract?.hasSuffix(template) == true ? path.count - compared.count : basePath.count
    return path.indices.dropLast(compared.count - 1).filter { start in
      (anchor != nil || start == only && (template.hasSuffix("*") || start + compared.count == path.count))
        && zip(compared, path[start...]).allSatisfy { $0 == nil || $0 == $1 }
    }
    .flatMap { start in secrets.map { start + $0 } }
  }
}
