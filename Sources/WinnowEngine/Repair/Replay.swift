/// A body with all that filtering it again takes.
///
/// Hardly any report is ever opened. So its issues are listed, and the changed body is made again, only when one is.
package struct Replay: Sendable {
  /// Unmasked.
  package let body: [UInt8]
  /// Whether the filter changed it.
  package let isChanged: Bool
  private let contract: Contract?
  private var options: FilterOptions

  package init(body: [UInt8], isChanged: Bool, contract: Contract?, options: FilterOptions) {
    // A decoder may have made far more room than it needed.
    self.body = body.capacity > 2 * body.count + 4096 ? body.withUnsafeBufferPointer(Array.init) : body
    self.isChanged = isChanged
    self.contract = contract
    self.options = options
    self.options.listsIssues = true
  }

  /// About how much memory it holds.
  package var byteCount: Int { body.capacity + options.lookups.values.reduce(0) { $0 + $1.byteCount } }

  /// The report that this body got, with its issues listed.
  package func completing(_ report: Report) -> Report {
    var complete = report
    if report.issues.isEmpty {
      complete.listIssues(of: Filter().run(body, contract: contract, options: options).report)
    }
    return complete
  }

  /// The body as it came, or as it left, with its secrets masked. Nil if it is not JSON.
  package func masked(asItLeft: Bool) -> [UInt8]? {
    let filter = Filter()
    guard asItLeft else { return filter.masked(body, contract: contract) }
    guard case .changed(let bytes) = filter.run(body, contract: contract, options: options).body else { return nil }
    return filter.masked(bytes, contract: contract)
  }
}
