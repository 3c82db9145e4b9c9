import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowProxy

/// The record of an exchange, as the admin port keeps it. Only its path is masked before it is read.
///
/// It is a class since a record is costly to copy. It does not change once the history has numbered it.
final class KeptExchange: @unchecked Sendable {
  /// Counts all exchanges, from 1.
  var sequence = 0
  let time: Date
  private(set) var record: ExchangeRecord
  /// In place of the replay, once the contract has been let go.
  private var masked: (before: [UInt8]?, after: [UInt8]?)?
  private var maskedRequest: [UInt8]?

  /// An exchange that would take more keeps only its report.
  private static var byteLimit: Int { History.byteLimit / 2 }

  init(_ record: borrowing ExchangeRecord, maskedPath: ArraySlice<UInt8>?, keepingBody: Bool) {
    time = Date()
    self.record = copy record
    if record.transcript?.request.hasBody != true { self.record.match = nil }
    if let maskedPath { self.record.path = maskedPath }
    if keepingBody { self.record.replay = record.replay?.shrunk }
    if !keepingBody || byteCount > Self.byteLimit { self.record.replay = nil }
  }

  /// Does now all that needs the contract, which keeps its whole document in memory.
  init(releasingContractOf other: KeptExchange, secrets: SecretNames) {
    (sequence, time, record) = (other.sequence, other.time, other.record)
    (record.report, record.replay, record.match) = (other.fullReport, nil, nil)
    maskedRequest = other.maskedRequestJSON(secrets)
    guard other.hasBody else { return }
    masked = (other.maskedBody(asItLeft: false), other.isChanged ? other.maskedBody(asItLeft: true) : nil)
  }

  var holdsContract: Bool { record.replay != nil || record.match != nil }
  var hasBody: Bool { record.replay != nil || masked != nil }
  var isChanged: Bool { record.replay?.isChanged ?? (masked?.after != nil) }
  /// With its issues listed.
  var fullReport: Report { record.replay?.completing(record.report) ?? record.report }

  /// About how much memory it holds.
  var byteCount: Int {
    var count = 1024 + (record.replay?.byteCount ?? 0) + (record.transcript?.byteCount ?? record.path.count)
    count += maskedRequest?.capacity ?? 0
    if let masked { count += (masked.before?.capacity ?? 0) + (masked.after?.capacity ?? 0) }
    count += record.report.request?.issues.byteCount ?? 0
    guard record.report.hasIssues else { return count }
    return record.report.groups.reduce(count + record.report.issues.byteCount) {
      $0 + 192 + $1.path.utf8.count + $1.first.utf8.count
    }
  }

  /// Nil if it is not JSON. A client often sends the schema that it gets back, so the response's secrets count too.
  func maskedRequestJSON(_ secrets: SecretNames) -> [UInt8]? {
    guard let match = record.match, let body = record.transcript?.requestBody else { return maskedRequest }
    let contracts = [record.upstreamStatus ?? 200, 200, 201].distinct.map {
      match.expectation(status: $0, mediaType: "application/json".utf8).contract
    }
    let filter = Filter()
    let own = record.transcript.flatMap { match.request?.bodyContract(for: $0.request) }
    return ([own] + contracts).reduce(body) { json, contract in
      json.flatMap { filter.masked($0, contract: contract, secrets: secrets) }
    }
  }

  /// The body as it came, or as it left. Nil if it is not JSON, and so cannot be masked.
  func maskedBody(asItLeft: Bool) -> [UInt8]? {
    record.replay?.masked(asItLeft: asItLeft) ?? (asItLeft ? masked?.after : masked?.before)
  }
}
