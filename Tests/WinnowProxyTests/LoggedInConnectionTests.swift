import Foundation
import Testing
import WinnowCore
import WinnowTestSupport

/// NTLM and Negotiate log in the upstream's connection, which must then serve nobody else.
struct LoggedInConnectionTests {
  /// Like IIS, it takes two steps on one connection, and from then on knows the user without being told.
  private func server(settings: String = "", closed: Gate = Gate()) throws -> Rig {
    try Rig(settings: settings) { first, connection in
      guard first["Authorization"]?.hasSuffix(" hello") == true else { return try connection.reply(401, json: "0") }
      defer { closed.open() }
      try connection.reply(401, json: "1")
      guard try connection.readMessage()["Authorization"]?.hasSuffix(" proof") == true else {
        return try connection.reply(401, json: "0")
      }
      try connection.reply(json: "[7]")
      while true {
        // A proof is good only once.
        let request = try connection.readMessage()
        try connection.reply(request["Authorization"] == nil ? 200 : 401, json: "[7]")
      }
    }
  }

  private func logIn(_ client: RawSocket, _ scheme: String, _ headers: [String] = []) throws {
    check(try client.request("GET /", headers + ["Authorization: \(scheme) hello"]).text, "1")
    check(try client.request("GET /", headers + ["Authorization: \(scheme) proof"]).status, 200)
  }

  @Test(arguments: ["NTLM", "Negotiate", "negotiate"]) func onlyItsOwnClientUsesIt(scheme: String) throws {
    let closed = Gate()
    let rig = try server(closed: closed)
    let (user, stranger) = (try rig.winnow.connect(), try rig.winnow.connect())
    check(try user.request("GET /").status, 401)
    try logIn(user, scheme)
    for _ in 0..<3 {
      check(try stranger.request("GET /").status, 401)
      check(try user.request("POST /", body: [1]).status, 200)
    }
    user.hangUp()
    check(try rig.winnow.request("GET /").status, 401)
    try closed.pass()
  }

  @Test func itsClientsLookupsUseItAndNoOthers() throws {
    let references = ["a", "b"].map { "{x-winnow: {references: {route: /\($0), in: /*}}}" }.joined(separator: ", ")
    let rig = try server(settings: "routes: [{match: /loans, schema: {items: {allOf: [\(references)]}}}]")
    let user = try rig.winnow.connect()
    _ = try user.request("GET /loans", ["Authorization: NTLM hello"])
    for headers in [["Authorization: NTLM proof"], []] {
      let response = try user.request("GET /loans", headers)
      check([response.text, response.report?.verdict], ["[7]", "valid"])
      check(response.report?.warnings ?? 0, 0)
    }
    check(rig.upstream.connectionCount, 1)
    check(try rig.winnow.request("GET /a").status, 401)
  }

  @Test func clientsBehindOneFrontConnectionAreToldApart() throws {
    let rig = try server()
    let front = try rig.winnow.connect()
    try logIn(front, "NTLM", ["X-Forwarded-For: 10.0.0.1"])
    check(try front.request("GET /", ["X-Forwarded-For: 10.0.0.2"]).status, 401)
    check(try front.request("GET /", ["X-Forwarded-For: 10.0.0.1"]).status, 200)
  }
}
