import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine

extension MaskedExchange {
  /// A HAR 1.2 file. Its bodies are the upstream's, so that they can be checked again.
  static func archive(of exchanges: some Sequence<MaskedExchange>) -> [UInt8] {
    var output = Array(
      #"{"log":{"version":"1.2","creator":{"name":"winnow","version":"\#(Winnow.version)"},"entries":["#.utf8)
    for (index, exchange) in exchanges.enumerated() {
      output.append(index == 0 ? "\n" : ",\n")
      output += exchange.archiveEntry.serialized
    }
    return output + "\n]}}\n".utf8
  }

  private var archiveEntry: JSONNode {
    let elapsed = (kept.record.upstreamTime ?? .zero) + (kept.record.filterTime ?? .zero)
    let milliseconds = JSONNode(.number(String(Double(elapsed.microseconds) / 1000)))
    let started = kept.time.addingTimeInterval(-elapsed.seconds)
    return .object([
      "startedDateTime": .string(started.ISO8601Format(Date.ISO8601FormatStyle(includingFractionalSeconds: true))),
      "time": milliseconds, "request": archivedRequest, "response": archivedResponse, "cache": .object([:]),
      "timings": .object(["send": .integer(0), "wait": milliseconds, "receive": .integer(0)]),
    ])
  }

  private var archivedRequest: JSONNode {
    let text: String? =
      switch requestBody {
      case .none, .hidden: nil
      case .json(let json): json.text
      case .form(let form): form
      }
    let type = JSONNode.string(requestHeaders.value(of: "content-type") ?? "")
    return .object([
      "method": .string(kept.record.method), "url": .string(url), "httpVersion": .string("HTTP/1.1"),
      "cookies": .array([]), "headers": requestHeaders.withoutFraming.node,
      "queryString": Self.fields(ofQuery: query).node,
      "postData": text.map { .object(["mimeType": type, "text": .string($0)]) }, "headersSize": .integer(-1),
      "bodySize": .integer(-1),
    ])
  }

  private var archivedResponse: JSONNode {
    let record = kept.record
    let body = kept.maskedBody(asItLeft: false)
    // The client got an error of ours in place of a refused body.
    let isReplaced = record.upstreamStatus.map { $0 != record.status } ?? false
    let type = isReplaced ? "application/json" : responseHeaders.value(of: "content-type") ?? ""
    let headers = isReplaced ? [Field(name: "Content-Type", value: type)] : responseHeaders.withoutFraming
    let content = JSONNode.object([
      "size": .integer(body?.count ?? 0), "mimeType": .string(type), "text": body.map { .string($0.text) },
      "comment": body == nil ? .string("The body was not kept.") : nil,
    ])
    return .object([
      "status": .integer(record.upstreamStatus ?? 0), "statusText": .string(""), "httpVersion": .string("HTTP/1.1"),
      "cookies": .array([]), "headers": headers.node, "content": content,
      "redirectURL": .string(responseHeaders.value(of: "location") ?? ""), "headersSize": .integer(-1),
      "bodySize": .integer(-1),
    ])
  }
}

extension [MaskedExchange.Field] {
  /// An archived body is decoded, and masked.
  fileprivate var withoutFraming: Self {
    filter { !["content-encoding", "content-length", "transfer-encoding"].contains($0.name.lowercased()) }
  }
}
