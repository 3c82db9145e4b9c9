import Foundation

/// The live page: one document with nothing to fetch but its data. The build embeds its sources, which are in `Web`.
struct Page {
  private let nonce = UUID().uuidString

  /// Trusted Types make the browser refuse any attempt to turn a string into markup.
  var policy: String {
    "default-src 'none'; script-src 'nonce-\(nonce)'; style-src 'nonce-\(nonce)'; connect-src 'self'; img-src data:; "
      + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
  }

  var body: [UInt8] { Array(Self.parts.joined(separator: nonce).utf8) }

  /// With the styles and the scripts in place of their links, and split where the nonce goes.
  private static let parts = (Embedded.files["index.html"] ?? "")
    .replacing(/<link rel="stylesheet" href="(.+)">/) {
      #"<style nonce="NONCE">\#(Embedded.files[String($0.1)] ?? "")</style>"#
    }
    .replacing(/<script type="module" src="(.+)">/) { match in
      var seen: Set<Substring> = []
      return #"<script type="module" nonce="NONCE">"# + module(match.1, seen: &seen)
    }
    .components(separatedBy: "NONCE")

  /// A module after all that it imports. They end up in one scope, so their top-level names must differ.
  private static func module(_ name: Substring, seen: inout Set<Substring>) -> String {
    guard seen.insert(name).inserted else { return "" }
    return ("\n" + (Embedded.files[String(name)] ?? "")).replacing("\nexport ", with: "\n")
      .replacing(/\nimport \{[^}]*\} from "\.\/(.+)";/) { module($0.1, seen: &seen) }
  }
}
