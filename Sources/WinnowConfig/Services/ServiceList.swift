import WinnowEngine

/// Reads `services`, and writes each out as whole settings: its own keys over the rules that it inherits.
struct ServiceList {
  struct Entry {
    let mount: Mount
    let written: JSONNode
  }

  /// These say what the whole process does.
  static let sharedKeys = [
    "listen", "admin", "publicURL", "tls", "workers", "log", "webhook", "capture", "mask", "services", "record",
    "replay", "replayIgnores",
  ]
  private static let sharedLimits = [
    "limits": ["requestHead", "connections", "buffered"], "timeouts": ["requestHead", "idle", "shutdown"],
  ]
  /// A service has these of its own, or has no use for them.
  private static let uninheritedKeys = [
    "upstream", "openapi", "models", "amend", "routes", "services", "admin", "webhook", "tls",
  ]

  private(set) var entries: [Entry] = []
  private(set) var problems: [Problem] = []

  init(in settings: JSONNode) {
    guard let list = settings["services"], !list.isNull else { return }
    for item in list.items ?? [.null] {
      let field = Field(name: "services", node: list.items == nil ? list : item)
      do throws(Problem) {
        guard item.members != nil else {
          throw field.problem("each service is a list item such as - {mount: /auth, upstream: URL}")
        }
        entries.append(try entry(field, in: settings))
      } catch {
        problems.append(error)
      }
    }
  }

  private func entry(_ service: Field, in settings: JSONNode) throws(Problem) -> Entry {
    try Self.reviewKeys(of: service)
    let written = try service.member("mount")
    let mount = try written.parsed(by: Mount.init)
    guard !entries.contains(where: { $0.mount == mount }) else { throw written.problem("another service is there") }
    guard !mount.path.isEmpty || settings["upstream"]?["url"] == nil else {
      throw written.problem("this would leave no path for the top-level upstream")
    }
    let own = Invocation().overriding(service.node).keeping { $0.key != "mount" && !$0.value.isNull }
    let isAnsweredElsewhere =
      settings["replay"] != nil || own.hasRoute(with: "respond")
      || (try? Field(name: "", node: own["mock"] ?? settings["mock"] ?? .null).bool()) == true
    guard own["upstream"]?["url"] != nil || isAnsweredElsewhere else {
      throw service.problem("\"upstream\" is missing")
    }
    // The top-level schema would take the place of the service's own contracts.
    let hasContracts = ["schema", "openapi", "models"].contains { own[$0] != nil } || own.hasRoute(with: "schema")
    let inherited = settings.keeping { !Self.uninheritedKeys.contains($0.key) && !($0.key == "schema" && hasContracts) }
    // A merge would drop the nulls of an inline schema or an amendment.
    let members = (own.members ?? []).map { member in
      guard Self.sharedLimits[member.key] != nil || member.key == "schemaRoots", let base = inherited[member.key]
      else { return member }
      return JSONNode.Member(member.key, base.merging(member.value), at: member.position)
    }
    let rest = inherited.keeping { own[$0.key] == nil }.members ?? []
    return Entry(mount: mount, written: JSONNode(.object(rest + members), at: service.node.position))
  }

  private static func reviewKeys(of service: Field) throws(Problem) {
    for member in service.node.members ?? [] {
      let inner = member.value.members?.first { sharedLimits[member.key]?.contains($0.key) == true }
      guard sharedKeys.contains(member.key) || inner != nil else { continue }
      let name = member.key + (inner.map { "." + $0.key } ?? "")
      throw Problem("services: \(name) is the same for all services; set it at the top", at: member.position)
    }
    try service.requireKeys(among: ["mount"] + Settings.keys.filter { !sharedKeys.contains($0) })
  }
}

extension JSONNode {
  /// Settings with the upstreams that they lack, which are given by mount. Settings that name none get the services too.
  func addingUpstreams(_ upstreams: [String: String]) -> JSONNode {
    func completed(_ settings: JSONNode, at mount: String) -> JSONNode {
      guard let url = upstreams[mount], settings["upstream"]?.string == nil, settings["upstream"]?["url"] == nil
      else { return settings }
      return settings.replacingMember(
        "upstream", with: (settings["upstream"] ?? .null).merging(.object(["url": .string(url)])))
    }
    func mount(of service: JSONNode) -> String? { service["mount"]?.string.flatMap { try? Mount($0) }?.name }
    let isBare = self["upstream"] == nil && self["services"] == nil
    let recorded = upstreams.keys.sorted().filter { !$0.isEmpty }.map { JSONNode.object(["mount": .string($0)]) }
    guard let services = isBare ? recorded : self["services"]?.items else { return completed(self, at: "") }
    let all = replacingMember(
      "services",
      with: .array(services.map { service in mount(of: service).map { completed(service, at: $0) } ?? service }))
    return services.contains { mount(of: $0) == "/" } ? all : completed(all, at: "")
  }

  private func replacingMember(_ key: String, with value: JSONNode) -> JSONNode {
    JSONNode(.object((members ?? []).filter { $0.key != key } + [Member(key, value)]), at: position)
  }

  fileprivate func keeping(_ isKept: (Member) -> Bool) -> JSONNode {
    JSONNode(.object(members?.filter(isKept) ?? []), at: position)
  }

  fileprivate func hasRoute(with key: String) -> Bool { self["routes"]?.items?.contains { $0[key] != nil } ?? false }
}
