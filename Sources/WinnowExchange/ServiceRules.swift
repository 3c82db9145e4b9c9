import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// One service's snapshot, with what every exchange needs from it worked out once.
package final class ServiceRules: Sendable {
  package let snapshot: Snapshot
  /// Its place in the top level's `Snapshot.withServices`.
  package let index: Int
  package let upstream: BaseURL
  /// Nil at the top level, which alone has `services`.
  package let mount: Mount?
  package let serviceMap: ServiceMap
  package let basePath: [UInt8]
  /// The names of `upstream.headers`, in lower case.
  package let addedNames: Set<[UInt8]>
  /// For the paths that clients send.
  package let topMasker: Masker
  let addedHeaders: Headers
  let publicURL: BaseURL?
  let entityTags: EntityTags
  /// Whether requests gain credentials here that the client does not have.
  let lendsCredentials: Bool
  /// Whether those of any service do, which a lookup could reach.
  let mayLookUpWithCredentials: Bool
  /// The answer to every request, for as long as the service's document cannot be fetched.
  let outage: HTTPError?
  let limits: Settings.Limits
  let isDebugging: Bool
  let mapsURLs: Bool
  let keepsHost: Bool
  let hasLocalAuthority: Bool
  /// Those of the services that reach the same things upstream, and whether a route of theirs has a variation.
  let mountsOfUpstream: Set<String>
  let hasVariedRoutes: Bool
  private let services: Mounted<ServiceRules>?

  /// - Parameter top: Nil if `snapshot` is the top level's.
  package init(_ snapshot: Snapshot, under top: Snapshot? = nil) {
    let (top, settings) = (top ?? snapshot, snapshot.settings)
    (self.snapshot, index) = (snapshot, top.withServices.firstIndex { $0 === snapshot } ?? 0)
    (upstream, mount, publicURL) = (settings.upstream?.url ?? .nowhere, settings.mount, settings.publicURL)
    services = snapshot.services.all.isEmpty ? nil : snapshot.services.map { ServiceRules($0, under: top) }
    serviceMap = ServiceMap(ServiceMap.Site(upstream, at: mount), among: top.sites)
    basePath = Array(upstream.path.utf8)
    entityTags = EntityTags(revision: snapshot.revision)
    var headers = Headers()
    for header in settings.upstream?.headers ?? [] { headers.add(header.name, header.value) }
    headers.removeHopByHop()
    (addedHeaders, addedNames) = (headers, Set(headers.fields.map(\.name.lowercased)))
    lendsCredentials = settings.upstream?.hasCredentials ?? false
    mayLookUpWithCredentials = top.withServices.contains { $0.settings.upstream?.hasCredentials == true }
    let alike = top.withServices.filter {
      $0 === snapshot || $0.settings.upstream?.url.overlaps(settings.upstream?.url) == true
    }
    mountsOfUpstream = Set(alike.map { $0.settings.mount?.name ?? "" })
    hasVariedRoutes = alike.contains { !$0.overview.variedRoutes.isEmpty }
    keepsHost = settings.upstream?.keepHost == true
    topMasker = top.options.masker
    outage = snapshot.outage.map {
      HTTPError(
        503,
        "Nothing is passed on until the OpenAPI document is there: \($0.cause). The proxy tries again every second.")
    }
    var limits = settings.limits
    // Stacks and code take addresses too, and a failed allocation ends the process.
    limits.buffered = min(limits.buffered, ProcessResources.addressSpace / 3)
    self.limits = limits
    (isDebugging, mapsURLs, hasLocalAuthority) = (settings.debug, settings.mapURLs, top.settings.tls == .localAuthority)
  }

  /// Finds the service of a client's target, and takes its mount off.
  package func service(for target: inout [UInt8]) -> ServiceRules {
    guard let (service, rest) = services?.find(target[...]) else { return self }
    target = Array(rest)
    return service
  }
}

extension BaseURL {
  fileprivate func overlaps(_ other: BaseURL?) -> Bool {
    guard let other, origin == other.origin else { return false }
    return (path + "/").hasPrefix(other.path + "/") || (other.path + "/").hasPrefix(path + "/")
  }
}
