import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// A request's body, gathered for as long as it may be JSON and fits the limits.
struct RequestBody {
  private(set) var buffer: BodyBuffer
  /// What came after the buffer had stopped taking bytes. The client is paused by then, so it is at most one read.
  private(set) var overflow: [UInt8] = []
  /// Why the rest of the body is not waited for.
  private(set) var fault: BodyFault?
  /// Whether the label leaves it to the first bytes to show that this is JSON.
  private var isInDoubt: Bool

  /// Browsers label a string `text/plain`, and curl and URLSession call anything a form.
  static func mayBeJSON(_ headers: borrowing Headers) -> Bool {
    let type = headers[.contentType] ?? []
    return switch BodyFormat(contentType: type) {
    case .json, .vague: true
    case .other: type.mediaTypeEssence.equalsIgnoringCase("application/x-www-form-urlencoded") || isGraphQL(headers)
    case .stream: false
    }
  }

  private static func isGraphQL(_ headers: borrowing Headers) -> Bool {
    headers[.contentType]?.mediaTypeEssence.equalsIgnoringCase("application/graphql") == true
  }

  init(of request: borrowing RequestHead, budget: MemoryBudget, limits: Settings.Limits) {
    let length: Int? = if case .length(let length) = request.framing { length } else { nil }
    // No room is reserved for the length, since a client need never send what it declares.
    buffer = BodyBuffer(declaredLength: length, budget: budget, limits: limits)
    isInDoubt =
      request.headers[.contentType]?.isJSONMediaType != true && ContentCoding(request.headers) == .identity
      && !Self.isGraphQL(request.headers)
  }

  mutating func stopWaiting() { fault = fault ?? .stream }

  mutating func append(_ bytes: Span<UInt8>) {
    if isInDoubt, fault == nil, let first = bytes.indices.first(where: { !bytes[$0].isJSONSpace }) {
      isInDoubt = false
      // The last is how a byte order mark begins.
      if ![.openBrace, .openBracket, 0xEF].contains(bytes[first]) { fault = .wrongType }
    }
    if fault == nil { fault = (buffer.declaredLength ?? 0) > buffer.limit ? .tooLarge : buffer.append(bytes) }
    if fault != nil { overflow.append(copying: bytes) }
  }
}
