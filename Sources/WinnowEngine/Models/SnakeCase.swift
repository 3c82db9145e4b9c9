import Foundation
import WinnowCore

/// `JSONDecoder`'s `convertFromSnakeCase`. It has no inverse, since `iso_639_1` and `iso_6391` are both `iso6391`.
enum SnakeCase {
  private static var underscore: UInt8 { UInt8(ascii: "_") }

  /// The name under which a model finds a key. Nil if that is the key itself.
  static func name(ofKey key: Bytes) -> [UInt8]? {
    guard key.offset(of: underscore) != nil, case let words = key.split(separator: underscore), words.count > 1,
      let first = words.first, let last = words.last
    else { return nil }
    var name = Array(key[..<first.startIndex])
    for word in words {
      let isFirst = word.startIndex == first.startIndex
      if word.allSatisfy(\.isLetter) {
        name.append(isFirst ? key[word.startIndex].lowercased : key[word.startIndex] & ~0x20)
        name += word.dropFirst().lazy.map(\.lowercased)
      } else {
        name += (isFirst ? word.text.lowercased() : word.text.capitalized).utf8
      }
    }
    return name + key[last.endIndex...]
  }

  /// A key that a model finds under this name.
  static func key(forName name: Bytes) -> [UInt8] {
    let key = name.flatMap { $0 == $0.lowercased ? [$0] : [underscore, $0.lowercased] }
    // A key without an underscore is its own name, and reads better than `avatar_u_r_l`.
    let hasAcronym = zip(name, name.dropFirst()).contains { $0 != $0.lowercased && $1 != $1.lowercased }
    return !hasAcronym && key.withBytes(Self.name)?.elementsEqual(name) == true ? key : Array(name)
  }

  static func hash(ofKey key: Bytes) -> UInt64 { name(ofKey: key)?.withBytes { KeyName($0).hash } ?? KeyName(key).hash }
}

extension Contract {
  /// What it calls a member.
  package func name(ofKey key: String) -> String { convertsKeys ? key.withBytes(SnakeCase.name)?.text ?? key : key }

  /// The key for a member that it names.
  package func key(forName name: String) -> String { convertsKeys ? name.withBytes(SnakeCase.key).text : name }
}

extension Tape {
  /// What a contract calls a member.
  @inline(always)
  mutating func name(of member: NodeID) throws(Halt) -> Bytes {
    guard _slowPath(predictor.convertsKeys), let name = SnakeCase.name(ofKey: key(of: member)) else {
      return key(of: member)
    }
    return try keep(name.text)
  }

  /// The key for a member that a contract names.
  mutating func key(forName name: Bytes) throws(Halt) -> Bytes {
    predictor.convertsKeys ? try keep(SnakeCase.key(forName: name).text) : name
  }
}
