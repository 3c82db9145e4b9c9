// Learns a contract for winnow from an app's Decodable types. `winnow probe` prints this file; add it to a test target.
//
// It runs each type's real `init(from:)` on a decoder that makes up its answers: with one member absent, null or of each
// JSON kind. Only what was seen to throw becomes a rule.
import Foundation

enum Winnow {
  /// Writes an OpenAPI 3.1 document for `winnow serve --models`.
  /// - Parameters:
  ///   - path: A relative one counts from the folder of the calling source file.
  ///   - decoder: The app's own, whose strategies and `userInfo` count.
  ///   - routes: By a request such as `GET /accounts/{id}`, the type that the app decodes its answer as.
  ///   - skipping: Types that must not be run, such as one whose init traps. They accept anything.
  ///   - standIns: Values of such types, or of those that take no made-up value, so that their owners can be learned.
  static func write(
    to path: String, decoder: JSONDecoder = JSONDecoder(), routes: [String: any Decodable.Type],
    skipping: [any Decodable.Type] = [], standIns: [any Decodable] = [], from file: String = #filePath
  ) throws {
    let url = URL(fileURLWithPath: path, relativeTo: URL(fileURLWithPath: file).deletingLastPathComponent())
    try write(to: url, decoder: decoder, routes: routes, skipping: skipping, standIns: standIns)
  }

  static func write(
    to url: URL, decoder: JSONDecoder = JSONDecoder(), routes: [String: any Decodable.Type],
    skipping: [any Decodable.Type] = [], standIns: [any Decodable] = []
  ) throws {
    let author = Author(Laboratory(decoder, skipping: skipping, standIns: standIns))
    let document = try TrapNotice.during { try author.document(for: routes) }
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys, .withoutEscapingSlashes]
    try FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
    try (encoder.encode(document) + [10]).write(to: url, options: .atomic)
    for (name, reason) in author.unlearned.sorted(by: <) { print("winnow: \(name) is not fully checked: \(reason)") }
  }

  struct BadRoute: Error, CustomStringConvertible {
    let route: String
    var description: String { "\"\(route)\" is no route; write a method and a path, such as \"GET /accounts/{id}\"" }
  }
}

// MARK: - The document

extension Winnow {
  fileprivate typealias Schema = [String: JSON]

  fileprivate enum JSON: Hashable, Encodable {
    case null, bool(Bool), number(Decimal), string(String), array([JSON]), object(Schema)

    static func strings(_ texts: [String]) -> JSON { .array(texts.map(JSON.string)) }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.singleValueContainer()
      switch self {
      case .null: try container.encodeNil()
      case .bool(let value): try container.encode(value)
      case .number(let value): try container.encode(value)
      case .string(let value): try container.encode(value)
      case .array(let value): try container.encode(value)
      case .object(let value): try container.encode(value)
      }
    }
  }

  /// Puts the document together, with a named schema for each type that the routes reach.
  fileprivate final class Author {
    let laboratory: Laboratory
    private(set) var unlearned: [String: String] = [:]
    private var schemas: Schema = [:]
    private var names: [ObjectIdentifier: String] = [:]
    private var pending: [(name: String, type: any Decodable.Type)] = []

    init(_ laboratory: Laboratory) { self.laboratory = laboratory }

    func document(for routes: [String: any Decodable.Type]) throws -> JSON {
      for route in routes.keys.sorted() { routes[route].map(laboratory.learnWords) }
      laboratory.forgetFailures()
      var paths: [String: Schema] = [:]
      for (route, type) in routes.sorted(by: { $0.key < $1.key }) {
        let words = route.split(separator: " ").map(String.init)
        let method = words.count == 2 ? words[0].lowercased() : "get"
        guard let path = words.last, path.hasPrefix("/"), words.count <= 2,
          ["get", "put", "post", "delete", "options", "head", "patch"].contains(method)
        else { throw BadRoute(route: route) }
        paths[path, default: [:]][method] = operation(at: path, answering: type, named: route)
      }
      while let (name, type) = pending.popLast() {
        schemas[name] = .object(Study(of: type, named: name, for: self).schema)
      }
      let keys: JSON = .string(laboratory.convertsKeys ? "convertFromSnakeCase" : "useDefaultKeys")
      return .object([
        "openapi": .string("3.1.0"), "info": .object(["title": .string("The app's models"), "version": .string("1")]),
        "paths": .object(paths.mapValues(JSON.object)), "components": .object(["schemas": .object(schemas)]),
        "x-winnow-models": .object(["keys": keys, "unlearned": .object(unlearned.mapValues(JSON.string))]),
      ])
    }

    func reference(to type: any Decodable.Type) -> Schema {
      if names[ObjectIdentifier(type)] == nil {
        let words = title(of: type).split { !$0.isASCII || !$0.isLetter && !$0.isNumber && $0 != "." }
        let name = reserve(words.joined(separator: "_"))
        names[ObjectIdentifier(type)] = name
        pending.append((name, type))
      }
      return ["$ref": .string("#/components/schemas/" + (names[ObjectIdentifier(type)] ?? ""))]
    }

    /// For a schema that is long, and that many members share.
    func reference(to schema: Schema, named wanted: String) -> Schema {
      let name = schemas.first { $0.value == .object(schema) }?.key ?? reserve(wanted)
      schemas[name] = .object(schema)
      return ["$ref": .string("#/components/schemas/" + name)]
    }

    func note(_ name: String, _ reason: String) { unlearned[name] = unlearned[name] ?? reason }

    private func reserve(_ wanted: String) -> String {
      var (name, number) = (wanted, 1)
      while schemas[name] != nil { (name, number) = ("\(wanted)_\(number + 1)", number + 1) }
      schemas[name] = .null
      return name
    }

    private func operation(at path: String, answering type: any Decodable.Type, named route: String) -> JSON {
      let schema =
        type is any Inline.Type || Leaf(type) != nil
        ? Study(of: type, named: route, for: self).schema
        : reference(to: type).merging(["title": .string(title(of: type))]) { $1 }
      let content: JSON = .object(["application/json": .object(["schema": .object(schema)])])
      let response: JSON = .object(["description": .string(title(of: type)), "content": content])
      let parameters: [JSON] = path.prefix { $0 != "?" }.split(separator: "{").dropFirst().map {
        let name = String($0.prefix { $0 != "}" })
        return .object(["name": .string(name), "in": .string("path"), "required": .bool(true), "schema": .bool(true)])
      }
      var operation: Schema = ["responses": .object(["2XX": response])]
      if !parameters.isEmpty { operation["parameters"] = .array(parameters) }
      return .object(operation)
    }
  }
}

// MARK: - From experiments to a schema

extension Winnow {
  /// The experiments on one type. Where they leave doubt, the schema allows more.
  fileprivate struct Study {
    private typealias Branch = (test: Schema, trial: Trial)

    private let type: any Decodable.Type
    private let name: String
    private let author: Author

    init(of type: any Decodable.Type, named name: String, for author: Author) {
      (self.type, self.name, self.author) = (type, name, author)
    }

    static let tookNothing = "it took none of the values that were tried; give one in standIns"

    private var laboratory: Laboratory { author.laboratory }

    var schema: Schema {
      var schema: Schema = [:]
      if laboratory.skipped.contains(ObjectIdentifier(type)) {
        author.note(name, "it is skipped")
      } else {
        schema = value(at: laboratory.root, in: laboratory.search(type, Setup()))
      }
      schema["title"] = .string(title(of: type))
      return schema
    }

    func note(_ place: Place, _ reason: String) { author.note(name + place.path, reason) }

    func trial(_ answer: Answer, at place: Place, in base: Trial, refusing: Set<Read>? = nil) -> Trial {
      var setup = base.setup
      (setup.answers[place], setup.refused[place]) = (answer, refusing ?? setup.refused[place])
      return laboratory.search(type, setup, varying: place, from: base)
    }

    /// Whether the type is sure to throw for what stands at this place.
    private func isRefusal(_ trial: Trial, at place: Place, in base: Trial) -> Bool {
      trial.result == nil && trial.reads[place] == nil
        && (trial.refusedAt == place || base.result != nil && !trial.strays(from: base))
    }

    /// All that a value may be. Each way of reading it is refused in turn, which shows what the type tries next.
    private func value(at place: Place, in base: Trial) -> Schema {
      guard place.depth < 12, isRefusal(trial(.unreadable, at: place, in: base), at: place, in: base) else {
        return [:]
      }
      var (ways, open) = ([(read: Read, trial: Trial)](), [String]())
      for kind in Kind.allCases {
        var refused: Set<Read> = []
        while case let trial = trial(.any(kind), at: place, in: base, refusing: refused),
          !isRefusal(trial, at: place, in: base)
        {
          guard let read = trial.reads[place]?.first, refused.count < 24 else {
            open.append(kind.rawValue)
            break
          }
          if !ways.contains(where: { $0.read == read }) { ways.append((read, trial)) }
          refused.insert(read)
        }
      }
      // Each way is studied with the others shut, or they would catch all of its failures.
      let alternatives = ways.flatMap { read, trial in
        var setup = trial.setup
        setup.refused[place] = Set(ways.map(\.read)).subtracting(trial.reads[place] ?? [])
        return describe(read, at: place, in: ways.count > 1 ? laboratory.run(type, setup) : trial)
      }
      var schema = Self.union(of: alternatives, open)
      if !schema.isEmpty, place.depth > 0, let asked = base.titles[place] {
        schema["title"] = .string(title(of: asked))
      }
      return schema
    }

    /// - Parameter open: The kinds that pass whatever their value.
    private static func union(of alternatives: [Schema], _ open: [String]) -> Schema {
      var (types, others) = (Set(open), [Schema]())
      for alternative in alternatives where !others.contains(alternative) {
        if alternative.count == 1, case .string(let type) = alternative["type"] {
          types.insert(type)
        } else {
          others.append(alternative)
        }
      }
      others.removeAll { other in types.contains { other["type"] == .string($0) } }
      // The keywords of one type say nothing of the others, so they can share a schema.
      var schema: Schema = [:]
      if others.count == 1, others[0]["enum"] == nil, others[0]["anyOf"] == nil,
        case .string(let type) = others[0]["type"]
      {
        schema = others.removeFirst()
        types.insert(type)
      }
      if types.contains("number") { types.remove("integer") }
      if let only = types.first { schema["type"] = types.count == 1 ? .string(only) : .strings(types.sorted()) }
      let all = others + (schema.isEmpty ? [] : [schema])
      return all.count > 1 ? ["anyOf": .array(all.map(JSON.object))] : all.first ?? [:]
    }

    private func describe(_ read: Read, at place: Place, in base: Trial) -> [Schema] {
      switch read {
      case .keyed: return [object(at: place, in: base)]
      case .unkeyed: return [list(at: place, in: base)]
      case .value(let type):
        guard let leaf = Leaf(type.base) else { return [author.reference(to: type.base)] }
        return Scalars(study: self, place: place, base: base, author: author).schemas(of: leaf, type.base)
      }
    }

    private func list(at place: Place, in base: Trial) -> Schema {
      var schema: Schema = ["type": .string("array")]
      let full = base.asked(in: place).isEmpty ? laboratory.run(type, base.setup.answering(.count(1), at: place)) : base
      let items = full.asked(in: place)
      func builds(_ count: Int) -> Bool { trial(.count(count), at: place, in: base).result != nil }
      if !full.counted.contains(place), !items.isEmpty {
        schema["prefixItems"] = .array(items.map { .object(value(at: $0, in: full)) })
      } else if items.count == 1, readsItemsAlike(at: place, in: full) {
        schema["items"] = .object(value(at: items[0], in: full))
      } else if !items.isEmpty {
        note(place, "its items are read in more than one way")
      }
      if base.result != nil, let least = (0...max(1, items.count)).first(where: builds), least > 0 {
        schema["minItems"] = .number(Decimal(least))
      }
      return schema
    }

    private func readsItemsAlike(at place: Place, in base: Trial) -> Bool {
      let two = laboratory.run(type, base.setup.answering(.count(2), at: place))
      return base.result == nil || two.reads[place.child("1")] == base.reads[place.child("0")]
    }

    private func object(at place: Place, in base: Trial) -> Schema {
      var schema: Schema = ["type": .string("object")]
      guard laboratory.knowsKeys else {
        note(place, "the decoder has a key strategy of its own")
        return schema
      }
      if base.result == nil {
        note(
          place,
          base.blockedAt.map { "no value is known for \($0.name), so nothing after it is read" } ?? Self.tookNothing)
      }
      // An enum with payloads has one key, which names the case.
      guard case .onlyKey = base.setup.answers[place], let keys = base.listedKeys[place], keys.count > 1 else {
        return schema.merging(members(base.asked(in: place) + [place], of: place, in: base)) { $1 }
      }
      schema["anyOf"] = .array(keys.map { .object(["required": .strings([$0])]) })
      let cases = keys.map {
        ($0, JSON.object(value(at: place.child($0), in: trial(.onlyKey($0), at: place, in: base))))
      }
      schema["properties"] = .object(Dictionary(cases) { $1 })
      return schema
    }

    /// Describes some members of an object. Its own place stands for the types that it is read as, beside its keys.
    private func members(_ members: [Place], of object: Place, in base: Trial) -> Schema {
      var (dependent, parts, switches) = (
        [Place: Int](), [JSON](), [(member: Place, changed: [Place], branches: [Branch])]()
      )
      for member in members where member != object && dependent[member] == nil {
        let (changed, branches) = branches(at: member, of: object, in: base)
        for other in changed { dependent[other, default: 0] += 1 }
        switches.append((member, changed, branches))
      }
      for (member, changed, branches) in switches {
        for other in changed where other != object && (dependent[other] != 1 || branches.isEmpty) {
          note(other, "whether it is read depends on \(member.name)")
        }
        for (test, trial) in branches {
          let then = self.members(trial.inOrder(changed.filter { dependent[$0] == 1 }), of: object, in: trial)
          if !then.isEmpty { parts.append(.object(["if": .object(test), "then": .object(then)])) }
        }
      }
      var (schema, properties, required) = (Schema(), Schema(), [String]())
      for member in members where dependent[member] == nil {
        guard member != object else {
          parts += wholes(at: object, in: base).map(JSON.object)
          continue
        }
        let found = JSON.object(value(at: member, in: base))
        guard base.madeUpKeys[object] != member else {
          if member.name == "0" {
            schema["patternProperties"] = .object([#"^-?\d+$"#: found])
          } else {
            schema["additionalProperties"] = found
          }
          continue
        }
        properties[member.name] = found
        if isRefusal(trial(.absent, at: member, in: base), at: member, in: base) { required.append(member.name) }
      }
      if !properties.isEmpty { schema["properties"] = .object(properties) }
      if !required.isEmpty { schema["required"] = .strings(required.sorted()) }
      if !parts.isEmpty { schema["allOf"] = .array(parts) }
      return schema
    }

    /// The types that an object with keys of its own must also decode as.
    private func wholes(at place: Place, in base: Trial) -> [Schema] {
      (base.reads[place] ?? []).compactMap { read in
        guard case .value(let whole) = read else { return nil }
        var setup = base.setup
        setup.refused[place, default: []].insert(read)
        return laboratory.run(type, setup).refusedAt == place ? author.reference(to: whole.base) : nil
      }
    }

    /// The places whose reading depends on a member, and a run for each case of that member that is understood.
    private func branches(at member: Place, of object: Place, in base: Trial) -> (changed: [Place], branches: [Branch])
    {
      let isGuessed = base.setup.answers[member]?.json != nil
      let values = laboratory.values(at: member, in: base, guessing: isGuessed || member.mayBeTag)
      let empty: [Answer] = base.reads[member]?.first == .unkeyed ? [.count(0)] : [.text(""), .integer(0)]
      let forks = (values + empty + [.absent, .any(.null), .unreadable]).distinct.map {
        (answer: $0, trial: trial($0, at: member, in: base))
      }
      .filter { $0.trial.result != nil || $0.trial.strays(from: base) }
      var changed = forks.flatMap { $0.trial.differences(from: base, in: object) }
      let tagged = forks.filter { values.contains($0.answer) }
      let isWord = isGuessed && base.setup.answers[member].map(Laboratory.isGuess) == false
      let isTag =
        isWord || tagged.contains { !$0.trial.differences(from: base, in: object).allSatisfy { $0 == member } }
      // A tag that is plain text may have cases that were not found, in which anything after it is read otherwise.
      if isTag, case .value(let read) = base.reads[member]?.first, Leaf(read.base) != nil, read.base != Bool.self {
        changed +=
          [base].flatMap { $0.asked(in: object).drop { $0 != member } }
          + tagged.flatMap { $0.trial.asked(in: object).drop { $0 != member } }
      }
      changed = changed.filter { $0 != member }.distinct
      guard !changed.isEmpty else { return ([], []) }

      func test(_ schema: Schema) -> Schema {
        ["required": .strings([member.name]), "properties": .object([member.name: .object(schema)])]
      }
      var branches: [Branch] = []
      if isTag {
        let groups = Dictionary(grouping: tagged) { fork in changed.map(fork.trial.manner) }.values
        branches = groups.sorted { "\($0[0].answer)" < "\($1[0].answer)" }.map {
          (test(["enum": .array($0.compactMap(\.answer.json))]), $0[0].trial)
        }
      } else if forks.allSatisfy({
        [.absent, .any(.null)].contains($0.answer) || changed.map($0.trial.manner) == changed.map(base.manner)
      }), base.setup.answers[member] == nil {
        branches = [(test(["not": .object(["type": .string("null")])]), base)]
      }
      for (answer, trial) in forks {
        if answer == .absent { branches.append((["not": .object(["required": .strings([member.name])])], trial)) }
        if answer == .any(.null) { branches.append((test(["type": .string("null")]), trial)) }
      }
      return (changed, branches)
    }
  }

  /// The experiments on one string or number, which an init may check after it has read it.
  fileprivate struct Scalars {
    let study: Study
    let place: Place
    let base: Trial
    let author: Author

    private func trial(_ answer: Answer) -> Trial {
      study.trial(answer, at: place, in: base)
    }

    private func takes(_ answer: Answer) -> Bool {
      let trial = trial(answer)
      return trial.result != nil && trial.reads[place]?.first == base.reads[place]?.first
    }

    func schemas(of leaf: Leaf, _ type: any Decodable.Type) -> [Schema] {
      let (laboratory, text): (Laboratory, JSON) = (author.laboratory, .string("string"))
      func decodes(_ answer: Answer) -> Bool { laboratory.decode(type, from: answer) != nil }
      switch leaf {
      case .bool: return [["type": .string("boolean")]]
      case .number:
        guard case .convertFromString = laboratory.decoder.nonConformingFloatDecodingStrategy else {
          return [["type": .string("number")]]
        }
        return [["type": .string("number")], ["type": text]]
      case .integer(let bounds):
        return [
          bounds.merging(["type": .string("integer")].merging(listed(unlike: .integer(117)) ?? [:]) { $1 }) { $1 }
        ]
      case .uuid: return [["type": text, "format": .string("uuid")]]
      case .url where decodes(.text("a b")): return [["type": text, "format": .string("swift-url")]]
      case .url: return [["type": text, "format": .string("uri-reference"), "minLength": .number(1)]]
      case .data where decodes(.text("AAAA")) && !decodes(.text("_-_")):
        return [["type": text, "format": .string("byte")]]
      case .data: return Kind.allCases.filter { decodes(.any($0)) }.map { ["type": .string($0.rawValue)] }
      case .date:
        let number = Time.numbers.first { (laboratory.decode(type, from: .integer($0)) as? Date) == Time.instant }
        let others = [Kind.null, .boolean, .number].filter {
          $0 == .number ? decodes(.integer(1_577_934_245)) : decodes(.any($0))
        }
        let hasText = Time.spellings.contains { decodes(.text($0)) }
        let times = decodes(.text(Answer.word)) ? [:] : times(number: number) { decodes(.text($0)) }
        let types = (hasText ? ["string"] : []) + others.map(\.rawValue)
        return types.enumerated().map { ($0 == 0 ? times : [:]).merging(["type": .string($1)]) { $1 } }
      case .string: return [string().merging(["type": text]) { $1 }]
      }
    }

    private func string() -> Schema {
      guard base.result != nil else {
        if place.depth == 0 { study.note(place, Study.tookNothing) }
        return [:]
      }
      if takes(.text(Answer.word)) { return trial(.text("")).result == nil ? ["minLength": .number(1)] : [:] }
      if Time.spellings.contains(where: { $0.count >= 10 && $0.contains("-") && takes(.text($0)) }),
        !takes(.text("zq-2020-01-02T03:04:05Z zq"))
      {
        return times(number: nil) { takes(.text($0)) }
      }
      if ["1", "20", "1577934245"].allSatisfy({ takes(.text($0)) }), !takes(.text("true")) {
        // A number in a string. As with a time, only text without a digit is sure to be none.
        return ["pattern": .string(takes(.text("")) ? #"\d|^$"# : #"\d"#)]
      }
      return listed(unlike: .text(Answer.word)) ?? [:]
    }

    /// The raw values of an enum, if they are all that it takes.
    private func listed(unlike stranger: Answer) -> Schema? {
      guard base.result != nil, case let refusal = trial(stranger), refusal.result == nil else { return nil }
      let values = Enum(refusal.type)?.rawValues.filter(takes) ?? []
      let isExact = !values.contains {
        if case .text(let raw) = $0 {
          Set([raw.uppercased(), raw.lowercased(), " " + raw]).contains {
            !values.contains(.text($0)) && takes(.text($0))
          }
        } else {
          false
        }
      }
      guard place.depth == 0, !values.isEmpty, isExact else {
        study.note(place, "it takes only some values, and not all of them are known")
        return nil
      }
      // Only the standard library's own init is sure to know no other spellings.
      let list: Schema = ["enum": .array(values.compactMap(\.json))]
      if "\(refusal.error.map { "\($0)" } ?? "")".contains("Cannot initialize") { return list }
      study.note(place, "its own init may take more than its raw values")
      return ["x-winnow": .object(["warn": .object(list)])]
    }

    private func times(number: Int?, takes: (String) -> Bool) -> Schema {
      let taken = Time.spellings.filter(takes)
      let times: Schema = [
        "takes": .array(taken.map(JSON.string) + (number.map { [.number(Decimal($0))] } ?? [])),
        "refuses": .strings(taken.isEmpty ? [] : Time.spellings.filter { !taken.contains($0) }),
      ]
      return author.reference(to: ["x-winnow": .object(["times": .object(times)])], named: "TimeSpellings")
    }
  }

  /// One instant, in the spellings that servers use.
  fileprivate enum Time {
    static let instant = Date(timeIntervalSince1970: 1_577_934_245)
    static let numbers = [1_577_934_245, 1_577_934_245_000, 599_627_045]
    static let spellings: [String] =
      ["T", " "].flatMap { (separator: String) in
        ["", ".678", ".678901", ".6"].flatMap { (fraction: String) in
          ["Z", "+00:00", "+0000", "", " UTC", " +0000"].map { "2020-01-02\(separator)03:04:05\(fraction)\($0)" }
        }
      } + [
        "2020-01-02", "2020-01-02T03:04Z", "2020-01", "2020", "Thu, 02 Jan 2020 03:04:05 GMT", "/Date(1577934245000)/",
        "1577934245", "",
      ]
  }
}

// MARK: - Running an init

extension Winnow {
  fileprivate enum Kind: String, CaseIterable { case null, boolean, integer, number, string, array, object }

  /// What stands at one place. Where there is no answer, the value is whatever the type asks for.
  fileprivate enum Answer: Hashable {
    case absent, unreadable, any(Kind), bool(Bool), integer(Int), text(String), count(Int), onlyKey(String)

    /// Text that means nothing to any type.
    static let word = "zq text"

    var kind: Kind? {
      switch self {
      case .absent, .unreadable: nil
      case .any(let kind): kind
      case .bool: .boolean
      case .integer: .integer
      case .text: .string
      case .count: .array
      case .onlyKey: .object
      }
    }

    /// Nil unless it is one scalar.
    var json: JSON? {
      switch self {
      case .bool(let value): .bool(value)
      case .integer(let value): .number(Decimal(value))
      case .text(let value): .string(value)
      case .absent, .unreadable, .any, .count, .onlyKey: nil
      }
    }
  }

  /// A member or an item of the value that is being decoded. There is one object for each, so that it hashes quickly.
  fileprivate final class Place: Hashable {
    let name: String
    let depth: Int
    private(set) weak var parent: Place?
    private var children: [String: Place] = [:]

    init(_ name: String = "", in parent: Place? = nil) {
      (self.name, self.parent, depth) = (name, parent, (parent?.depth ?? -1) + 1)
    }

    /// Only says where more guesses are worth their time.
    lazy var mayBeTag = ["type", "kind", "tag", "event", "state", "status", "object", "op"].contains(
      where: name.lowercased().hasSuffix)

    var path: String { parent.map { $0.path + "." + name } ?? "" }

    func child(_ name: String) -> Place {
      if let child = children[name] { return child }
      let child = Place(name, in: self)
      children[name] = child
      return child
    }

    static func == (left: Place, right: Place) -> Bool { left === right }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
  }

  fileprivate struct TypeKey: Hashable {
    let base: any Decodable.Type

    static func == (left: Self, right: Self) -> Bool { left.base == right.base }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(base)) }
  }

  /// How a value was taken. Other types than the one under study are read as a whole.
  fileprivate enum Read: Hashable { case keyed, unkeyed, value(TypeKey) }

  fileprivate struct Setup {
    var answers: [Place: Answer] = [:]
    /// The ways of reading a value that are to fail, though it is of the right kind.
    var refused: [Place: Set<Read>] = [:]
    /// Leaves out all that the type can do without, which ends a recursion.
    var isMinimal = false

    func answering(_ answer: Answer, at place: Place) -> Setup {
      var setup = self
      setup.answers[place] = answer
      return setup
    }
  }

  /// One run of an init, and what it did.
  fileprivate final class Trial {
    let type: any Decodable.Type
    let setup: Setup
    var result: (any Decodable)?
    var error: (any Error)?
    /// Where the probe's own error came from, if that ended the run. A place is blocked if no value of its type is known.
    var refusedAt: Place?
    var blockedAt: Place?
    private(set) var asked: [Place] = []
    private var seen: Set<Place> = []
    var reads: [Place: [Read]] = [:]
    var titles: [Place: any Decodable.Type] = [:]
    /// The lists whose length was asked for, and the objects whose keys were.
    var counted: Set<Place> = []
    var listedKeys: [Place: [String]] = [:]
    var madeUpKeys: [Place: Place] = [:]
    var steps = 0

    init(_ type: any Decodable.Type, _ setup: Setup) { (self.type, self.setup) = (type, setup) }

    func answer(at place: Place) -> Answer? {
      if seen.insert(place).inserted { asked.append(place) }
      return setup.answers[place]
    }

    func asked(in place: Place) -> [Place] { asked.filter { $0.parent == place } }
    func inOrder(_ places: [Place]) -> [Place] { asked.filter(places.contains) }
    func manner(at place: Place) -> [Read]? { seen.contains(place) ? reads[place] ?? [] : nil }

    /// Whether it went a way that another run did not.
    func strays(from base: Trial) -> Bool {
      asked.contains {
        !base.seen.contains($0)
          || reads[$0] != nil && reads[$0] != base.reads[$0] && setup.answers[$0] == base.setup.answers[$0]
      }
    }

    /// An object's own place and those of its members, where two runs differ.
    func differences(from base: Trial, in object: Place) -> [Place] {
      (base.asked + asked).filter { ($0 == object || $0.parent == object) && manner(at: $0) != base.manner(at: $0) }
    }
  }

  /// Runs inits, and finds values that types accept.
  fileprivate final class Laboratory {
    private struct Request: Hashable {
      let type: TypeKey
      let answer: Answer?
    }

    enum Instance { case built(any Decodable), refused, unknown }

    let decoder: JSONDecoder
    let root = Place()
    let skipped: Set<ObjectIdentifier>
    private let standIns: [ObjectIdentifier: any Decodable]
    private var instances: [Request: Instance] = [:]
    private var building: Set<Request> = []
    private var cycles = 0
    private var scalars: [Request: (any Decodable)?] = [:]
    private var surveyed: Set<ObjectIdentifier> = []
    private var vocabulary: Set<String> = []

    private static let guesses = [
      Time.spellings[0], Time.spellings[6], "2020-01-02", "1", "https://example.com/a", Time.spellings[3],
      Time.spellings[27],
      Time.spellings[28], Leaf.someUUID, "true", "a@example.com", "#FFFFFF", "en", "UTC", "1.2.3", "1/2", "",
    ]

    init(_ decoder: JSONDecoder, skipping: [any Decodable.Type], standIns: [any Decodable]) {
      self.decoder = decoder
      self.standIns = Dictionary(standIns.map { (ObjectIdentifier(Swift.type(of: $0)), $0) }) { $1 }
      skipped = Set(skipping.map { ObjectIdentifier($0) }).union(self.standIns.keys)
    }

    var convertsKeys: Bool { if case .convertFromSnakeCase = decoder.keyDecodingStrategy { true } else { false } }
    var knowsKeys: Bool { if case .custom = decoder.keyDecodingStrategy { false } else { true } }

    func run(_ type: any Decodable.Type, _ setup: Setup) -> Trial {
      let trial = Trial(type, setup)
      let source = Source(laboratory: self, trial: trial, place: root)
      do {
        trial.result = try TrapNotice.running(type) {
          Leaf(type) == nil ? try type.init(from: source) : try source.decode(type)
        }
      } catch {
        trial.error = error
        if !"\(Source.context(of: error)?.debugDescription ?? "")".hasPrefix(Source.mark) {
          (trial.refusedAt, trial.blockedAt) = (nil, nil)
        }
      }
      return trial
    }

    /// Runs a type, and changes what it balks at for as long as that takes it further.
    /// - Parameter base: A run whose values are known to do, but for the one at `varied`.
    func search(_ type: any Decodable.Type, _ setup: Setup, varying varied: Place? = nil, from base: Trial? = nil)
      -> Trial
    {
      var (best, runsLeft) = (run(type, setup), 1500)
      while best.result == nil, runsLeft > 0, best.refusedAt == nil {
        let open = best.asked.reversed().filter { place in
          if case .any = best.setup.answers[place] { return place == varied || base == nil }
          return best.setup.answers[place] == nil
            && (base == nil || base?.reads[place] != best.reads[place] || place == best.blockedAt)
        }
        let better = changes(to: best, at: open).prefix(runsLeft).lazy.map { change -> Trial in
          runsLeft -= 1
          return self.run(type, change)
        }.first { [best] in $0.result != nil || $0.refusedAt == nil && $0.reads.count > best.reads.count }
        guard let better else { break }
        best = better
      }
      return best
    }

    private func changes(to trial: Trial, at places: [Place]) -> [Setup] {
      var changes: [Setup] = []
      for place in places.filter({ trial.listedKeys[$0] != nil }) + places.filter({ trial.listedKeys[$0] == nil }) {
        let reads = trial.reads[place] ?? []
        var answers = values(at: place, in: trial, guessing: true)
        if place == trial.blockedAt { answers = [.absent, .any(.null)] }
        if reads.contains(.unkeyed) { answers += [0, 2, 3, 4].map(Answer.count) }
        if let keys = trial.listedKeys[place] { answers += (keys + ["0"]).map(Answer.onlyKey) }
        if trial.blockedAt == nil, place.depth > 0 { answers.append(.absent) }
        let kind = trial.setup.answers[place]?.kind
        changes += answers.filter { kind == nil || $0.kind == kind }.map { trial.setup.answering($0, at: place) }
      }
      // An init may read several strings first, and then check them all.
      let texts = places.filter { trial.reads[$0] == [.value(TypeKey(base: String.self))] }
      guard texts.count > 1 else { return changes }
      return changes + Self.guesses.map { guess in texts.reduce(trial.setup) { $0.answering(.text(guess), at: $1) } }
    }

    /// Other values for what was read at a place.
    /// - Parameter guessing: Whether to try words and numbers where the type of the value lists none.
    func values(at place: Place, in trial: Trial, guessing: Bool) -> [Answer] {
      guard case .value(let type) = trial.reads[place]?.first else { return [] }
      let own = Enum(trial.type)
      switch Leaf(type.base) {
      case .bool: return [.bool(true), .bool(false)]
      case .integer where guessing:
        return ((own?.rawValues.filter { $0.kind == .integer } ?? []) + [0, 1, 2, 3, 200].map(Answer.integer)).distinct
      case .string where guessing:
        return ((own?.words ?? []) + (place.mayBeTag ? vocabulary.sorted() : []) + Self.guesses).distinct.map(
          Answer.text)
      case nil: return Enum(type.base)?.rawValues ?? []
      default: return []
      }
    }

    /// Whether an answer is one of those that are tried for any value, and so says little about it.
    static func isGuess(_ answer: Answer) -> Bool {
      if case .text(let text) = answer { guesses.contains(text) } else { false }
    }

    /// Collects the words of the enums that a type reaches, since a tag is often compared with one that is never decoded.
    func learnWords(of type: any Decodable.Type) {
      guard Leaf(type) == nil, !skipped.contains(ObjectIdentifier(type)),
        surveyed.insert(ObjectIdentifier(type)).inserted
      else { return }
      let trial = search(type, Setup())
      let stored = trial.result.map { Mirror(reflecting: $0).children.map { Swift.type(of: $0.value) } } ?? []
      for words in ([type] + stored).compactMap({ Enum($0)?.words }) where words.count <= 40 {
        vocabulary.formUnion(words)
      }
      for case .value(let inner) in trial.asked.flatMap({ trial.reads[$0] ?? [] }) { learnWords(of: inner.base) }
    }

    /// New words may build what could not be built.
    func forgetFailures() { instances = instances.filter { if case .built = $0.value { true } else { false } } }

    /// A value of a type that another one reads.
    func instance(of type: any Decodable.Type, from answer: Answer?) -> Instance {
      let request = Request(type: TypeKey(base: type), answer: answer)
      if let known = instances[request] { return known }
      if skipped.contains(ObjectIdentifier(type)) {
        return standIns[ObjectIdentifier(type)].map(Instance.built) ?? .unknown
      }
      guard building.count < 200, building.insert(request).inserted else {
        cycles += 1
        return .unknown
      }
      defer { building.remove(request) }
      let (before, found) = (
        cycles, Leaf(type).map { instance(of: type, $0, from: answer) } ?? build(type, from: answer)
      )
      // What failed inside a recursion may work once that is over.
      if case .unknown = found, cycles != before, building.count > 1 { return found }
      instances[request] = found
      return found
    }

    private func build(_ type: any Decodable.Type, from answer: Answer?) -> Instance {
      var trial = search(type, Setup(answers: answer.map { [root: $0] } ?? [:], isMinimal: true))
      if trial.result == nil, trial.refusedAt != root {
        trial = search(type, Setup(answers: trial.setup.answers.filter { $0.key == root && answer != nil }))
      }
      if let result = trial.result { return .built(result) }
      return trial.reads[root] == nil || answer?.json != nil ? .refused : .unknown
    }

    private func instance(of type: any Decodable.Type, _ leaf: Leaf, from answer: Answer?) -> Instance {
      let samples = answer?.json == nil ? leaf.samples.filter { answer == nil || $0.kind == answer?.kind } : []
      return (samples + [answer].compactMap { $0 }).lazy.compactMap { self.decode(type, from: $0) }.first.map(
        Instance.built) ?? .refused
    }

    /// What the app's own decoder makes of a scalar.
    func decode(_ type: any Decodable.Type, from answer: Answer) -> (any Decodable)? {
      let request = Request(type: TypeKey(base: type), answer: answer)
      if let known = scalars[request] { return known }
      let samples: [Kind: JSON] = [
        .null: .null, .boolean: .bool(true), .integer: .number(1), .number: .number(1.5), .string: .string(Answer.word),
        .array: .array([]), .object: .object([:]),
      ]
      guard let json = answer.json ?? answer.kind.flatMap({ samples[$0] }), let data = try? JSONEncoder().encode(json)
      else { return nil }
      let value = try? TrapNotice.running(type) { try decoder.decode(type, from: data) }
      scalars[request] = .some(value)
      return value
    }
  }
}

// MARK: - The decoder

extension Winnow {
  fileprivate struct Source: Decoder, SingleValueDecodingContainer {
    let laboratory: Laboratory
    let trial: Trial
    let place: Place

    static let mark = "Refused by winnow's probe"

    static func context(of error: any Error) -> DecodingError.Context? {
      switch error as? DecodingError {
      case .typeMismatch(_, let context), .valueNotFound(_, let context), .keyNotFound(_, let context): context
      default: nil
      }
    }

    var codingPath: [any CodingKey] {
      sequence(first: place) { $0.parent }.reversed().dropFirst().map { Key(stringValue: $0.name) }
    }
    var userInfo: [CodingUserInfoKey: Any] { laboratory.decoder.userInfo }
    var answer: Answer? { trial.answer(at: place) }

    subscript(name: String) -> Source { Source(laboratory: laboratory, trial: trial, place: place.child(name)) }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
      try open(.keyed, .object)
      return KeyedDecodingContainer(Members(source: self))
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
      try open(.unkeyed, .array)
      return Items(source: self)
    }

    func singleValueContainer() -> any SingleValueDecodingContainer { self }
    func decodeNil() -> Bool { answer == .any(.null) }

    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
      if trial.titles[place] == nil { trial.titles[place] = type }
      guard answer != .absent else { throw refusal(type) }
      if type is any Inline.Type { return try Value(from: self) }
      let read = Read.value(TypeKey(base: type))
      guard trial.setup.refused[place]?.contains(read) != true else { throw refusal(type) }
      // A value that is read as a whole beside its keys is an object.
      switch laboratory.instance(of: type, from: trial.reads[place]?.first == .keyed ? .any(.object) : answer) {
      case .built(let value as Value):
        note(read)
        return value
      case .built, .refused: throw refusal(type)
      case .unknown:
        note(read)
        defer { (trial.blockedAt, trial.refusedAt) = (place, nil) }
        throw refusal(type)
      }
    }

    /// The error that `JSONDecoder` would throw, since an init may catch one kind and not another.
    func refusal(_ type: Any.Type) -> DecodingError {
      (trial.refusedAt, trial.blockedAt) = (place, nil)
      let context = DecodingError.Context(codingPath: [], debugDescription: Self.mark)
      if answer == .absent { return .keyNotFound(Key(stringValue: place.name), context) }
      return answer == .any(.null) ? .valueNotFound(type, context) : .typeMismatch(type, context)
    }

    private func open(_ read: Read, _ kind: Kind) throws {
      guard answer == nil || answer?.kind == kind, trial.setup.refused[place]?.contains(read) != true, place.depth < 32
      else { throw refusal(Any.self) }
      note(read)
    }

    private func note(_ read: Read) {
      if trial.reads[place]?.contains(read) != true { trial.reads[place, default: []].append(read) }
    }
  }

  fileprivate struct Key: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
  }

  fileprivate struct Members<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let source: Source

    var codingPath: [any CodingKey] { source.codingPath }
    private var onlyKey: String? { if case .onlyKey(let key) = source.answer { key } else { nil } }

    var allKeys: [Key] {
      var keys = Enum(Key.self)?.cases(of: Key.self) ?? []
      source.trial.listedKeys[source.place] = keys.map(\.stringValue)
      if keys.isEmpty, let key = Key(stringValue: onlyKey ?? "*") {
        keys = [key]
        source.trial.madeUpKeys[source.place] = source.place.child(key.stringValue)
      }
      return keys.filter(contains)
    }

    func contains(_ key: Key) -> Bool {
      if let onlyKey { return onlyKey == key.stringValue && source[onlyKey].answer != .absent }
      return source[key.stringValue].answer.map { $0 != .absent } ?? !source.trial.setup.isMinimal
    }

    func decodeNil(forKey key: Key) throws -> Bool {
      guard source[key.stringValue].answer != .absent else { throw source[key.stringValue].refusal(Any.self) }
      return source[key.stringValue].decodeNil()
    }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
      try source[key.stringValue].decode(type)
    }

    func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key) throws -> KeyedDecodingContainer<
      Inner
    > {
      try source[key.stringValue].container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
      try source[key.stringValue].unkeyedContainer()
    }
    func superDecoder() -> any Decoder { source["super"] }
    func superDecoder(forKey key: Key) -> any Decoder { source[key.stringValue] }
  }

  /// Without an answer it has one item, or as many as a type reads that never asks.
  fileprivate struct Items: UnkeyedDecodingContainer {
    let source: Source
    var currentIndex = 0

    var codingPath: [any CodingKey] { source.codingPath }
    private var givenCount: Int? { if case .count(let count) = source.answer { count } else { nil } }

    var count: Int? {
      source.trial.counted.insert(source.place)
      return givenCount ?? (source.trial.setup.isMinimal ? 0 : 1)
    }

    /// A loop that swallows errors and does not move on would never end.
    var isAtEnd: Bool {
      source.trial.steps += 1
      return currentIndex >= count ?? 0 || source.trial.steps > 1000
    }

    /// As in `JSONDecoder`, an item that fails is not used up.
    private mutating func next<Value>(_ read: (Source) throws -> Value) throws -> Value {
      guard currentIndex < givenCount ?? 64 else { throw source.refusal(Value.self) }
      let value = try read(source[String(currentIndex)])
      currentIndex += 1
      return value
    }

    mutating func decodeNil() throws -> Bool { try source[String(currentIndex)].decodeNil() && next { _ in true } }
    mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try next { try $0.decode(type) } }

    mutating func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type) throws -> KeyedDecodingContainer<Inner> {
      try next { try $0.container(keyedBy: type) }
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
      try next { try $0.unkeyedContainer() }
    }
    mutating func superDecoder() throws -> any Decoder { try next { $0 } }
  }
}

// MARK: - Types

extension Winnow {
  /// A type that the app's own decoder reads from a scalar.
  fileprivate enum Leaf {
    case bool, number, string, url, uuid, data, date
    case integer(bounds: Schema)

    static let someUUID = "E621E1F8-C36C-495A-93FC-0C247A3E6E5F"

    private static let all: [ObjectIdentifier: Leaf] = {
      func integer<Value: FixedWidthInteger>(_ type: Value.Type) -> (Any.Type, Leaf) {
        if type.isSigned, type.bitWidth >= 32 {
          return (type, .integer(bounds: ["format": .string("int\(type.bitWidth)")]))
        }
        return (
          type,
          .integer(bounds: ["minimum": .number(Decimal(Int(type.min))), "maximum": .number(Decimal(UInt64(type.max)))])
        )
      }
      let leaves: [(Any.Type, Leaf)] = [
        (Bool.self, .bool), (Double.self, .number), (Float.self, .number), (Decimal.self, .number),
        (String.self, .string),
        (URL.self, .url), (UUID.self, .uuid), (Data.self, .data), (Date.self, .date), integer(Int.self),
        integer(Int8.self),
        integer(Int16.self), integer(Int32.self), integer(Int64.self), integer(UInt.self), integer(UInt8.self),
        integer(UInt16.self), integer(UInt32.self), integer(UInt64.self),
      ]
      return Dictionary(leaves.map { (ObjectIdentifier($0), $1) }) { $1 }
    }()

    init?(_ type: Any.Type) {
      guard let leaf = Self.all[ObjectIdentifier(type)] else { return nil }
      self = leaf
    }

    var samples: [Answer] {
      switch self {
      case .bool: [.bool(true)]
      case .number, .integer: [.integer(1)]
      case .string: [.text(Answer.word)]
      case .url: [.text("https://example.com/a")]
      case .uuid: [.text(Self.someUUID)]
      case .data: [.text("AAAA")]
      case .date: Time.spellings.map(Answer.text) + Time.numbers.map(Answer.integer)
      }
    }
  }

  /// The standard library's containers, which are described where they stand.
  fileprivate protocol Inline { static var title: String { get } }

  /// A type as Swift code spells it, without its module.
  fileprivate static func title(of type: Any.Type) -> String {
    if let inline = type as? any Inline.Type { return inline.title }
    if Leaf(type) != nil { return String(describing: type) }
    let noise = #"\(extension in \w+\):|\(unknown context at \$\w+\)\."#
    return String(reflecting: type).replacingOccurrences(of: noise, with: "", options: .regularExpression)
      .replacingOccurrences(of: #"(^|[<, ])\w+\."#, with: "$1", options: .regularExpression)
  }

  /// What the runtime knows of an enum, which need not be `CaseIterable`.
  ///
  /// SAFETY: the offsets are those of an enum's metadata and descriptor, which Swift's stable ABI fixes.
  fileprivate struct Enum {
    private let type: Any.Type
    private let descriptor: UnsafeRawPointer

    init?(_ type: Any.Type) {
      let metadata = unsafeBitCast(type, to: UnsafeRawPointer.self)
      guard metadata.load(as: Int.self) == 0x201 else { return nil }
      (self.type, descriptor) = (type, metadata.load(fromByteOffset: MemoryLayout<Int>.size, as: UnsafeRawPointer.self))
    }

    var hasPayloads: Bool { descriptor.load(fromByteOffset: 20, as: UInt32.self) & 0xFF_FFFF > 0 }

    /// Empty if some case has a payload. The others are stored as their numbers.
    func cases<Value>(of type: Value.Type) -> [Value] {
      guard !hasPayloads, MemoryLayout<Value>.size <= 4 else { return [] }
      return (0..<descriptor.load(fromByteOffset: 24, as: UInt32.self)).map { number in
        withUnsafeBytes(of: number) { $0.load(as: Value.self) }
      }
    }

    var rawValues: [Answer] {
      func values<Value: RawRepresentable>(_ type: Value.Type) -> [Answer] {
        cases(of: type).compactMap { value in
          (value.rawValue as? String).map(Answer.text)
            ?? (value.rawValue as? any BinaryInteger).flatMap { Int(exactly: $0) }.map(Answer.integer)
        }
      }
      return (type as? any RawRepresentable.Type).map { values($0) } ?? []
    }

    /// How a tag might spell its cases.
    var words: [String] {
      let raws = rawValues.compactMap { if case .text(let raw) = $0 { raw } else { nil } }
      return raws.isEmpty ? spellingsOfNames.distinct : raws
    }

    private var spellingsOfNames: [String] {
      func follow(_ field: UnsafeRawPointer) -> UnsafeRawPointer? {
        field.load(as: Int32.self) == 0 ? nil : field + Int(field.load(as: Int32.self))
      }
      guard let fields = follow(descriptor + 16) else { return [] }
      return (0..<Int(fields.load(fromByteOffset: 12, as: UInt32.self))).flatMap { index -> [String] in
        guard
          let name = follow(fields + 24 + 12 * index).map({ String(cString: $0.assumingMemoryBound(to: CChar.self)) })
        else { return [] }
        let words = name.map { $0.isUppercase ? "_" + $0.lowercased() : String($0) }.joined()
        return [name, words, words.uppercased(), name.prefix(1).uppercased() + name.dropFirst()]
          + ["-", "."].map { words.replacingOccurrences(of: "_", with: $0) }
      }
    }
  }

  /// Says which type was running if the process traps, as it does when an init unwraps a made-up value by force.
  fileprivate enum TrapNotice {
    private static let lock = NSLock()
    private static let signals = [SIGILL, SIGTRAP]
    /// SAFETY: the lock guards both.
    nonisolated(unsafe) private static var type: Any.Type?
    nonisolated(unsafe) private static var earlier: [sigaction] = []

    static func during<Value>(_ work: () throws -> Value) rethrows -> Value {
      lock.lock()
      defer { lock.unlock() }
      earlier = signals.map { number in
        var action = sigaction()
        sigaction(number, nil, &action)
        signal(number) { _ in TrapNotice.report() }
        return action
      }
      defer { restore() }
      return try work()
    }

    static func running<Value>(_ running: Any.Type, _ work: () throws -> Value) rethrows -> Value {
      let outer = type
      type = running
      defer { type = outer }
      return try work()
    }

    private static func restore() {
      for (number, var action) in zip(signals, earlier) { sigaction(number, &action, nil) }
    }

    /// The trap happens again when this returns, and then ends the process as usual.
    private static func report() {
      restore()
      guard let name = type.map(title) else { return }
      let line =
        "winnow: \(name).init(from:) trapped on a made-up value. Add `skipping: [\(name).self]` to Winnow.write.\n"
      FileHandle.standardError.write(Data(line.utf8))
    }
  }
}

extension Optional: Winnow.Inline { fileprivate static var title: String { Winnow.title(of: Wrapped.self) + "?" } }
extension Array: Winnow.Inline { fileprivate static var title: String { "[\(Winnow.title(of: Element.self))]" } }
extension Set: Winnow.Inline { fileprivate static var title: String { "Set<\(Winnow.title(of: Element.self))>" } }

extension Dictionary: Winnow.Inline {
  fileprivate static var title: String { "[\(Winnow.title(of: Key.self)): \(Winnow.title(of: Value.self))]" }
}

extension Array where Element: Hashable {
  fileprivate var distinct: Self {
    var seen: Set<Element> = []
    return filter { seen.insert($0).inserted }
  }
}
