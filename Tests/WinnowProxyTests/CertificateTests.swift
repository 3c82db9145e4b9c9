import Foundation
import Testing
import WinnowTestSupport

@Suite(.enabled("the openssl command is absent") { (try? shell("openssl version")) != nil })
struct CertificateTests {
  private static let newKey = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
  private static let serve = ["serve", "--listen", "127.0.0.1:0", "--upstream", "http://127.0.0.1:1"]

  private func withAuthority(environment: [String: String] = [:]) throws -> WinnowProcess {
    try WinnowProcess.serve(upstream: "http://127.0.0.1:1", arguments: ["--tls"], environment: environment)
  }

  private func accepts(_ winnow: WinnowProcess, trusting file: String, as host: String = "localhost") -> Bool {
    (try? RawSocket(port: winnow.port).startTLS(trusting: file, host: host)) != nil
  }

  @Test func theAuthorityCoversLocalNamesAndIsMadeOnce() throws {
    let first = try withAuthority()
    let root = first.authorityFolder + "/ca.pem"
    let hosts = ["localhost", "127.0.0.1", "::1", "10.0.2.2", "example.com"]
    check(hosts.map { accepts(first, trusting: root, as: $0) }, [true, true, true, true, false])
    check(first.standardError, contains: "curl --cacert \(root) https://localhost:\(first.port)/")
    check(try first.adminRequest("GET /ca.pem", ["Host: mac.local"]).text, first.read("winnow/tls/ca.pem"))

    let second = try withAuthority(environment: ["XDG_STATE_HOME": first.folder.path])
    check(accepts(second, trusting: root), true)
    let atHome = try withAuthority(environment: ["XDG_STATE_HOME": "relative", "HOME": first.folder.path])
    check(accepts(atHome, trusting: root), false)
    check(accepts(atHome, trusting: first.folder.path + "/.local/state/winnow/tls/ca.pem"), true)
  }

  @Test func theAuthorityIsMadeInAnEmptyFolderThatIsALink() throws {
    let other = try WinnowProcess(["version"], files: ["winnow/a": "", "volume/lost+found/a": ""])
    try FileManager.default.createSymbolicLink(
      atPath: other.folder.path + "/winnow/tls", withDestinationPath: "../volume")
    let winnow = try withAuthority(environment: ["XDG_STATE_HOME": other.folder.path])
    check(accepts(winnow, trusting: other.folder.path + "/volume/ca.pem"), true)
  }

  @Test(arguments: [false, true]) func theUpstreamCannotBindALocalNameToHTTPS(isLocal: Bool) throws {
    let upstream = try ScriptedUpstream { _, connection in
      try connection.reply(200, ["strict-transport-security: max-age=9"], body: [])
    }
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "services: [{mount: /b, upstream: '\(upstream.url)'}]",
      arguments: isLocal ? ["--tls"] : [])
    for path in ["/a", "/b"] {
      let socket = try RawSocket(port: winnow.port)
      if isLocal { try socket.startTLS(trusting: winnow.authorityFolder + "/ca.pem", host: "localhost") }
      check(try socket.request("GET \(path)")["Strict-Transport-Security"], isLocal ? nil : "max-age=9")
    }
  }

  @Test func theCertificateMeetsApplesRules() throws {
    let winnow = try withAuthority()
    let leaf = try shell("openssl s_client -connect 127.0.0.1:\(winnow.port) | openssl x509")
    let text = try shell("openssl x509 -noout -text", input: leaf).string
    for part in ["ecdsa-with-SHA256", "TLS Web Server Authentication", "DNS:localhost", "CA:FALSE"] {
      check(text, contains: part)
    }
    let lasts = [30, 398].map { (try? shell("openssl x509 -noout -checkend \($0 * 86400)", input: leaf)) != nil }
    check(lasts, [true, false])
  }

  @Test func noStoredKeyCanVouchForAPublicSite() throws {
    let winnow = try withAuthority()
    let folder = winnow.authorityFolder
    let keys = try shell(
      "cd '\(folder)' && find . -type f -perm 600 -exec grep -l 'PRIVATE KEY' {} + && grep -l PRIVATE *")
    check(keys.string, "./intermediate.key\nintermediate.key\n")
    let names = [
      "DNS:a.local", "IP:192.168.1.9", "DNS:example.com", "DNS:notlocal", "IP:203.0.113.1", "IP:2001:db8::1",
    ]
    let verdicts = try names.map { name in
      try shell(
        """
        cd '\(folder)' && openssl req -x509 \(Self.newKey) -keyout ../key -out ../leaf -subj /CN=a \
          -addext subjectAltName=\(name) -CA intermediate.pem -CAkey intermediate.key &&
        { openssl verify -CAfile ca.pem -untrusted intermediate.pem ../leaf 2>&1 || true; }
        """
      ).string
    }
    check(verdicts.map { $0.contains("permitted subtree violation") }, [false, false, true, true, true, true])
    check(verdicts[0], contains: "OK")
  }

  @Test func aDamagedAuthorityIsReportedAndLeftAlone() throws {
    let winnow = try WinnowProcess(Self.serve + ["--tls"], files: ["winnow/tls/ca.pem": "damaged"])
    check(try winnow.exitStatus(), 2)
    check(winnow.standardError, contains: "delete that folder")
    check(winnow.read("winnow/tls/ca.pem"), "damaged")
  }

  /// A certificate for localhost that signs itself.
  private func pair() throws -> (cert: String, key: String) {
    let both = try shell(
      "openssl req -x509 \(Self.newKey) -keyout - -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    ).string
    let start = try #require(both.range(of: "-----BEGIN CERTIFICATE")).lowerBound
    return (String(both[start...]), String(both[..<start]))
  }

  @Test func givenFilesAreServedAndTheirRenewalIsPickedUp() throws {
    let (old, new) = (try pair(), try pair())
    let upstream = try ScriptedUpstream(json: "[]")
    let savedOnWindows = "\u{FEFF}" + old.cert.replacing("\n", with: "\r\n")
    let winnow = try WinnowProcess.serve(
      upstream: upstream.url, settings: "tls: {cert: cert.pem, key: key.pem}", arguments: ["--tls"],
      files: ["cert.pem": savedOnWindows, "key.pem": old.key, "old.pem": old.cert, "new.pem": new.cert])
    let open = try RawSocket(port: winnow.port)
    try open.startTLS(trusting: winnow.folder.path + "/old.pem")
    check(try open.request("GET /").text, "[]")

    try winnow.write(new.cert, to: "cert.pem")
    try eventually("half a renewal is reported") { winnow.standardError.contains("the old certificate stays") }
    check(accepts(winnow, trusting: winnow.folder.path + "/old.pem"), true)
    try winnow.write(new.key, to: "key.pem")
    try eventually("the new one is served") { accepts(winnow, trusting: winnow.folder.path + "/new.pem") }
    check(try open.request("GET /").text, "[]")
    check(try winnow.adminRequest("GET /ca.pem").status, 404)
    check(FileManager.default.fileExists(atPath: winnow.authorityFolder), false)
  }

  @Test func unusableFilesStopStartUp() throws {
    let (one, other) = (try pair(), try pair())
    let locked = try shell("openssl pkey -aes128 -passout pass:secret", input: one.key.bytes).string
    let files = ["cert": one.cert, "key": one.key, "other": other.key, "locked": locked]
    let cases = [
      "{cert: key, key: key}": "tls.cert holds no", "{cert: cert, key: other}": "tls.key must be",
      "{cert: cert, key: locked}": "unencrypted", "{cert: cert}": "\"key\" is missing",
      "{cert: none, key: key}": "cannot read", "cert": "{cert: FILE, key: FILE}",
    ]
    for (setting, message) in cases {
      let winnow = try WinnowProcess(
        Self.serve + ["--config", "w.yaml"], files: files.merging(["w.yaml": "tls: \(setting)"]) { $1 })
      check(try winnow.exitStatus(), 2, setting)
      check(winnow.standardError, contains: message)
    }
  }
}
