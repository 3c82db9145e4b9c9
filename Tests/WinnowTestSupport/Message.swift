import Foundation

/// A request or a response as it was on the wire.
public struct Message: Sendable {
  public let startLine: String
  /// Whole lines, in order.
  public let headerLines: [String]
  public var body: [UInt8] = []
  /// False if the connection closed before the body's framing said that it had ended.
  public var isComplete = true

  public var method: String { word(0) }
  public var target: String { word(1) }
  public var status: Int { Int(word(1)) ?? 0 }
  public var text: String { body.string }

  /// The values of a header, whatever the case of its name.
  public func values(_ name: String) -> [String] {
    headerLines.filter { $0.lowercased().hasPrefix(name.lowercased() + ":") }
      .map { $0.dropFirst(name.count + 1).trimmingCharacters(in: .whitespaces) }
  }

  public subscript(name: String) -> String? { values(name).first }

  /// The summary fields of `X-Validation-Report`.
  public var report: ReportSummary? {
    self["X-Validation-Report"].flatMap { try? JSONDecoder().decode(ReportSummary.self, from: Data($0.utf8)) }
  }

  private func word(_ index: Int) -> String { String(startLine.split(separator: " ").dropFirst(index).first ?? "") }
}

public struct ReportSummary: Decodable, Sendable {
  public let outcome: String
  public let reason: String?
  public let mode: String?
  public let contract: String?
  public let service: String?
  public let source: String?
  public let varied: [String]?
  public let id: String?
  public let rejected: Int?
  public let repaired: Int?
  public let sanitized: Int?
  public let warnings: Int?

  /// Such as `valid` or `unchecked/not-json`.
  public var verdict: String { outcome + (reason.map { "/" + $0 } ?? "") }
}

extension RawSocket {
  public func readHead() throws -> Message {
    guard let startLine = try readLine() else { throw TestFailure("the connection closed before a message began") }
    var lines: [String] = []
    while let line = try readLine(), !line.isEmpty { lines.append(line) }
    return Message(startLine: startLine, headerLines: lines)
  }

  public func readMessage() throws -> Message { try readBody(of: readHead()) }

  public func readBody(of head: Message) throws -> Message {
    var message = head
    let isResponse = head.startLine.hasPrefix("HTTP/")
    if isResponse, head.status < 200 || head.status == 204 || head.status == 304 { return message }
    if head["Transfer-Encoding"] == "chunked" {
      var chunk = try readChunk()
      while let bytes = chunk, !bytes.isEmpty {
        message.body += bytes
        chunk = try readChunk()
      }
      message.isComplete = chunk != nil
    } else if let length = head["Content-Length"].flatMap({ Int($0) }) {
      message.body = try read(length)
      message.isComplete = message.body.count == length
    } else if isResponse {
      message.body = try readToEnd()
    }
    return message
  }

  /// Empty for the last chunk, and nil if the connection closes.
  public func readChunk() throws -> [UInt8]? {
    guard let size = try readLine().flatMap({ Int($0, radix: 16) }) else { return nil }
    let bytes = try read(size)
    return try readLine() == nil ? nil : bytes
  }

  public func sendChunk(_ text: String) throws { try send("\(String(text.utf8.count, radix: 16))\r\n\(text)\r\n") }

  /// Sends a request such as `GET /books` and reads the answer. `Host` and `Content-Length` are added.
  public func request(_ line: String, _ headers: [String] = [], body: [UInt8]? = nil) throws -> Message {
    var lines = ["\(line) HTTP/1.1"] + headers
    if !headers.contains(where: { $0.hasPrefix("Host:") }) { lines.append("Host: localhost") }
    if let body { lines.append("Content-Length: \(body.count)") }
    try send(Array((lines.joined(separator: "\r\n") + "\r\n\r\n").utf8) + (body ?? []))
    return try line.hasPrefix("HEAD ") ? readHead() : readMessage()
  }

  /// Sends a whole response. `Content-Length` is added.
  public func reply(_ status: Int = 200, _ headers: [String] = [], body: [UInt8] = []) throws {
    let lines = ["HTTP/1.1 \(status) Scripted"] + headers + ["Content-Length: \(body.count)"]
    try send(Array((lines.joined(separator: "\r\n") + "\r\n\r\n").utf8) + body)
  }

  public func reply(_ status: Int = 200, _ headers: [String] = [], json: String) throws {
    try reply(status, ["Content-Type: application/json"] + headers, body: Array(json.utf8))
  }
}
