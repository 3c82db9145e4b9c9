import WinnowCore
import WinnowEngine

/// Everything that the settings file, the variables and the flags say, with the defaults filled in.
package struct Settings: Sendable {
  package struct Upstream: Sendable, Equatable {
    package struct Header: Sendable, Equatable {
      package let name: String
      package let value: String
    }

    package var url: BaseURL
    /// Added to each request, in place of the client's headers of the same names.
    package var headers: [Header] = []
    /// Absolute paths of files that could be read when the settings were loaded.
    package var caFile: String?
    package var clientCert: String?
    package var clientKey: String?
    /// Whether it gets the client's `Host`.
    package var keepHost = false
    /// The URL of an egress proxy, which can hold a password.
    package var proxy: String?
    /// The name to verify in its certificate, if that is not its host's.
    package var serverName: String?

    /// Whether requests gain credentials that the client does not have.
    package var hasCredentials: Bool { !headers.isEmpty || clientCert != nil }
  }

  package struct Admin: Sendable, Equatable {
    package var listen: ListenAddress
    package var token: String?

    package init(listen: ListenAddress, token: String? = nil) {
      self.listen = listen
      self.token = token
    }
  }

  /// Where the certificate for clients comes from.
  package enum TLS: Sendable, Equatable {
    case localAuthority
    /// Absolute paths.
    case files(cert: String, key: String)
  }

  package enum Log: String, Sendable, CaseIterable {
    case text, json, off
  }

  /// Which responses' bodies the admin port keeps.
  package enum Capture: String, Sendable, CaseIterable {
    case issues, all
  }

  package struct Webhook: Sendable, Equatable {
    package var url: WebURL
    package var every = Duration.seconds(60)

    package init(url: WebURL) { self.url = url }
  }

  /// Sizes are in bytes.
  package struct Limits: Sendable, Equatable {
    package var jsonBody = 64 << 20
    package var jsonDepth = 512
    package var requestHead = 64 << 10
    package var connections = 10_000
    package var buffered = 512 << 20
  }

  package struct Timeouts: Sendable, Equatable {
    package var connect = Duration.seconds(10)
    package var response = Duration.seconds(120)
    package var requestHead = Duration.seconds(10)
    package var idle = Duration.seconds(75)
    package var shutdown = Duration.seconds(20)
  }

  /// The keys at the top of a settings file.
  package static let keys = [
    "upstream", "listen", "tls", "admin", "publicURL", "workers", "mode", "text", "convert", "formats", "tolerate",
    "dates",
    "schema",
    "openapi", "models", "requests", "amend", "schemaRoots", "routes", "mapURLs", "insecureCookies", "debug", "log",
    "webhook",
    "limits",
    "timeouts", "writeBack", "mask", "capture", "services", "record", "replay", "replayIgnores", "mock",
  ]

  /// Set if these are a service's settings.
  package var mount: Mount?
  /// Only `serve` needs one.
  package var upstream: Upstream?
  package var listen = ListenAddress(host: "127.0.0.1", port: 4800)
  /// Nil for plain HTTP.
  package var tls: TLS?
  /// Nil when the admin port is off.
  package var admin: Admin? = Admin(listen: ListenAddress(host: "127.0.0.1", port: 4801))
  package var publicURL: BaseURL?
  /// Nil for one on each core that the process may use.
  package var workers: Int?
  /// For requests that no route matches.
  package var mode = Mode.clean
  /// The mode that a flag or a variable gave. Neither a route nor a request may go above it.
  package var modeCeiling: Mode?
  package var writeBack = WriteBackMode.auto
  /// Whether the contracts answer their own operations.
  package var mock = false
  package var mapURLs = false
  package var insecureCookies = false
  package var debug = false
  package var log = Log.text
  package var secrets = SecretNames()
  package var capture = Capture.all
  /// Absolute paths of HAR files.
  package var record: String?
  package var replay: String?
  /// jQuery adds `_` to defeat caches.
  package var replayIgnores: Set<String> = ["_"]
  package var webhook: Webhook?
  package var limits = Limits()
  package var timeouts = Timeouts()

  package init() {}

  var provenance: Provenance? { Provenance(service: mount?.name, source: replay == nil ? nil : .replayed) }

  package func capping(_ mode: Mode) -> Mode { min(mode, modeCeiling ?? mode) }
}
