import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What `X-Validation-Mode` asks for.
enum DebugMode: String {
  case off, report, explain

  init?(_ headers: Headers) throws(HTTPError) {
    guard let value = headers[.xValidationMode] else { return nil }
    guard let mode = DebugMode(rawValue: value.lowercased.text) else {
      throw HTTPError(400, "X-Validation-Mode must be off, report or explain.")
    }
    self = mode
  }

  func mode(inPlaceOf usual: Mode, under settings: Settings) -> Mode {
    switch self {
    case .off: .off
    case .report: settings.capping(.report)
    case .explain: usual
    }
  }
}
