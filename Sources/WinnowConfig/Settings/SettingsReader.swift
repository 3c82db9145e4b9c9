import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowMocks

/// Reads written settings into their typed form, and collects every problem on the way.
final class SettingsReader {
  private typealias Readers = KeyValuePairs<String, (Field) throws -> Void>

  private(set) var settings = Settings()
  private(set) var rules = Rules()
  private(set) var problems: [Problem] = []
  private let environment: [String: String]
  private let isServing: Bool
  /// False in a replay, unless a document is to be fetched.
  private let callsUpstream: Bool
  private var givenMode: Mode?

  /// - Parameter mount: Set if `root` is a service, written out as whole settings.
  init(_ root: JSONNode, invocation: Invocation, mount: Mount? = nil) {
    settings.mount = mount
    // A service's own mode has taken the flag's place in `root`, and is still held under it.
    if mount != nil, let flag = invocation[.mode] {
      settings.modeCeiling = try? Field(name: "", node: flag).choice() as Mode
    }
    environment = invocation.environment
    isServing = invocation.needsSecrets
    let fetches = root["openapi"]?.string?.contains("://") == true || invocation.fetches
    callsUpstream = fetches || isServing && root["replay"]?.isNull != false
    var (admin, routes, capture): (Field?, Field?, Settings.Capture?)
    read(
      Field(name: "", node: root),
      [
        "upstream": { try self.readUpstream(self.withVariables($0)) },
        "listen": { self.settings.listen = try $0.parsed(by: ListenAddress.init) },
        "tls": { try self.readTLS(self.withVariables($0)) },
        "admin": { admin = self.withVariables($0) },
        "publicURL": { self.settings.publicURL = try $0.parsed(by: BaseURL.init) },
        "workers": { self.settings.workers = try $0.integer(in: 1...1024) },
        "mode": readMode,
        "text": { self.rules.options.text = try $0.choice() },
        "convert": { self.rules.options.convert = try $0.bool() },
        "formats": { self.rules.assertsFormats = try $0.choice(of: ["assert", "ignore"]) == "assert" },
        "tolerate": { self.rules.options.tolerate = self.tolerance($0) },
        "dates": { self.rules.options.dates = self.dates($0) },
        "schema": { self.rules.schema = $0 },
        "openapi": { self.rules.openAPI = $0 },
        "models": { self.rules.models = $0 },
        "requests": { self.rules.requests = try $0.choice() },
        "amend": { self.rules.amend = $0 },
        "schemaRoots": readSchemaRoots,
        "writeBack": { self.settings.writeBack = try $0.choice() },
        "routes": { routes = $0 },
        "services": { _ in },
        "record": { self.settings.record = $0.file(at: try $0.word()).path },
        "replay": { field in
          guard root["record"]?.isNull != false else { throw field.problem("give record or replay, not both") }
          self.settings.replay = field.file(at: try field.word()).path
        },
        "replayIgnores": { self.settings.replayIgnores = Set(try $0.words()) },
        "mock": { field in
          self.settings.mock = try field.bool()
          guard self.settings.mock, mount == nil,
            ["openapi", "models", "services"].allSatisfy({ root[$0]?.isNull != false })
          else { return }
          throw field.problem("there is nothing to mock; name a document with openapi or --openapi")
        },
        "mapURLs": { self.settings.mapURLs = try $0.bool() },
        "insecureCookies": { self.settings.insecureCookies = try $0.bool() },
        "debug": { self.settings.debug = try $0.bool() },
        "log": { self.settings.log = try $0.choice() },
        "mask": { self.settings.secrets = SecretNames(adding: try $0.words()) },
        "capture": { capture = try $0.choice() as Settings.Capture },
        "webhook": { try self.readWebhook(self.withVariables($0)) },
        "limits": readLimits,
        "timeouts": readTimeouts,
        // Editors find the file's schema here.
        "$schema": { _ in },
      ])
    // These take their defaults from the rest, wherever they stand in the file.
    settings.mode = mode(given: nil, schema: nil)
    (rules.options.mode, rules.modeUnderModel) = (settings.mode, mode(given: nil, schema: rules.models))
    rules.requests = capped(rules.requests)
    rules.options.maxDepth = settings.limits.jsonDepth
    rules.options.maxMemory = settings.limits.buffered
    attempt { try readAdmin(admin) }
    // Beyond loopback, other people may see the page.
    settings.capture = capture ?? (settings.admin?.listen.host.isLoopback == false ? .issues : .all)
    if let routes { attempt { try readRoutes(routes) } }
  }

  private func attempt(_ step: () throws -> Void) {
    do { try step() } catch { problems.append(error as? Problem ?? Problem("\(error)")) }
  }

  /// Hands each member to the reader of its key. A key with no value counts as left out.
  private func read(_ section: Field, _ readers: Readers) {
    guard let members = section.node.members else {
      return problems.append(section.problem("expected a mapping with keys such as \(readers[0].key)"))
    }
    for member in members {
      guard let reader = readers.first(where: { $0.key == member.key })?.value else {
        let keys = readers.map(\.key).filter { $0 != "$schema" }
        problems.append(
          section.problem(unknown: member, among: keys, meant: Self.key(meantBy: member.key, among: keys)))
        continue
      }
      if !member.value.isNull { attempt { try reader(section.child(member.key, member.value)) } }
    }
  }

  /// Those that a lost indent brings to the top.
  private static let nestedKeys = [
    "upstream": ["headers", "caFile", "clientCert", "clientKey", "keepHost", "serverName"], "admin": ["token"],
    "tls": ["cert", "key"],
  ]

  private static func key(meantBy typed: String, among keys: [String]) -> String? {
    let guessed = Option.allCases.filter { $0.otherNames.contains(typed.bareName) }.flatMap(\.keys)
    let nested = Self.nestedKeys.first { $0.value.contains(typed) && keys.contains($0.key) }
    return nested.map { "\($0.key).\(typed)" } ?? guessed.first(where: keys.contains) ?? keys.nearest(to: typed)
  }

  private func withVariables(_ section: Field) -> Field {
    Field(name: section.name, node: section.node, environment: environment)
  }

  private func readMode(_ field: Field) throws {
    givenMode = try field.choice() as Mode
    if !field.isFromFile { settings.modeCeiling = givenMode }
  }

  /// Unless a mode is given, only a schema that was written for winnow may repair. A document says what its server
  /// claims, and not what the app needs.
  private func mode(given: Mode?, schema: Field?) -> Mode {
    settings.capping(given ?? givenMode ?? ((schema ?? rules.schema) == nil ? .clean : .repair))
  }

  /// Under `--mode report` nothing changes, so no request is refused.
  private func capped(_ requests: RequestMode) -> RequestMode {
    requests == .block && settings.modeCeiling == .report ? .report : requests
  }

  private func readUpstream(_ section: Field) throws {
    guard callsUpstream else {
      // The base path still helps to match OpenAPI paths, where it can be had.
      return settings.upstream = try? Settings.Upstream(url: section.member("url").parsed(by: BaseURL.init))
    }
    // A command that reads files only fetches its document, which may well work without what is missing.
    let known = problems.count
    defer { if !isServing { problems.removeSubrange(known...) } }
    var (url, upstream) = (BaseURL?.none, Settings.Upstream(url: .nowhere))
    read(
      section,
      [
        "url": { url = try $0.parsed(by: BaseURL.init) },
        "headers": { upstream.headers = try self.headers($0) },
        "caFile": { upstream.caFile = try $0.readableFile() },
        "clientCert": { upstream.clientCert = try $0.readableFile() },
        "clientKey": { upstream.clientKey = try $0.readableFile() },
        "keepHost": { upstream.keepHost = try $0.bool() },
        "proxy": { upstream.proxy = try $0.proxyURL() },
        "serverName": { upstream.serverName = try $0.hostName() },
      ])
    if upstream.clientKey != nil, isServing { _ = try section.member("clientCert") }
    if url?.isSecure == false, let name = section["serverName"] {
      throw name.problem("only an https upstream has a certificate")
    }
    guard let url else { return }
    upstream.url = url
    settings.upstream = upstream
  }

  private func headers(_ section: Field) throws -> [Settings.Upstream.Header] {
    guard let members = section.node.members else { throw section.problem("expected a mapping of names to values") }
    let framing = ["content-length", "transfer-encoding", "connection", "upgrade", "expect", "te", "accept-encoding"]
    return try members.map { member in
      let field = section.child(member.key, member.value)
      let value = try field.word()
      guard Headers.accepts(name: member.key, value: value) else {
        throw field.problem("not a header: a name is one word, and a value one line")
      }
      guard !framing.contains(member.key.lowercased()) else { throw field.problem("the proxy sets this header itself") }
      return Settings.Upstream.Header(name: member.key, value: value)
    }
  }

  private func readTLS(_ section: Field) throws {
    guard section.node.members != nil else {
      guard let isOn = try? section.bool() else {
        throw section.problem("expected true or false; a certificate of your own is tls: {cert: FILE, key: FILE}")
      }
      return settings.tls = isOn ? .localAuthority : nil
    }
    read(section, ["cert": { _ in }, "key": { _ in }])
    let (cert, key) = (try section.member("cert"), try section.member("key"))
    // A command that only fetches a document needs the upstream's secrets, and not these.
    if isServing { settings.tls = .files(cert: try cert.readableFile(), key: try key.readableFile()) }
  }

  private func readAdmin(_ section: Field?) throws {
    let port = settings.listen.port
    var listen: ListenAddress? = ListenAddress(host: "127.0.0.1", port: port == 0 || port == .max ? 0 : port + 1)
    var token: String?
    if let section, isServing {
      read(
        section,
        [
          "listen": { field in
            let isOff = ["off", "false"].contains(try field.word().lowercased())
            listen = isOff ? nil : try field.parsed(by: ListenAddress.init)
            if listen == self.settings.listen, port != 0 { throw field.problem("the proxy itself listens there") }
          },
          "token": { token = try $0.word() },
        ])
    }
    settings.admin = listen.map { Settings.Admin(listen: $0, token: token?.isEmpty == true ? nil : token) }
  }

  private func readWebhook(_ section: Field) throws {
    guard isServing else { return }
    guard section.node.members != nil else {
      return settings.webhook = Settings.Webhook(url: try section.parsed(by: WebURL.init))
    }
    var every: Duration?
    read(section, ["url": { _ in }, "every": { every = try $0.duration() }])
    var webhook = Settings.Webhook(url: try section.member("url").parsed(by: WebURL.init))
    webhook.every = every ?? webhook.every
    settings.webhook = webhook
  }

  private func readLimits(_ section: Field) {
    read(
      section,
      [
        "jsonBody": { self.settings.limits.jsonBody = try $0.size(upToGB: 1) },
        "jsonDepth": { self.settings.limits.jsonDepth = try $0.integer(in: 1...Filter.depthLimit) },
        "requestHead": { self.settings.limits.requestHead = try $0.size(upToGB: 1) },
        "connections": { self.settings.limits.connections = try $0.integer(in: 1...10_000_000) },
        "buffered": { self.settings.limits.buffered = try $0.size(upToGB: 1024) },
      ])
  }

  private func readTimeouts(_ section: Field) {
    read(
      section,
      [
        "connect": { self.settings.timeouts.connect = try $0.duration() },
        "response": { self.settings.timeouts.response = try $0.duration() },
        "requestHead": { self.settings.timeouts.requestHead = try $0.duration() },
        "idle": { self.settings.timeouts.idle = try $0.duration() },
        "shutdown": { self.settings.timeouts.shutdown = try $0.duration() },
      ])
  }

  private func tolerance(_ list: Field) -> Tolerance {
    var tolerance = Tolerance()
    for item in list.node.items ?? [list.node] {
      attempt {
        // With a space after its colon, YAML reads `format:uri` as a mapping.
        let format = item.members?.count == 1 ? item["format"]?.string : nil
        let word = format.map { JSONNode(.string("format:\($0)"), at: item.position) } ?? item
        let name = try Field(name: list.name, node: word).choice(of: Tolerance.names)
        if let one = Tolerance(name: name) { tolerance.formUnion(one) }
      }
    }
    return tolerance
  }

  private func dates(_ section: Field) -> DateRules {
    var dates = DateRules()
    read(
      section,
      [
        "zone": { field in
          dates.zone = DateRules.Zone(try field.word())
          if dates.zone == nil {
            throw field.problem("expected UTC, an offset such as \"+05:30\", or a name such as Europe/Oslo")
          }
        },
        "epoch": { dates.epoch = try $0.choice() as DateRules.Unit },
        "format": { dates.format = try $0.choice() as DateRules.Unit },
      ])
    return dates
  }

  private func readSchemaRoots(_ section: Field) throws {
    guard let members = section.node.members else { throw section.problem("expected URI prefixes and their folders") }
    for member in members {
      let folder = section.child(member.key, member.value)
      rules.schemaRoots.append((member.key, folder.file(at: try folder.word()).absoluteString))
    }
    rules.schemaRoots.sort { $0.prefix.count > $1.prefix.count }
  }

  private func readRoutes(_ list: Field) throws {
    let example = "each route is a list item such as - match: GET /books"
    guard let items = list.node.items else { throw list.problem(example) }
    for item in items {
      attempt {
        let section = Field(name: list.name, node: item)
        guard item.members != nil else { throw section.problem(example) }
        var (schema, options, treatAsRead): (Field?, FilterOptions, Bool) = (nil, rules.options, false)
        var routeMode: Mode?
        var writeBack: WriteBackMode?
        var (operation, requests): (Field?, RequestMode) = (nil, rules.requests)
        var (respond, delay): (Field?, Duration?)
        var each: Field?
        var (variations, assignments): ([Variation.Name], [Variation.Assignment]) = ([], [])
        read(
          section,
          [
            "match": { _ in },
            "writeBack": { writeBack = try $0.choice() as WriteBackMode },
            "operation": { operation = $0 },
            "schema": { schema = $0 },
            "each": { each = $0 },
            "mode": { routeMode = try $0.choice() as Mode },
            "text": { options.text = try $0.choice() },
            "tolerate": { options.tolerate = self.tolerance($0) },
            "requests": { requests = self.capped(try $0.choice()) },
            "dates": { options.dates = self.dates($0) },
            "treatAsRead": { treatAsRead = try $0.bool() },
            "respond": { respond = $0 },
            "vary": { list in
              variations = try (list.node.items ?? [list.node]).map { try Field(name: list.name, node: $0).choice() }
            },
            "set": { assignments = try $0.assignments() },
            "delay": { delay = ["0", "0s", "0ms"].contains(try $0.word()) ? nil : try $0.duration() },
          ])
        options.mode = mode(given: routeMode, schema: schema)
        var route = try Rules.Route(match: section.member("match"), operation: operation, options: options)
        (route.schema, route.treatAsRead, route.requests) = (schema, treatAsRead, requests)
        (route.respond, route.delay, route.variation) = (respond, delay, Variation(variations, setting: assignments))
        route.each = each.map { ($0, mode(given: routeMode, schema: $0)) }
        (route.writeBack, route.modeUnderModel) = (writeBack, mode(given: routeMode, schema: rules.models))
        rules.routes.append(route)
      }
    }
  }
}
