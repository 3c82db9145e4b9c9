import Foundation
import WinnowCore
import WinnowEngine

extension Inference {
  /// Whether the document is an HTTP Archive, as browsers and debugging proxies export them.
  package static func isHAR(_ document: JSONNode) -> Bool {
    guard let log = document["log"], let entries = log["entries"]?.items else { return false }
    return entries.first.map { $0["request"]?["url"] != nil } ?? (log["creator"] != nil)
  }

  /// Settings for the server that sent most of the recorded JSON: its address, and a route for each of its endpoints.
  package static func settings(fromHAR archives: [JSONNode]) throws(Problem) -> JSONNode {
    let all = archives.flatMap { $0["log"]?["entries"]?.items ?? [] }.compactMap(Recording.init)
    let byOrigin = Dictionary(grouping: all, by: \.origin)
    guard let (origin, recordings) = byOrigin.max(by: { ($0.value.count, $1.key) < ($1.value.count, $0.key) }) else {
      throw Problem(
        "no successful JSON response was recorded; export the HAR file with response content",
        at: SourcePosition(file: archives.first?.position.file ?? "", line: 0))
    }

    var identifiers: Set<String> = []
    for recording in recordings { collectIdentifiers(in: recording.body, depth: 0, into: &identifiers) }
    let routes = Dictionary(grouping: recordings) { Route($0, identifiers: identifiers) }
      .sorted { $0.key.order.lexicographicallyPrecedes($1.key.order) }
      .map { JSONNode.object(["match": .string($0.match), "schema": Column(values: $1.map(\.body)).draft]) }
    return .object(["upstream": .string(origin), "routes": .array(routes)])
  }

  /// The names that bodies give their objects show which words in a path are ids, as in `/users/ada`.
  private static func collectIdentifiers(in node: JSONNode, depth: Int, into identifiers: inout Set<String>) {
    guard depth < 5 else { return }
    for item in node.items ?? [] { collectIdentifiers(in: item, depth: depth + 1, into: &identifiers) }
    for member in node.members ?? [] {
      if let text = member.value.string, FieldName(member.key).suggestsIdentifier { identifiers.insert(text) }
      collectIdentifiers(in: member.value, depth: depth + 1, into: &identifiers)
    }
  }
}

/// A successful exchange whose answer was JSON. Its headers, query, `;parameters` and user info are left behind here.
private struct Recording {
  let method: String
  let origin: String
  let segments: [String]
  let body: JSONNode

  init?(_ entry: JSONNode) {
    guard let method = entry["request"]?["method"]?.string?.uppercased(), method != "OPTIONS", method != "HEAD",
      let url = entry["request"]?["url"]?.string.flatMap(URLComponents.init(string:)),
      let scheme = url.scheme?.lowercased(), scheme == "http" || scheme == "https", let host = url.encodedHost,
      let status = entry["response"]?["status"]?.number.flatMap({ Int($0) }), (200..<300).contains(status),
      let content = entry["response"]?["content"], content["mimeType"]?.string?.lowercased().contains("json") == true,
      let text = content["text"]?.string,
      let bytes = content["encoding"]?.string == "base64" ? Data(base64Encoded: text) : Data(text.utf8),
      let body = try? JSONNode(json: Array(bytes), file: "")
    else { return nil }
    self.method = method
    self.body = body
    origin = "\(scheme)://\(host.lowercased())" + (url.port.map { ":\($0)" } ?? "")
    segments = url.percentEncodedPath.split(separator: "/").map { String($0.prefix { $0 != ";" }) }
      .filter { !$0.isEmpty }
  }
}

private struct Route: Hashable {
  let method: String
  /// Nil for a parameter.
  let segments: [String?]

  init(_ recording: Recording, identifiers: Set<String>) {
    method = recording.method
    segments = recording.segments.enumerated().map { index, segment in
      let isVersion = segment.wholeMatch(of: /v?\d\.\d{1,2}|v\d+[a-z]*\d?/) != nil
      let isNumbered =
        segment.utf8.count(where: \.isDigit) >= 2 || segment.wholeMatch(of: /[A-Za-z]{1,2}[-_]?\d/) != nil
      let isID = FieldName(segment).isData || index > 0 && (isNumbered || identifiers.contains(segment))
      return isID && !isVersion && segment != ".well-known" ? nil : segment
    }
  }

  /// The first matching route wins, so a literal segment sorts before a parameter.
  var order: [String] { segments.map { $0.map { "1" + $0 } ?? "2" } + ["0" + method] }

  var match: String {
    var names: Set<String> = []
    let spelled = segments.indices.map { index in
      if let literal = segments[index] { return literal }
      let isLast = !segments[(index + 1)...].contains(nil)
      let collection = FieldName(index > 0 ? segments[index - 1] ?? "" : "").words.map(Self.singular)
      let base = FieldName.camelCase((isLast ? [] : collection) + ["id"])
      let name = names.contains(base) ? "\(base)\(index + 1)" : base
      names.insert(name)
      return "{\(name)}"
    }
    return "\(method) /" + spelled.joined(separator: "/")
  }

  private static func singular(_ word: String) -> String {
    word.hasSuffix("ies") ? word.dropLast(3) + "y" : word.hasSuffix("s") ? String(word.dropLast()) : word
  }
}
