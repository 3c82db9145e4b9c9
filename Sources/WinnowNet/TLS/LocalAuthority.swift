import Foundation

/// A certificate authority for one person's devices, kept in a folder.
///
/// Clients trust its root, and Java ignores the name constraints of a root. So the root signs one intermediate, which
/// is constrained to `LocalNames`, and the root's key is never stored. What is on the disk cannot vouch for a public site.
package final class LocalAuthority: @unchecked Sendable {
  /// The certificate that clients trust, in PEM.
  package let root: [UInt8]
  package let rootFile: URL
  private let intermediate: Certificate
  private let key: PrivateKey

  /// Apple's systems refuse a server's certificate that lasts over 825 days, and browsers a public one over 398.
  private static let serverDays = 365
  private static let authorityDays = 3650
  private static let files = (root: "ca.pem", intermediate: "intermediate.pem", key: "intermediate.key")

  /// Makes the authority if the folder has none. One that is there is never replaced, since devices trust it.
  package init(folder: URL) throws(NetError) {
    try? FileManager.default.createDirectory(at: folder.deletingLastPathComponent(), withIntermediateDirectories: true)
    mkdir(folder.path, 0o700)
    // Of two processes that start together, both use the first one's.
    let lock = open(folder.path, O_RDONLY | O_CLOEXEC)
    defer { close(lock) }
    flock(lock, LOCK_EX)
    let names = [Self.files.root, Self.files.intermediate, Self.files.key]
    if !names.contains(where: { FileManager.default.fileExists(atPath: folder.appending(path: $0).path) }) {
      try Self.create(folder)
    }
    func read(_ name: String) -> [UInt8] { (try? Data(contentsOf: folder.appending(path: name))).map(Array.init) ?? [] }
    let cure = "delete that folder to get a new one, which each client must then trust"
    guard let root = Certificate(pem: read(Self.files.root)), let key = PrivateKey(pem: read(Self.files.key)),
      let intermediate = Certificate(pem: read(Self.files.intermediate)), intermediate.isSigned(by: root),
      intermediate.belongs(to: key)
    else { throw NetError("the local authority in \(folder.path) is damaged or unreadable; \(cure)") }
    guard !intermediate.hasExpired else { throw NetError("the local authority in \(folder.path) has expired; \(cure)") }
    // A copy or a backup may have opened it to others.
    chmod(folder.appending(path: Self.files.key).path, 0o600)
    (self.root, rootFile, self.intermediate, self.key) = (
      root.pem, folder.appending(path: Self.files.root), intermediate, key
    )
  }

  /// A certificate for some `LocalNames`. Its key exists only in memory.
  package func issue(for hosts: [String]) throws(NetError) -> TLSContext {
    let serverKey = try PrivateKey()
    let certificate = try Certificate(
      name: "localhost", key: serverKey, issuer: (intermediate, key), days: Self.serverDays,
      extensions: [
        "basicConstraints": "critical,CA:FALSE", "keyUsage": "critical,digitalSignature",
        "extendedKeyUsage": "serverAuth", "subjectAltName": LocalNames.alternativeNames(hosts),
      ])
    return try TLSContext(certificate, key: serverKey, intermediate: intermediate)
  }

  private static func create(_ folder: URL) throws(NetError) {
    // People find it by this name in a list of trusted roots, where two with one name would be confused.
    let suffix = "\(LocalNames.machineName.prefix(32)) \(UUID().uuidString.prefix(8))"
    let (rootKey, key) = (try PrivateKey(), try PrivateKey())
    let root = try Certificate(
      name: "winnow on \(suffix)", key: rootKey, issuer: nil, days: authorityDays,
      extensions: ["basicConstraints": "critical,CA:TRUE,pathlen:1", "keyUsage": "critical,keyCertSign,cRLSign"])
    let intermediate = try Certificate(
      name: "winnow issuer on \(suffix)", key: key, issuer: (root, rootKey), days: authorityDays,
      extensions: [
        "basicConstraints": "critical,CA:TRUE,pathlen:0", "keyUsage": "critical,keyCertSign,cRLSign",
        "extendedKeyUsage": "serverAuth", "nameConstraints": "critical," + LocalNames.constraints,
      ])

    // The files appear once all are written. The folder may be a link or a mount point, which cannot be replaced.
    let draft = folder.appending(path: ".\(UUID().uuidString)")
    let action = "keep a local authority in \(folder.path)"
    guard mkdir(draft.path, 0o700) == 0 else { throw unwritable(action) }
    defer { try? FileManager.default.removeItem(at: draft) }
    for (name, pem) in [(files.root, root.pem), (files.intermediate, intermediate.pem), (files.key, key.pem)] {
      let descriptor = open(
        draft.appending(path: name).path, O_WRONLY | O_CREAT | O_EXCL, name == files.key ? 0o600 : 0o644)
      guard descriptor >= 0 else { throw unwritable(action) }
      defer { close(descriptor) }
      guard write(descriptor, pem, pem.count) == pem.count, fsync(descriptor) == 0 else { throw unwritable(action) }
    }
    for name in [files.key, files.intermediate, files.root] {
      guard rename(draft.appending(path: name).path, folder.appending(path: name).path) == 0 else {
        throw unwritable(action)
      }
    }
  }

  private static func unwritable(_ action: String) -> NetError {
    NetError("\(NetError(failedTo: action)); set XDG_STATE_HOME to a folder that winnow may write to")
  }
}
