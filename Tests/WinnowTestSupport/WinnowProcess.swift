import Foundation

/// The real binary, running in a folder of its own. It is killed, and the folder removed, when this is released.
public final class WinnowProcess: @unchecked Sendable {
  public let folder = FileManager.default.temporaryDirectory.appending(path: "winnow-test-\(UUID())")
  /// The proxy's and the admin port, once `serve` or `awaitListening` has returned.
  public private(set) var port = 0
  public private(set) var adminPort = 0

  /// While this is set, each new process has `--tls`, and `connect` speaks TLS to it.
  @TaskLocal public static var usesTLS = false

  private let process = Process()
  private let isSecure = usesTLS

  /// The binary that `WINNOW_TEST_BINARY` names, or else the one beside the test bundle.
  public static let binary: URL = {
    if let path = variable("WINNOW_TEST_BINARY") { return URL(filePath: path).absoluteURL }
    #if os(macOS)
      let bundle = Bundle(for: WinnowProcess.self).bundleURL.deletingLastPathComponent()
    #else
      let bundle = Bundle.main.bundleURL
    #endif
    return bundle.appending(path: "winnow")
  }()

  /// `files` are written first, by their paths in the folder. `descriptorLimit` is set as the hard limit.
  public init(
    _ arguments: [String], files: [String: String] = [:], environment: [String: String] = [:], input: [UInt8] = [],
    descriptorLimit: Int? = nil, fileBlockLimit: Int? = nil
  ) throws {
    for (name, text) in files.merging([".out": "", ".err": ""], uniquingKeysWith: { $1 }) { try write(text, to: name) }
    try Data(input).write(to: folder.appending(path: ".in"))
    let limit = (descriptorLimit.map { "ulimit -n \($0); " } ?? "") + (fileBlockLimit.map { "ulimit -f \($0); " } ?? "")
    process.executableURL = URL(filePath: "/bin/sh")
    // The shell changes folder, because Process would do that for the whole test run.
    let script = limit + #"cd "$0" && exec "$@" <.in >>.out 2>>.err"#
    process.arguments = ["-c", script, folder.path, Self.binary.path] + arguments
    let own = ["XDG_STATE_HOME": folder.path, "TMPDIR": folder.path, "WINNOW_TLS": isSecure ? "true" : ""]
    process.environment = ProcessInfo.processInfo.environment.merging(own) { $1 }.merging(environment) { $1 }
    // Only for the binary, since the test runner and its tools need the system's libraries.
    if let folder = Self.variable("WINNOW_TEST_LIBRARIES") { process.environment?["LD_LIBRARY_PATH"] = folder }
    try process.run()
  }

  private static func variable(_ name: String) -> String? {
    ProcessInfo.processInfo.environment[name].flatMap { $0.isEmpty ? nil : $0 }
  }

  deinit {
    signal(SIGKILL)
    try? FileManager.default.removeItem(at: folder)
  }

  /// Starts `winnow serve` on free ports with `settings` as winnow.yaml, and waits until it listens.
  public static func serve(
    upstream: String? = nil, settings: String = "", arguments: [String] = [], files: [String: String] = [:],
    environment: [String: String] = [:], descriptorLimit: Int? = nil
  ) throws -> WinnowProcess {
    let flags =
      ["serve", "--config", "winnow.yaml", "--listen", "127.0.0.1:0"] + (upstream.map { ["--upstream", $0] } ?? [])
    let winnow = try WinnowProcess(
      flags + arguments, files: files.merging(["winnow.yaml": settings]) { first, _ in first },
      environment: environment,
      descriptorLimit: descriptorLimit)
    try winnow.awaitListening(hasAdmin: !settings.contains("admin: off"))
    return winnow
  }

  public var identifier: Int32 { process.processIdentifier }
  public var isRunning: Bool { process.isRunning }
  public var standardOutput: String { read(".out") }
  public var standardError: String { read(".err") }

  public func awaitListening(hasAdmin: Bool = true) throws {
    func announced(_ phrase: String) -> Int? {
      let lines = standardError.split(separator: "\n", omittingEmptySubsequences: false).dropLast()
      return lines.first { $0.contains(phrase) }?.split(separator: ":").last.flatMap { Int($0) }
    }
    try eventually("winnow listens") {
      guard process.isRunning else { throw TestFailure("winnow exited: \(standardError)") }
      port = announced("listening on http") ?? 0
      adminPort = announced("admin on http://") ?? 0
      return port != 0 && (adminPort != 0 || !hasAdmin)
    }
  }

  public func connect() throws -> RawSocket {
    let socket = try RawSocket(port: port)
    if isSecure { try socket.startTLS(trusting: authorityFolder + "/ca.pem") }
    return socket
  }

  public var authorityFolder: String { folder.path + "/winnow/tls" }

  /// One request, such as `GET /books`, on a new connection.
  public func request(_ line: String, _ headers: [String] = [], body: [UInt8]? = nil) throws -> Message {
    try connect().request(line, headers, body: body)
  }

  public func adminRequest(_ line: String, _ headers: [String] = []) throws -> Message {
    try RawSocket(port: adminPort).request(line, headers)
  }

  public func signal(_ number: Int32) {
    if process.isRunning { kill(identifier, number) }
  }

  /// Waits for the process to end, and returns its exit status, or 128 plus the signal that killed it.
  public func exitStatus() throws -> Int {
    try eventually("winnow exits") { !process.isRunning }
    return Int(process.terminationStatus) + (process.terminationReason == .exit ? 0 : 128)
  }

  /// Creates or replaces a file in the folder.
  public func write(_ text: String, to name: String) throws {
    let file = folder.appending(path: name)
    try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
    try Data(text.utf8).write(to: file, options: .atomic)
  }

  public func read(_ name: String) -> String { (try? Data(contentsOf: folder.appending(path: name)))?.string ?? "" }
}
