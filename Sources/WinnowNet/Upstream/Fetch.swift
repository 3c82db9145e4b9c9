import CCurl
import Foundation
import WinnowCore
import WinnowHTTP

/// Single requests that block the calling thread, for use off the event loops.
package enum Fetch {
  /// Follows redirects. The headers and the client certificate go only to the URL's own origin.
  package static func get(
    _ url: String, headers: [(String, String)] = [], options: ConnectionOptions = ConnectionOptions(),
    timeout: Duration,
    limit: Int = 256 << 20
  ) throws(NetError) -> (status: Int, body: [UInt8]) {
    func origin(_ url: String) -> [Substring] { Array(url.lowercased().split(separator: "/").prefix(2)) }
    var next = url
    for _ in 0...5 {
      let isOwn = origin(next) == origin(url)
      let lines = isOwn ? headers.map { "\($0): \($1)" } : []
      let options = isOwn ? options : ConnectionOptions(caFile: options.caFile, proxy: options.proxy)
      let answer = try perform(next, headers: lines, body: nil, options: options, timeout: timeout, limit: limit)
      guard let location = answer.location else { return (answer.status, answer.body) }
      next = location
    }
    throw NetError("too many redirects")
  }

  /// What `curl -i` prints. It follows no redirect.
  package static func response(from url: String, headers: [String], options: ConnectionOptions, timeout: Duration)
    throws(NetError) -> [UInt8]
  {
    try perform(url, headers: headers, body: nil, options: options, timeout: timeout, limit: 1 << 30, withHeads: true)
      .body
  }

  /// Returns the status.
  package static func post(_ url: String, json: [UInt8], timeout: Duration) throws(NetError) -> Int {
    let headers = ["Content-Type: application/json", "Expect:"]
    return try perform(
      url, headers: headers, body: json, options: ConnectionOptions(), timeout: timeout, limit: 1 << 20
    ).status
  }

  private final class Answer {
    var status = 0
    var location: String?
    var body: [UInt8] = []
    var room = 0
  }

  private static func perform(
    _ url: String, headers: [String], body: [UInt8]?, options: ConnectionOptions, timeout: Duration, limit: Int,
    withHeads: Bool = false
  ) throws(NetError) -> Answer {
    guard let easy = Easy(options: options) else { throw NetError("cannot start libcurl") }
    var (url, headers) = (url, headers)
    if let name = options.serverName, var parts = URLComponents(string: url) {
      easy.connect(to: parts)
      headers.append("Host: " + URLParts(url).hostAndPort.text)
      (parts.host, parts.port) = (name, nil)
      url = parts.string ?? url
    }
    easy.set(CURLOPT_HEADER, withHeads ? 1 : 0)
    // SAFETY: libcurl keeps a pointer to the list, which is freed only after the transfer.
    var list: UnsafeMutablePointer<curl_slist>?
    for line in headers { list = curl_slist_append(list, line) }
    defer { curl_slist_free_all(list) }
    let answer = Answer()
    answer.room = limit
    easy.set(CURLOPT_URL, url)
    easy.set(CURLOPT_USERAGENT, "winnow")
    easy.set(CURLOPT_HTTPHEADER, pointer: list)
    easy.set(CURLOPT_TIMEOUT_MS, max(1, timeout.milliseconds))
    if let body {
      easy.set(CURLOPT_POSTFIELDSIZE_LARGE, size: body.count)
      (body + [0]).withUnsafeBytes { easy.set(CURLOPT_COPYPOSTFIELDS, pointer: $0.baseAddress) }
    }
    easy.set(CURLOPT_WRITEDATA, pointer: context(of: answer))
    easy.check(
      curl_set_data_callback(easy.handle, CURLOPT_WRITEFUNCTION) { start, _, count, context in
        guard let answer = owner(Answer.self, of: context) else { return 0 }
        answer.room -= count
        withSpan(start, count) { answer.body.append(copying: $0) }
        return answer.room < 0 ? 0 : count
      })
    let code = easy.perform()
    guard answer.room >= 0 else { throw NetError("the response is over \(limit) bytes") }
    guard code == CURLE_OK else { throw NetError(UpstreamFailure(code, detail: easy.explain(code)).detail) }
    answer.status = curl_get_status(easy.handle)
    answer.location = curl_get_redirect(easy.handle).map { String(cString: $0) }
    return answer
  }
}
