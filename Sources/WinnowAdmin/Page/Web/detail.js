// Shows one exchange.

import { parseBody } from "./body.js";
import { Difference } from "./difference.js";
import { ask, badge, byID, copy, element, empty, heading, noteBox, quiet, table } from "./dom.js";
import { steeringControls } from "./steering.js";
import {
  actionPhrase,
  addressOf,
  code,
  counted,
  duration,
  fieldName,
  markdownCode,
  markdownTable,
  size,
  visible,
} from "./text.js";

/** @type {Record<string, string>} */
const reasons = {
  "no-contract": "No route or operation has a contract for it, so only the JSON's syntax and text were checked.",
  "contract-error": "The contract for this response could not be compiled. The start-up output says why.",
  "not-json": "The body is not JSON.",
  "no-body": "The response has no body to check.",
  stream: "The body is a stream, which is passed on as it arrives.",
  partial: "The response is one range of a body, which cannot be checked alone.",
  encoding: "The body is in a content coding or character set that cannot be read.",
  "too-large": "The body is past a limit. The limits setting can raise it.",
  "too-complex": "Checking the body took more work than its size allows.",
  off: "The mode is off, so the body was passed on unread.",
  "upstream-error": "The upstream did not give a complete answer.",
  refused: "The request was refused, and never went upstream.",
};

const actions = ["rejected", "dropped", "replaced", "kept", "converted", "warned", "sanitized"];

/** @type {Exchange | undefined} */
let shownExchange;

/** @param {Exchange | undefined} exchange */
export async function showDetail(exchange) {
  if (exchange && exchange === shownExchange) return;
  shownExchange = exchange;
  if (!exchange) return byID("detail").replaceChildren(empty("Requests appear here as they pass through the proxy."));
  const buttons = element("div", { className: "buttons" });
  const rest = element("div", {});
  byID("detail").replaceChildren(
    element(
      "div",
      {},
      element(
        "div",
        { className: "title" },
        element("h2", {}, visible(`${exchange.method} ${exchange.path} ${exchange.operation ?? ""}`.trim())),
        badge(exchange.outcome),
        buttons,
      ),
      facts(exchange),
      exchange.reason && element("p", {}, reasons[exchange.reason] ?? exchange.reason),
      exchange.failure && element("p", {}, code(exchange.failure)),
      rest,
    ),
  );
  byID("detail").scrollTop = 0;
  try {
    /** @type {ExchangeDetails} */
    const details = await (await ask(`exchanges/${exchange.sequence}`)).json();
    if (shownExchange !== exchange) return;
    buttons.append(...copyButtons(exchange, details));
    if (details.route) {
      rest.append(heading("Next answers of this route"), steeringControls(exchange.service ?? "", details.route));
    }
    await showMessages(exchange, details, rest);
  } catch (error) {
    rest.append(noteBox(/** @type {Error} */ (error).message));
  }
}

/** @param {Exchange} exchange */
function facts(exchange) {
  const all = [
    ["Status", String(exchange.status)],
    ["GraphQL", exchange.errors ? element("b", { className: "error" }, counted(exchange.errors, "error")) : undefined],
    ["Size", exchange.size ? size(exchange.size) : undefined],
    ["Source", exchange.source],
    ["Varied afterwards", exchange.varied],
    ["Service", exchange.service],
    ["Contract", exchange.contract ? visible(exchange.contract) : "none"],
    ["Mode", exchange.mode],
    ["Restored in the write", exchange.restored ? counted(exchange.restored, "value") : undefined],
    ["Time", new Date(exchange.time).toLocaleString()],
    ["Upstream", duration(exchange.upstreamMicroseconds)],
    ["Filter", duration(exchange.filterMicroseconds)],
    ["Report", exchange.id && element("a", { href: `reports/${exchange.id}` }, code(exchange.id))],
  ];
  return element(
    "dl",
    {},
    all.map(([name, value]) => value && element("div", {}, element("dt", {}, name), element("dd", {}, value))),
  );
}

/** @type {(exchange: Exchange, details: ExchangeDetails) => HTMLElement[]} */
function copyButtons(exchange, details) {
  /** @type {(label: string, text: (() => string) | undefined, className?: string) => HTMLElement[]} */
  const button = (label, text, className = "") =>
    text
      ? [element("button", { className, onclick: () => copy(text(), "Copied, with its secrets masked") }, label)]
      : [];
  const { curl, upstreamCurl, row } = details;
  return [
    ...button("Copy as Markdown", () => exchangeMarkdown(exchange, details), "copy"),
    ...button("Copy as curl", curl ? () => curl : undefined, "curl"),
    ...button("Copy as curl to the upstream", upstreamCurl ? () => upstreamCurl : undefined),
    element(
      "button",
      { onclick: () => copy(location.href.split("#")[0] + addressOf(row), "Copied the link") },
      "Copy link",
    ),
  ];
}

/** @type {(exchange: Exchange, details: ExchangeDetails, container: HTMLElement) => Promise<void>} */
async function showMessages(exchange, details, container) {
  const issues = details.report.issues ?? [];
  for (const issue of issues) issue.phrase = actionPhrase(issue.action, exchange.mode);
  issues.sort((first, second) => actions.indexOf(first.action) - actions.indexOf(second.action));
  /** @type {Difference | undefined} */
  let difference;
  if (issues.length) {
    showIssues(exchange, details.report, container, (issue) =>
      difference?.rowsByPointer.get(issue.pointer ?? "")?.focus(),
    );
  }
  if (details.report.request) {
    const where = (/** @type {Issue} */ issue) => code(issue.path.slice(1));
    container.append(
      heading(counted(exchange.requestIssues, "request issue")),
      issueTable(details.report.request, where),
    );
  }
  const sides = details.hasBody ? ["before", "after"].slice(0, details.isChanged ? 2 : 1) : [];
  const addresses = sides.map((side) => `exchanges/${exchange.sequence}/${side}`);
  const links = addresses.map((href, index) => [
    " · ",
    element("a", { href }, details.isChanged ? sides[index] : "open"),
  ]);
  const response = element("div", {}, heading(details.isChanged ? "Difference" : "Response body", links));
  container.append(element("div", { className: "columns" }, response, requestAndHeaders(details)));
  if (details.errorText)
    return response.append(element("pre", { className: "note-box" }, visibleLines(details.errorText)));
  if (!details.hasBody) return response.append(noteBox(whyNoBody(exchange)));
  try {
    const texts = await Promise.all(addresses.map(async (address) => (await ask(address)).text()));
    if (shownExchange !== exchange) return;
    const [before, after] = texts.map(parseBody);
    difference = new Difference(before, after, issues);
    response.append(difference.node);
  } catch (error) {
    response.append(noteBox(/** @type {Error} */ (error).message));
  }
}

/** @param {string} text */
const visibleLines = (text) => text.split(/\r?\n/).map((line) => [visible(line.replaceAll("\t", "  ")), "\n"]);

/** @param {Exchange} exchange */
function whyNoBody({ size, outcome, reason }) {
  if (!size) return "There is no body.";
  if (outcome === "unchecked" && reason !== "no-contract") return "Only JSON, and the text of an error, is kept.";
  return [
    "The body was not kept: the proxy was busy, the body is very large, or the setting is ",
    code("capture: issues"),
    ".",
  ];
}

/** @type {(issues: Issue[], where: (issue: Issue) => Content) => HTMLElement} */
const issueTable = (issues, where) =>
  table(
    ["Action", "Where", "Rule", "Problem", "Value"],
    issues.map((issue) => [
      badge(issue.action, issue.phrase),
      where(issue),
      visible(issue.rule),
      visible(issue.message),
      element("span", { className: "value" }, code(issue.value ?? "")),
    ]),
  );

/** @type {(exchange: Exchange, report: FullReport, container: HTMLElement, jump: (issue: Issue) => void) => void} */
function showIssues(exchange, report, container, jump) {
  const issues = report.issues ?? [];
  const would = exchange.mode === "report" ? "would be " : "";
  const counts = [
    counted(exchange.issues, "issue"),
    report.rejected && `${counted(report.rejected, "item")} ${would}rejected`,
    report.repaired && `${counted(report.repaired, "value")} ${would}repaired`,
    report.kept && `${counted(report.kept, "issue")} kept`,
    report.sanitized && `${counted(report.sanitized, "string")} ${would}cleaned`,
    report.warnings && counted(report.warnings, "warning"),
    report.more && `worst ${issues.length.toLocaleString()} listed`,
  ];
  const title = heading(counts.filter(Boolean).join(" · "));
  const box = issueTable(issues, (issue) =>
    element("button", { className: "link", onclick: () => jump(issue) }, code(fieldName(issue.path))),
  );
  container.append(title, box);
  if (box.scrollHeight <= box.clientHeight) return;
  const toggle = element("button", { className: "link" }, "Show all");
  toggle.onclick = () => toggle.replaceChildren(box.classList.toggle("whole") ? "Show fewer" : "Show all");
  title.append(" · ", toggle);
}

/** @type {(title: string, fields?: Field[]) => Content} */
const fieldList = (title, fields) =>
  fields?.length
    ? [
        heading(title),
        element(
          "dl",
          { className: "pairs" },
          fields.map(({ name, value }) =>
            element("div", {}, element("dt", {}, code(name)), element("dd", {}, value ? code(value) : quiet("empty"))),
          ),
        ),
      ]
    : [];

/** @param {ExchangeDetails} details */
function requestAndHeaders({ query, requestHeaders, requestJSON, requestForm, requestNote, responseHeaders }) {
  return element(
    "div",
    {},
    fieldList("Query", query),
    requestJSON && [heading("Request body"), new Difference(parseBody(requestJSON)).node],
    fieldList("Request body", requestForm),
    requestNote && [heading("Request body"), noteBox(requestNote)],
    fieldList("Request headers", requestHeaders),
    // The page itself spells the report out.
    fieldList(
      "Response headers",
      responseHeaders.filter(({ name }) => name !== "X-Validation-Report"),
    ),
  );
}

/** @type {(exchange: Exchange, details: ExchangeDetails) => string} */
function exchangeMarkdown(exchange, { report: { issues = [], more = 0 }, upstreamURL }) {
  const listed = issues.slice(0, 100);
  const unlisted = issues.length - listed.length + more;
  const contract = exchange.contract ? `, checked against ${markdownCode(exchange.contract)}` : "";
  const errors = exchange.errors ? ` with ${counted(exchange.errors, "GraphQL error")}` : "";
  const name = `${exchange.method} ${exchange.path} ${exchange.operation ?? ""}`.trim();
  const paragraphs = [
    `### ${markdownCode(name)}: ${counted(exchange.issues, "issue")}`,
    upstreamURL && markdownCode(`${exchange.method} ${upstreamURL}`),
    `${new Date(exchange.time).toISOString()}, status ${exchange.status}${errors}, outcome ${exchange.outcome}${contract}.`,
    listed.length &&
      markdownTable(
        ["Where", "Item's id", "Rule", "Problem", "Value", "Action"],
        listed.map((issue) => [
          ...[fieldName(issue.path), issue.item ?? "", issue.rule, issue.message, issue.value ?? ""].map(markdownCode),
          issue.phrase ?? issue.action,
        ]),
      ),
    unlisted && `And ${unlisted.toLocaleString()} more.`,
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
