// Uses the proxy as an app would. Arguments: the base URL, a file to upload, and where to put a download.
import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// The header, as docs/reference/report.md reads it.
struct ValidationReport: Decodable {
  let outcome: String
  let rejected: Int?
}

/// Answers each event, since the upstream sends the next only then.
final class EventReader: NSObject, URLSessionDataDelegate, Sendable {
  let (events, continuation) = AsyncStream<String>.makeStream()

  func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
    continuation.yield(String(decoding: data, as: UTF8.self))
  }

  func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
    continuation.finish()
  }
}

let arguments = CommandLine.arguments
guard arguments.count == 4, let base = URL(string: arguments[1]) else { exit(2) }
let session = URLSession(configuration: .ephemeral)

var login = URLRequest(url: base.appending(path: "login"))
login.httpMethod = "POST"
let (profile, response) = try await session.data(for: login)
let header = (response as? HTTPURLResponse)?.value(forHTTPHeaderField: "X-Validation-Report") ?? ""
let report = try JSONDecoder().decode(ValidationReport.self, from: Data(header.utf8))
print(String(decoding: profile, as: UTF8.self), report.outcome)

let reader = EventReader()
URLSession(configuration: .ephemeral, delegate: reader, delegateQueue: nil)
  .dataTask(with: base.appending(path: "events")).resume()
for await event in reader.events {
  print(event.trimmingCharacters(in: .newlines))
  _ = try await session.data(from: base.appending(path: "seen"))
}

var upload = URLRequest(url: base.appending(path: "checksum"))
upload.httpMethod = "PUT"
print(String(decoding: try await session.upload(for: upload, fromFile: URL(filePath: arguments[2])).0, as: UTF8.self))
let (download, _) = try await session.download(from: base.appending(path: "files/large"))
try FileManager.default.moveItem(at: download, to: URL(filePath: arguments[3]))

let socket = session.webSocketTask(with: URL(string: "ws" + base.absoluteString.dropFirst(4) + "/socket") ?? base)
socket.resume()
do {
  try await socket.send(.string("hello"))
  if case .string(let echo) = try await socket.receive() { print(echo) }
} catch let error as URLError where error.code == .unsupportedURL {
  print("unsupported")
}
