extension Page {
  /// Shows the totals by route, field and rule.
  static let totalsScript = #"""
    const outcomes = ["valid", "repaired", "invalid", "unchecked"];
    const routeName = item => item.contract ?? "(no contract)";

    function shape(tag, attributes) {
      const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
      for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
      return node;
    }

    // Stacked bars, from pairs of a class name and its counts.
    function bars(series, description) {
      const sums = series[0][1].map((_, step) => series.reduce((sum, [, counts]) => sum + counts[step], 0));
      const peak = Math.max(...sums);
      const svg = shape("svg", {
        viewBox: `0 0 ${sums.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": description,
      });
      sums.forEach((_, step) => {
        let y = 1;
        for (const [kind, counts] of series) {
          if (!counts[step]) continue;
          const height = counts[step] / peak;
          y -= height;
          svg.append(shape("rect", {class: kind, x: step + 0.1, width: 0.8, y, height}));
        }
      });
      return {svg, peak, steps: sums.length};
    }

    function showTotals({summary, stepSeconds}, isWanted) {
      const issues = summary.issues.filter(isWanted);
      const requests = new Map(summary.contracts.map(item => [item.contract, item.requests]));
      const share = issue => `${issue.responses.toLocaleString()} of ${requests.get(issue.contract).toLocaleString()}`;
      const title = `${counted(summary.requests, "request")} since ${new Date(summary.since).toLocaleString()}`;
      byID("totals-title").textContent = title;

      const chart = bars(Object.entries(summary.timelines), "Requests over time, by outcome");
      const span = `${chart.steps * stepSeconds / 60} minutes`;
      byID("chart").replaceChildren(chart.svg, element("figcaption", {}, quiet(`${span} ago`),
        quiet(`All routes, by outcome. The tallest bar is ${counted(chart.peak, "request")} in ${stepSeconds} s.`),
        quiet("now")));

      const headings = ["Route", "Field", "Rule", "Action", "Count", "Responses"];
      byID("totals-table").replaceChildren(element("div", {},
        issues.length === 0 ? empty("No issues.") : table([...headings, `Last ${span}`], issues.map(issue => [
          code(routeName(issue)), code(fieldName(issue.path)), visible(issue.rule), badge(issue.action), issue.count,
          share(issue), bars([[issue.action, issue.timeline]], "Count over time").svg,
        ])),
        summary.more && empty(`${summary.more.toLocaleString()} more are in /summary.`)));

      const markdownRow = issue => [
        ...[routeName(issue), fieldName(issue.path), issue.rule].map(markdownCode),
        issue.action, issue.count, share(issue),
      ];
      byID("copy-totals").onclick = () =>
        copy(`### Issues in ${title}\n\n${markdownTable(headings, issues.map(markdownRow))}\n`);
    }
    """#
}
