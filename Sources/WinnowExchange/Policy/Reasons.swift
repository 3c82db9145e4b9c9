import WinnowEngine

/// The reasons for which a response never reaches the engine.
extension Report.Reason {
  package static var contractError: Self { Self("contract-error") }
  package static var notJSON: Self { Self("not-json") }
  package static var noBody: Self { Self("no-body") }
  package static var partial: Self { Self("partial") }
  package static var encoding: Self { Self("encoding") }
  package static var stream: Self { Self("stream") }
  package static var off: Self { Self("off") }
  package static var upstreamError: Self { Self("upstream-error") }
  package static var refused: Self { Self("refused") }
}
