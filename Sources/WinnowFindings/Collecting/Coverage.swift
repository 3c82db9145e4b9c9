import WinnowConfig
import WinnowCore
import WinnowInference

/// Which operations the traffic reached, and which of its endpoints and statuses the document does not have.
package struct Coverage {
  private var reached: Set<String> = []
  /// Counts by name and status.
  private var unknownStatuses: [String: [Int: Int]] = [:]
  private var unknownEndpoints: [String: [Int: Int]] = [:]

  private static var endpointLimit: Int { 1000 }
  private static let assetSuffixes = [
    ".css", ".gif", ".html", ".ico", ".jpeg", ".jpg", ".js", ".map", ".mjs", ".png", ".svg", ".webp", ".woff", ".woff2",
  ]

  package static func endpoint(_ method: String, _ maskedPath: String) -> String {
    "\(method.prefix(20)) \(RouteInference.template(ofPath: String(maskedPath.prefix(256))))"
  }

  mutating func add(_ operation: DocumentedOperation, status: Int) {
    reached.insert(operation.name)
    // These two answer a request's headers, whatever its operation.
    guard status != 304, status != 206, !operation.declares(status: status) else { return }
    unknownStatuses[operation.name, default: [:]][status, default: 0] += 1
  }

  /// Not if the server lacks it too, nor if it is a preflight or a part of a web page.
  static func isEndpoint(_ method: String, _ path: ArraySlice<UInt8>, status: Int) -> Bool {
    status != 404 && status != 405 && method != "OPTIONS"
      && !assetSuffixes.contains(where: path.suffix(8).text.hasSuffix)
  }

  mutating func add(endpoint: String, status: Int) {
    let hasRoom = unknownEndpoints.count < Self.endpointLimit || unknownEndpoints[endpoint] != nil
    unknownEndpoints[hasRoom ? endpoint : overflowName, default: [:]][status, default: 0] += 1
  }

  var endpoints: [Lack] {
    unknownEndpoints.sorted { $0.key < $1.key }.map { name, counts in
      let statuses = counts.keys.sorted().map(String.init).joined(separator: ", ")
      return Lack(name: name, detail: statuses, count: counts.values.reduce(0, +))
    }
  }

  var statuses: [Lack] {
    unknownStatuses.sorted { $0.key < $1.key }.flatMap { name, counts in
      counts.sorted(by: <).map { Lack(name: name, detail: String($0), count: $1) }
    }
  }

  func unreached(in document: Overview.OpenAPI) -> [String] {
    (document.covered + document.uncovered.map(\.name)).distinct.filter { !reached.contains($0) }
  }
}

/// Stands for all that comes after a table is full.
let overflowName = "(other)"
