import Foundation

@testable import WinnowConfig
@testable import WinnowContracts
@testable import WinnowCore
@testable import WinnowEngine
@testable import WinnowExchange
@testable import WinnowHTTP
@testable import WinnowMocks
@testable import WinnowProxy

private let credential = Array("k3y-0f-the-upstream".utf8)

private let maskers: [Masker] = {
  var rules = Masker.Rules()
  rules.values = [credential]
  return [Masker(rules), Masker(rules, mask: .keyed(1))]
}()

/// Any text, as each thing that is masked. A credential in it never comes out, and masked JSON is JSON.
func fuzzMask(_ input: [UInt8]) {
  let text = input.text.replacing("~", with: credential.text)
  let bytes = Array(text.utf8)
  for masker in maskers {
    let outputs = [masker.text(text), masker.query(bytes[...]).text, (masker.path(bytes[...]) ?? bytes[...]).text]
    for output in outputs { check(!output.contains(credential.text), "a credential is shown: \(output)") }
    _ = (masker.url(text), masker.header("Link", text), masker.header("Set-Cookie", text))
    guard (try? JSONNode(json: bytes, file: "")) != nil, let masked = sharedFilter.masked(bytes, by: masker) else {
      continue
    }
    check((try? JSONNode(json: masked, file: "")) != nil, "masked JSON is no JSON: \(masked.text)")
  }
}

/// Any bytes, as what curl prints, a URL, a variation's header, and a GraphQL or JSON-RPC request.
func fuzzText(_ input: [UInt8]) {
  _ = try? PrintedResponse(input)
  let url = URLParts(input[...])
  _ = (url.hostAndPort, url.path.queryFields(), url.query.queryFields())
  _ = try? Variation.asked(in: Headers(["X-Validation-Vary": input.text]))
  _ = GraphQL.label(urlQuery: input[...], body: input)
  _ = RequestContent(target: input[...], body: input).arguments
}

/// Any contract. Its mock is valid, and so is each variation of that but `unknown`.
func fuzzMock(_ input: [UInt8]) {
  guard let schema = try? JSONNode.reading(faultyProse: input, file: "").root, let contract = compile(schema) else {
    return
  }
  let mock = Mock(under: contract, filter: sharedFilter)
  guard let body = try? mock.body() else { return }
  check(mock.fault(in: body.serialized) == nil, "an invalid mock: \(body.serialized.text)")
  for name in Variation.Name.allCases {
    guard let varied = try? Variation([name])?.apply(to: body, under: contract, filter: sharedFilter, limit: 1 << 20),
      name != .unknown
    else { continue }
    let report = sharedFilter.run(varied, contract: contract, options: FilterOptions()).report
    check(!report.hasFaults, "\(name) breaks the contract: \(varied.text)")
  }
}
