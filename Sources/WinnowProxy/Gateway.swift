import WinnowConfig
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// A snapshot, with what every exchange needs from it worked out once.
final class Gateway: Sendable {
  let snapshot: Snapshot
  let origin: Origin
  let upstream: BaseURL
  let publicURL: BaseURL?
  let basePath: [UInt8]
  let entityTags: EntityTags
  /// `upstream.headers`, and their names in lower case.
  let addedHeaders: Headers
  let addedNames: Set<[UInt8]>
  /// Whether requests gain credentials here that the client does not have.
  let lendsCredentials: Bool
  let limits: Settings.Limits
  let isDebugging: Bool
  let mapsURLs: Bool

  init(_ snapshot: Snapshot) throws(Problem) {
    let settings = snapshot.settings
    guard let upstream = settings.upstream else { throw Problem("serving needs an upstream: pass --upstream URL") }
    do {
      origin = try Origin(
        isSecure: upstream.url.isSecure, authority: upstream.url.authority, tls: TLSOptions(upstream),
        connectTimeout: settings.timeouts.connect, responseTimeout: settings.timeouts.response)
    } catch {
      throw Problem(error.description)
    }
    self.snapshot = snapshot
    self.upstream = upstream.url
    publicURL = settings.publicURL
    basePath = Array(upstream.url.path.utf8)
    entityTags = EntityTags(revision: snapshot.revision)
    var headers = Headers()
    for header in upstream.headers { headers.add(header.name, header.value) }
    headers.removeHopByHop()
    addedHeaders = headers
    addedNames = Set(headers.fields.map(\.name.lowercased))
    lendsCredentials = !upstream.headers.isEmpty || upstream.clientCert != nil
    var limits = settings.limits
    // Stacks and code take addresses too, and a failed allocation ends the process.
    limits.buffered = min(limits.buffered, Machine.addressSpace / 3)
    self.limits = limits
    isDebugging = settings.debug
    mapsURLs = settings.mapURLs
  }
}
