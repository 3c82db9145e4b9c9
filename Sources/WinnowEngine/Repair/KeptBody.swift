/// A body with all that filtering it again takes.
///
/// Hardly any report is ever opened. So its issues are listed, and the changed body is made again, only when one is.
package final class KeptBody: Sendable {
  /// Unmasked.
  package let body: [UInt8]
  /// Whether the filter changed it.
  package let isChanged: Bool
  package let contract: Contract?
  package let options: FilterOptions

  package init(body: [UInt8], isChanged: Bool, contract: Contract?, options: FilterOptions) {
    self.body = body
    self.isChanged = isChanged
    self.contract = contract
    self.options = options
  }

  /// About how much memory it holds, apart from its contract.
  package var byteCount: Int { body.capacity + options.lookups.values.reduce(0) { $0 + $1.byteCount } }

  /// For a replay that is to be kept: a decoder may have made far more room than the body needed.
  package var shrunk: KeptBody {
    guard body.capacity > 2 * body.count + 4096 else { return self }
    return KeptBody(
      body: body.withBytes(Array.init), isChanged: isChanged, contract: contract, options: options)
  }

  /// The report that this body got, with its issues listed.
  package func completing(_ report: Report) -> Report {
    guard report.hasIssues, report.issues.isEmpty else { return report }
    var (complete, options) = (report, options)
    options.listsIssues = true
    complete.listIssues(of: Filter().run(body, contract: contract, options: options).report)
    return complete
  }

  /// The body as it came, or as it left, with its secrets masked. Nil if it is not JSON.
  package func masked(asItLeft: Bool) -> [UInt8]? {
    let filter = Filter()
    guard asItLeft else { return filter.masked(body, under: [contract].compactMap(\.self), by: options.masker) }
    guard case .changed(let bytes) = filter.run(body, contract: contract, options: options).body else { return nil }
    return filter.masked(bytes, under: [contract].compactMap(\.self), by: options.masker)
  }
}
