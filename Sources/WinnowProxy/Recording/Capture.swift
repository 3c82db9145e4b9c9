import Foundation
import WinnowConfig
import WinnowCore
import WinnowExchange
import WinnowHTTP
import WinnowNet

/// One call to the upstream as it happened, with nothing masked yet. Its loop fills it, and then gives it to the recorder.
final class Capture: @unchecked Sendable {
  static let requestBodyLimit = 1 << 20
  static let responseBodyLimit = 8 << 20

  let match: Match
  let service: ServiceRules
  let isLookup: Bool
  let started = Date()
  /// As the upstream got it.
  let request: RequestHead
  private(set) var requestBody: [UInt8] = []
  private(set) var isRequestBodyWhole: Bool
  private(set) var response: ResponseHead?
  private(set) var responseBody: [UInt8] = []
  /// Why the response is not whole.
  private(set) var cut: String?
  private(set) var wait = Duration.zero
  private(set) var receive = Duration.zero

  private let clock = Instant.now
  private let claims: (heads: MemoryClaim, bodies: MemoryClaim)
  private var isRequestBodyCut = false
  private var length: Int?

  init(
    _ request: consuming RequestHead, match: Match, service: ServiceRules, isLookup: Bool,
    claims: (heads: MemoryClaim, bodies: MemoryClaim)
  ) {
    // The client's connection must be free to close while this waits for the disk.
    request.connection = nil
    isRequestBodyWhole = !request.hasBody
    self.request = request
    (self.match, self.service, self.isLookup, self.claims) = (match, service, isLookup, claims)
  }

  func append(requestBody bytes: Span<UInt8>) {
    guard !isRequestBodyCut else { return }
    let kept = bytes.extracting(first: Self.requestBodyLimit - requestBody.count)
    let hasRoom = claims.bodies.tryGrow(by: kept.count)
    if hasRoom { requestBody.append(copying: kept) }
    isRequestBodyCut = !hasRoom || kept.count < bytes.count
  }

  func requestEnded() { isRequestBodyWhole = !isRequestBodyCut }

  func received(_ head: ResponseHead, length: Int?) {
    (response, wait) = (head, Instant.now - clock)
    self.length = head.forbidsBody || request.method == "HEAD" ? 0 : length
    claims.heads.resize(to: claims.heads.size + head.headers.sizeBound)
  }

  /// Says why, if no more can be kept.
  func append(responseBody bytes: Span<UInt8>) -> String? {
    let kept = bytes.extracting(first: Self.responseBodyLimit - responseBody.count)
    guard claims.bodies.tryGrow(by: kept.count) else { return "The recording had no memory left for the whole body." }
    responseBody.append(copying: kept)
    return kept.count < bytes.count ? "The body is over \(Self.responseBodyLimit >> 20) MB." : nil
  }

  var hasWholeBody: Bool { response != nil && responseBody.count == length }

  func end(cutBy cause: String?) {
    if response == nil { wait = Instant.now - clock } else { receive = Instant.now - clock - wait }
    cut = hasWholeBody ? nil : cause
  }
}
