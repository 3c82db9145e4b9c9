import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Why a body cannot be read as one JSON text.
enum BodyFault: Error {
  case tooLarge, overBudget, unknownCoding, corruptGzip, badCharset
  /// Its media type is not JSON, though its contract is.
  case wrongType
  case stream, partial

  var reason: Report.Reason {
    switch self {
    case .tooLarge, .overBudget: .tooLarge
    case .unknownCoding, .corruptGzip, .badCharset: .encoding
    case .wrongType: .notJSON
    case .stream: .stream
    case .partial: .partial
    }
  }

  /// Whether HTTP is being used as it should be, so that no mode has cause to refuse the response.
  var isOrdinary: Bool { self == .stream || self == .partial }

  func error(in head: ResponseHead, limits: Settings.Limits) -> HTTPError {
    switch self {
    case .tooLarge:
      HTTPError(502, "The upstream's JSON is over \(limits.jsonBody) bytes. Ask for less, or raise limits.jsonBody.")
    case .overBudget:
      HTTPError(
        503, "Bodies being filtered would take over \(limits.buffered) bytes. Try again, or raise limits.buffered.")
    case .unknownCoding:
      HTTPError(
        502, "The upstream's JSON has a Content-Encoding that was not asked for. Have it send gzip or identity.")
    case .corruptGzip: HTTPError(502, "The upstream's gzip data is damaged or cut short. Check its compression.")
    case .badCharset:
      HTTPError(
        502, "The upstream's JSON has an unknown charset, or is not in the one it declares. Have it send UTF-8.")
    case .wrongType:
      HTTPError(
        502,
        "The upstream's response has the Content-Type \((head.headers[.contentType] ?? []).prefix(100).text), but its "
          + "contract expects JSON. Fix the upstream or the contract.")
    case .stream:
      HTTPError(
        502,
        "The upstream's response is a stream of text that is not JSON, which could hold a writeOnly member of its contract. "
          + "Let it through with mode: clean on its route.")
    case .partial:
      HTTPError(
        502, "The upstream sent part of a body, which could hold a writeOnly member of its contract. Ask without Range."
      )
    }
  }
}
