extension Page {
  /// Shows one exchange.
  static let detailScript = #"""
    const reasons = {
      "no-contract": "No route or operation matches, so only the JSON's syntax and text were checked.",
      "contract-error": "The contract for this response could not be compiled. The start-up output says why.",
      "not-json": "The body is not JSON.",
      "no-body": "The response has no body to check.",
      "partial": "The response is one range of a body, which cannot be checked alone.",
      "encoding": "The body is in a content coding or character set that cannot be read.",
      "too-large": "The body is past a limit. The limits setting can raise it.",
      "too-complex": "Checking the body took more work than its size allows.",
      "off": "The mode is off, so the body was passed on unread.",
      "upstream-error": "The upstream did not give a complete answer.",
      "refused": "The request was refused, and never went upstream.",
    };

    const actions = ["rejected", "dropped", "replaced", "converted", "warned", "sanitized"];
    const duration = microseconds =>
      microseconds < 1000 ? `${microseconds} µs` : `${(microseconds / 1000).toFixed(1)} ms`;
    const fieldName = path => path || "(root)";
    let shownExchange;

    async function showDetail(exchange) {
      shownExchange = exchange;
      const facts = [
        ["Status", String(exchange.status)],
        ["Contract", exchange.contract ? visible(exchange.contract) : "none"],
        ["Mode", exchange.mode],
        ["Time", new Date(exchange.time).toLocaleString()],
        ["Upstream", exchange.upstreamMicroseconds != null && duration(exchange.upstreamMicroseconds)],
        ["Filter", exchange.filterMicroseconds != null && duration(exchange.filterMicroseconds)],
        ["Report", exchange.id && element("a", {href: `reports/${exchange.id}`}, code(exchange.id))],
      ];
      const title = element("div", {className: "title"},
        element("h2", {}, `${exchange.method} `, visible(exchange.path)), badge(exchange.outcome));
      const rest = element("div", {});
      byID("detail").replaceChildren(element("div", {}, title,
        element("dl", {}, facts.map(([name, value]) =>
          value && element("div", {}, element("dt", {}, name), element("dd", {}, value)))),
        exchange.reason && element("p", {}, reasons[exchange.reason] ?? exchange.reason),
        exchange.failure && element("p", {}, code(exchange.failure)),
        exchange.outcome === "valid" && !exchange.id && element("p", {}, "The body conforms to its contract."),
        rest));
      byID("detail").scrollTop = 0;
      if (!exchange.id) return;
      try {
        await showIssues(exchange, title, rest);
      } catch (error) {
        rest.append(element("p", {className: "quiet"}, error.message));
      }
    }

    async function showIssues(exchange, title, container) {
      const address = `reports/${exchange.id}`;
      const report = await (await get(address)).json();
      if (shownExchange !== exchange) return;
      report.issues.sort((first, second) => actions.indexOf(first.action) - actions.indexOf(second.action));
      let difference;
      const jump = issue => difference?.rowsByPointer.get(issue.pointer)?.focus();
      const heading = [
        counted(exchange.issues, "issue") + (exchange.mode === "report" ? ", as repair would treat them" : ""),
        report.rejected && `${counted(report.rejected, "item")} rejected`,
        report.repaired && `${counted(report.repaired, "value")} repaired`,
        report.sanitized && `${counted(report.sanitized, "string")} cleaned`,
        report.warnings && counted(report.warnings, "warning"),
        report.more && `worst ${report.issues.length.toLocaleString()} listed`,
      ];
      const onclick = () => copy(exchangeMarkdown(exchange, report));
      title.append(element("button", {className: "copy", onclick}, "Copy as Markdown"));
      const sides = exchange.isChanged ? ["before", "after"] : ["before"];
      container.append(
        element("h3", {}, heading.filter(Boolean).join(" · ")),
        table(["Action", "Where", "Rule", "Problem", "Value"], report.issues.map(issue => [
          badge(issue.action),
          element("button", {className: "link", onclick: () => jump(issue)}, code(fieldName(issue.path))),
          visible(issue.rule), visible(issue.message), element("span", {className: "value"}, code(issue.value ?? "")),
        ])),
        element("h3", {}, exchange.isChanged ? "Difference" : "The upstream's body",
          sides.map(side => [" · ", element("a", {href: `${address}/${side}`}, exchange.isChanged ? side : "open")])));
      offerToExpand(container.querySelector(".table"));
      const [before, after] = await Promise.all(sides.map(async side => (await get(`${address}/${side}`)).text()));
      if (shownExchange !== exchange) return;
      const original = parseBody(before);
      difference = new Difference(original, after ? parseBody(after) : original, report.issues);
      container.append(difference.node);
    }

    function offerToExpand(box) {
      if (box.scrollHeight <= box.clientHeight) return;
      const onclick = ({target}) => target.textContent = box.classList.toggle("whole") ? "Show fewer" : "Show all";
      box.previousSibling.append(" · ", element("button", {className: "link", onclick}, "Show all"));
    }

    function exchangeMarkdown(exchange, report) {
      const listed = report.issues.slice(0, 100);
      const unlisted = report.issues.length - listed.length + (report.more ?? 0);
      return [
        `### ${markdownCode(`${exchange.method} ${exchange.path}`)}: ${counted(exchange.issues, "issue")}`,
        `${new Date(exchange.time).toISOString()}, outcome ${exchange.outcome}`
          + (exchange.contract ? `, checked against ${markdownCode(exchange.contract)}.` : "."),
        markdownTable(["Where", "Rule", "Problem", "Value", "Action"], listed.map(issue => [
          ...[fieldName(issue.path), issue.rule, issue.message, issue.value ?? ""].map(markdownCode), issue.action,
        ])),
        unlisted && `And ${unlisted.toLocaleString()} more.`,
      ].filter(Boolean).join("\n\n") + "\n";
    }
    """#
}
