import WinnowEngine

/// Where a route's answers come from, and how soon.
struct Answering: Sendable {
  let madeUp: MadeUpAnswer?
  let delay: Duration?
  let provenance: Provenance?

  init(under settings: Settings, madeUp: MadeUpAnswer? = nil, delay: Duration? = nil) {
    self.madeUp = madeUp
    self.delay = delay
    provenance = Provenance(
      service: settings.mount?.name, source: madeUp != nil ? .madeUp : settings.replay != nil ? .replayed : nil)
  }
}
