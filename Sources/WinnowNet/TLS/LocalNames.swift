import Foundation
import WinnowCore

#if os(macOS)
  import SystemConfiguration
#endif

/// The names and addresses that no public site can have, and those of them that reach this machine.
package enum LocalNames {
  /// Each with all the names under it (RFC 6761, RFC 6762, RFC 8375, and ICANN's reservation of `internal`).
  private static let domains = ["localhost", "local", "home.arpa", "internal"]

  /// Loopback, private and link-local networks with their masks, and the reserved ones that VPNs and virtual machines
  /// borrow. None is routed on the internet (RFC 6890).
  private static let networks = [
    ("127.0.0.0", "255.0.0.0"), ("10.0.0.0", "255.0.0.0"), ("172.16.0.0", "255.240.0.0"),
    ("192.168.0.0", "255.255.0.0"), ("169.254.0.0", "255.255.0.0"), ("100.64.0.0", "255.192.0.0"),
    ("192.0.2.0", "255.255.255.0"), ("198.18.0.0", "255.254.0.0"),
    ("::1", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"), ("fc00::", "fe00::"),
  ]

  private static let androidEmulatorHost = "10.0.2.2"

  /// The value of a certificate's `nameConstraints`.
  static var constraints: String {
    (domains.map { "permitted;DNS:\($0)" } + networks.map { "permitted;IP:\($0)/\($1)" }).joined(separator: ",")
  }

  /// The value of a certificate's `subjectAltName`.
  static func alternativeNames(_ hosts: [String]) -> String {
    hosts.map { (address($0) == nil ? "DNS:" : "IP:") + $0 }.joined(separator: ",")
  }

  /// What a client may call this machine now. Public names are left out: one would void the whole certificate.
  package static func current(adding others: [String] = []) -> [String] {
    var seen: Set<String> = []
    let all = ["localhost", machineName, "127.0.0.1", "::1", androidEmulatorHost] + interfaceAddresses + others
    return all.filter { isLocal($0) && seen.insert($0).inserted }
  }

  /// The name that other devices on the network find by multicast DNS.
  package static var machineName: String {
    var name = [CChar](repeating: 0, count: 256)
    gethostname(&name, name.count - 1)
    var label = name.map(UInt8.init(truncatingIfNeeded:)).prefix { $0 != 0 && $0 != .period }.text
    #if os(macOS)
      // A Mac's host name often comes from the network, and is then not the one that it answers to.
      label = (SCDynamicStoreCopyLocalHostName(nil) as String?) ?? label
    #endif
    return label.lowercased() + ".local"
  }

  static func isLocal(_ host: String) -> Bool {
    guard let bytes = address(host) else {
      // Java refuses a certificate that has any other character in a name.
      let isWellFormed = host.utf8.split(separator: .period, omittingEmptySubsequences: false).allSatisfy { label in
        !label.isEmpty && label.first != .minus && label.allSatisfy { $0.isLetter || $0.isDigit || $0 == .minus }
      }
      return isWellFormed && domains.contains { host == $0 || host.hasSuffix("." + $0) }
    }
    return networks.contains { network, mask in
      guard let mask = address(mask), mask.count == bytes.count else { return false }
      return zip(bytes, mask).map { $0 & $1 } == address(network)
    }
  }

  private static func address(_ text: String) -> [UInt8]? {
    let isIPv6 = text.contains(":")
    var bytes = [UInt8](repeating: 0, count: isIPv6 ? 16 : 4)
    return inet_pton(isIPv6 ? AF_INET6 : AF_INET, text, &bytes) == 1 ? bytes : nil
  }

  private static var interfaceAddresses: [String] {
    var list: UnsafeMutablePointer<ifaddrs>?
    guard getifaddrs(&list) == 0, let first = list else { return [] }
    defer { freeifaddrs(first) }
    // SAFETY: the list lives until the return, and each address is as long as its family says.
    return sequence(first: first) { $0.pointee.ifa_next }.compactMap { entry in
      guard let address = entry.pointee.ifa_addr, case let family = CInt(address.pointee.sa_family),
        family == AF_INET || family == AF_INET6
      else { return nil }
      let size = family == AF_INET ? MemoryLayout<sockaddr_in>.size : MemoryLayout<sockaddr_in6>.size
      return SocketAddress(address, size: socklen_t(size)).host.text
    }
  }
}
