import WinnowConfig
import WinnowCore
import WinnowExchange
import WinnowHTTP

/// A recording's answers by the requests that clients send for them, and how far each run of repeats has come. All workers
/// share it.
final class ReplayIndex: Sendable {
  /// One way in which a client might ask for an entry. The lowest rank wins.
  private typealias Reading = (target: ArraySlice<UInt8>, rank: Int)

  let recording: Recording
  let sites: [ServiceMap.Site]
  /// The query parameters and body members that play no part.
  let ignored: Set<String>
  private let repeats: [RequestKey: Repeats]
  /// With the fewest first, since an exact match beats a masked one.
  private let masks: [RequestKey.Masks]
  /// Each request once, as clients are most likely to send it.
  private let listed: [RequestKey]

  /// Past this, a miss would hold up the loop.
  private static let nearestSearchLimit = 5000

  init(_ recording: Recording, sites: [ServiceMap.Site], ignoring ignored: Set<String>) {
    (self.recording, self.sites, self.ignored) = (recording, sites, ignored)
    let originRanks = Dictionary(uniqueKeysWithValues: zip(recording.origins, 0...))
    var found: [RequestKey: (rank: (Int, Int), target: ArraySlice<UInt8>, entries: [Recording.Entry])] = [:]
    var listed: [RequestKey] = []
    for entry in recording.entries {
      var seen: Set<RequestKey> = []
      for reading in Self.readings(of: entry, under: sites) {
        var key = RequestKey(method: entry.method, target: reading.target, ignoring: ignored)
        key = key.applying(key.masks)
        guard seen.insert(key).inserted else { continue }
        if seen.count == 1 { listed.append(key) }
        // One recording can be added to after the upstream has moved.
        let rank = (reading.rank, entry.note == nil ? originRanks[entry.origin] ?? 0 : 0)
        if found[key].map({ rank < $0.rank }) != false { found[key] = (rank, reading.target, []) }
        if found[key].map({ rank == $0.rank }) == true { found[key]?.entries.append(entry) }
      }
    }
    repeats = found.mapValues { Repeats(target: $0.target, entries: $0.entries) }
    masks = Set(found.keys.map(\.masks)).sorted { $0.order.lexicographicallyPrecedes($1.order) }
    self.listed = listed.distinct
  }

  /// With the fewest masks first.
  func repeats(for key: RequestKey) -> [Repeats] {
    var get = key
    get.method = "GET"
    let found = masks.compactMap { repeats[key.applying($0)] }
    return found.isEmpty && key.method == "HEAD" ? repeats(for: get) : found
  }

  func nearest(to key: RequestKey) -> (key: RequestKey, target: ArraySlice<UInt8>)? {
    let samePath = listed.lazy.filter { $0.segments == key.segments }.prefix(Self.nearestSearchLimit)
    let candidates = samePath.isEmpty ? Array(listed.prefix(Self.nearestSearchLimit)) : Array(samePath)
    let best = candidates.map { ($0, key.distance(to: $0)) }.min { $0.1 < $1.1 }?.0
    return best.flatMap { key in repeats[key].map { (key, $0.target) } }
  }

  private static func readings(of entry: Recording.Entry, under sites: [ServiceMap.Site]) -> [Reading] {
    func target(under path: String, at prefix: [UInt8]) -> ArraySlice<UInt8>? {
      entry.target.removingPathPrefix(path.utf8).map { rest in
        let target = prefix + rest
        return target.first == .slash ? target[...] : [.slash] + target
      }
    }
    var readings: [Reading] = []
    if let note = entry.note, let base = try? BaseURL(note.upstream) {
      let prefix = note.mount.flatMap { try? Mount($0) }?.path ?? ""
      readings += target(under: base.path, at: Array(prefix.utf8)).map { [($0, 0)] } ?? []
    }
    for site in sites where site.upstream.origin == entry.origin {
      readings += target(under: site.upstream.path, at: site.prefix).map { [($0, 1)] } ?? []
    }
    // It was recorded from another copy of the API, or in front of a proxy.
    if readings.isEmpty, let top = sites.first(where: { $0.mount == nil }) {
      readings += target(under: top.upstream.path, at: []).map { [($0, 2)] } ?? []
    }
    let isTopLevels = readings.isEmpty || readings.last?.rank == 2 || entry.note != nil && entry.note?.mount == nil
    return readings + (isTopLevels ? [(entry.target, 3)] : [])
  }
}

extension RequestKey.Masks {
  fileprivate var order: [String] {
    [String(repeating: "*", count: segments.count + names.count)] + segments.sorted().map(String.init) + names.sorted()
  }
}
