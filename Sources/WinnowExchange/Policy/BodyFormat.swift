import WinnowCore
import WinnowHTTP

/// What a `Content-Type` says about whether the body is JSON.
package enum BodyFormat {
  case json
  /// No type, or one that servers send when they were given none. It may be JSON.
  case vague
  /// Events, lines, frames or parts, which may never end.
  case stream
  case other

  private static let vagueTypes: [StaticString] = ["", "text/plain", "text/html", "application/octet-stream"]

  package init(contentType: ArraySlice<UInt8>) {
    self = contentType.isJSONMediaType ? .json : Self(notJSON: contentType)
  }

  private init(notJSON contentType: ArraySlice<UInt8>) {
    let type = contentType.mediaTypeEssence
    if Self.vagueTypes.contains(where: type.equalsIgnoringCase) {
      self = .vague
    } else if type.startsIgnoringCase(with: "multipart/".utf8) || type.isFramedMediaType
      || StreamFormat(mediaType: type) != nil
    {
      self = .stream
    } else {
      self = .other
    }
  }
}

/// A body's `Content-Encoding`.
package enum ContentCoding {
  case identity, gzip, unknown

  package init(_ headers: borrowing Headers) {
    var coding = Self.identity
    headers.forEachMember(of: .contentEncoding) { name in
      if !name.equalsIgnoringCase("identity") { coding = coding == .identity && Gzip.isName(name) ? .gzip : .unknown }
    }
    self = coding
  }
}
