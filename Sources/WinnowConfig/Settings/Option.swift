/// A setting that a flag or a variable can give.
package enum Option: String, CaseIterable, Sendable {
  case config, upstream, listen, admin, openapi, models, schema, mode, text, workers, log, debug, tls, record, replay,
    mock
  case publicURL = "public-url"
  case caFile = "ca-file"
  case insecureCookies = "insecure-cookies"
  /// It has no flag, since other users of a machine can read a process's arguments.
  case adminToken = "admin-token"

  package var flag: String { "--" + rawValue }
  package var variable: String { "WINNOW_" + String(rawValue.uppercased().map { $0 == "-" ? "_" : $0 }) }

  /// What similar tools call it, in lower case and without dashes.
  package var otherNames: [String] {
    switch self {
    case .config: ["c", "conf", "configfile", "settings"]
    case .upstream: ["u", "target", "url", "baseurl", "backend", "origin", "proxy", "to", "server", "api"]
    case .listen: ["p", "l", "port", "host", "hostname", "bind", "address", "addr", "from"]
    case .admin: ["adminport", "adminlisten", "metrics", "metricsport", "ui"]
    case .openapi: ["spec", "swagger", "oas", "apispec", "document"]
    case .models: ["model", "codable", "types"]
    case .schema: ["s", "contract", "jsonschema"]
    case .mode: ["dryrun", "strict", "errors"]
    case .workers: ["w", "threads", "jobs"]
    case .log: ["v", "verbose", "q", "quiet", "silent", "loglevel", "logformat"]
    case .debug: ["v", "verbose", "d"]
    case .tls: ["https", "ssl", "secure", "cert", "tlscert", "tlskey"]
    case .record: ["save", "har", "dump", "o", "output"]
    case .replay: ["playback", "offline", "serverreplay"]
    case .mock: ["mocks", "stub", "fake", "dynamic"]
    case .caFile: ["k", "insecure", "cacert", "ca"]
    case .text, .publicURL, .insecureCookies, .adminToken: []
    }
  }

  /// Where the setting stands in a file.
  var keys: [String] {
    switch self {
    case .upstream: ["upstream", "url"]
    case .caFile: ["upstream", "caFile"]
    case .admin: ["admin", "listen"]
    case .adminToken: ["admin", "token"]
    case .publicURL: ["publicURL"]
    case .insecureCookies: ["insecureCookies"]
    case .config, .listen, .openapi, .models, .schema, .mode, .text, .workers, .log, .debug, .tls, .record, .replay,
      .mock:
      [rawValue]
    }
  }
}
