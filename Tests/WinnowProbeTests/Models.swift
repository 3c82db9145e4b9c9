import Foundation

// Models with the habits of real apps. `Feed` reaches them all.

struct Feed: Decodable {
  let page: Page<Status>
  let me: Account
  let pets: [Pet]
  let shapes: [Shape]?
  let dog: Puppy?
  let thread: Comment?
  let counts: [String: Int]?
  let byNumber: [Int: Bool]?
  let place: Place?
}

struct Page<Item: Decodable>: Decodable {
  let items: [Item]
  let total: UInt16
}

struct Account: Decodable {
  let id: Int
  let userName: String
  let avatar: URL
  let iso6391: String?
  let createdAt: Date
  let token: UUID?
  let blob: Data?
  let rating: Double?
  let roles: Set<Role>?
  @DefaultsToFalse var isBot: Bool
}

enum Role: String, Decodable { case admin, guest = "visitor" }
enum Level: Int, Decodable { case low = 1, high = 5 }

enum Visibility: String, Decodable {
  case everyone, unknown

  init(from decoder: any Decoder) throws { self = Self(rawValue: try String(from: decoder)) ?? .unknown }
}

enum Shade: String, Decodable {
  case light, dark

  init(from decoder: any Decoder) throws {
    guard let shade = Self(rawValue: try String(from: decoder).lowercased()) else {
      throw CocoaError(.coderValueNotFound)
    }
    self = shade
  }
}

@propertyWrapper struct DefaultsToFalse: Decodable {
  var wrappedValue = false

  init() {}
  init(from decoder: any Decoder) throws { wrappedValue = try Bool(from: decoder) }
}

extension KeyedDecodingContainer {
  func decode(_ type: DefaultsToFalse.Type, forKey key: Key) throws -> DefaultsToFalse {
    try decodeIfPresent(type, forKey: key) ?? DefaultsToFalse()
  }
}

enum Identifier: Decodable {
  case number(Int), text(String)

  init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    self = try (try? container.decode(Int.self)).map(Self.number) ?? .text(container.decode(String.self))
  }
}

struct Status: Decodable {
  private enum CodingKeys: String, CodingKey {
    case id, visibility, level, shade, spoiler, day, stats, editor, isPinned, pinnedBy, cover, coverAlt, note
    case text = "content"
  }

  private enum StatsKeys: CodingKey { case likes }

  init(from decoder: any Decoder) throws {
    let container = try decoder.container(keyedBy: CodingKeys.self)
    _ = try container.decode(Identifier.self, forKey: .id)
    _ = try container.decode(String.self, forKey: .text)
    _ = try container.decode(Visibility.self, forKey: .visibility)
    _ = try container.decodeIfPresent(Level.self, forKey: .level)
    _ = try container.decodeIfPresent(Shade.self, forKey: .shade)
    _ = try? container.decode(Int.self, forKey: .spoiler)
    _ = try container.decode(String?.self, forKey: .note)
    _ = try container.nestedContainer(keyedBy: StatsKeys.self, forKey: .stats).decode(Int.self, forKey: .likes)
    _ = try container.decodeIfPresent(Account.self, forKey: .editor)
    if let day = try container.decodeIfPresent(String.self, forKey: .day), !day.isEmpty {
      guard day.wholeMatch(of: /\d{4}-\d\d-\d\d/) != nil else { throw CocoaError(.coderValueNotFound) }
    }
    if try container.decode(Bool.self, forKey: .isPinned) { _ = try container.decode(String.self, forKey: .pinnedBy) }
    if container.contains(.cover) { _ = try container.decode(String.self, forKey: .coverAlt) }
  }
}

enum Pet: Decodable {
  struct Cat: Decodable { let lives: Int }
  struct GuideDog: Decodable { let tricks: [String] }
  private enum CodingKeys: CodingKey { case petType }

  case cat(Cat), guideDog(GuideDog), other

  init(from decoder: any Decoder) throws {
    switch try decoder.container(keyedBy: CodingKeys.self).decode(String.self, forKey: .petType) {
    case "cat": self = .cat(try Cat(from: decoder))
    case "guide_dog": self = .guideDog(try decoder.singleValueContainer().decode(GuideDog.self))
    default: self = .other
    }
  }
}

enum Shape: Decodable { case circle(radius: Double), box(width: Int, height: Int?) }

class Animal: Decodable { let legs: Int }

final class Puppy: Animal {
  private enum CodingKeys: CodingKey { case weeks }

  required init(from decoder: any Decoder) throws {
    _ = try decoder.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .weeks)
    try super.init(from: decoder)
  }
}

final class Comment: Decodable {
  let text: String
  let replies: [Comment]
  let parent: Comment?
}

struct Place: Decodable {
  init(from decoder: any Decoder) throws {
    var container = try decoder.unkeyedContainer()
    _ = (try container.decode(Double.self), try container.decode(Double.self))
  }
}

/// No made-up value is a zip code.
struct Zip: Decodable {
  init() {}

  init(from decoder: any Decoder) throws {
    guard try String(from: decoder).wholeMatch(of: /\d{5}/) != nil else { throw CocoaError(.coderValueNotFound) }
  }
}

struct Address: Decodable {
  let zip: Zip
  let floor: Int
}

let feedBody = """
  {"page":{"total":2,"items":[
    {"id":1,"content":"a","visibility":"everyone","level":5,"shade":"DARK","spoiler":"x","day":"2030-01-02","note":null,
     "stats":{"likes":3},"is_pinned":true,"pinned_by":"b","cover":1,"cover_alt":"c","extra":{"a_b":1},
     "editor":{"id":2,"user_name":"e","avatar":"https://a.example/e","created_at":"2030-01-02T03:04:05Z"}},
    {"id":"2","content":"b","visibility":"new","day":"","note":"n","stats":{"likes":0},"is_pinned":false}]},
   "me":{"id":1,"user_name":"m","avatar":"https://a.example/m","iso_639_1":"en","created_at":"2030-01-02T03:04:05+01:00",
     "token":"e621e1f8-c36c-495a-93fc-0c247a3e6e5f","blob":"AAAA","rating":4.5,"roles":["admin","visitor"],"is_bot":true},
   "pets":[{"pet_type":"cat","lives":9},{"pet_type":"guide_dog","tricks":["sit"]},{"pet_type":"fish"}],
   "shapes":[{"circle":{"radius":1.5}},{"box":{"width":1,"height":2}}],"dog":{"legs":4,"weeks":8},
   "thread":{"text":"a","replies":[{"text":"b","replies":[],"parent":{"text":"a","replies":[]}}]},
   "counts":{"a_b":1},"by_number":{"7":true},"place":[52.5,13.4]}
  """
