import Foundation
import WinnowAdmin
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowFindings
import WinnowNet
import WinnowProxy

/// The running proxy: its two ports, and what signals and reloads do to them.
package final class Service: Sendable {
  /// Where clients reach the proxy and the admin port, with the ports that were really bound.
  package let url: String
  package let adminURL: String?
  /// For a client on this machine, even if the proxy listens on every address.
  package let localURL: String
  /// The start of a curl command that reaches it.
  package let curl: String

  private let reloader: Reloader
  /// The settings at start-up. The ports and the workers stay as these say.
  private let initial: Settings
  private let startUpLines: [String]
  /// The flag or variable that overrides the file's mode.
  private let modeSource: String?
  private let recorder: Recorder?
  private let proxy: Proxy
  private let admin: Admin
  private let server: Server
  private let adminServer: Server?

  /// Loads the settings, binds both ports, and only then accepts on either.
  /// - Parameter surveysAll: Whether every exchange counts towards the findings, whatever that costs.
  package init(_ invocation: Invocation, surveysAll: Bool = false) throws {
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
    curl = certificate?.curl ?? "curl"
    adminURL = adminListener.map { "http://" + $0.address }
    localURL = url.replacing("//0.0.0.0:", with: "//127.0.0.1:").replacing("//[::]:", with: "//[::1]:")

    admin = Admin(
      snapshot, proxyURL: localURL, authority: certificate?.authority?.root, surveysAll: surveysAll,
      notice: Terminal.say)
    recorder = try initial.record.map { try Recorder(path: $0, notice: Terminal.say) }
    proxy = try Proxy(
      snapshot, sink: admin, recorder: recorder, recordings: reloader.recordings, overrides: admin.overrides,
      notices: admin.notices)
    let workers = initial.workers ?? ProcessResources.processors
    server = try Server(
      listener.socket, workers: workers, limits: ServerLimits(initial), tls: certificate?.initial,
      handler: proxy.handler)
    adminServer = try adminListener.map { [admin] in try Server($0.socket, handler: admin.handler) }
    startUpLines =
      snapshot.remarks + snapshot.destinations(modesGivenBy: modeSource)
      + (certificate?.instructions(
        port: listener.socket.port, adminPort: adminListener?.socket.port, publicURL: initial.publicURL) ?? [])
    certificate?.keepCurrent(settings: { [reloader] in reloader.currentSettings }, use: server.update)
  }

  /// The settings and contracts that were read, and the recording.
  package var files: [URL] { reloader.files + (initial.record.map { [URL(filePath: $0)] } ?? []) }

  /// Takes over the signals, and only then says that it listens.
  /// - Parameter cleanUp: Runs when a signal is about to end the process.
  package func start(cleanUp: @escaping @Sendable () -> Void = {}) {
    Signals.handle(reload: reloader.request, stop: shutDown, cleanUp: cleanUp)
    announce()
  }

  package func announce() {
    Terminal.write(startUpLines)
    Terminal.say("listening on \(url)")
    if let adminURL { Terminal.say("live page and admin on \(adminURL)") }
  }

  /// Serves until a signal ends the process.
  package func run() -> Never {
    reloader.run { snapshot in
      try Self.requireUpstream(in: snapshot)
      let settings = snapshot.settings
      try proxy.update(snapshot)
      server.update(ServerLimits(settings))
      admin.update(snapshot)
      Terminal.write(snapshot.remarks)
      if (settings.listen, settings.admin?.listen, settings.workers) != (
        initial.listen, initial.admin?.listen, initial.workers
      ) {
        Terminal.say("listen, admin's address and workers change only with a restart")
      }
      if (settings.tls == nil) != (initial.tls == nil) { Terminal.say("tls goes on or off only with a restart") }
      if settings.record != initial.record { Terminal.say("record changes only with a restart") }
      Terminal.say("reloaded, at revision \(snapshot.revision), \(snapshot.modes(givenBy: modeSource))")
    }
  }

  /// Stops once the requests in flight are done, and returns what they all showed.
  package func finish() -> Drift? {
    stop()
    return admin.drift
  }

  private func stop() {
    server.shutDown(within: reloader.currentSettings.timeouts.shutdown)
    recorder?.finish()
    admin.shutDown()
  }

  @Sendable private func shutDown() {
    Terminal.say("stopping once the requests in flight are done")
    stop()
  }

  private static func requireUpstream(in snapshot: Snapshot) throws(Problems) {
    guard snapshot.settings.upstream == nil, snapshot.services.all.isEmpty, snapshot.settings.replay == nil,
      snapshot.overview.madeUpRoutes == 0, !snapshot.settings.mock
    else {
      return
    }
    var lines = ["no upstream: give the API's base URL with --upstream URL, WINNOW_UPSTREAM or the upstream setting"]
    if let document = snapshot.overview.openAPI, !document.servers.isEmpty {
      lines += ["\(document.file) offers these servers:"] + document.servers.map { "  --upstream \($0)" }
    }
    if snapshot.overview.openAPI != nil { lines.append("Or add --mock, and the document answers by itself.") }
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
