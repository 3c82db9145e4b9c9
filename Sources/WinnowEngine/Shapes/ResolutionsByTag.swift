import WinnowCore

/// What a shape's choices come to for each text of the one member that makes them all, as `kind` does in a tagged
/// union or in a series of `if`s.
final class ResolutionsByTag {
  /// All else about a resolution that is kept goes without saying.
  typealias Outcome = (shape: ShapeID, isForced: Bool)

  let tag: KeyName
  private var texts = ByteSet()
  private var outcomes = Buffer<Outcome>()

  /// - Parameter tag: The member's name, which must live as long as the table.
  init(tag: Bytes) { self.tag = KeyName(tag) }

  @inline(always)
  subscript(text: Bytes) -> Outcome? { texts.view.index(of: text).map { outcomes[$0] } }

  /// Says whether it did. A member that holds free text must not fill memory.
  fileprivate func remember(_ resolution: Resolution, for text: Bytes) -> Bool {
    guard texts.count < 512, text.count <= 128, texts.insert(text).isNew else { return false }
    outcomes.append((resolution.shape, resolution.isForced))
    return true
  }
}

extension ShapeTable {
  mutating func remember(_ resolution: Resolution, of shape: ShapeID, whereTag tag: Bytes, is text: Bytes) {
    let known = self[shape].resolutionsByTag?.object ?? ResolutionsByTag(tag: tag)
    guard known.tag.bytes.equals(tag), known.remember(resolution, for: text) else { return }
    (schemas(of: shape).resolutionsByTag, self[shape].resolutionsByTag) = (known, Unretained(known))
    size += 1
  }
}

extension Shape {
  /// The name of the one member on which it depends whether an object passes, if there is one.
  var onlyMemberRead: Bytes? {
    guard isPlain, memberCount == 1, otherMembers == .open, objectSteps.isEmpty, !picks, !reshapes else { return nil }
    return entry(0).member.name.bytes
  }
}
