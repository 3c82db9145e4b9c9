import CCurl
import Foundation

/// The one server that requests go to. Its URL holds no path, so nothing in a request can choose another host.
package final class Origin: @unchecked Sendable {
  let options: ConnectionOptions
  let authority: String
  /// Where it is, if `url` has another name.
  let address: URLComponents?
  /// What goes before a request's target: an HTTP proxy wants the whole URL, unless it only carries TLS.
  let targetPrefix: [UInt8]
  let connectTimeout: Duration
  let responseTimeout: Duration
  /// Parsed once. libcurl only reads it.
  let url: OpaquePointer

  /// Throws if the TLS files are unusable, which libcurl would otherwise find out during the first request.
  package init(
    isSecure: Bool, authority: String, options: ConnectionOptions, connectTimeout: Duration, responseTimeout: Duration
  )
    throws(NetError)
  {
    let files = ConnectionOptions(caFile: options.caFile, clientCert: options.clientCert, clientKey: options.clientKey)
    if files != ConnectionOptions() { try Self.check(files) }
    let own = (isSecure ? "https://" : "http://") + authority
    let text = options.serverName.map { "https://" + $0 } ?? own
    address = options.serverName == nil ? nil : URLComponents(string: own)
    targetPrefix = !isSecure && options.proxy?.lowercased().hasPrefix("http") == true ? Array(own.utf8) : []
    let parsed = curl_url()
    guard let parsed, curl_url_set(parsed, CURLUPART_URL, text, 0) == CURLUE_OK else {
      curl_url_cleanup(parsed)
      throw NetError("the upstream \(text) is not a URL that libcurl accepts")
    }
    url = parsed
    self.options = options
    self.authority = authority
    self.connectTimeout = connectTimeout
    self.responseTimeout = responseTimeout
  }

  deinit { curl_url_cleanup(url) }

  /// Starts a handshake with a loopback port of our own that hangs up, which is far enough for the files to be loaded.
  private static func check(_ options: ConnectionOptions) throws(NetError) {
    guard let easy = Easy(options: options) else { throw NetError("cannot start libcurl") }
    let listener = try Listener(host: "127.0.0.1", port: 0)
    Thread.detachNewThread {
      defer { for socket in listener.sockets { socket.release() } }
      guard listener.sockets[0].awaitInput(), let (caller, _) = listener.sockets[0].acceptConnection() else { return }
      _ = caller.awaitInput()
      caller.release()
    }
    easy.set(CURLOPT_URL, "https://127.0.0.1:\(listener.port)")
    easy.set(CURLOPT_TIMEOUT_MS, 5000)
    switch easy.perform() {
    case CURLE_SSL_CACERT_BADFILE:
      throw NetError("upstream.caFile holds no usable PEM certificate: \(options.caFile ?? "the system's bundle")")
    // Recent versions call a key that does not match a bad argument.
    case CURLE_SSL_CERTPROBLEM, CURLE_BAD_FUNCTION_ARGUMENT:
      let reason = easy.explain(CURLE_SSL_CERTPROBLEM)
      throw NetError("upstream.clientCert and clientKey must be a matching, unencrypted PEM pair: \(reason)")
    default: break
    }
  }
}
