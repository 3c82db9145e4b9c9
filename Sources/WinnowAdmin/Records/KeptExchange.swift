import Foundation
import WinnowEngine
import WinnowProxy

/// The record of an exchange, as the admin port keeps it. Nothing in it is masked until it is read.
struct KeptExchange {
  private struct MaskedBodies {
    let before: [UInt8]?
    let after: [UInt8]?
  }

  /// Counts all exchanges, from 1.
  var sequence = 0
  let time: Date
  private(set) var record: ExchangeRecord
  /// In place of the replay, once the contract has been let go.
  private var masked: MaskedBodies?

  /// An exchange that would take more keeps only its report.
  private static var byteLimit: Int { History.byteLimit / 2 }

  init(_ record: ExchangeRecord, at time: Date, keepingBody: Bool) {
    self.time = time
    self.record = record
    self.record.match = nil
    if keepingBody { self.record.replay?.shrink() }
    if !keepingBody || byteCount > Self.byteLimit { self.record.replay = nil }
  }

  var hasBody: Bool { record.replay != nil || masked != nil }
  var isChanged: Bool { record.replay?.isChanged ?? (masked?.after != nil) }
  /// With its issues listed.
  var fullReport: Report { record.replay?.completing(record.report) ?? record.report }

  /// About how much memory it holds.
  var byteCount: Int {
    var count = 512 + record.path.count + (record.replay?.byteCount ?? 0)
    count += (masked?.before?.capacity ?? 0) + (masked?.after?.capacity ?? 0)
    if let transcript = record.transcript {
      count += transcript.request.target.count + (transcript.requestBody?.capacity ?? 0)
      count += transcript.request.headers.sizeBound + transcript.responseHeaders.sizeBound
    }
    guard record.report.hasIssues else { return count }
    return record.report.groups.reduce(count + record.report.issues.byteCount) {
      $0 + 192 + $1.path.utf8.count + $1.first.utf8.count
    }
  }

  /// The body as it came, or as it left. Nil if it is not JSON, and so cannot be masked.
  func maskedBody(asItLeft: Bool) -> [UInt8]? {
    record.replay?.masked(asItLeft: asItLeft) ?? (asItLeft ? masked?.after : masked?.before)
  }

  /// Does now all that needs the contract, which keeps its whole document in memory.
  mutating func releaseContract() {
    guard record.replay != nil else { return }
    record.report = fullReport
    masked = MaskedBodies(before: maskedBody(asItLeft: false), after: isChanged ? maskedBody(asItLeft: true) : nil)
    record.replay = nil
  }
}
