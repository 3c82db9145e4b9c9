import Foundation
import Testing
import WinnowTestSupport

@Suite(.enabled("the openssl command is absent") { (try? shell("openssl version")) != nil })
struct TLSTests {
  @Test func privateAuthoritiesAndClientCertificatesWork() throws {
    let folder = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID())").path
    defer { try? FileManager.default.removeItem(atPath: folder) }
    let issue = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    try shell(
      """
      mkdir '\(folder)' && cd '\(folder)' && echo hello >greeting &&
      \(issue) -subj /CN=server -addext subjectAltName=IP:127.0.0.1,DNS:api.example -keyout server.key -out server.pem &&
      \(issue) -subj /CN=client -keyout client.key -out client.pem
      """)
    let options = "-accept 127.0.0.1:0 -WWW -cert server.pem -key server.key -Verify 1 -CAfile client.pem"
    let server = try Process.run(
      URL(filePath: "/bin/sh"), arguments: ["-c", "cd '\(folder)' && exec openssl s_server \(options) >log 2>&1"])
    defer { kill(server.processIdentifier, SIGKILL) }
    var port: Substring?
    try eventually("openssl listens") {
      port = (try? String(contentsOfFile: folder + "/log", encoding: .utf8))?.firstMatch(of: /ACCEPT .*:(\d+)\n/)?.1
      return port != nil
    }

    func settings(_ files: [String: String]) -> String {
      "upstream: {" + files.map { "\($0): '\(folder)/\($1)'" }.joined(separator: ", ") + "}"
    }
    func fetch(host: String = "127.0.0.1", _ files: [String: String]) throws -> Message {
      try WinnowProcess.serve(upstream: "https://\(host):\(port ?? "")", settings: settings(files)).request(
        "GET /greeting")
    }
    let complete = ["caFile": "server.pem", "clientCert": "client.pem", "clientKey": "client.key"]
    check(try fetch(complete).text, "hello\n")
    check(try fetch(["caFile": "server.pem"]).status, 502)
    check(try fetch([:]).text, contains: "upstream.caFile")
    check(try fetch(host: "localhost", complete)["Proxy-Status"], "winnow; error=tls_certificate_error")

    for (name, status) in ["api.example": 200, "other.example": 502] {
      let named = settings(complete).replacing("{", with: "{serverName: \(name), ")
      check(
        try WinnowProcess.serve(upstream: "https://localhost:\(port ?? "")", settings: named).request("GET /greeting")
          .status, status)
    }

    for (key, file) in ["caFile": "greeting", "clientCert": "greeting", "clientKey": "server.key"] {
      let winnow = try WinnowProcess(
        ["serve", "--config", "w.yaml", "--listen", "127.0.0.1:0", "--upstream", "https://127.0.0.1:1"],
        files: ["w.yaml": settings(complete.merging([key: file]) { $1 })])
      check(try winnow.exitStatus(), 2, key)
      check(winnow.standardError, contains: key)
    }
  }
}
