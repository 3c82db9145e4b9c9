import Testing
import WinnowConfig
import WinnowCore
import WinnowHTTP
import WinnowTestSupport

@testable import WinnowExchange

/// URLs as frameworks build them from the forwarding headers. The client has asked for `/here`.
struct URLMappingTests {
  private func location(
    _ url: String, upstream: String, publicURL: String? = nil, _ headers: KeyValuePairs<String, String> = [:]
  ) throws -> String? {
    var request = RequestHead(method: "GET", target: "/here".bytes, headers: Headers(headers))
    request.headers.add(.host, "app.example:81")
    let address = PublicAddress(request, publicURL: try publicURL.map(BaseURL.init))
    var answer = Headers(["Location": url])
    URLMapping(from: ServiceMap(.init(try BaseURL(upstream))), to: address).apply(to: &answer, answering: request.path)
    return answer["Location"]
  }

  @Test func aTLSUpstreamMayCallItselfHTTP() throws {
    for url in ["http://api.example/v1/a", "http://api.example:443/v1/a", "https://API.example/v1/a"] {
      check(try location(url, upstream: "https://api.example/v1"), "http://app.example:81/a")
    }
  }

  @Test(arguments: ["http", "https"]) func theUpstreamIsToldOfItsOwnTLS(scheme: String) throws {
    let snapshot = try Loader(Invocation(flags: [.upstream: "\(scheme)://api.example"])) { _, _ in [] }.load()
    var request = RequestHead(method: "GET", target: "/".bytes)
    let address = PublicAddress(request, publicURL: nil)
    ServiceRules(snapshot).prepare(&request, from: [], at: address)
    check(request.headers["X-Forwarded-Proto"], scheme)
  }

  @Test func aPlainUpstreamsHTTPSStaysWhereItWouldLoop() throws {
    let upstream = "http://api.example"
    check(try location("https://api.example/a", upstream: upstream), "https://api.example/a")
    check(try location("https://app.example:81/here", upstream: upstream), "https://app.example:81/here")
    let secure: KeyValuePairs = ["X-Forwarded-Proto": "https"]
    check(try location("https://api.example/here?a", upstream: upstream, secure), "https://api.example/here?a")
    check(try location("https://api.example/here/", upstream: upstream, secure), "https://app.example:81/here/")
  }

  @Test func bodiesGetTheSameMappings() throws {
    let request = RequestHead(method: "GET", target: "/".bytes, headers: Headers(["Host": "app.example"]))
    func mappings(upstream: String, publicURL: String? = nil) throws -> [String] {
      let address = PublicAddress(request, publicURL: try publicURL.map(BaseURL.init))
      return URLMapping(from: ServiceMap(.init(try BaseURL(upstream))), to: address).inBodies.map {
        "\($0.from) \($0.to)"
      }
    }
    check(
      try mappings(upstream: "https://api.example/v1"),
      ["https://api", "http://api", "https://app", "http://app"].map { "\($0).example/v1 http://app.example" })
    check(try mappings(upstream: "http://api.example"), ["http://api.example http://app.example"])
    check(
      try mappings(upstream: "http://api.example", publicURL: "http://app.example/api"),
      ["http://api.example http://app.example/api"])
  }

  @Test func thePublicHostLosesTheBasePath() throws {
    let (upstream, front) = ("https://api.example/v1", "http://staging.example/api")
    check(try location("https://staging.example/v1/a", upstream: upstream, publicURL: front), "\(front)/a")
    check(try location("https://staging.example/a", upstream: upstream, publicURL: front), "https://staging.example/a")
    check(try location("\(front)/a", upstream: "https://api.example", publicURL: front), "\(front)/a")
    check(
      try location("https://edge.example/v1/a", upstream: upstream, ["X-Forwarded-Host": "edge.example"]),
      "http://edge.example/a")
  }
}
