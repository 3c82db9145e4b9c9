import WinnowMocks

/// How a route's answers differ from the upstream's: its `respond`, `delay`, `vary` and `set`.
package struct Answering: Sendable {
  package var madeUp: MadeUpAnswer?
  package var delay: Duration?
  package var variation: Variation?

  package init(madeUp: MadeUpAnswer? = nil, delay: Duration? = nil, variation: Variation? = nil) {
    (self.madeUp, self.delay, self.variation) = (madeUp, delay, variation)
  }
}
