import Foundation

/// The live page: one document with nothing to fetch but its data.
///
/// Its sources are in `Web`. They become a string literal, because resource bundles do not survive installing the
/// binary, and `embedInCode` is slow to compile.
struct Page {
  private let nonce = UUID().uuidString

  /// Trusted Types make the browser refuse any attempt to turn a string into markup.
  var policy: String {
    "default-src 'none'; script-src 'nonce-\(nonce)'; style-src 'nonce-\(nonce)'; connect-src 'self'; img-src data:; "
      + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
  }

  var body: [UInt8] { Array(Self.document.replacing("NONCE", with: nonce).utf8) }
}
