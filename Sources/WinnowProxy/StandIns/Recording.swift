import Foundation
import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHAR
import WinnowHTTP

/// The answers in a HAR file, ready to be sent again.
package final class Recording: Sendable {
  struct Entry: Sendable {
    let method: String
    let origin: String
    let target: ArraySlice<UInt8>
    let operation: String?
    let note: HARNote?
    let head: ResponseHead
    /// Nil if the file lacks it, or part of it.
    let body: [UInt8]?
  }

  let entries: [Entry]
  /// With the most JSON answers first, which is the API's among all that a browser called.
  let origins: [String]

  init(_ url: URL) throws(Problem) {
    guard case .archive(let reader) = try HARReader.open(.reading(url), name: url.displayPath) else {
      throw Problem("\(url.displayPath) is not a HAR file; make one with --record, or export one from a browser")
    }
    var entries: [Entry] = []
    while let entry = try reader.next() { entries += Entry(entry).map { [$0] } ?? [] }
    self.entries = entries
    let weights = Dictionary(grouping: entries, by: \.origin).mapValues { entries in
      (json: entries.count { $0.head.headers[.contentType]?.isJSONMediaType == true }, all: entries.count)
    }
    origins = weights.sorted { ($1.value.json, $1.value.all, $0.key) < ($0.value.json, $0.value.all, $1.key) }.map(
      \.key)
  }

  /// The base URLs that were recorded, by their mounts. The top level's is under the empty string.
  package var upstreams: [String: String] {
    let noted = Dictionary(entries.compactMap(\.note).map { ($0.mount ?? "", $0.upstream) }) { $1 }
    return noted.isEmpty ? origins.first.map { ["": $0] } ?? [:] : noted
  }
}

extension Recording.Entry {
  /// Nil for a request that got no answer that HTTP could carry again.
  fileprivate init?(_ entry: HAREntry) {
    guard (200...599).contains(entry.status), let address = entry.address else { return nil }
    (method, origin, target, note) = (entry.method, address.origin, ArraySlice(address.target.utf8), entry.note)
    let query = target.drop { $0 != UInt8(ascii: "?") }.dropFirst()
    operation = entry.note?.operation ?? GraphQL.identity(urlQuery: query, body: entry.request.body ?? [])

    var head = ResponseHead(status: entry.statusOfBody)
    if entry.status == head.status, Headers.accepts(name: "a", value: entry.statusText), !entry.statusText.isEmpty {
      head.reason = entry.statusText
    }
    for (name, values) in entry.response.headers {
      // Firefox and Chrome put a header's repeats on lines of one value.
      for value in values.utf8.split(separator: .newline, omittingEmptySubsequences: false).map({ Array($0).text })
      where Headers.accepts(name: name, value: value) && name.lowercased() != "date" {
        head.headers.add(name, value)
      }
    }
    if !head.headers.contains(.contentType), !entry.response.mediaType.isEmpty, entry.response.body?.isEmpty == false {
      head.headers.add(.contentType, entry.response.mediaType)
    }
    let bytes = entry.response.body ?? []
    // Tools decode a body and keep the headers that described it on the wire. A few keep it encoded.
    if ContentCoding(head.headers) != .gzip || !bytes.starts(with: [0x1F, 0x8B]) {
      head.headers.remove(.contentEncoding)
    }
    if entry.response.isText, !bytes.isEmpty { head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8) }
    head.headers.remove(.boundToBytes)
    self.head = head

    let isStream = BodyFormat(contentType: head.headers[.contentType] ?? []) == .stream || JSONLines.areFound(in: bytes)
    let isLacking = note?.isIncomplete == true ? !isStream || entry.response.body == nil : entry.response.lacksBody
    // A redirect or an error still does its job without its body.
    let needsBody = head.status / 100 == 2 && !head.forbidsBody && method != "HEAD" && method != "OPTIONS"
    body = isLacking ? (needsBody ? nil : []) : bytes
  }
}

/// Reads a recording once for as long as its file stays the same, so that an edit to a contract does not start it over.
package final class RecordingStore: Sendable {
  private let last = Locked<(url: URL, version: FileVersion, recording: Recording)?>(nil)

  package init() {}

  package func recording(at url: URL) throws(Problem) -> Recording {
    let version = FileVersion(of: url)
    if let last = last.withLock({ $0 }), last.url.path == url.path, last.version == version { return last.recording }
    let recording = try Recording(url)
    last.withLock { $0 = (url, version, recording) }
    return recording
  }
}
