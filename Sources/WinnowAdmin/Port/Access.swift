import Foundation
import WinnowCore
import WinnowHTTP

/// Who may see the parts of the admin port that show data.
struct Access {
  let boundHost: String
  let token: String?

  func check(_ request: RequestHead) throws(HTTPError) {
    if boundHost.isLoopback {
      // A web page can point its own name at 127.0.0.1, but it cannot forge `Host`.
      guard request.headers[.host]?.hostName.isLoopback ?? true else {
        throw HTTPError(403, "This admin port answers only to loopback names. Open it as localhost or 127.0.0.1.")
      }
    } else if token ?? "" == "" {
      throw HTTPError(
        403, "This admin port is bound beyond loopback, so it needs a token. Set WINNOW_ADMIN_TOKEN or admin.token.")
    }
    guard let token, !token.isEmpty else { return }
    guard let offered = Self.offeredToken(in: request), Self.areEqualInConstantTime(offered, Array(token.utf8)) else {
      throw HTTPError(401, "Send the admin token as `Authorization: Bearer TOKEN`, or as the password in a browser.")
    }
  }

  /// For what changes the proxy's answers. A browser sends a remembered password from any page, so that is not enough.
  func checkSteering(_ request: RequestHead) throws(HTTPError) {
    let isOwn = request.headers[.origin].map {
      $0.text.split(separator: "/").last?.lowercased() == request.headers[.host]?.lowercased.text
    }
    guard isOwn ?? (token?.isEmpty == false) else {
      throw HTTPError(403, "Only the live page, or a client with the admin token, may change what a route answers.")
    }
  }

  private static func offeredToken(in request: RequestHead) -> [UInt8]? {
    guard let value = request.headers[.authorization] else { return nil }
    let scheme = value.prefix { !$0.isBlank }
    let credentials = value.dropFirst(scheme.count).trimmed
    if scheme.equalsIgnoringCase("Bearer") { return Array(credentials) }
    guard scheme.equalsIgnoringCase("Basic"), let pair = Data(base64Encoded: Data(credentials)) else { return nil }
    let user = pair.prefix { $0 != UInt8(ascii: ":") }
    let password = pair.dropFirst(user.count + 1)
    return Array(password.isEmpty ? user : password)
  }

  private static func areEqualInConstantTime(_ first: [UInt8], _ second: [UInt8]) -> Bool {
    zip(first, second).reduce(first.count ^ second.count) { $0 | Int($1.0 ^ $1.1) } == 0
  }

}
