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
    var list: Substring?
    if let authorization = headers[.authorization], authorization.starts(with: "AWS4-".utf8) {
      list = authorization.text.split(whereSeparator: ", ".contains).first { $0.hasPrefix("SignedHeaders=") }?
        .dropFirst(14)
    } else if target.withBytes({ $0.offset(of: UInt8(ascii: "X")) }) != nil {
      // Reading the query is slow, and few targets have the `X` of `X-Amz-SignedHeaders`.
      list = query.queryFields().first { $0.name.hasSuffix("SignedHeaders") }?.value[...]
    }
    return list.map { ArraySlice($0.utf8).split(separator: UInt8(ascii: ";")) } ?? []
  }

  /// The quoted names in each `(…)`.
  private var namesInSignatureInput: [ArraySlice<UInt8>] {
    headers.values(.signatureInput).flatMap { $0.split(separator: UInt8(ascii: "(")).dropFirst() }
      .flatMap { $0.prefix { $0 != UInt8(ascii: ")") }.split(separator: .quote) }
  }
}
