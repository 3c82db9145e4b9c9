import WinnowCore

/// What, beyond its types, some schemas or any of their branches could have a value converted to.
struct ConversionTargets: BitwiseCopyable {
  let hasDateTime: Bool
  let hasDate: Bool
  let hasLink: Bool
  let hasBase64: Bool
  let times: Unretained<TimeSpellings>?
  /// Whether an `enum` or a `const` has a string.
  let listsStrings: Bool
  let listedValues: Unretained<ListedValues>

  @inline(never)
  fileprivate init(_ merged: MergedSchemas) {
    let formats = merged.partsAndBranches.compactMap(\.format)
    (hasDateTime, hasDate) = (formats.contains(.dateTime), formats.contains(.date))
    hasLink = formats.contains(.uri) || formats.contains(.uriReference)
    times = merged.partsAndBranches.lazy.compactMap(\.times).first.map(Unretained.init)
    hasBase64 = formats.contains(.byte)
    (listsStrings, listedValues) = (!merged.listedValues.isEmpty, Unretained(merged.listedValues))
  }
}

extension ShapeTable {
  @inline(always)
  func conversionTargets(_ shape: ShapeID) -> ConversionTargets {
    if let known = self[shape].conversionTargets { return known }
    let targets = ConversionTargets(schemas(of: shape))
    self[shape].conversionTargets = targets
    return targets
  }
}

extension MergedSchemas {
  /// All that can apply to the value itself, whichever choices it makes.
  var partsAndBranches: [Schema] {
    Schema.closure(of: parts) { $0.always + $0.choices.flatMap(\.outcomes).compactMap(\.self) }
  }
}

extension Schema {
  /// The format that it names, whether or not formats are checked.
  var format: Format? { node["format"]?.string.flatMap(Format.init(rawValue:)) }
}
