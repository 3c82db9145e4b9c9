import WinnowCore
import WinnowHTTP

extension RequestHead {
  /// Those of `Host` and `Accept-Encoding` that the client has signed, by AWS Signature 4 or RFC 9421. The upstream
  /// would refuse the request if they changed.
  var signedHeaders: HeaderNames {
    let covered = namesSignedForAWS + namesInSignatureInput
    guard !covered.isEmpty else { return [] }
    func covers(_ names: StaticString...) -> Bool { covered.contains { names.contains(where: $0.equalsIgnoringCase) } }
    return [
      covers("host", "@authority", "@target-uri") ? HeaderNames(.host) : [],
      covers("accept-encoding") ? HeaderNames(.acceptEncoding) : [],
    ]
  }

  private var namesSignedForAWS: [ArraySlice<UInt8>] {
    func list(in text: ArraySlice<UInt8>, endingAt ends: StaticString) -> [ArraySlice<UInt8>] {
      guard let start = text.firstRange(of: "SignedHeaders=".utf8)?.upperBound else { return [] }
      return ArraySlice(text[start...].prefix { !$0.isAny(of: ends) }.text.percentDecoded.utf8)
        .split(separator: UInt8(ascii: ";"))
    }
    if let authorization = headers[.authorization], authorization.starts(with: "AWS4-".utf8) {
      return list(in: authorization, endingAt: ", ")
    }
    // Searching is slow, and few targets have the `X-` of `X-Amz-SignedHeaders`.
    guard target.withBytes({ $0.offset(of: UInt8(ascii: "X")) }) != nil else { return [] }
    return list(in: target[...], endingAt: "&")
  }

  /// The quoted names in each `(…)`.
  private var namesInSignatureInput: [ArraySlice<UInt8>] {
    headers.values(.signatureInput).flatMap { $0.split(separator: UInt8(ascii: "(")).dropFirst() }
      .flatMap { $0.prefix { $0 != UInt8(ascii: ")") }.split(separator: .quote) }
  }
}
