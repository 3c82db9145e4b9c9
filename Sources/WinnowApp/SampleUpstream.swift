import Foundation
import WinnowConfig
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// The demo's API. `/NAME` is the file `NAME.json`, and `/NAME/ID` the item of that list with that id.
package final class SampleUpstream: RequestHandler {
  private let folder: URL

  private init(folder: URL) { self.folder = folder }

  /// Starts serving a folder on loopback. The result keeps the server alive.
  package static func start(serving folder: URL) throws -> (url: String, server: Server) {
    let listener = try Listener(host: "127.0.0.1", port: 0)
    return ("http://127.0.0.1:\(listener.port)", try Server(listener) { _ in SampleUpstream(folder: folder) })
  }

  package func handle(_ request: RequestHead, responder: any Responder) -> (any RequestObserver)? {
    if !["GET", "HEAD"].contains(request.method) {
      responder.send(HTTPError(405, "The demo's API is read-only."), headers: Headers(["Allow": "GET, HEAD"]))
    } else if let body = sample(at: request.path.text.split(separator: "/").map(String.init)) {
      responder.send(contentType: "application/json", body: body)
    } else {
      responder.send(HTTPError(404, "The demo has no such sample. Try /books, /books/b1, /loans or /lookup.php."))
    }
    return nil
  }

  /// The file is read for each request, so that an edit shows at once.
  private func sample(at path: [String]) -> [UInt8]? {
    guard let name = path.first, path.count <= 2,
      let file = try? [UInt8](contentsOf: folder.appending(path: name + ".json"))
    else { return nil }
    guard path.count == 2 else { return file }
    return (try? JSONNode(json: file, file: name))?.items?.first { $0["id"]?.string == path[1] }?.serialized
  }
}
