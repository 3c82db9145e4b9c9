import WinnowContracts
import WinnowCore
import WinnowEngine

/// One parameter of an operation, and how its value is spelled.
package final class RequestParameter: Sendable {
  package enum Location: String, CaseIterable {
    case path, query, header, cookie

    /// What it is called in the object that the engine judges. The engine would hide the names inside a `cookie`.
    package var member: StaticString {
      switch self {
      case .path: "path"
      case .query: "query"
      case .header: "header"
      case .cookie: "jar"
      }
    }
  }

  package enum Style: Equatable {
    /// `simple`, `form` and the delimited styles, which differ only in their separator.
    case plain
    case label, matrix, deepObject
    /// With `content` of a JSON type.
    case json
  }

  /// Where a path parameter stands.
  package struct Place {
    /// Counted from the last segment, since a base path of any length may come first.
    package let fromEnd: Int
    package let segment: PathTemplate.Segment
    /// Which of the segment's parameters it is.
    package let index: Int
    package let keepsSemicolon: Bool
  }

  package let name: [UInt8]
  /// The name in JSON, with its colon.
  package let key: [UInt8]
  package let location: Location
  package let place: Place?
  package let isRequired: Bool
  package let style: Style
  package let explodes: Bool
  /// Between the items of a list, and in Swagger 2.0 between those of each list inside it.
  package let separators: [UInt8]
  /// `allowEmptyValue`.
  package let allowsEmpty: Bool
  /// `allowReserved`, under which a plus sign is no space.
  package let keepsPlus: Bool
  /// False in a header, and under `style: cookie`.
  package let isPercentEncoded: Bool
  /// Nil where only its presence is checked.
  package let schema: SchemaView?
  package let kinds: Kinds
  package let itemKinds: Kinds
  /// Whether it is one value as it stands, as most are.
  package let isPlainScalar: Bool
  /// Whether it is a list and nothing else, in a query or a cookie.
  package let isPlainList: Bool
  /// For its value, or for each item of a plain list. Nil where there is no schema.
  package let quickCheck: TextQuickCheck?

  /// - Parameter node: The parameter as the document has it.
  init(
    _ node: JSONNode, named name: String, in location: Location, at place: Place?, contract: Contract?, isSwagger: Bool
  ) {
    self.name = Array(name.utf8)
    key = JSONNode.string(name).serialized + [.colon]
    self.location = location
    self.place = place
    isRequired = location != .path && node["required"]?.bool == true
    let written = node["style"]?.string ?? (location == .query || location == .cookie ? "form" : "simple")
    style =
      node["content"] != nil
      ? .json : ["label": .label, "matrix": .matrix, "deepObject": .deepObject][written] ?? .plain
    if isSwagger {
      explodes = node["collectionFormat"]?.string == "multi"
      separators = sequence(first: node) { $0["items"] }.prefix(4).map {
        Self.separator($0["collectionFormat"]?.string)
      }
    } else {
      explodes = node["explode"]?.bool ?? (written == "form" || written == "cookie")
      separators = [style == .label && explodes ? .period : Self.separator(written)]
    }
    allowsEmpty = node["allowEmptyValue"]?.bool == true
    keepsPlus = location != .query || node["allowReserved"]?.bool == true
    isPercentEncoded = location != .header && written != "cookie"
    schema = contract.map(SchemaView.init)
    kinds = schema?.kinds ?? Kinds(.string)
    itemKinds = schema?.item.kinds ?? .all
    isPlainScalar = style == .plain && (kinds == .all || kinds.isDisjoint(with: [Kinds(.array), Kinds(.object)]))
    let isPlainList =
      style == .plain && (location == .query || location == .cookie) && kinds.subtracting(Kinds(.null)) == Kinds(.array)
    self.isPlainList = isPlainList
    quickCheck = contract.map { TextQuickCheck($0, ofItems: isPlainList) }
  }

  private static func separator(_ style: String?) -> UInt8 {
    switch style {
    case "spaceDelimited", "ssv": .space
    case "pipeDelimited", "pipes": UInt8(ascii: "|")
    case "tsv": UInt8(ascii: "\t")
    default: .comma
    }
  }
}
