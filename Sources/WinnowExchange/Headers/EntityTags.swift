import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Gives a changed body a tag of its own, `"abc"` becoming `"abc-px.REVISION"`, and takes the suffix off again on the way
/// up. Weakening the tag instead would fail every `If-Match`.
struct EntityTags {
  private struct Tag {
    let spelling: ArraySlice<UInt8>
    /// The upstream's tag.
    let original: [UInt8]
    /// Nil for a tag that is not ours.
    let revision: ArraySlice<UInt8>?
  }

  private static let marker = Array("-px.".utf8)
  private let revision: [UInt8]

  init(revision: String) { self.revision = Array(revision.utf8) }

  func mapTag(in headers: inout Headers) {
    headers.rewrite(.etag) { tag in
      // Some servers leave the quotes out.
      let inside = tag.dropLast(tag.last == .quote ? 1 : 0)
      var mapped: [UInt8] = []
      mapped.reserveCapacity(tag.count + Self.marker.count + revision.count)
      mapped += inside
      mapped += Self.marker
      mapped += revision
      if inside.count < tag.count { mapped.append(.quote) }
      return mapped
    }
  }

  /// Returns `If-None-Match` as the client sent it, if it held a tag of ours that is still good.
  func unmapConditions(in headers: inout Headers, isRead: Bool) -> ArraySlice<UInt8>? {
    headers.rewrite(.ifMatch) { list in
      let tags = parse(list)
      return tags.contains { $0.revision != nil } ? join(tags) : nil
    }
    guard headers.contains(.ifNoneMatch) else { return nil }
    let sent = ArraySlice(headers.values(.ifNoneMatch).joined(separator: ", ".utf8))
    let tags = parse(sent)
    guard tags.contains(where: { $0.revision != nil }) else { return nil }
    // The client's copy was made under other rules, so neither its tag nor its date may earn a 304.
    let kept = isRead ? tags.filter(isCurrent) : tags
    if kept.count < tags.count { headers.remove(.ifModifiedSince) }
    headers.remove(.ifNoneMatch)
    guard !kept.isEmpty else { return nil }
    headers.add(.ifNoneMatch, join(kept))
    return sent
  }

  /// Whether `If-Match` names a body that was changed, under any revision.
  func isOfChangedBody(in headers: borrowing Headers) -> Bool {
    headers.contains(.ifMatch) && headers.values(.ifMatch).flatMap(parse).contains { $0.revision != nil }
  }

  /// Whether `If-Match` names only other versions than this tag does. Servers differ on `W/` and on the quotes.
  func isOutdated(_ headers: borrowing Headers, by current: ArraySlice<UInt8>) -> Bool {
    let tags = headers.values(.ifMatch).flatMap(parse)
    return !tags.isEmpty
      && !tags.contains {
        $0.spelling.elementsEqual("*".utf8)
          || [Self.opaque($0.original), Self.opaque($0.spelling)].contains(Self.opaque(current))
      }
  }

  private static func opaque(_ tag: some Collection<UInt8>) -> [UInt8] {
    tag.dropFirst(tag.starts(with: "W/".utf8) ? 2 : 0).filter { $0 != .quote }
  }

  /// A 304 must name the copy that the client holds.
  func restoreTag(in headers: inout Headers, from sent: ArraySlice<UInt8>) {

    headers.rewrite(.etag) { tag in
      parse(sent).first { isCurrent($0) && Self.opaque($0.original) == Self.opaque(tag) }.map { Array($0.spelling) }
    }
  }

  private func isCurrent(_ tag: Tag) -> Bool { tag.revision?.elementsEqual(revision) != false }

  private func join(_ tags: [Tag]) -> [UInt8] { Array(tags.map(\.original).joined(separator: ", ".utf8)) }

  private func parse(_ list: ArraySlice<UInt8>) -> [Tag] {
    var isQuoted = false
    let members = list.split { byte in
      if byte == .quote { isQuoted.toggle() }
      return byte == .comma && !isQuoted
    }
    return members.map(\.trimmed).filter { !$0.isEmpty }.map { tag in
      let inside = tag.dropLast(tag.last == .quote ? 1 : 0)
      let suffix = inside.suffix(Self.marker.count + revision.count)
      guard suffix.count == Self.marker.count + revision.count, suffix.starts(with: Self.marker) else {
        return Tag(spelling: tag, original: Array(tag), revision: nil)
      }
      let original = Array(tag[..<suffix.startIndex] + tag[suffix.endIndex...])
      return Tag(spelling: tag, original: original, revision: suffix.suffix(revision.count))
    }
  }
}
