import WinnowCore

/// Where an answer came from, if not from the top-level upstream. Each route has one, so most reports only refer to it.
package final class Provenance: Sendable, Equatable {
  package enum Source: String, Sendable {
    case replayed
    case madeUp = "made-up"
  }

  /// The service's mount, such as `/auth`.
  package let service: String?
  /// What answered in the upstream's place.
  package let source: Source?

  /// The names of the variations that the answer has.
  package let varied: [String]

  package init?(service: String?, source: Source?, varied: [String] = []) {
    guard service != nil || source != nil || !varied.isEmpty else { return nil }
    (self.service, self.source, self.varied) = (service, source, varied)
  }

  /// For a request that the stand-in did not answer after all.
  package var withoutSource: Provenance? { Provenance(service: service, source: nil) }

  package static func == (left: Provenance, right: Provenance) -> Bool {
    left.service == right.service && left.source == right.source && left.varied == right.varied
  }
}

extension [UInt8] {
  /// Appends the members that reports and log lines have for it.
  package mutating func appendMembers(of provenance: Provenance?) {
    guard let provenance else { return }
    if let source = provenance.source { appendMember("source", source.rawValue) }
    if !provenance.varied.isEmpty {
      self += #","varied":"#.utf8 + JSONNode.array(provenance.varied.map(JSONNode.string)).serialized
    }
    if let service = provenance.service { appendMember("service", service) }
  }
}
