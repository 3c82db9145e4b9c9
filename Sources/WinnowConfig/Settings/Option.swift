/// A setting that a flag or a variable can give.
public enum Option: String, CaseIterable, Sendable {
  case config, upstream, listen, admin, openapi, schema, mode, text, workers, log, debug
  case publicURL = "public-url"
  case caFile = "ca-file"
  case insecureCookies = "insecure-cookies"
  /// It has no flag, since other users of a machine can read a process's arguments.
  case adminToken = "admin-token"

  public var flag: String { "--" + rawValue }
  public var variable: String { "WINNOW_" + String(rawValue.uppercased().map { $0 == "-" ? "_" : $0 }) }

  /// Where the setting stands in a file.
  var keys: [String] {
    switch self {
    case .upstream: ["upstream", "url"]
    case .caFile: ["upstream", "caFile"]
    case .admin: ["admin", "listen"]
    case .adminToken: ["admin", "token"]
    case .publicURL: ["publicURL"]
    case .insecureCookies: ["insecureCookies"]
    case .config, .listen, .openapi, .schema, .mode, .text, .workers, .log, .debug: [rawValue]
    }
  }
}
