/// Where an answer came from, if not from the top-level upstream. Each route has one, so a report only refers to it.
package final class Provenance: Sendable, Equatable {
  package enum Source: String, Sendable {
    case replayed
    case madeUp = "made-up"
  }

  /// The service's mount, such as `/auth`.
  package let service: String?
  /// What answered in the upstream's place.
  package let source: Source?

  package init?(service: String?, source: Source?) {
    guard service != nil || source != nil else { return nil }
    self.service = service
    self.source = source
  }

  /// For a request that the stand-in did not answer after all.
  package var withoutSource: Provenance? { Provenance(service: service, source: nil) }

  package static func == (left: Provenance, right: Provenance) -> Bool {
    left.service == right.service && left.source == right.source
  }
}
