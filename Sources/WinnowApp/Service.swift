import Foundation
import WinnowAdmin
import WinnowConfig
import WinnowEngine
import WinnowNet
import WinnowProxy

/// The running proxy: its two ports, and what signals and reloads do to them.
package final class Service: Sendable {
  /// Where clients reach the proxy and the admin port, with the ports that were really bound.
  package let url: String
  package let adminURL: String?

  private let reloader: Reloader
  /// The settings at start-up. The ports and the workers stay as these say.
  private let initial: Settings
  /// The flag or variable that overrides the file's mode.
  private let modeSource: String?
  private let proxy: Proxy
  private let admin: Admin
  private let server: Server
  private let adminServer: Server?

  /// Loads the settings, binds both ports, and only then accepts on either.
  package init(_ invocation: Invocation) throws {
    reloader = Reloader(invocation)
    modeSource = invocation[.mode]?.position.file
    let snapshot = try reloader.load()
    try Self.requireUpstream(in: snapshot)
    initial = snapshot.settings
    let certificate = try ServerCertificate(initial, environment: invocation.environment)
    let listener = try Self.bind(initial.listen, hint: "choose another with --listen")
    let adminListener = try initial.admin.map {
      try Self.bind($0.listen, hint: "choose another with --admin, or use --admin off")
    }
    url = (certificate == nil ? "http://" : "https://") + listener.address
    adminURL = adminListener.map { "http://" + $0.address }

    admin = Admin(snapshot, notice: Terminal.say)
    proxy = try Proxy(snapshot, sink: admin, notice: Terminal.say)
    let workers = initial.workers ?? Machine.processors
    server = try Server(
      listener.socket, workers: workers, limits: ServerLimits(initial), tls: certificate?.initial,
      handler: proxy.handler)
    adminServer = try adminListener.map { [admin] in try Server($0.socket, handler: admin.handler) }
    certificate?.keepCurrent(settings: { [reloader] in reloader.currentSettings }, use: server.update)

    Signals.handle(reload: reloader.request, stop: shutDown)
    Terminal.write(snapshot.overview.startUpLines)
    Terminal.say("forwarding to \(initial.upstream?.url.description ?? ""), \(modes(of: snapshot))")
    Terminal.write(certificate?.instructions(port: listener.socket.port, adminPort: adminListener?.socket.port) ?? [])
    Terminal.say("listening on \(url)")
    if let adminURL { Terminal.say("admin on \(adminURL)") }
  }

  /// Serves until a signal ends the process.
  package func run() -> Never {
    reloader.run { snapshot in
      try Self.requireUpstream(in: snapshot)
      let settings = snapshot.settings
      try proxy.update(snapshot)
      server.update(ServerLimits(settings))
      admin.update(snapshot)
      Terminal.write(snapshot.overview.startUpLines)
      if (settings.listen, settings.admin?.listen, settings.workers) != (
        initial.listen, initial.admin?.listen, initial.workers
      ) {
        Terminal.say("listen, admin's address and workers change only with a restart")
      }
      if (settings.tls == nil) != (initial.tls == nil) { Terminal.say("tls goes on or off only with a restart") }
      Terminal.say("reloaded, at revision \(snapshot.revision), \(modes(of: snapshot))")
    }
  }

  private func modes(of snapshot: Snapshot) -> String {
    let source = modeSource.map { " as \($0) says" } ?? ""
    let others = snapshot.overview.routesInOtherModes
    return "in \(snapshot.settings.mode.rawValue) mode\(source)"
      + (others > 0 ? ", but for \(others.counting("route"))" : "")
  }

  @Sendable private func shutDown() {
    Terminal.say("stopping once the requests in flight are done")
    server.shutDown(within: reloader.currentSettings.timeouts.shutdown)
    admin.shutDown()
    // Worker threads still run, so libraries must not be torn down under them by exit handlers.
    _exit(0)
  }

  private static func requireUpstream(in snapshot: Snapshot) throws(Problems) {
    guard snapshot.settings.upstream == nil else { return }
    var lines = ["no upstream: give the API's base URL with --upstream URL, WINNOW_UPSTREAM or the upstream setting"]
    if let document = snapshot.overview.openAPI, !document.servers.isEmpty {
      lines += ["\(document.file) offers these servers:"] + document.servers.map { "  --upstream \($0)" }
    }
    throw Problems(lines.map { Problem($0) })
  }

  private static func bind(_ address: ListenAddress, hint: String) throws(Problem) -> (
    socket: Listener, address: String
  ) {
    do {
      let listener = try Listener(host: address.host, port: Int(address.port))
      return (listener, ListenAddress(host: address.host, port: UInt16(clamping: listener.port)).description)
    } catch {
      throw Problem("\(error); \(hint)")
    }
  }
}

extension Overview {
  fileprivate var startUpLines: [String] {
    let gaps = openAPI?.uncovered.map { "not covered: \($0.name): \($0.detail)" } ?? []
    return (gaps + slips.map(\.description) + [openAPI?.summary].compactMap(\.self)).map { "winnow: " + $0 }
  }
}

extension Overview.OpenAPI {
  package var summary: String {
    "\(file): \(covered.count) of \((covered.count + uncovered.count).counting("operation")) covered"
  }
}
