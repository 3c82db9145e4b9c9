import Foundation
import WinnowEngine
import WinnowNet

// Every request touches these, with cold caches, so they hold their counts inline and not in arrays.

struct OutcomeCounts {
  var lanes = SIMD4<Int>.zero

  var sum: Int { lanes.wrappedSum() }

  subscript(outcome: Report.Outcome) -> Int {
    get { lanes[Self.lane(of: outcome)] }
    set { lanes[Self.lane(of: outcome)] = newValue }
  }

  private static func lane(of outcome: Report.Outcome) -> Int {
    switch outcome {
    case .valid: 0
    case .repaired: 1
    case .invalid: 2
    case .unchecked: 3
    }
  }
}

/// Counts over the last ten minutes, for the page's charts.
struct Timeline<Count: Sendable> {
  private let zero: Count
  private var current: (step: Int, count: Count)
  private var earlier: [(step: Int, count: Count)] = []

  init(zero: Count) {
    self.zero = zero
    current = (0, zero)
  }

  mutating func update(at step: TimeStep, _ change: (inout Count) -> Void) {
    // Workers read the clock before they get the lock, so one can be a step behind.
    if step.number > current.step || step.number < current.step - 1 {
      earlier = earlier.suffix(TimeStep.charted) + [current]
      current = (step.number, zero)
    }
    change(&current.count)
  }

  /// Oldest first.
  func counts(until last: TimeStep) -> [Count] {
    let counts = Dictionary(earlier + [current]) { _, newer in newer }
    return (last.number - TimeStep.charted + 1...last.number).map { counts[$0] ?? zero }
  }
}

/// The span of one bar in a chart.
struct TimeStep {
  static var seconds: Int { 10 }
  static var charted: Int { 60 }

  let number: Int

  init(_ time: Date) { number = Int(time.timeIntervalSinceReferenceDate) / Self.seconds }
}

struct Histogram {
  /// In seconds. Filtering takes microseconds and an upstream can take minutes.
  static let bounds = [0.000025, 0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60]

  /// One for each bound, and one beyond the last.
  var counts: [Int] { (0...Self.bounds.count).map { lanes[$0] } }
  private var lanes = SIMD16<Int>.zero
  private(set) var sum = 0.0

  mutating func add(_ duration: Duration) {
    let seconds = duration.seconds
    lanes[Self.bounds.firstIndex { seconds <= $0 } ?? Self.bounds.count] += 1
    sum += seconds
  }
}

extension Duration {
  var seconds: Double { Double(nanoseconds) / 1e9 }

  var microseconds: Int { nanoseconds / 1000 }
}
