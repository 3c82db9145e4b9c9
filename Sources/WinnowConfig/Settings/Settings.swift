import WinnowEngine

/// Everything that the settings file, the variables and the flags say, with the defaults filled in.
public struct Settings: Sendable {
  public struct Upstream: Sendable, Equatable {
    public struct Header: Sendable, Equatable {
      public let name: String
      public let value: String
    }

    public var url: BaseURL
    /// Added to each request, in place of the client's headers of the same names.
    public var headers: [Header] = []
    /// Absolute paths of files that could be read when the settings were loaded.
    public var caFile: String?
    public var clientCert: String?
    public var clientKey: String?
  }

  public struct Admin: Sendable, Equatable {
    public var listen: ListenAddress
    public var token: String?

    public init(listen: ListenAddress, token: String? = nil) {
      self.listen = listen
      self.token = token
    }
  }

  public enum Log: String, Sendable, CaseIterable {
    case text, json, off
  }

  public struct Webhook: Sendable, Equatable {
    public var url: WebURL
    public var every = Duration.seconds(60)

    public init(url: WebURL) { self.url = url }
  }

  /// Sizes are in bytes.
  public struct Limits: Sendable, Equatable {
    public var jsonBody = 64 << 20
    public var jsonDepth = 512
    public var requestHead = 64 << 10
    public var connections = 10_000
    public var buffered = 512 << 20
  }

  public struct Timeouts: Sendable, Equatable {
    public var connect = Duration.seconds(10)
    public var response = Duration.seconds(120)
    public var requestHead = Duration.seconds(10)
    public var idle = Duration.seconds(75)
    public var shutdown = Duration.seconds(20)
  }

  /// The keys at the top of a settings file.
  public static let keys = [
    "upstream", "listen", "admin", "publicURL", "workers", "mode", "text", "convert", "formats", "tolerate", "schema",
    "openapi", "amend", "schemaRoots", "routes", "mapURLs", "insecureCookies", "debug", "log", "webhook", "limits",
    "timeouts",
  ]

  /// Only `serve` needs one.
  public var upstream: Upstream?
  public var listen = ListenAddress(host: "127.0.0.1", port: 4800)
  /// Nil when the admin port is off.
  public var admin: Admin? = Admin(listen: ListenAddress(host: "127.0.0.1", port: 4801))
  public var publicURL: BaseURL?
  /// Nil for one on each core that the process may use.
  public var workers: Int?
  public var mode = Mode.repair
  public var mapURLs = false
  public var insecureCookies = false
  public var debug = false
  public var log = Log.text
  public var webhook: Webhook?
  public var limits = Limits()
  public var timeouts = Timeouts()

  public init() {}
}
