import Synchronization
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowMocks

/// The variations, statuses and delays that the live page has put routes into. They outlive a reload.
package final class Overrides: Sendable {
  package struct Place: Hashable, Sendable {
    /// Its mount, or empty.
    package let service: String
    /// As `Match.endpoint` names it.
    package let route: String

    package init(service: String?, route: String) { (self.service, self.route) = (service ?? "", route) }
  }

  private let places = Locked<[Place: Answering]>([:])
  /// Spares every request the lock while there are none.
  private let isAny = Atomic(false)

  package init() {}

  package var ifAny: Overrides? { isAny.load(ordering: .acquiring) ? self : nil }
  package var all: [Place: Answering] { places.withLock { $0 } }

  package func change(_ edit: (inout [Place: Answering]) -> Void) {
    places.withLock { places in
      edit(&places)
      isAny.store(!places.isEmpty, ordering: .releasing)
    }
  }
}

extension Variation {
  /// Reads `X-Validation-Vary`, which lists names and `/pointer=value`.
  static func asked(in headers: Headers) throws(HTTPError) -> Variation? {
    guard headers.contains(.xValidationVary) else { return nil }
    var (names, assignments): ([Name], [Assignment]) = ([], [])
    // A comma that no name or pointer follows belongs to a value.
    let entries = headers.list(.xValidationVary).reduce(into: [ArraySlice<UInt8>]()) { entries, next in
      let goesOn = entries.last?.first == .slash && next.first != .slash && Name(rawValue: next.lowercased.text) == nil
      entries.append(goesOn ? entries.removeLast() + [.comma] + next : next)
    }
    for entry in entries {
      let parts = entry.split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
      if parts.count == 2, let path = JSONPointer.segments(parts[0].trimmed.text) {
        assignments.append((path, (try? JSONNode(json: Array(parts[1]), file: "")) ?? .string(parts[1].trimmed.text)))
      } else if let name = Name(rawValue: entry.lowercased.text) {
        names.append(name)
      } else {
        throw HTTPError(
          400, "X-Validation-Vary must list \((Name.allCases.map(\.rawValue) + ["/pointer=value"]).alternatives).")
      }
    }
    return Variation(names, setting: assignments)
  }
}
