import Foundation
import WinnowCore
import WinnowEngine

/// Resolution of references (RFC 3986 §5.2). Foundation's `URL` would rewrite the spaces and braces that real
/// documents have in theirs, and cannot resolve against a `urn:`.
package enum URIReference {
  package static func resolve(_ reference: String, against base: String) -> String {
    var target = Parts(reference)
    if target.scheme.isEmpty {
      let base = Parts(base)
      target.scheme = base.scheme
      if target.authority.isEmpty {
        target.authority = base.authority
        if target.path.isEmpty {
          target.path = base.path
          if target.query.isEmpty { target.query = base.query }
        } else if !target.path.hasPrefix("/") {
          let folder = base.path.lastIndex(of: "/").map { base.path[...$0] }
          target.path = (folder ?? (base.authority.isEmpty ? "" : "/")) + target.path
        }
      }
    }
    return [target.scheme, target.authority, withoutDotSegments(target.path), target.query, target.fragment].joined()
  }

  /// The shortest reference that leads from `base` to `uri`, which is `uri` itself if they are on different hosts.
  package static func relative(_ uri: String, to base: String) -> String {
    let (target, origin) = (Parts(uri), Parts(base))
    guard (target.scheme, target.authority) == (origin.scheme, origin.authority), target.path.hasPrefix("/") else {
      return uri
    }
    let wanted = target.path.split(separator: "/", omittingEmptySubsequences: false)
    let folders = origin.path.split(separator: "/", omittingEmptySubsequences: false).dropLast()
    let shared = zip(wanted.dropLast(), folders).prefix { $0 == $1 }.count
    return (Array(repeating: "..", count: folders.count - shared) + wanted[shared...]).joined(separator: "/")
  }

  /// A URI without its fragment, and the fragment, percent-decoded.
  package static func split(_ uri: String) -> (document: String, fragment: String) {
    guard let hash = uri.utf8.firstIndex(of: UInt8(ascii: "#")) else { return (uri, "") }
    let fragment = String(decoding: uri.utf8[hash...].dropFirst(), as: UTF8.self)
    return (String(uri[..<hash]), fragment.percentDecoded)
  }

  /// For a reference in a fetched document: whoever serves that has no say over which local files are read.
  package static func refuseLocalFile(_ uri: String) throws(Problem) {
    if uri.percentDecoded.hasPrefix("file:") { throw Problem("a document at a URL cannot refer to a local file") }
  }

  /// Each part keeps its delimiters, so an absent one is empty.
  private struct Parts {
    var scheme: Substring = ""
    var authority: Substring = ""
    var path: Substring
    var query: Substring
    var fragment: Substring

    init(_ uri: String) {
      fragment = uri.drop { $0 != "#" }
      path = uri[..<fragment.startIndex]
      query = path.drop { $0 != "?" }
      path = path[..<query.startIndex]
      if let colon = path.firstIndex(of: ":"), !path[..<colon].contains("/") {
        scheme = path[...colon]
        path = path[scheme.endIndex...]
      }
      if path.hasPrefix("//") {
        authority = path[..<(path.dropFirst(2).firstIndex(of: "/") ?? path.endIndex)]
        path = path[authority.endIndex...]
      }
    }
  }

  private static func withoutDotSegments(_ path: Substring) -> Substring {
    let segments = path.split(separator: "/", omittingEmptySubsequences: false)
    var kept: [Substring] = []
    for segment in segments where segment != "." {
      if segment != ".." { kept.append(segment) } else if kept.count > 1 { kept.removeLast() }
    }
    if segments.last == "." || segments.last == ".." { kept.append("") }
    return Substring(kept.joined(separator: "/"))
  }
}
