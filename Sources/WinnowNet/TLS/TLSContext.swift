import COpenSSL
import WinnowCore

/// A certificate, its key and the protocol's settings, which all workers share. It never changes: a renewal is a new one.
package final class TLSContext: @unchecked Sendable {
  /// SAFETY: valid for the life of this object. Each session takes a reference of its own.
  let handle: OpaquePointer

  /// From PEM files. The first holds the server's certificate, and then any intermediates.
  package convenience init(certificateFile: String, keyFile: String) throws(NetError) {
    try self.init()
    // Otherwise an encrypted key prompts on the terminal.
    SSL_CTX_set_default_passwd_cb(handle) { _, _, _, _ in -1 }
    guard SSL_CTX_use_certificate_chain_file(handle, certificateFile) == 1 else {
      throw NetError(openSSL: "tls.cert holds no usable PEM certificate: \(certificateFile)")
    }
    guard SSL_CTX_use_PrivateKey_file(handle, keyFile, SSL_FILETYPE_PEM) == 1, SSL_CTX_check_private_key(handle) == 1
    else {
      throw NetError(openSSL: "tls.key must be the unencrypted PEM key of tls.cert's first certificate: \(keyFile)")
    }
  }

  convenience init(_ certificate: Certificate, key: PrivateKey, intermediate: Certificate) throws(NetError) {
    try self.init()
    guard SSL_CTX_use_certificate(handle, certificate.handle) == 1, SSL_CTX_use_PrivateKey(handle, key.handle) == 1,
      openssl_add_to_chain(handle, intermediate.handle) == 1
    else { throw NetError(openSSL: "cannot use the local certificate") }
  }

  private init() throws(NetError) {
    guard let handle = SSL_CTX_new(TLS_server_method()) else { throw NetError(openSSL: "cannot start OpenSSL") }
    self.handle = handle
    openssl_configure_server(handle)
    SSL_CTX_set_cipher_list(handle, "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20")
    SSL_CTX_set_ciphersuites(handle, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256")
    SSL_CTX_set_alpn_select_cb(
      handle,
      { _, chosen, length, offered, count, _ in
        let ours = ("\u{8}http/1.1" as StaticString).bytes
        var match: UnsafeMutablePointer<UInt8>?
        // SAFETY: OpenSSL has checked the client's list, and a match points into that list or into the literal.
        let result = SSL_select_next_proto(&match, length, ours.baseAddress, UInt32(ours.count), offered, count)
        chosen?.pointee = UnsafePointer(match)
        return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK
      }, nil)
  }

  deinit { SSL_CTX_free(handle) }
}

extension NetError {
  /// For a call to OpenSSL that has just failed. Its reason is added, and its errors are cleared.
  init(openSSL message: String) {
    let reason = ERR_reason_error_string(ERR_peek_error()).map { " (\(String(cString: $0)))" }
    ERR_clear_error()
    self.init(message + (reason ?? ""))
  }
}
