import Foundation
import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHAR
import WinnowHTTP

/// The answers in a HAR file, ready to be sent again.
package final class Recording: Sendable {
  struct Entry: Sendable {
    let method: String
    let origin: String
    let target: ArraySlice<UInt8>
    let content: RequestContent
    /// Nil unless it sets a cookie.
    let started: Date?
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
    content = RequestContent(
      target: target, headers: entry.request.headers.map(\.value), body: entry.request.body ?? [],
      note: note)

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
    // Tools keep the headers that described the body on the wire.
    head.headers.remove(.contentEncoding)
    if entry.response.isText, !bytes.isEmpty { head.headers.rewrite(.contentType, with: Charset.relabelledAsUTF8) }
    head.headers.remove(.boundToBytes)
    (self.head, started) = (head, head.headers.contains(.setCookie) ? entry.started : nil)

    let isStream = BodyFormat(contentType: head.headers[.contentType] ?? []) == .stream || JSONLines.areFound(in: bytes)
    let isLacking = note?.isIncomplete == true ? !isStream || entry.response.body == nil : entry.response.lacksBody
    // A redirect or an error still does its job without its body.
    let needsBody = head.status / 100 == 2 && !head.forbidsBody && method != "HEAD" && method != "OPTIONS"
    body = isLacking ? (needsBody ? nil : []) : bytes
  }
}

extension Recording.Entry {
  /// Each cookie has as long to live as it had when it was recorded.
  var currentHead: ResponseHead {
    guard let started else { return head }
    var head = head
    let formatter = DateFormatter()
    (formatter.locale, formatter.timeZone) = (Locale(identifier: "en_US_POSIX"), .gmt)
    head.headers.rewrite(.setCookie) { cookie in
      let moved = cookie.text.replacing(/(?i)(;\s*expires=)(?:\w+,\s*)?(\d+[ -]\w+[ -]\d+ [\d:]+)[^;]*/) { match in
        formatter.dateFormat = "d MMM yy HH:mm:ss"
        guard let date = formatter.date(from: String(match.2.replacing("-", with: " "))) else { return String(match.0) }
        formatter.dateFormat = "EEE, dd MMM yyyy HH:mm:ss 'GMT'"
        return match.1 + formatter.string(from: min(date - min(0, started.timeIntervalSinceNow), .distantFuture))
      }
      return Array(moved.utf8)
    }
    return head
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
