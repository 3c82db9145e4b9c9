import WinnowConfig
import WinnowEngine
import WinnowNet

/// Gets an OpenAPI document that lives at a URL, or a file beside it.
package func fetchDocument(at url: WebURL, settings: Settings) throws(Problem) -> [UInt8] {
  // Only the upstream itself is shown the upstream's credentials.
  let upstream = settings.upstream.flatMap { $0.url.origin == url.origin ? $0 : nil }
  let tls = TLSOptions(
    caFile: settings.upstream?.caFile, clientCert: upstream?.clientCert, clientKey: upstream?.clientKey)
  let headers = upstream?.headers.map { ($0.name, $0.value) } ?? []
  let failure = "cannot fetch \(url.origin)\(url.path): "
  let answer: (status: Int, body: [UInt8])
  do { answer = try Fetch.get(url.description, headers: headers, tls: tls, timeout: .seconds(30)) } catch {
    throw Problem(failure + error.description)
  }
  guard answer.status == 200 else { throw Problem(failure + "it answered \(answer.status)") }
  return answer.body
}
