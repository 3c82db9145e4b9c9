import WinnowConfig
import WinnowEngine
import WinnowHTTP
import WinnowNet

/// One service's snapshot, with what every exchange needs from it worked out once.
final class Gateway: Sendable {
  let snapshot: Snapshot
  /// Nil if no server is called.
  let origin: Origin?
  let upstream: BaseURL
  /// Nil at the top level, which alone has `services`.
  let mount: Mount?
  let services: Mounted<Gateway>
  let serviceMap: ServiceMap
  let publicURL: BaseURL?
  let basePath: [UInt8]
  let entityTags: EntityTags
  /// `upstream.headers`, and their names in lower case.
  let addedHeaders: Headers
  let addedNames: Set<[UInt8]>
  /// Whether requests gain credentials here that the client does not have.
  let lendsCredentials: Bool
  /// Whether those of any service do, which a lookup could reach.
  let mayLookUpWithCredentials: Bool
  /// Whether some request is not simply passed to the upstream.
  let stagesRequests: Bool
  let recorder: Recorder?
  /// Set if a recording answers in the place of every upstream.
  let replay: ReplayIndex?
  /// For the paths that clients send.
  let topMasker: Masker
  /// The answer to every request, for as long as the service's document cannot be fetched.
  let outage: HTTPError?
  let limits: Settings.Limits
  let isDebugging: Bool
  let mapsURLs: Bool
  let hasLocalAuthority: Bool

  /// - Parameter top: Nil if `snapshot` is the top level's.
  init(_ snapshot: Snapshot, under top: Snapshot? = nil, recorder: Recorder? = nil, replay: ReplayIndex? = nil)
    throws(Problem)
  {
    let top = top ?? snapshot
    let settings = snapshot.settings
    let url = settings.upstream?.url ?? .nowhere
    do {
      origin = try (replay == nil ? settings.upstream : nil).map { upstream throws(NetError) in
        try Origin(
          isSecure: upstream.url.isSecure, authority: upstream.url.authority, tls: TLSOptions(upstream),
          connectTimeout: settings.timeouts.connect, responseTimeout: settings.timeouts.response)
      }
    } catch {
      throw Problem((settings.mount.map { "the service \($0.name): " } ?? "") + error.description)
    }
    self.snapshot = snapshot
    upstream = url
    mount = settings.mount
    services = try snapshot.services.map { service throws(Problem) in
      try Gateway(service, under: top, recorder: recorder, replay: replay)
    }
    serviceMap = ServiceMap(ServiceMap.Site(url, at: mount), among: top.sites)
    publicURL = settings.publicURL
    basePath = Array(url.path.utf8)
    entityTags = EntityTags(revision: snapshot.revision)
    var headers = Headers()
    for header in settings.upstream?.headers ?? [] { headers.add(header.name, header.value) }
    headers.removeHopByHop()
    addedHeaders = headers
    addedNames = Set(headers.fields.map(\.name.lowercased))
    lendsCredentials = settings.upstream?.hasCredentials ?? false
    mayLookUpWithCredentials = top.withServices.contains { $0.settings.upstream?.hasCredentials == true }
    stagesRequests = snapshot.overview.hasStandIns || recorder != nil
    (self.recorder, self.replay, topMasker) = (recorder, replay, top.options.masker)
    outage = snapshot.outage.map {
      HTTPError(
        503,
        "Nothing is passed on until the OpenAPI document is there: \($0.cause). The proxy tries again every second."
      )
    }
    var limits = settings.limits
    // Stacks and code take addresses too, and a failed allocation ends the process.
    limits.buffered = min(limits.buffered, Machine.addressSpace / 3)
    self.limits = limits
    isDebugging = settings.debug
    mapsURLs = settings.mapURLs
    hasLocalAuthority = top.settings.tls == .localAuthority
  }
}
