// Shows the findings, and what the document lacks.

import { badge, byID, copy, element, empty, heading, noteBox, quiet, table } from "./dom.js";
import { actionPhrase, code, counted, fieldName, markdownCode, markdownTable, visible } from "./text.js";

/** @typedef {(routes: string[], text: string) => boolean} Filter */

/** @param {{service?: string, contract?: string}} item */
export const routeName = (item) => (item.service ? `${item.service}: ` : "") + (item.contract ?? "(no contract)");

/** @param {Finding | Lack} item */
const howOften = ({ count, total }) => count.toLocaleString() + (total ? ` of ${total.toLocaleString()}` : "");

/** @param {Finding | Lack} item */
const share = (item) =>
  element(
    "span",
    { className: "share" },
    howOften(item),
    item.total ? element("progress", { max: item.total, value: item.count }) : "",
  );

/** @param {Content[]} parts */
const lines = (...parts) => element("div", { className: "lines" }, parts);

/** @param {string} name */
const subject = (name) => element("span", { className: "subject" }, code(name));

/** @param {Drift} drift */
const basis = ({ checked, surveyed }) =>
  (surveyed < checked ? `a sample of ${surveyed.toLocaleString()} from ` : "") + counted(checked, "checked response");

/** @type {(drift: Drift, feed: Feed, isWanted: Filter, open: (id: string) => void) => void} */
export function showFindings(drift, { summary, mode }, isWanted, open) {
  const findings = drift.findings.filter(({ routes, name, rule, id }) => isWanted(routes, `${name} ${rule} ${id}`));
  const others = summary.issues.filter((issue) => ["warned", "sanitized"].includes(issue.action));
  /** @type {(title: string, all: IssueTotal[], spell: (path: string) => string) => Content} */
  const totals = (title, all, spell) => {
    const rows = all
      .filter((issue) => isWanted([routeName(issue)], `${issue.path} ${issue.rule}`))
      .map((issue) => [
        code(routeName(issue)),
        code(spell(issue.path)),
        visible(issue.rule),
        badge(issue.action, actionPhrase(issue.action, mode)),
        issue.count,
      ]);
    return rows.length > 0 && [heading(title), table(["Route", "Field", "Rule", "Action", "Count"], rows)];
  };
  const title = `${counted(findings.length, "finding")} in ${basis(drift)}`;
  /** @param {Finding} finding */
  const row = ({ name, rule, message, routes, path, value, item, id, ...counts }) => [
    subject(name),
    lines(element("span", {}, visible(message)), quiet(visible(rule))),
    share({ name, detail: "", ...counts }),
    lines(
      value !== undefined && element("span", { className: "value" }, code(value)),
      quiet(code(fieldName(path))),
      item && quiet(["id ", code(item)]),
    ),
    lines(routes.slice(0, 3).map(code), routes.length > 3 && quiet(`and ${routes.length - 3} more`)),
    id && element("button", { className: "link share", onclick: () => open(id) }, id),
  ];
  byID("findings-title").textContent = title;
  byID("findings-list").replaceChildren(
    element(
      "div",
      {},
      findings.length
        ? table(["Schema and member", "Problem", "How often", "Example", "Routes", "Report"], findings.map(row))
        : empty(
            drift.checked
              ? "No response has broken its contract."
              : "No response has been checked against a contract yet.",
          ),
      totals("Requests that break the document", summary.requestIssues, (path) => path.slice(1)),
      totals("Cleaned text and warnings", others, fieldName),
    ),
  );
  const rows = findings.map((finding) => [
    ...[finding.name, finding.rule, finding.message].map(markdownCode),
    howOften(finding),
    markdownCode(finding.value ?? ""),
    markdownCode(fieldName(finding.path)),
    markdownCode(finding.item ?? ""),
    finding.seen.request ? markdownCode(finding.seen.request) : finding.routes.map(markdownCode).join(", "),
    finding.seen.time ?? "",
  ]);
  const headings = [
    "Schema and member",
    "Rule",
    "Problem",
    "How often",
    "Example",
    "At",
    "Item's id",
    "Request",
    "Time",
  ];
  byID("copy-findings").onclick = () =>
    copy(`### ${title}\n\n${markdownTable(headings, rows)}\n`, "Copied as Markdown");
}

/** @type {(drift: Drift, isWanted: Filter) => void} */
export function showDrift(drift, isWanted) {
  /** @type {[string, string[], Lack[]][]} */
  const kinds = [
    ["Endpoints", ["Request", "Statuses"], drift.endpoints],
    ["Statuses", ["Operation", "Status"], drift.statuses],
    ["Members", ["Schema and member", "Type"], drift.members],
    ["Enum values", ["Schema and member", "Value"], drift.enumValues],
  ];
  const lacks = kinds.map(([title, headings, all]) => {
    const listed = all.filter((lack) => isWanted([], `${lack.name} ${lack.detail}`));
    return (
      listed.length > 0 && [
        heading(title),
        table(
          [...headings, "Seen"],
          listed.map((lack) => [subject(lack.name), code(lack.detail), share(lack)]),
        ),
      ]
    );
  });
  const unreached = drift.unreached.filter((name) => isWanted([], name));
  const ofServices = Object.entries(drift.serviceAmendments ?? {}).map(([service, text]) => [
    heading(`Amendments for ${service}`),
    element("p", {}, element("button", { onclick: () => copy(text, `Copied the amendments for ${service}`) }, "Copy")),
    amendments(text),
  ]);
  byID("drift-title").textContent = `What the contracts lack, from ${basis(drift)}`;
  byID("drift-list").replaceChildren(
    element(
      "div",
      { className: "columns" },
      element(
        "div",
        {},
        lacks.some(Boolean)
          ? lacks
          : [heading("Endpoints, statuses, members and enum values"), noteBox("None is missing.")],
        unreached.length > 0 && [
          heading(`${counted(unreached.length, "operation")} that no request reached`),
          element(
            "ul",
            { className: "names" },
            unreached.map((name) => element("li", {}, code(name))),
          ),
        ],
      ),
      element(
        "div",
        {},
        (drift.amendments || ofServices.length === 0) && [
          heading("Amendments"),
          drift.amendments
            ? amendments(drift.amendments)
            : noteBox("Amendments correct an OpenAPI document, and this proxy has none."),
        ],
        ofServices,
      ),
    ),
  );
  byID("copy-amendments").hidden = !drift.amendments;
  byID("copy-amendments").onclick = () => copy(drift.amendments ?? "", "Copied the amendments");
}

/** @param {string} file */
function amendments(file) {
  const lines = file
    .trimEnd()
    .split("\n")
    .map((line) => {
      const text = line.trimStart();
      const node = element("code", { className: text.startsWith("#") ? "comment" : "" }, visible(line));
      node.style.setProperty("--indent", `${line.length - text.length + 2}ch`);
      return node;
    });
  return element("div", { className: "amendments" }, lines);
}
