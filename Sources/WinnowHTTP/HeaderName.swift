import WinnowCore

/// The header names that have a rule somewhere. A name is recognised once, so that later tests are a bit mask.
///
/// `HeaderNames` has a bit for every raw value that the compiler accepts here, so no two names can ever share one.
@usableFromInline package enum HeaderName: Int8, CaseIterable, Sendable, BitwiseCopyable {
  case accept, acceptEncoding, acceptRanges, accessControlAllowOrigin, accessControlExposeHeaders, allow, altSvc
  case authorization, cacheControl, connection, contentDigest, contentDisposition, contentEncoding, contentLength
  case contentLocation, contentMD5, contentRange, contentType, date, digest, etag, expect, expires, host, ifMatch
  case ifModifiedSince, ifNoneMatch, ifRange, ifUnmodifiedSince, keepAlive, lastModified, link, location, maxForwards
  case origin, referer, proxyAuthenticate, proxyAuthorization, proxyConnection, proxyStatus, range, reprDigest
  case retryAfter, setCookie, signature, signatureInput, strictTransportSecurity, te, trailer, transferEncoding
  case upgrade, vary, via, xForwardedFor, xForwardedHost, xForwardedProto, xValidationMode, xValidationReport
  case xValidationVary

  @inlinable package var spelling: StaticString {
    switch self {
    case .accept: "Accept"
    case .acceptEncoding: "Accept-Encoding"
    case .acceptRanges: "Accept-Ranges"
    case .accessControlAllowOrigin: "Access-Control-Allow-Origin"
    case .accessControlExposeHeaders: "Access-Control-Expose-Headers"
    case .allow: "Allow"
    case .altSvc: "Alt-Svc"
    case .authorization: "Authorization"
    case .cacheControl: "Cache-Control"
    case .connection: "Connection"
    case .contentDigest: "Content-Digest"
    case .contentDisposition: "Content-Disposition"
    case .contentEncoding: "Content-Encoding"
    case .contentLength: "Content-Length"
    case .contentLocation: "Content-Location"
    case .contentMD5: "Content-MD5"
    case .contentRange: "Content-Range"
    case .contentType: "Content-Type"
    case .date: "Date"
    case .digest: "Digest"
    case .etag: "ETag"
    case .expect: "Expect"
    case .expires: "Expires"
    case .host: "Host"
    case .ifMatch: "If-Match"
    case .ifModifiedSince: "If-Modified-Since"
    case .ifNoneMatch: "If-None-Match"
    case .ifRange: "If-Range"
    case .ifUnmodifiedSince: "If-Unmodified-Since"
    case .keepAlive: "Keep-Alive"
    case .lastModified: "Last-Modified"
    case .link: "Link"
    case .location: "Location"
    case .maxForwards: "Max-Forwards"
    case .origin: "Origin"
    case .referer: "Referer"
    case .proxyAuthenticate: "Proxy-Authenticate"
    case .proxyAuthorization: "Proxy-Authorization"
    case .proxyConnection: "Proxy-Connection"
    case .proxyStatus: "Proxy-Status"
    case .range: "Range"
    case .reprDigest: "Repr-Digest"
    case .retryAfter: "Retry-After"
    case .setCookie: "Set-Cookie"
    case .signature: "Signature"
    case .signatureInput: "Signature-Input"
    case .strictTransportSecurity: "Strict-Transport-Security"
    case .te: "TE"
    case .trailer: "Trailer"
    case .transferEncoding: "Transfer-Encoding"
    case .upgrade: "Upgrade"
    case .vary: "Vary"
    case .via: "Via"
    case .xForwardedFor: "X-Forwarded-For"
    case .xForwardedHost: "X-Forwarded-Host"
    case .xForwardedProto: "X-Forwarded-Proto"
    case .xValidationMode: "X-Validation-Mode"
    case .xValidationReport: "X-Validation-Report"
    case .xValidationVary: "X-Validation-Vary"
    }
  }

  var framesBody: Bool { self == .contentLength || self == .transferEncoding }

  /// A quick hash of a name in either case, which leaves one or two candidates.
  private static func bucket(of name: Bytes) -> Int {
    (name.count &* 11 &+ Int(name[0] | 0x20) &* 5 &+ Int(name[name.count - 1] | 0x20)) & 0xFF
  }

  private static let buckets: [HeaderNames] = allCases.reduce(into: Array(repeating: [], count: 256)) { buckets, name in
    buckets[bucket(of: name.spelling.bytes)].insert(HeaderNames(name))
  }

  init?(_ bytes: Bytes) {
    var candidates = bytes.isEmpty ? 0 : Self.buckets[Self.bucket(of: bytes)].rawValue
    while candidates != 0, let name = HeaderName(rawValue: Int8(truncatingIfNeeded: candidates.trailingZeroBitCount)) {
      guard !bytes.equalsIgnoringCase(name.spelling) else {
        self = name
        return
      }
      candidates &= candidates &- 1
    }
    return nil
  }
}

/// A set of known names.
@usableFromInline package struct HeaderNames: OptionSet, Sendable {
  @usableFromInline package let rawValue: UInt128

  @inlinable package init(rawValue: UInt128) { self.rawValue = rawValue }
  @inlinable package init(_ name: HeaderName) { rawValue = 1 &<< UInt128(truncatingIfNeeded: name.rawValue) }
  package init(names: HeaderName...) { self = names.reduce([]) { $0.union(HeaderNames($1)) } }
}
