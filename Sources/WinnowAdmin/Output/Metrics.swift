import WinnowEngine

/// Prometheus's text format, version 0.0.4.
struct Metrics {
  private(set) var text = ""

  init(_ totals: Totals, droppedLogLines: Int, webhookFailures: Int) {
    family("winnow_requests_total", "counter", "Requests answered.")
    for (label, counts) in totals.requests.sorted(by: { $0.key < $1.key }) {
      // A series that starts at zero lets `rate` see its first increase.
      for outcome in Report.Outcome.allCases {
        sample(
          "winnow_requests_total", ["service": label.service, "contract": label.contract, "outcome": outcome.rawValue],
          counts[outcome])
      }
    }
    issues("winnow_issues_total", "Issues found in response bodies.", totals.rankedIssues(ofRequests: false))
    issues("winnow_request_issues_total", "Issues found in requests.", totals.rankedIssues(ofRequests: true))
    histogram("winnow_upstream_duration_seconds", "Time spent waiting for the upstream.", totals.upstreamTime)
    histogram("winnow_filter_duration_seconds", "Time spent checking and repairing a body.", totals.filterTime)
    family("winnow_log_lines_dropped_total", "counter", "Log lines lost because standard output was blocked.")
    sample("winnow_log_lines_dropped_total", [:], droppedLogLines)
    family("winnow_webhook_failures_total", "counter", "Webhook calls that failed.")
    sample("winnow_webhook_failures_total", [:], webhookFailures)
  }

  private mutating func issues(
    _ name: String, _ help: String, _ all: [(key: Totals.IssueKey, value: Totals.IssueTotal)]
  ) {
    family(name, "counter", help)
    for (key, total) in all {
      sample(
        name,
        [
          "service": key.label.service, "contract": key.label.contract, "path": key.path, "rule": key.rule,
          "action": key.action.rawValue,
        ], total.count
      )
    }
  }

  private mutating func histogram(_ name: String, _ help: String, _ histogram: Histogram) {
    family(name, "histogram", help)
    var running = 0
    for (bound, count) in zip(Histogram.bounds.map { "\($0)" } + ["+Inf"], histogram.counts) {
      running += count
      sample(name + "_bucket", ["le": bound], running)
    }
    sample(name + "_sum", [:], histogram.sum)
    sample(name + "_count", [:], running)
  }

  private mutating func family(_ name: String, _ type: String, _ help: String) {
    text += "# HELP \(name) \(help)\n# TYPE \(name) \(type)\n"
  }

  private mutating func sample(_ name: String, _ labels: KeyValuePairs<String, String?>, _ value: some Numeric) {
    let pairs = labels.compactMap { name, value in value.map { "\(name)=\"\(Self.escaped($0))\"" } }.joined(
      separator: ",")
    text += labels.isEmpty ? "\(name) \(value)\n" : "\(name){\(pairs)} \(value)\n"
  }

  private static func escaped(_ label: String) -> String {
    label.unicodeScalars.reduce(into: "") { escaped, scalar in
      if scalar == "\\" || scalar == "\"" || scalar == "\n" { escaped += "\\" }
      escaped.unicodeScalars.append(scalar == "\n" ? "n" : scalar)
    }
  }
}
