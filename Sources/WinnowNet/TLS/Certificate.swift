import COpenSSL
import Foundation
import WinnowCore

/// A key for signing. Those made here are on the curve P-256, which every Apple and Android system takes.
final class PrivateKey {
  /// SAFETY: valid for the life of this object.
  let handle: OpaquePointer

  init() throws(NetError) {
    guard let handle = openssl_generate_key() else { throw NetError(openSSL: "cannot make a key") }
    self.handle = handle
  }

  init?(pem: [UInt8]) {
    guard let handle = reading(pem, { PEM_read_bio_PrivateKey($0, nil, { _, _, _, _ in -1 }, nil) }) else { return nil }
    self.handle = handle
  }

  deinit { EVP_PKEY_free(handle) }

  var pem: [UInt8] { writing { PEM_write_bio_PrivateKey($0, handle, nil, nil, 0, nil, nil) } }
}

/// An X.509 certificate.
final class Certificate {
  /// SAFETY: valid for the life of this object.
  let handle: OpaquePointer

  /// `extensions` are in the words of x509v3_config(5). With no `issuer`, the certificate signs itself.
  init(
    name: String, key: PrivateKey, issuer: (certificate: Certificate, key: PrivateKey)?, days: Int,
    extensions: KeyValuePairs<String, String>
  ) throws(NetError) {
    guard let handle = X509_new() else { throw NetError(openSSL: "cannot make a certificate") }
    self.handle = handle
    let (signer, subject) = (issuer?.certificate.handle ?? handle, X509_get_subject_name(handle))
    X509_set_version(handle, Int(X509_VERSION_3))
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(handle), .random(in: 1 << 62 ... .max))
    // An emulator's clock is often behind.
    X509_time_adj_ex(X509_getm_notBefore(handle), -2, 0, nil)
    X509_time_adj_ex(X509_getm_notAfter(handle), CInt(days), 0, nil)
    var isMade =
      X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_UTF8, name, -1, -1, 0) == 1
      && X509_set_issuer_name(handle, X509_get_subject_name(signer)) == 1 && X509_set_pubkey(handle, key.handle) == 1

    var context = X509V3_CTX()
    X509V3_set_ctx(&context, signer, handle, nil, nil, 0)
    for (kind, value) in [("subjectKeyIdentifier", "hash"), ("authorityKeyIdentifier", "keyid:always")]
      + extensions.map({ ($0, $1) })
    {
      let made = X509V3_EXT_nconf(nil, &context, kind, value)
      isMade = isMade && made != nil && X509_add_ext(handle, made, -1) == 1
      X509_EXTENSION_free(made)
    }
    guard isMade, X509_sign(handle, (issuer?.key ?? key).handle, EVP_sha256()) > 0 else {
      throw NetError(openSSL: "cannot make a certificate")
    }
  }

  init?(pem: [UInt8]) {
    guard let handle = reading(pem, { PEM_read_bio_X509($0, nil, nil, nil) }) else { return nil }
    self.handle = handle
  }

  deinit { X509_free(handle) }

  var pem: [UInt8] { writing { PEM_write_bio_X509($0, handle) } }
  var hasExpired: Bool { X509_cmp_current_time(X509_get0_notAfter(handle)) <= 0 }

  func belongs(to key: PrivateKey) -> Bool { X509_check_private_key(handle, key.handle) == 1 }
  func isSigned(by issuer: Certificate) -> Bool { X509_verify(handle, X509_get0_pubkey(issuer.handle)) == 1 }
}

/// SAFETY: the BIO is freed before the bytes that it reads are let go.
private func reading(_ pem: [UInt8], _ read: (OpaquePointer) -> OpaquePointer?) -> OpaquePointer? {
  pem.withUnsafeBytes { bytes in
    guard let bio = BIO_new_mem_buf(bytes.baseAddress, CInt(clamping: bytes.count)) else { return nil }
    defer { BIO_free(bio) }
    return read(bio)
  }
}

/// Empty if OpenSSL fails, and so unreadable when it is loaded.
private func writing(_ write: (OpaquePointer) -> CInt) -> [UInt8] {
  guard let bio = BIO_new(BIO_s_mem()) else { return [] }
  defer { BIO_free(bio) }
  guard write(bio) == 1 else { return [] }
  var bytes = [UInt8](repeating: 0, count: BIO_ctrl_pending(bio))
  BIO_read(bio, &bytes, CInt(bytes.count))
  return bytes
}
