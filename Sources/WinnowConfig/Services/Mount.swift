import Foundation
import WinnowContracts
import WinnowEngine
import WinnowHTTP

/// The start of the paths that belong to one service.
package struct Mount: Sendable, Hashable {
  /// Percent-encoded; empty, or with a leading slash and no trailing one.
  package let path: String
  /// Decoded.
  let segments: [[UInt8]]

  package init(_ text: String) throws(Problem) {
    guard !text.contains(where: "?#{}*;\\:".contains) else {
      throw Problem("expected a plain path such as /auth; it covers every path that begins so")
    }
    let names = text.split(separator: "/").map(\.percentDecoded)
    guard !names.contains(where: { $0 == "." || $0 == ".." }) else { throw Problem("a mount has no . or .. segment") }
    let allowed = CharacterSet.urlPathAllowed.subtracting(["/", ";"])
    path = names.map { "/" + ($0.addingPercentEncoding(withAllowedCharacters: allowed) ?? $0) }.joined()
    // It goes into each report's header.
    guard path.utf8.count <= 200 else { throw Problem("a mount has 200 bytes at most") }
    segments = names.map { Array($0.utf8) }
  }

  /// What reports call the service.
  package var name: String { path.isEmpty ? "/" : path }

  /// What follows the mount in a request's target, still encoded, or nil if the target is not under it. Segments are
  /// compared as routes compare them: whole, decoded, and with empty ones skipped.
  package func removed(from target: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
    guard target.first == .slash else { return nil }
    var rest = target
    for expected in segments {
      guard rest.first == .slash else { return nil }
      rest = rest.drop { $0 == .slash }
      let segment = rest.prefix { $0 != .slash && $0 != UInt8(ascii: "?") && $0 != UInt8(ascii: "#") }
      guard
        segment.contains(UInt8(ascii: "%"))
          ? segment.text.percentDecoded.utf8.elementsEqual(expected) : segment.elementsEqual(expected)
      else { return nil }
      rest = rest[segment.endIndex...]
    }
    return rest
  }
}

/// Something of each service, found by a request's path.
package struct Mounted<Value> {
  /// The longest mount first.
  package let all: [(mount: Mount, value: Value)]

  package init(_ all: [(mount: Mount, value: Value)] = []) {
    self.all = all.sorted { $0.mount.segments.count > $1.mount.segments.count }
  }

  package var values: [Value] { all.map(\.value) }

  /// That of the longest mount that a target is under, and the target without it.
  package func find(_ target: ArraySlice<UInt8>) -> (value: Value, rest: ArraySlice<UInt8>)? {
    for (mount, value) in all {
      if let rest = mount.removed(from: target) { return (value, rest) }
    }
    return nil
  }

  package func map<Other, Failure>(_ transform: (Value) throws(Failure) -> Other) throws(Failure) -> Mounted<Other> {
    Mounted<Other>(try all.map { mount, value throws(Failure) in (mount, try transform(value)) })
  }
}

extension Mounted: Sendable where Value: Sendable {}
