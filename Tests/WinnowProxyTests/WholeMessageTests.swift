import Testing
import WinnowTestSupport

/// Files and signed messages stay as they are.
struct WholeMessageTests {
  @Test(arguments: [
    "Content-Disposition: Attachment; filename=a.json", "x-amz-checksum-crc32: a", "Content-MD5: a",
    "X-Hub-Signature-256: a",
    "Docker-Content-Digest: a", "Accept-Ranges: bytes",
  ])
  func aFileKeepsItsBytesUnlessAContractMayChangeIt(header: String) throws {
    let routes =
      "routes: [{match: /own, schema: {}}, {match: /clean, schema: {}, mode: clean}, {match: /bare, mode: block}]"
    let body = #"["\u202e",NaN]"#
    let rig = try Rig(settings: routes) { try $1.reply(200, [header], json: body) }
    for path in ["/x", "/bare"] {
      let answer = try rig.winnow.request("GET \(path)")
      check([answer.text, answer.report?.outcome], [body, "invalid"], path)
      check(answer.headerLines.contains(header), true)
      check(answer["X-Validation-Report"], contains: #""kept":1,"sanitized":0,"warnings":1"#)
    }
    check(try rig.winnow.request("GET /clean").text, header.hasPrefix("Accept") ? #"["",NaN]"# : body)
    check(try rig.winnow.request("GET /own").text, #"["",null]"#)
  }

  @Test(arguments: [
    (
      "/", "Authorization: AWS4-HMAC-SHA256 Credential=a/b, SignedHeaders=accept-encoding;host, Signature=c", true, true
    ),
    ("/", "Authorization: AWS4-HMAC-SHA256 Credential=a/b,SignedHeaders=host;x-amz-date,Signature=c", true, false),
    ("/?X-Amz-SignedHeaders=accept-encoding%3Bhost&X-Amz-Signature=c", "A: b", true, true),
    ("/", #"Signature-Input: a=("@method" "@authority");keyid="accept-encoding""#, true, false),
    ("/", #"Signature-Input: a=("@method"), b=("accept-encoding")"#, false, true), ("/", "A: b", false, false),
  ])
  func whatARequestSignsIsKept(target: String, header: String, keepsHost: Bool, keepsCoding: Bool) throws {
    let rig = try Rig { try $1.reply(204) }
    for host in ["localhost:1", "127.0.0.1:1", "intranet"] {
      _ = try rig.exchange("GET \(target) HTTP/1.1\r\nHost: \(host)\r\nAccept-Encoding: br, gzip\r\n\(header)\r\n\r\n")
      check(rig.upstream.requests.last?.values("Host") == [host], keepsHost && host != "intranet", host)
      check(rig.upstream.requests.last?.values("Accept-Encoding"), [keepsCoding ? "br, gzip" : "gzip"])
    }
  }

  @Test func aPresignedURLIsNotMappedAndAltSvcGoes() throws {
    let rig = try Rig(settings: "mapURLs: true") { request, connection in
      let (plain, signed) = ("http://\(request["Host"] ?? "")/a", "http://\(request["Host"] ?? "")/a?X-Amz-Signature=c")
      try connection.reply(
        201, ["Location: \(signed)", #"Alt-Svc: h3=":443""#], json: #"[ "\#(plain)" , "\#(signed)"]"#)
    }
    let (answer, signed) = (try rig.winnow.request("GET /"), rig.upstream.url + "/a?X-Amz-Signature=c")
    check([answer["Location"], answer["Alt-Svc"]], [signed, nil])
    check(answer.text.hasSuffix(#"/a" , "\#(signed)"]"#) && !answer.text.contains(rig.upstream.url + #"/a""#), true)
  }
}
