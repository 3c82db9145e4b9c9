import WinnowCore
import WinnowEngine

/// What an exchange needs the engine for. Any thread can run it.
package struct Work: Sendable {
  enum Job {
    case filter(FilterJob)
    /// The rarer ones, which need not be spared an allocation.
    case other(isSmall: Bool, @Sendable (BodyFilter) -> Outcome)
  }

  enum Outcome {
    case filtered(Result<FilteredBody, BodyFault>)
    case items(ItemBatch)
    case decoded(Result<[UInt8], BodyFault>)
    case checked(Report)
    case restored(WriteBack)
  }

  package struct Done: Sendable { let outcome: Outcome }

  private let job: Job

  init(filtering job: FilterJob) { self.job = .filter(job) }
  init(isSmall: Bool, _ run: @escaping @Sendable (BodyFilter) -> Outcome) { job = .other(isSmall: isSmall, run) }

  /// For an event loop, whose filter has a limit. Nil if it is too much, and must be run on another thread.
  package func runBriefly(with filter: BodyFilter) -> Done? {
    switch job {
    case .filter(let job): guard job.isSmall else { return nil }
    case .other(let isSmall, _): guard isSmall else { return nil }
    }
    let done = run(with: filter)
    // A round of items keeps what it has done, and asks for another itself.
    if case .items = done.outcome { return done }
    return filter.gaveUp ? nil : done
  }

  package func run(with filter: BodyFilter) -> Done {
    switch job {
    case .filter(let job): Done(outcome: .filtered(filter.run(job)))
    case .other(_, let run): Done(outcome: run(filter))
    }
  }
}
