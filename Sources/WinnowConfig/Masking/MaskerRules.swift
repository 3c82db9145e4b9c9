import Foundation
import WinnowCore
import WinnowEngine

extension Masker.Rules {
  /// - Parameter services: The top level writes the log for them all, and so needs their secrets too.
  init(_ settings: Settings, routes: [String], document: Overview.OpenAPI?, services: Mounted<Snapshot>) {
    self.init()
    (names, parameters) = (settings.secrets, document?.secretParameters ?? [])
    values = (settings.upstream?.headers ?? []).flatMap(credentials(in:))
    let basePath = (settings.upstream?.url.path ?? "").split(separator: "/").map { $0.percentDecoded.lowercased() }
    paths = (routes + (document?.uncovered.map(\.name) ?? []) + (document?.covered ?? [])).compactMap { [names] name in
      SecretPath(name: name, basePath: basePath) {
        names.contains($0) || document?.secretsInPaths[name]?.contains($0.lowercased()) == true
      }
    }
    for (mount, service) in services.all {
      let other = service.options.masker.rules
      (values, parameters) = (values + other.values, parameters.union(other.parameters))
      for var path in other.paths {
        path.mount = mount.segments.map { $0.text.lowercased() }
        paths.append(path)
      }
    }
  }

  /// Without the values that ordinary data may hold too, such as a media type, a date or a short word.
  private func credentials(in header: Settings.Upstream.Header) -> [[UInt8]] {
    let value = Array(header.value.utf8)
    if header.name.lowercased() == "cookie" {
      let cookies = value.split(separator: UInt8(ascii: ";"))
      return cookies.map { Array($0.drop { $0 != UInt8(ascii: "=") }.dropFirst()) }.filter { $0.count >= 8 }
    }
    let looksRandom =
      value.count >= 12 && value.contains(where: \.isDigit) && value.contains(where: \.isLetter)
      && !value.contains(where: " /:".utf8.contains)
    guard looksRandom || Masker(self).isCredential(header.name) else { return [] }
    let last = Array(value.split(separator: .space).last ?? [])
    let account = header.value.lowercased().hasPrefix("basic ") ? Data(base64Encoded: last.text) : nil
    return [last, Array(account?.split(separator: .colon, maxSplits: 1).last ?? Data())].filter { $0.count >= 4 }
  }
}
