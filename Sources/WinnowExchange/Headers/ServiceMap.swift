import WinnowConfig
import WinnowHTTP

/// Where each service's upstream appears among the proxy's paths, seen from one of them.
package final class ServiceMap: Sendable {
  package struct Site: Equatable {
    package let upstream: BaseURL
    /// Nil for the top-level upstream.
    package let mount: Mount?
    /// The mount's path.
    package let prefix: [UInt8]

    init(_ upstream: BaseURL, at mount: Mount? = nil) {
      (self.upstream, self.mount, prefix) = (upstream, mount, Array((mount?.path ?? "").utf8))
    }
  }

  package let own: Site
  /// In the order in which they claim a URL: the longest base path first, and of equals `own`.
  let sites: [Site]
  private let mounted: Mounted<Site>

  init(_ own: Site, among all: [Site] = []) {
    self.own = own
    sites = ([own] + all.filter { $0 != own }).sorted { $0.upstream.path.count > $1.upstream.path.count }
    mounted = Mounted(sites.compactMap { site in site.mount.map { ($0, site) } })
  }

  /// Whether a client that asks for this under the site's mount reaches the site, and not one with a longer mount.
  func reaches(_ site: Site, at tail: ArraySlice<UInt8>) -> Bool {
    sites.count == 1 || (mounted.find((site.prefix + tail)[...])?.value ?? site) == site
  }
}

extension Snapshot {
  package var sites: [ServiceMap.Site] {
    withServices.map { ServiceMap.Site($0.settings.upstream?.url ?? .nowhere, at: $0.settings.mount) }
  }
}
