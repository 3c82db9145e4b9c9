import WinnowConfig
import WinnowEngine

/// A flag, described once for parsing, help and completion.
struct Flag {
  enum Value {
    case none
    case text(placeholder: String)
    case file
    case choice([String])
  }

  let name: String
  let value: Value
  let summary: String
  /// The setting that it gives, if it is one.
  var option: Option?
  /// What similar tools call it.
  var otherNames: [String] = []

  var takesValue: Bool { if case .none = value { false } else { true } }

  var usage: String {
    switch value {
    case .none: name
    case .text(let placeholder): "\(name) \(placeholder)"
    case .file: "\(name) FILE"
    case .choice(let names): "\(name) \(names.joined(separator: "|"))"
    }
  }
}

extension Flag {
  private init(_ option: Option, _ value: Value, _ summary: String) {
    self.init(name: option.flag, value: value, summary: summary, option: option, otherNames: option.otherNames)
  }

  static let config = Flag(.config, .file, "Settings, in YAML or JSON")
  static let openAPI = Flag(.openapi, .file, "OpenAPI or Swagger document; a URL works too")
  static let models = Flag(.models, .file, "The contract that winnow probe wrote from the app's Codable models")
  static let schema = Flag(.schema, .file, "One JSON Schema for every 2xx JSON response")
  static let mode = Flag(
    .mode, .choice(Mode.allCases.map(\.rawValue)),
    "What to do with a faulty body (default clean; repair with a schema or a model)"
  )
  static let text = Flag(
    .text, .choice(TextProfile.allCases.map(\.rawValue)), "How far to clean strings (default safe)")

  /// Those of the flags for settings that matter to a command. It takes the others too.
  static func settings(_ options: Option...) -> [Flag] { serving.filter { $0.option.map(options.contains) == true } }

  static let serving = [
    Flag(.upstream, .text(placeholder: "URL"), "Base URL of the API behind the proxy"),
    config, openAPI, models, schema, mode, text,
    Flag(.record, .file, "Add each exchange to a HAR file, with its secrets masked"),
    Flag(.replay, .file, "Answer from a HAR file, with no upstream"),
    Flag(.mock, .none, "Answer each operation with a valid made-up body, with no upstream"),
    Flag(.listen, .text(placeholder: "HOST:PORT"), "Where to listen (default 127.0.0.1:4800)"),
    Flag(.tls, .none, "Serve HTTPS, with a certificate from a local authority that winnow makes"),
    Flag(.admin, .text(placeholder: "HOST:PORT"), "The admin port, or off (default: loopback, the next port up)"),
    Flag(.workers, .text(placeholder: "N"), "Threads that serve requests (default: one for each core)"),
    Flag(
      .log, .choice(Settings.Log.allCases.map(\.rawValue)), "A line for each request, on standard output (default text)"
    ),
    Flag(.debug, .none, "Obey X-Validation-Mode (off, report or explain) and X-Validation-Vary"),
    Flag(.publicURL, .text(placeholder: "URL"), "The URL that clients use, if a load balancer stands in front"),
    Flag(.caFile, .file, "Certificates to trust for the upstream, in PEM"),
    Flag(.insecureCookies, .none, "Take Secure off cookies, for clients on plain HTTP"),
  ]

  static let route = Flag(
    name: "--route", value: .text(placeholder: "REQUEST"),
    summary: "The request that got this body, as in \"GET /books\", or its URL",
    otherNames: ["path", "method", "url", "request", "endpoint", "operation"])
  static let header = Flag(
    name: "--header", value: .text(placeholder: "LINE"),
    summary: "A header to fetch a URL with, as curl's -H; -H works too")
  static let status = Flag(
    name: "--status", value: .text(placeholder: "CODE"), summary: "The status that came with it (default 200)")
  static let report = Flag(
    name: "--report", value: .file, summary: "Write the full report there, as JSON",
    otherNames: ["json", "v", "verbose"])
  static let baseline = Flag(name: "--baseline", value: .file, summary: "Excuse the findings that are listed there")
  static let updateBaseline = Flag(
    name: "--update-baseline", value: .none, summary: "Write the findings to the baseline, and so excuse them")
  static let junit = Flag(
    name: "--junit", value: .file, summary: "Write JUnit XML there, with a failure for each new finding")
  static let from = Flag(
    name: "--from", value: .text(placeholder: "ADMIN_URL"), summary: "Ask a running proxy, in place of HAR files")
  static let amend = Flag(name: "--amend", value: .none, summary: "Print amendments, as a file for the amend setting")
  static let service = Flag(
    name: "--service", value: .text(placeholder: "MOUNT"), summary: "With --amend: the service whose document is meant")
  static let help = Flag(name: "--help", value: .none, summary: "Show this help")
}
