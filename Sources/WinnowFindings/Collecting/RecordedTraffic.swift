import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR

/// Takes recorded exchanges through the proxy's own policy, and collects their drift.
///
/// A browser records every server that a page calls. The upstream's entries are the API's, and so are those of any other
/// origin once one of them matches a contract. If the upstream or a local proxy is there, the rest are left out.
package final class RecordedTraffic {
  private struct Group {
    let collector: Collector
    var tally = Tally()
    var origins: Set<String> = []
  }

  private let snapshot: Snapshot
  private let limits: Settings.Limits
  private let filter = BodyFilter()
  /// The upstream and local proxies, and then all other servers.
  private var groups: [Group]
  /// The exchanges of origins that have matched nothing yet, without their bodies.
  private var undecided: [String: [ExchangeRecord]] = [:]
  private var undecidedCount = 0
  /// How many responses have a contract, and a body that the file does not hold.
  package private(set) var missingBodies = 0

  private static var undecidedLimit: Int { 10_000 }

  package init(_ snapshot: Snapshot, limits: Settings.Limits) {
    self.snapshot = snapshot
    self.limits = limits
    groups = [Group(collector: Collector(snapshot)), Group(collector: Collector(snapshot))]
  }

  /// For a body from a file of its own.
  package func add(_ record: ExchangeRecord, place: String) {
    add(record, seen: Sighting(place: place), from: "", to: 0)
  }

  /// What a client would ask the proxy for, to get a URL.
  package func clientTarget(of url: WebURL) -> String {
    clientTarget(noted: nil, at: url.origin, url.target) ?? guessedTarget(url.target)
  }

  private func guessedTarget(_ target: String) -> String {
    snapshot.settings.upstream.flatMap { Self.target(target, under: $0.url) } ?? target
  }

  package func add(_ entry: HAREntry, place: String) {
    guard entry.status > 0, let (origin, target) = entry.address else { return }
    let known = clientTarget(noted: entry.note, at: origin, target)
    let group = known != nil || URLParts(origin).hostAndPort.hostName.isLoopback ? 0 : 1
    guard var record = record(of: entry, at: known ?? guessedTarget(target)) else { return }
    if known != nil || groups[group].origins.contains(origin) || record.match?.isDescribed == true {
      for earlier in undecided.removeValue(forKey: origin) ?? [] {
        add(earlier, seen: Sighting(place: "an earlier entry"), from: origin, to: group)
      }
      var seen = Sighting(place: place)
      if record.report.outcome != .valid {
        (seen.request, seen.time) = (
          "\(entry.method) \(snapshot.options.masker.url(origin + target, contract: record.report.contract))".abridged(
            to: 1000), entry.started?.ISO8601Format()
        )
      }
      add(record, seen: seen, from: origin, to: group)
    } else if undecidedCount < Self.undecidedLimit {
      record.body = nil
      undecided[origin, default: []].append(record)
      undecidedCount += 1
    }
  }

  /// With the origins whose entries were left out.
  package func finish() -> (drift: Drift, leftOut: [String]) {
    if groups.allSatisfy(\.origins.isEmpty),
      let busiest = undecided.max(by: { ($0.value.count, $1.key) < ($1.value.count, $0.key) })?.key
    {
      for record in undecided.removeValue(forKey: busiest) ?? [] {
        add(record, seen: Sighting(place: "an earlier entry"), from: busiest, to: 0)
      }
    }
    let chosen = groups[groups[0].origins.isEmpty ? 1 : 0]
    let leftOut = groups[1].origins.subtracting(chosen.origins).union(undecided.keys)
    return (chosen.collector.drift(of: chosen.tally), leftOut.sorted())
  }

  private func add(_ record: ExchangeRecord, seen: Sighting, from origin: String, to group: Int) {
    groups[group].origins.insert(origin)
    groups[group].tally.add(record)
    groups[group].collector.add(record, seen: seen)
  }

  /// What a client would have asked the proxy for. Nil if the entry is of no server that the settings name.
  private func clientTarget(noted note: HARNote?, at origin: String, _ target: String) -> String? {
    let services = snapshot.withServices.map(\.settings)
    let named = services.compactMap { settings in
      settings.upstream.map { (base: $0.url, prefix: settings.mount?.path ?? "") }
    }
    let bases = (named + (snapshot.settings.publicURL.map { [($0, "")] } ?? [])).filter { $0.base.origin == origin }
    // Our own recording says which service answered, wherever that is now.
    if let note, note.mount != nil || bases.isEmpty && snapshot.settings.upstream != nil,
      let service = services.first(where: { $0.mount?.name == note.mount }), let base = try? BaseURL(note.upstream),
      let rest = Self.target(target, under: base)
    {
      return (service.mount?.path ?? "") + rest
    }
    let longestFirst = bases.sorted { $0.base.path.count > $1.base.path.count }
    return longestFirst.lazy.compactMap { base, prefix in Self.target(target, under: base).map { prefix + $0 } }.first
      ?? (bases.isEmpty ? nil : target)
  }

  private static func target(_ target: String, under base: BaseURL) -> String? {
    ArraySlice(target.utf8).removingPathPrefix(base.path.utf8)?.text
  }

  private func record(of entry: HAREntry, at target: String) -> ExchangeRecord? {
    let path = target.prefix { $0 != "?" && $0 != ";" }
    let (service, rest) = snapshot.service(for: ArraySlice((path + target.drop { $0 != "?" }).utf8))
    guard var match = service.match(method: entry.method.utf8, path: rest, body: entry.bodyNamingOperation) else {
      return nil
    }
    match.isRecorded = true
    var record = ExchangeRecord(method: "", path: [], status: entry.status, report: Report(outcome: .unchecked))
    if entry.response.lacksBody,
      match.expectation(status: entry.status, mediaType: entry.response.mediaType.utf8).contract != nil,
      entry.method != "HEAD"
    {
      missingBodies += 1
    }
    // Tools write an empty text for a body that they did not keep.
    if let body = entry.response.body, !body.isEmpty {
      let policy = ResponsePolicy(match, method: entry.method, settings: service.settings, limits: limits)
      let type = entry.status == 304 && entry.response.mediaType.isEmpty ? "application/json" : entry.response.mediaType
      record = policy.apply(to: body, status: entry.statusOfBody, contentType: type, using: filter).record
    }
    (record.method, record.path) = (entry.method, ArraySlice(path.utf8))
    (record.match, record.upstreamStatus) = (match, entry.statusOfBody)
    return record
  }

}
