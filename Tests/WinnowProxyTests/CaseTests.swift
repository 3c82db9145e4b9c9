import Foundation
import Testing
import WinnowCore
import WinnowEngine
import WinnowTestSupport

/// Sends the cases in `Tests/Cases/exchanges` through the real binary.
struct CaseTests {
  @Test(arguments: try ExchangeCase.all()) func theCaseHolds(_ example: ExchangeCase) throws {
    let (response, expected) = (example.node["response"] ?? .null, example.node["expect"] ?? .null)
    let firstPiece = Gate()
    let upstream = try ScriptedUpstream { request, connection in
      guard request.body.isEmpty else { return try connection.send("HTTP/1.1 204 Stored\r\n\r\n") }
      try response.send(on: connection, afterFirstPiece: firstPiece.pass)
    }
    let winnow = try WinnowProcess.serve(upstream: upstream.url, arguments: ["--workers", "1"], files: example.files)
    let answer = try (example.node["request"] ?? .null).request(of: winnow, method: "GET") { client in
      defer { firstPiece.open() }
      return response["pieces"]?.items?.first?.string?.isEmpty == false ? try client.readChunk() ?? [] : []
    }
    if let write = example.node["write"] {
      let status = try write.request(of: winnow, method: "PUT").status
      let stored = upstream.requests.last { !$0.body.isEmpty }?.body
      if expected["mayRefuse"] != nil, status == 409, stored == nil { return }
      check(status, expected.status ?? 204)
      return check(try stored.map(value), try expected["stored"]?.string.map { try value($0.bytes) })
    }
    check(answer.status, expected.status ?? response.status ?? 200)
    if answer.status != 502 {
      check(answer.body, try expected["body"]?.string?.bytes ?? response.encodedBody(), answer.text)
    }
    if let outcome = expected["outcome"]?.string { check(answer.report?.outcome, outcome) }
  }

  /// With default settings, each answer keeps its status and its bytes.
  @Test(
    .needsShared, arguments: ["alertmanager", "etcd", "gitea", "jupyter", "meilisearch", "opensearch"], [false, true])
  func aRealServersAnswersAreUnharmed(server: String, withDocument: Bool) throws {
    let folder = "corpora/servers/\(server)"
    let exchanges = try jsonLines(at: Shared.url("\(folder)/exchanges.jsonl"))
    let upstream = try ScriptedUpstream { request, connection in
      let exchange = exchanges[request["Exchange"].flatMap { Int($0) } ?? 0]
      let response = JSONNode.object([
        "status": exchange["status"], "type": .string(exchange["content_type"]?.string ?? ""), "body": exchange["body"],
      ])
      try response.send(on: connection, isHEAD: request.method == "HEAD")
    }
    let document = try #require(
      try Shared.files(under: folder, suffix: "").first { $0.lastPathComponent.hasPrefix("openapi.") })
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, arguments: ["--workers", "1"] + (withDocument ? ["--openapi", document.path] : []))
    let client = try winnow.connect()
    for (index, exchange) in exchanges.enumerated() {
      let line = [exchange["method"], exchange["path"]].compactMap { $0?.string }.joined(separator: " ")
      let (answer, body) = (try client.request(line, ["Exchange: \(index)"]), exchange["body"]?.string?.bytes ?? [])
      check(answer.status, exchange.status, line)
      check(answer.body, body, line)
    }
  }

  /// JSON in a form that ignores spacing and the order of members.
  private func value(_ json: [UInt8]) throws -> String {
    func spelled(_ node: JSONNode) -> String {
      if let members = node.members { return "{\(members.map { "\($0.key):\(spelled($0.value))" }.sorted())}" }
      return node.items.map { "\($0.map(spelled))" } ?? node.serialized.string
    }
    return spelled(try JSONNode(json: json, file: "the write"))
  }
}

/// One line of a file of cases.
///
/// | Member | Meaning |
/// |---|---|
/// | `why` | What it shows. |
/// | `settings` | winnow's settings, less the upstream. |
/// | `documented` | The schema of `/x` in an OpenAPI document, with an optional `version` and named `schemas`. |
/// | `document` | Or a whole document. |
/// | `request` | `method`, `path` and `headers`; `GET /x` if absent. |
/// | `response` | `status`, `type`, `headers`, and a `body` (in `charset`) or `pieces`, which are sent as a stream. |
/// | `write` | `method`, `path`, `type` and `body` of a request that follows the first. |
/// | `expect` | `status` and `body` (the upstream's if absent), `outcome`, and `stored`: the write as it arrives, or null. With `mayRefuse`, a 409 is right too. |
struct ExchangeCase: CustomTestStringConvertible {
  let node: JSONNode

  static func all() throws -> [ExchangeCase] {
    let folder = Shared.cases("exchanges")
    return try FileManager.default.contentsOfDirectory(atPath: folder.path).filter { $0.hasSuffix(".jsonl") }.sorted()
      .flatMap { try jsonLines(at: folder.appending(path: $0)) }.map(ExchangeCase.init)
  }

  var testDescription: String { node["why"]?.string ?? "" }

  var files: [String: String] {
    var settings = node["settings"]?.members ?? []
    if document != nil { settings.append(JSONNode.Member("openapi", .string("api.json"))) }
    return ["winnow.yaml": JSONNode(.object(settings)), "api.json": document ?? .null].mapValues(\.serialized.string)
  }

  private var document: JSONNode? {
    guard let schema = node["documented"] else { return node["document"] }
    let content = JSONNode.object(["application/json": .object(["schema": schema])])
    let operation = JSONNode.object(["responses": .object(["200": .object(["content": content])])])
    return .object([
      "openapi": node["version"] ?? .string("3.0.3"),
      "paths": .object(["/x": .object(["get": operation, "post": operation])]),
      "components": .object(["schemas": node["schemas"]]),
    ])
  }
}

private func jsonLines(at url: URL) throws -> [JSONNode] {
  try Data(contentsOf: url).split(separator: 10).map { try JSONNode(json: Array($0), file: url.path) }
}

extension JSONNode {
  fileprivate var status: Int? { self["status"]?.number.flatMap { Int($0) } }

  private var headerLines: [String] { self["headers"]?.members?.map { "\($0.key): \($0.value.string ?? "")" } ?? [] }

  private var typeLines: [String] {
    let type = self["type"].map { $0.string ?? "" } ?? "application/json"
    return type.isEmpty ? [] : ["Content-Type: \(type)"]
  }

  fileprivate func encodedBody() throws -> [UInt8] {
    let text = (self["pieces"]?.items ?? [self["body"] ?? .null]).compactMap(\.string).joined().bytes
    return try self["charset"]?.string.map { try shell("iconv -f utf-8 -t \($0)", input: text) } ?? text
  }

  /// Sends this as a request. `readStart` takes what must arrive of a chunked answer before the upstream sends more.
  fileprivate func request(
    of winnow: WinnowProcess, method: String, readStart: (RawSocket) throws -> [UInt8] = { _ in [] }
  ) throws -> Message {
    let body = self["body"]?.string?.bytes
    let lines =
      ["\(self["method"]?.string ?? method) \(self["path"]?.string ?? "/x") HTTP/1.1", "Host: localhost"] + headerLines
      + (body.map { typeLines + ["Content-Length: \($0.count)"] } ?? [])
    let client = try winnow.connect()
    try client.send((lines.joined(separator: "\r\n") + "\r\n\r\n").bytes + (body ?? []))
    var head = try client.readHead()
    if head["Transfer-Encoding"] != nil { head.body = try readStart(client) }
    return try client.readBody(of: head)
  }

  /// Sends this as a response.
  fileprivate func send(on connection: RawSocket, isHEAD: Bool = false, afterFirstPiece: () throws -> Void = {}) throws
  {
    let status = status ?? 200
    guard let pieces = self["pieces"]?.items?.compactMap(\.string) else {
      let hasBody = !isHEAD && status != 204 && status != 304
      return try connection.reply(status, typeLines + headerLines, body: hasBody ? encodedBody() : [])
    }
    let lines = ["HTTP/1.1 \(status) Scripted", "Transfer-Encoding: chunked"] + typeLines + headerLines
    try connection.send(lines.joined(separator: "\r\n") + "\r\n\r\n")
    for (index, piece) in pieces.enumerated() {
      if !piece.isEmpty { try connection.sendChunk(piece) }
      if index == 0 { try afterFirstPiece() }
    }
    try connection.sendChunk("")
  }
}
