import Foundation
import WinnowEngine

struct ByOutcome<Value: Sendable> {
  private var values: [Value]

  init(_ initial: Value) { values = Array(repeating: initial, count: 4) }

  subscript(outcome: Report.Outcome) -> Value {
    get { values[Self.index(of: outcome)] }
    _modify { yield &values[Self.index(of: outcome)] }
  }

  /// An object with a member for each outcome.
  func node(_ transform: (Value) -> JSONNode) -> JSONNode {
    JSONNode(.object(Report.Outcome.allCases.map { JSONNode.Member($0.rawValue, transform(self[$0])) }))
  }

  private static func index(of outcome: Report.Outcome) -> Int {
    switch outcome {
    case .valid: 0
    case .repaired: 1
    case .invalid: 2
    case .unchecked: 3
    }
  }
}

extension ByOutcome<Int> {
  var sum: Int { values.reduce(0, +) }
}

/// Counts over the last ten minutes, for the page's charts.
struct Timeline {
  static var stepSeconds: Int { 10 }
  private static var length: Int { 60 }

  /// A ring, in which each slot says which step it last counted.
  private var slots = Array(repeating: (step: 0, count: 0), count: length)

  mutating func add(_ amount: Int, at time: Date) {
    let step = Self.step(of: time)
    let slot = slots[step % Self.length]
    slots[step % Self.length] = (step, amount + (slot.step == step ? slot.count : 0))
  }

  /// Oldest first.
  func counts(until time: Date) -> [Int] {
    let last = Self.step(of: time)
    return (last - Self.length + 1...last).map {
      slots[$0 % Self.length].step == $0 ? slots[$0 % Self.length].count : 0
    }
  }

  private static func step(of time: Date) -> Int { max(Int(time.timeIntervalSince1970) / stepSeconds, length) }
}

struct Histogram {
  /// In seconds. Filtering takes microseconds and an upstream can take minutes.
  static let bounds = [
    0.00001, 0.000025, 0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120,
  ]

  /// One for each bound, and one beyond the last.
  private(set) var counts = Array(repeating: 0, count: bounds.count + 1)
  private(set) var sum = 0.0

  mutating func add(_ duration: Duration) {
    let seconds = duration.seconds
    counts[Self.bounds.firstIndex { seconds <= $0 } ?? Self.bounds.count] += 1
    sum += seconds
  }
}

extension Duration {
  var seconds: Double {
    let (whole, attoseconds) = components
    return Double(whole) + Double(attoseconds) / 1e18
  }

  var microseconds: Int { Int(seconds * 1e6) }
}
