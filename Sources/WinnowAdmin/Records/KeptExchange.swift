import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange

/// The record of an exchange, as the admin port keeps it. Only its path is masked before it is read.
///
/// It is a class since a record is costly to copy. It does not change once the history has numbered it.
final class KeptExchange: @unchecked Sendable {
  /// Counts the kept exchanges, from 1.
  var sequence = 0
  let time: Date
  let record: ExchangeRecord
  /// About how much memory it holds.
  let byteCount: Int
  /// In place of the replay, once the contract has been let go.
  private let masked: (before: [UInt8]?, after: [UInt8]?)?
  private let maskedRequest: [UInt8]?

  /// An exchange that would take more keeps only its report.
  private static var byteLimit: Int { History.byteLimit / 2 }

  init(_ record: consuming ExchangeRecord, keepingBody: Bool) {
    if record.transcript?.hasRequestBody != true { record.match = nil }
    let size = record.byteCountWithoutReplay
    record.body = keepingBody ? record.body?.shrunk : nil
    if size + (record.body?.byteCount ?? 0) > Self.byteLimit { record.body = nil }
    (time, masked, maskedRequest) = (Date(), nil, nil)
    byteCount = size + (record.body?.byteCount ?? 0)
    self.record = consume record
  }

  /// Does now all that needs the contract, which keeps its whole document in memory.
  init(releasingContractOf other: KeptExchange, masker: Masker) {
    var record = other.record
    (record.report, record.body, record.match) = (other.fullReport, nil, nil)
    (sequence, time, self.record) = (other.sequence, other.time, record)
    let (before, after) = (other.maskedBody(asItLeft: false), other.isChanged ? other.maskedBody(asItLeft: true) : nil)
    let request = other.maskedRequestBody(by: masker)
    (masked, maskedRequest) = (other.hasBody ? (before, after) : nil, request)
    byteCount = [before, after, request].reduce(record.byteCountWithoutReplay) { $0 + ($1?.capacity ?? 0) }
  }

  var holdsContract: Bool { record.body != nil || record.match != nil }
  var hasBody: Bool { record.body != nil || masked != nil }
  var isChanged: Bool { record.body?.isChanged ?? (masked?.after != nil) }
  /// With its issues listed.
  var fullReport: Report { record.body?.completing(record.report) ?? record.report }

  /// Nil if it is neither JSON nor a form.
  func maskedRequestBody(by masker: Masker) -> [UInt8]? {
    guard let match = record.match, let transcript = record.transcript, let body = transcript.requestBody else {
      return maskedRequest
    }
    return BodyMasker(masker, filter: Filter()).requestBody(
      body, of: transcript.request, match: match, status: record.upstreamStatus)
  }

  /// The body as it came, or as it left. Nil if it is not JSON, and so cannot be masked.
  func maskedBody(asItLeft: Bool) -> [UInt8]? {
    record.body?.masked(asItLeft: asItLeft) ?? (asItLeft ? masked?.after : masked?.before)
  }
}

extension ExchangeRecord {
  fileprivate var byteCountWithoutReplay: Int {
    let count = 1024 + (transcript?.byteCount ?? path.count) + (report.request?.issues.byteCount ?? 0)
    guard report.hasIssues else { return count }
    return report.groups.reduce(count + report.issues.byteCount) { $0 + 192 + $1.path.utf8.count + $1.first.utf8.count }
  }
}
