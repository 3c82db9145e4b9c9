import Foundation
import WinnowCore
import WinnowEngine

/// The keys of `x-winnow`.
extension KeywordReader {
  enum Key: String, CaseIterable {
    case text, lengthUnit, url, assert, uniqueBy, references, warn, maxRejected, onInvalid, from, gather, pick, sameBy,
      times
  }

  func readExtension(_ keyword: Keyword) throws(Problem) {
    if keyword.value.isNull { throw Problem("x-winnow is empty; indent its keys under it") }
    for entry in try keyword.object() {
      collectingProblem(in: entry) { () throws(Problem) in
        guard let key = Key(rawValue: entry.key) else {
          throw entry.unknown(in: "x-winnow", known: Key.allCases.map(\.rawValue))
        }
        try read(key, entry)
        if key != .warn, key != .lengthUnit, key != .sameBy, key != .times, key != .text || schema.repair.text != .raw {
          compiler.hasRepairRules = true
        }
      }
    }
  }

  private func read(_ key: Key, _ entry: Keyword) throws(Problem) {
    switch key {
    case .text: schema.repair.text = try entry.choice() as TextProfile
    case .lengthUnit: schema.repair.lengthUnit = try entry.choice() as LengthUnit
    case .onInvalid: schema.repair.onInvalid = try entry.choice() as RepairRules.OnInvalid
    case .uniqueBy:
      let names = try entry.oneOrMoreNames()
      review(uniqueKeys: names, at: entry)
      schema.repair.uniqueBy = names.map(store.keep(text:))
    case .maxRejected: schema.repair.maxRejected = try rejectionLimit(entry)
    case .sameBy: schema.repair.sameBy = store.keep(text: try entry.text())
    case .from: schema.repair.from = store.keep(text: try entry.text())
    case .gather: schema.repair.gather = try gathering(entry)
    case .pick: schema.repair.picks = try entry.flag()
    case .times: try readTimes(entry)
    case .url: try readURL(entry)
    case .references: try readReferences(entry)
    case .assert:
      for rule in entry.value.items ?? [entry.value] {
        let keyword = Keyword("an assert rule", rule)
        collectingProblem(in: keyword) { () throws(Problem) in try readAssertion(keyword) }
      }
    case .warn:
      let surprising = subschema(entry.value, under: "x-winnow", key: entry.key)
      schema.subschemas.tests.append(surprising)
      add(.warn(Unretained(surprising)), .never, "")
    }
  }

  /// The members of an object that may have only these keys.
  private func fields(of entry: Keyword, _ known: [String]) throws(Problem) -> [String: Keyword] {
    let members = try entry.object()
    if let stranger = members.first(where: { !known.contains($0.key) }) {
      throw stranger.unknown(in: entry.key, known: known)
    }
    return Dictionary(members.map { ($0.key, $0) }) { $1 }
  }

  private func readTimes(_ entry: Keyword) throws(Problem) {
    let fields = try fields(of: entry, ["takes", "refuses"])
    let times = TimeSpellings(takes: try fields["takes"]?.list() ?? [], refuses: try fields["refuses"]?.names() ?? [])
    schema.times = times
    if times.takesText {
      add(.text(.time(Unretained(times))), .format, "must be a time in a spelling that the app takes")
    }
  }

  private func readURL(_ entry: Keyword) throws(Problem) {
    let fields = try fields(of: entry, ["schemes", "hosts"])
    let schemes = try fields["schemes"]?.oneOrMoreNames()
    let hosts = try fields["hosts"]?.oneOrMoreNames()
    if let scheme = schemes?.first(where: { $0.isEmpty || $0.contains(where: ":/ ".contains) }) {
      throw Problem("a scheme is a bare name such as https, not '\(scheme)'")
    }
    let names = hosts?.filter { !$0.hasPrefix("[") }
    if let host = names?.first(where: { $0.isEmpty || $0.trimmingPrefix("*.").contains(where: ":/* ".contains) }) {
      throw Problem(
        "a host is a name such as img.example or *.cdn.example, without scheme, port or path, not '\(host)'")
    }
    let message =
      "must be an absolute " + (schemes.map { $0.joined(separator: " or ") + " " } ?? "") + "URL"
      + (hosts.map { " on " + $0.joined(separator: " or ") } ?? "")
    add(.text(.url(store.keep(Box(URLRule(schemes: schemes, hosts: hosts))))), .url, message.abridged())
  }

  private func readAssertion(_ entry: Keyword) throws(Problem) {
    var source = entry.value.string
    var message: String?
    if let members = entry.value.members {
      if members.first?.key.contains(" ") == true { throw entry.wrong("in quotes if it has a colon") }
      let fields = try fields(of: entry, ["rule", "message"])
      source = try fields["rule"]?.text()
      message = try fields["message"]?.text()
    }
    guard let source else { throw entry.wrong("a string, or an object with rule and message") }
    let assertion = try AssertParser.parse(source, store: store)
    review(membersOf: assertion, at: entry)
    add(.assert(store.keep(assertion)), .assert, message ?? "must satisfy \(source.abridged())")
  }

  private func readReferences(_ entry: Keyword) throws(Problem) {
    let fields = try fields(of: entry, ["in", "route", "complete"])
    guard let pointer = try fields["in"]?.text(), let path = JSONPointer.segments(pointer) else {
      throw entry.wrong("an object whose 'in' is a path such as /books/*/id")
    }
    let route = try fields["route"]?.text()
    if let route, !route.hasPrefix("/") || !route.utf8.allSatisfy({ $0 > .space && $0 < 0x7F && $0 != .openBrace }) {
      throw Problem("route must be a path that can be fetched, such as /books, not '\(route)'")
    }
    let isComplete = try fields["complete"]?.flag() ?? (route == nil)
    let reference = Reference(Reference.Target(path: path, route: route), isComplete: isComplete)
    compiler.referencePlaces[reference.target, default: []].append(fields["in"]?.position ?? entry.position)
    add(.references(store.keep(reference)), .references, pointer + (route.map { " of \($0)" } ?? ""))
  }

  private func rejectionLimit(_ entry: Keyword) throws(Problem) -> RepairRules.RejectionLimit {
    if let count = try? entry.count() { return .count(count) }
    guard let share = entry.value.string, share.hasSuffix("%"),
      let percent = Double(share.dropLast().trimmingCharacters(in: .whitespaces)), (0...100).contains(percent)
    else { throw entry.wrong("a count, or a share such as \"50%\"") }
    return .percent(percent)
  }

  private func gathering(_ entry: Keyword) throws(Problem) -> Gathering {
    let fields = try (entry.value.members ?? [entry]).map { field throws(Problem) in
      guard let halves = field.value.string?.components(separatedBy: "{n}"), halves.count == 2 else {
        throw field.wrong("a key pattern in quotes with one {n} in it, such as \"tag{n}\"")
      }
      let pattern = Gathering.NumberedKey(prefix: store.keep(text: halves[0]), suffix: store.keep(text: halves[1]))
      guard entry.value.members != nil else { return Gathering.Field(name: nil, source: pattern) }
      return Gathering.Field(name: store.keep(text: field.key), source: halves == ["", ""] ? nil : pattern)
    }
    let patterns = fields.compactMap { $0.source?.spelling }
    guard !patterns.isEmpty else { throw entry.wrong("given at least one key pattern, such as \"tag{n}\"") }
    guard Set(patterns).count == patterns.count else { throw entry.wrong("given each key pattern only once") }
    return Gathering(fields)
  }
}
