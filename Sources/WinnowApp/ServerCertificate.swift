import Foundation
import WinnowAdmin
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowNet

/// The certificate that the proxy shows its clients, kept current: files get renewed, and a laptop changes networks.
final class ServerCertificate: Sendable {
  /// What a certificate is made from. When this changes, another is due.
  private enum Source: Equatable {
    case files(cert: String, key: String, versions: [FileVersion])
    case authority(hosts: [String], month: Int)
  }

  /// Nil when the settings name files.
  let authority: LocalAuthority?
  let initial: TLSContext
  private let initialSource: Source

  private static let pollInterval = 0.25

  init?(_ settings: Settings, environment: [String: String]) throws(Problem) {
    guard let source = Self.source(for: settings) else { return nil }
    let folder = settings.tls == .localAuthority ? try Self.authorityFolder(environment) : nil
    do {
      authority = try folder.map(LocalAuthority.init)
      initial = try Self.load(source, authority: authority)
    } catch {
      throw Problem("\(error)")
    }
    initialSource = source
  }

  /// Hands each new certificate to `use`, from a thread of its own, so that a broken contract cannot hold one up.
  func keepCurrent(settings: @escaping @Sendable () -> Settings, use: @escaping @Sendable (TLSContext) -> Void) {
    Thread.detachNewThread { [self] in
      var (tried, previous): (Source?, Source?) = (initialSource, nil)
      while true {
        Thread.sleep(forTimeInterval: Self.pollInterval)
        withAutoreleasePool {
          let source = Self.source(for: settings())
          defer { previous = source }
          // It must look the same twice, since a certificate and its key are not written at one moment.
          guard let source, source != tried, source == previous else { return }
          tried = source
          do {
            use(try Self.load(source, authority: authority))
            Terminal.say("using a new certificate")
          } catch {
            Terminal.say("\(error); the old certificate stays")
          }
        }
      }
    }
  }

  /// The file of the local authority, as one word of a shell command.
  private var authorityFile: String? {
    authority.map(\.rootFile.path).map { path in
      let isPlain = path.utf8.allSatisfy { $0.isLetter || $0.isDigit || "/._-".utf8.contains($0) }
      return isPlain ? path : path.shellWord
    }
  }

  /// The start of a curl command that trusts the proxy.
  var curl: String { "curl" + (authorityFile.map { " --cacert \($0)" } ?? "") }

  /// How each kind of client comes to trust the local authority. winnow itself changes no trust store.
  func instructions(port: Int, adminPort: Int?, publicURL: BaseURL?) -> [String] {
    guard let file = authorityFile, case .authority(let hosts, _) = initialSource else { return [] }
    let download = adminPort.map {
      "open http://\(LocalNames.machineName):\($0)/ca.pem (this needs --listen :\(port) --admin :\($0))"
    }
    return [
      "winnow: the certificate is for \(hosts.joined(separator: ", ")); each client must trust its authority:",
      "  curl              \(curl) https://localhost:\(port)/",
      "  iOS simulator     xcrun simctl keychain booted add-root-cert \(file)",
      "  Android emulator  adb push \(file) /sdcard/Download/winnow.crt, and install it as a CA certificate",
      "  a phone           \(download ?? "send it \(file)"), and install and trust it",
      "  An Android app must also trust its user's authorities: see docs/guides/mobile.md.",
    ]
      + [publicURL?.host.filter { !"[]".contains($0) }].compactMap { host in
        host.flatMap {
          hosts.contains($0)
            ? nil
            : "winnow: --tls cannot vouch for \($0), the name in publicURL, since it is no local one; give tls: {cert, key}, or use a name that ends in .local, .internal or .localhost"
        }
      }
  }

  private static func source(for settings: Settings) -> Source? {
    switch settings.tls {
    case .files(let cert, let key):
      .files(cert: cert, key: key, versions: [cert, key].map { FileVersion(of: URL(filePath: $0)) })
    case .localAuthority:
      .authority(
        hosts: LocalNames.current(adding: [settings.listen.host] + [settings.publicURL?.host].compactMap(\.self)),
        month: Int(Date().timeIntervalSince1970) / (30 * 86400))
    case nil: nil
    }
  }

  private static func load(_ source: Source, authority: LocalAuthority?) throws(NetError) -> TLSContext {
    switch source {
    case .files(let cert, let key, _): return try TLSContext(certificateFile: cert, keyFile: key)
    case .authority(let hosts, _):
      guard let authority else { throw NetError("a local authority needs a restart") }
      return try authority.issue(for: hosts)
    }
  }

  /// The XDG specification has a relative path ignored.
  private static func authorityFolder(_ environment: [String: String]) throws(Problem) -> URL {
    let candidates = [
      environment["XDG_STATE_HOME"], environment["HOME"].flatMap { $0.isEmpty ? nil : $0 + "/.local/state" },
    ]
    guard let state = candidates.compactMap(\.self).first(where: { $0.hasPrefix("/") }) else {
      throw Problem("--tls needs a folder for its authority: set XDG_STATE_HOME or HOME to an absolute path")
    }
    return URL(filePath: state).appending(path: "winnow/tls")
  }
}
