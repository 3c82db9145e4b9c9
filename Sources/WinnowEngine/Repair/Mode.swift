/// What is done with a body that has faults. Each mode may do more to it than the one before.
package enum Mode: String, Sendable, CaseIterable, Comparable {
  case off, report, mend, repair, block

  package static func < (left: Mode, right: Mode) -> Bool { left.rank < right.rank }

  private var rank: Int {
    switch self {
    case .off: 0
    case .report: 1
    case .mend: 2
    case .repair: 3
    case .block: 4
    }
  }
}
