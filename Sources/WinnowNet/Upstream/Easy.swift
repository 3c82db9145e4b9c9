import CCurl
import Foundation

/// How an upstream is reached. Its certificate is always verified.
package struct ConnectionOptions: Sendable, Equatable {
  package var caFile: String?
  package var clientCert: String?
  package var clientKey: String?
  package var proxy: String?
  package var serverName: String?

  package init(
    caFile: String? = nil, clientCert: String? = nil, clientKey: String? = nil, proxy: String? = nil,
    serverName: String? = nil
  ) {
    (self.caFile, self.clientCert, self.clientKey, self.proxy, self.serverName) = (
      caFile, clientCert, clientKey, proxy, serverName
    )
  }
}

/// A libcurl easy handle with the options that every use of one needs.
final class Easy {
  /// Runs once, on first use.
  static let libraryIsReady: Void = { _ = curl_initialize() }()

  let handle: UnsafeMutableRawPointer
  /// The first option that libcurl refused. Such a handle must not be used: it would do something else than we asked.
  private(set) var refusal: CURLcode?
  private let message = UnsafeMutablePointer<CChar>.allocate(capacity: Int(CURL_ERROR_SIZE))

  private var detour: UnsafeMutablePointer<curl_slist>?

  init?(options: ConnectionOptions) {
    Self.libraryIsReady
    guard let handle = curl_easy_init() else { return nil }
    self.handle = handle
    message.pointee = 0
    set(CURLOPT_ERRORBUFFER, pointer: message)
    set(CURLOPT_NOSIGNAL, 1)
    // A paused HTTP/2 stream goes on buffering, and a tunnel cannot use one.
    set(CURLOPT_HTTP_VERSION, Int(CURL_HTTP_VERSION_1_1))
    // Otherwise `http_proxy` is obeyed, even for loopback.
    set(CURLOPT_NOPROXY, options.proxy == nil ? "*" : "")
    if let proxy = options.proxy {
      set(CURLOPT_PROXY, proxy)
      set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1)
    }
    check(curl_allow_only_http(handle))
    check(curl_never_wait_for_resolver(handle))
    if let file = options.caFile { set(CURLOPT_CAINFO, file) }
    if let file = options.clientCert {
      set(CURLOPT_SSLCERT, file)
      // Otherwise an encrypted key prompts on the terminal.
      set(CURLOPT_KEYPASSWD, "")
    }
    if let file = options.clientKey { set(CURLOPT_SSLKEY, file) }
  }

  deinit {
    curl_easy_cleanup(handle)
    curl_slist_free_all(detour)
    message.deallocate()
  }

  func set(_ option: CURLoption, _ value: Int) { check(curl_set_long(handle, option, value)) }
  func set(_ option: CURLoption, size: Int) { check(curl_set_size(handle, option, curl_off_t(size))) }
  /// libcurl copies strings.
  func set(_ option: CURLoption, _ value: String) { value.withCString { set(option, pointer: $0) } }
  func set(_ option: CURLoption, pointer: UnsafeRawPointer?) { check(curl_set_pointer(handle, option, pointer)) }

  /// For `serverName`: the URL has that name, and the connection goes here. SAFETY: the list outlives the handle.
  func connect(to url: URLComponents) {
    detour = curl_slist_append(detour, "::\(url.encodedHost ?? ""):\(url.port ?? 443)")
    set(CURLOPT_CONNECT_TO, pointer: detour)
  }

  func check(_ code: CURLcode) {
    if code != CURLE_OK, refusal == nil { refusal = code }
  }

  /// Sends on a connection that was opened with `CONNECT_ONLY`. SAFETY: libcurl keeps no pointer to the bytes.
  func send(_ bytes: Span<UInt8>, sent count: inout Int) -> CURLcode {
    bytes.withUnsafeBytes { curl_easy_send(handle, $0.baseAddress, $0.count, &count) }
  }

  /// Receives on such a connection. SAFETY: libcurl writes no more than the buffer's size.
  func receive(into buffer: ReadBuffer, received count: inout Int) -> CURLcode {
    curl_easy_recv(handle, buffer.start, buffer.size, &count)
  }

  /// Runs the transfer on this thread.
  func perform() -> CURLcode { refusal ?? curl_easy_perform(handle) }

  /// libcurl's account of a failure. It can name hosts and files, so it is for the log and not for clients.
  func explain(_ code: CURLcode) -> String {
    message.pointee != 0 ? String(cString: message) : String(cString: curl_easy_strerror(code))
  }
}
