extension Collection<UInt8> {
  /// Whether a URL's query has a signature, as those of S3, Google Cloud and Azure do. Any change to it could break that.
  package var isPresignedURL: Bool {
    drop { $0 != UInt8(ascii: "?") }.dropFirst().split(separator: UInt8(ascii: "&")).contains { pair in
      let name = pair.prefix { $0 != UInt8(ascii: "=") }.map(\.lowercased)
      return name.elementsEqual("sig".utf8) || name.suffix(9).elementsEqual("signature".utf8)
    }
  }
}
