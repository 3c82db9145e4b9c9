import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR
import WinnowHTTP

/// What makes two requests the same for a replay.
struct RequestKey: Hashable {
  struct Parameter: Hashable, Comparable {
    let name: String
    var value: String

    static func < (left: Self, right: Self) -> Bool { (left.name, left.value) < (right.name, right.value) }
  }

  /// The places where a recorded request has a masked value, which matches any.
  struct Masks: Hashable {
    var segments: Set<Int> = []
    var names: Set<String> = []
  }

  var method: String
  /// Decoded. A trailing slash counts, since servers redirect from one form to the other.
  private(set) var segments: [String]
  /// Decoded and sorted.
  private(set) var parameters: [Parameter]

  init(method: String, target: ArraySlice<UInt8>, ignoring ignored: Set<String>) {
    let path = target.prefix { $0 != UInt8(ascii: "?") }
    self.method = method
    segments = path.withoutSessionParameters.dropFirst().split(separator: .slash, omittingEmptySubsequences: false)
      .map(\.text.percentDecoded)
    parameters = target[path.endIndex...].dropFirst().queryFields()
      .filter { !ignored.contains($0.name) }.map { Parameter(name: $0.name, value: $0.value) }.sorted()
  }

  var masks: Masks {
    Masks(
      segments: Set(segments.indices.filter { Mask.isHeld(in: segments[$0]) }),
      names: Set(
        parameters.compactMap { Mask.isHeld(in: $0.name) ? Mask.stars : Mask.isHeld(in: $0.value) ? $0.name : nil }))
  }

  func applying(_ masks: Masks) -> RequestKey {
    var key = self
    for index in masks.segments where index < segments.count { key.segments[index] = Mask.stars }
    key.parameters = parameters.map { parameter in
      // A secret can stand in a query alone, without a name.
      let isBare = masks.names.contains(Mask.stars) && parameter.value.isEmpty
      let name = isBare ? Mask.stars : parameter.name
      return Parameter(name: name, value: masks.names.contains(name) ? Mask.stars : parameter.value)
    }.sorted()
    return key
  }

  /// The path counts for most, then the method and the query.
  func distance(to other: RequestKey) -> Int {
    let unshared = zip(segments, other.segments).reduce(0) { sum, pair in
      guard pair.0 != pair.1, pair.1 != Mask.stars else { return sum }
      let (left, right) = (pair.0.utf8, pair.1.utf8)
      let shared =
        zip(left, right).prefix(while: ==).count { _ in true }
        + zip(left.reversed(), right.reversed()).prefix(while: ==).count { _ in true }
      return sum + 1000 - min(500, 500 * shared / max(left.count, right.count))
    }
    let differing = Set(parameters).symmetricDifference(other.parameters).count
    return unshared + 1100 * abs(segments.count - other.segments.count) + (method == other.method ? 0 : 400)
      + min(differing, 49)
  }
}
