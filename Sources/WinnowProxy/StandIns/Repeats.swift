import WinnowCore
import WinnowExchange
import WinnowHTTP

/// The recorded answers for one `RequestKey`, in their order, and how far clients have come through them.
final class Repeats: Sendable {
  /// As a client sends it.
  let target: ArraySlice<UInt8>
  let entries: [Recording.Entry]
  /// By the entries that a request has the choice of.
  private let turns = Locked<[[Int]: Int]>([:])

  init(target: ArraySlice<UInt8>, entries: [Recording.Entry]) {
    self.target = target
    let own = entries.filter { $0.note?.isLookup != true }
    self.entries = own.isEmpty ? entries : own
  }

  /// The indexes of the entries that may answer a request and are most like it.
  func choices(for content: RequestContent, _ comparison: BodyComparison) -> [Int] {
    let ranked = entries.indices.filter { content.difference(from: entries[$0].content, comparison) == nil }
      .map { (index: $0, rank: content.rank(of: entries[$0].content, comparison)) }
    let best = ranked.map(\.rank).max { $0.lexicographicallyPrecedes($1) }
    return ranked.filter { $0.rank == best }.map(\.index)
  }

  /// The one whose turn it is, and after the last that one again. Nil if none suits the request.
  func entry(among choices: [Int], for headers: Headers, advances: Bool) -> Recording.Entry? {
    let turn = turns.withLock { turns in
      if advances { turns[choices, default: 0] += 1 }
      return min(max(turns[choices] ?? 0, 1), choices.count)
    }
    return (choices[..<turn].reversed() + choices[turn...]).lazy.map { self.entries[$0] }.first { $0.suits(headers) }
  }
}

extension Recording.Entry {
  /// A 304 or a 206 answers only a client that has the rest.
  fileprivate func suits(_ request: Headers) -> Bool {
    guard body != nil else { return false }
    guard head.status == 304 else { return !head.isByteRange || request.contains(.range) }
    guard let tags = request[.ifNoneMatch] else { return request.contains(.ifModifiedSince) }
    return head.headers[.etag].map { tags.firstRange(of: $0.drop { $0 != .quote }) != nil } ?? true
  }
}
