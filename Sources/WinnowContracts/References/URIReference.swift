import WinnowCore
import WinnowEngine

/// Resolution of references (RFC 3986 §5.2). Foundation's `URL` cannot resolve against a `urn:`.
package enum URIReference {
  package static func resolve(_ reference: String, against base: String) -> String {
    var target = URLParts(reference)
    if target.scheme.isEmpty {
      let base = URLParts(base)
      target.scheme = base.scheme
      if target.authority.isEmpty {
        target.authority = base.authority
        if target.path.isEmpty {
          target.path = base.path
          if target.query.isEmpty { target.query = base.query }
        } else if target.path.first != .slash {
          let folder = base.path.lastIndex(of: .slash).map { base.path[...$0] }
          target.path = (folder ?? (base.authority.isEmpty ? [] : [.slash])) + target.path
        }
      }
    }
    return [target.scheme, target.authority, withoutDotSegments(target.path), target.query, target.fragment].flatMap(
      \.self
    ).text
  }

  /// The shortest reference that leads from `base` to `uri`, which is `uri` itself if they are on different hosts.
  package static func relative(_ uri: String, to base: String) -> String {
    let (target, origin) = (URLParts(uri), URLParts(base))
    guard (target.scheme, target.authority) == (origin.scheme, origin.authority), target.path.first == .slash else {
      return uri
    }
    let wanted = target.path.text.split(separator: "/", omittingEmptySubsequences: false)
    let folders = origin.path.text.split(separator: "/", omittingEmptySubsequences: false).dropLast()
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

  private static func withoutDotSegments(_ path: URLParts.Text) -> URLParts.Text {
    let segments = path.text.split(separator: "/", omittingEmptySubsequences: false)
    var kept: [Substring] = []
    for segment in segments where segment != "." {
      if segment != ".." { kept.append(segment) } else if kept.count > 1 { kept.removeLast() }
    }
    if segments.last == "." || segments.last == ".." { kept.append("") }
    return ArraySlice(kept.joined(separator: "/").utf8)
  }
}
