import WinnowCore
import WinnowEngine

/// Compares the body of a request with a recorded one. The order of members plays no part. It is not the engine's equality,
/// since a mask fits any value.
struct BodyComparison {
  enum Likeness: Int {
    case differs
    /// Equal but where the recording has a mask.
    case fitsMasks
    case equal
  }

  let ignored: Set<String>
  let secrets: SecretNames

  /// Nil stands for a missing member.
  func likeness(of sent: JSONNode?, to recorded: JSONNode?, named name: String = "") -> Likeness {
    guard !ignored.contains(name) else { return .equal }
    guard let sent, let recorded else { return sent == nil && recorded == nil ? .equal : .differs }
    switch (sent.value, recorded.value) {
    case (.object(let own), .object(let others)):
      var pairs: [String: (JSONNode?, JSONNode?)] = Dictionary(own.map { ($0.key, ($0.value, nil)) }) { $1 }
      for member in others { pairs[member.key, default: (nil, nil)].1 = member.value }
      return least(of: pairs.lazy.map { likeness(of: $1.0, to: $1.1, named: $0) })
    case (.array(let own), .array(let others)):
      return own.count == others.count
        ? least(of: zip(own, others).lazy.map { likeness(of: $0, to: $1, named: name) }) : .differs
    case (.string(let own), .string(let other)) where own != other && Mask.isHeld(in: other):
      // A mask that the client got from this recording stands for one value.
      let (ownDigits, otherDigits) = (Mask.digits(in: own), Mask.digits(in: other))
      return own.isEmpty || ownDigits.count == otherDigits.count && ownDigits != otherDigits ? .differs : .fitsMasks
    case (.number(let own), .number(let other)) where own != other:
      return name.withBytes { secrets.contains($0, holding: .number) } ? .fitsMasks : .differs
    default: return sent.serialized == recorded.serialized ? .equal : .differs
    }
  }

  private func least(of parts: some Sequence<Likeness>) -> Likeness {
    var least = Likeness.equal
    for part in parts where part != .equal {
      guard part != .differs else { return .differs }
      least = part
    }
    return least
  }
}
