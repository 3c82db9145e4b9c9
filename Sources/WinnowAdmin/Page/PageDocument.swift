// Generated from the files in Web by Web/embed.py. Do not edit.
// swift-format-ignore-file

extension Page {
  static let document = ##"""
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>winnow</title>
<link rel="icon" href="data:,">
<style nonce="NONCE">:root {color-scheme: light dark;--page: light-dark(#ffffff, #14171c);--panel: light-dark(#f6f7f9, #1b1f26);--line: light-dark(#dfe3e8, #2e343e);--text: light-dark(#1c2128, #e3e7ed);--quiet: light-dark(#5f6975, #97a1ae);--accent: light-dark(#1f62d6, #74a9ff);--green: light-dark(#17753a, #5fce85);--amber: light-dark(#955f00, #e9b44c);--red: light-dark(#c0272d, #ff8782);--violet: light-dark(#7540c9, #bf9dff);--mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;}
.valid,.added {--tone: var(--green);}
.repaired,.dropped,.replaced,.warned {--tone: var(--amber);}
.invalid,.rejected,.kept,.removed {--tone: var(--red);}
.converted {--tone: var(--accent);}
.sanitized {--tone: var(--violet);}
.unchecked,.all {--tone: var(--quiet);}
* {box-sizing: border-box;}
:focus-visible {outline: 2px solid var(--accent);outline-offset: -2px;}
body {margin: 0;height: 100vh;display: flex;flex-direction: column;background: var(--page);color: var(--text);font:
14px / 1.45 system-ui,sans-serif;}
h1 {font-size: 17px;margin: 0 8px 0 0;letter-spacing: -0.02em;}
h2 {font-size: 17px;margin: 0;overflow-wrap: anywhere;}
h3 {font-size: 12px;margin: 22px 0 8px;color: var(--quiet);text-transform: uppercase;letter-spacing: 0.05em;}
a {color: var(--accent);}
code,.path {font: 12.5px / 1.6 var(--mono);}
code {white-space: pre-wrap;overflow-wrap: anywhere;}
kbd {font: 11px var(--mono);border: 1px solid var(--line);border-radius: 4px;padding: 0 4px;margin-left: 6px;}
button,select,input {font: inherit;color: inherit;background: var(--page);padding: 4px 11px;border: 1px solid var(--line);border-radius: 6px;}
button {cursor: pointer;white-space: nowrap;}
button:hover {border-color: var(--quiet);}
button[aria-pressed="true"] {border-color: var(--tone, var(--accent));background: color-mix(in srgb, var(--tone, var(--accent)) 13%, var(--page));}
select {max-width: 260px;}
.quiet {color: var(--quiet);}
.empty {color: var(--quiet);padding: 40px 24px;text-align: center;}
.badge {color: var(--tone);background: color-mix(in srgb, var(--tone) 13%, transparent);font:
600 11.5px / 1.5 system-ui,sans-serif;padding: 1px 8px;border-radius: 10px;white-space: nowrap;}
.invisible {font:
600 10px / 1.4 system-ui,sans-serif;color: var(--page);background: var(--violet);border-radius: 3px;padding: 1px 4px;margin: 0 1px;white-space: nowrap;unicode-bidi: isolate;}
.invisible.ordinary {color: var(--quiet);background: color-mix(in srgb, var(--quiet) 18%, transparent);}</style>
<style nonce="NONCE">dl {display: flex;flex-wrap: wrap;gap: 4px 26px;margin: 12px 0;}
dt {font-size: 12px;color: var(--quiet);}
dd {margin: 0;}
.table {max-height: 25vh;overflow: auto;border: 1px solid var(--line);border-radius: 8px;}
.overview .table,.table.whole {max-height: none;}
table {width: 100%;border-collapse: collapse;}
th {text-align: left;font-size: 12px;color: var(--quiet);background: var(--panel);position: sticky;top: 0;}
th,td {padding: 5px 10px;vertical-align: top;}
td {border-top: 1px solid var(--line);overflow: hidden;}
h3 .link {text-transform: inherit;letter-spacing: inherit;text-decoration: underline;}
.link {border: 0;padding: 0;background: none;color: var(--accent);text-align: left;white-space: normal;}
td .value code {background: color-mix(in srgb, var(--quiet) 16%, transparent);padding: 1px 0;}
td .link code {overflow-wrap: break-word;}
.number {text-align: right;font-variant-numeric: tabular-nums;}
.difference {border: 1px solid var(--line);border-radius: 8px;overflow: hidden;padding: 4px 0;}
.row {display: flex;flex-wrap: wrap;gap: 0 14px;position: relative;overflow: hidden;padding: 0 50px 0 calc(30px + var(--depth) * 15px);}
.row[data-index]::after {content: "#" attr(data-index);position: absolute;right: 10px;color: var(--quiet);font: 11px / 1.8 var(--mono);}
.row > code {min-width: 0;}
.row.added,.row.removed {background: color-mix(in srgb, var(--tone) 10%, transparent);}
.row.added::before,.row.removed::before {position: absolute;left: 11px;color: var(--tone);content: "+";}
.row.removed::before {content: "\2212";}
.row:focus {outline: 2px solid var(--accent);outline-offset: -2px;}
.row .note {color: var(--tone);font-size: 12px;align-self: center;}
.row button {border: 0;padding: 0;background: none;color: var(--accent);font-size: 12px;}
figure {margin: 16px 0 20px;}
figcaption {display: flex;justify-content: space-between;font-size: 12px;color: var(--quiet);}
svg {display: block;border-bottom: 1px solid var(--line);}
#chart svg {width: 100%;height: 64px;}
rect {fill: var(--tone);}
#toast:not(:empty) {position: fixed;bottom: 20px;left: 50%;translate: -50%;padding: 7px 16px;border-radius: 8px;background: var(--text);color: var(--page);}
.pairs {display: block;margin: 0;padding: 5px 10px;border: 1px solid var(--line);border-radius: 8px;}
.pairs > div {max-height: 9.6em;overflow: auto;}
.pairs dt,.pairs dd {display: inline;}
.pairs dt code {color: var(--quiet);}
.pairs dt::after {content: ": ";font: 12.5px var(--mono);}
.note-box {margin: 0;padding: 10px 12px;border: 1px dashed var(--line);border-radius: 8px;color: var(--quiet);}
.share {white-space: nowrap;font-variant-numeric: tabular-nums;}
.share progress {display: block;width: 96px;height: 12px;accent-color: var(--accent);}
#drift table {table-layout: fixed;}
#drift th:first-child {width: 52%;}
.lines > * {display: block;}
.subject code {font-weight: 600;overflow-wrap: break-word;}
.amendments {margin: 0;padding: 10px 14px;border: 1px solid var(--line);border-radius: 8px;background: var(--panel);}
.amendments code {display: block;min-height: 1.6em;padding-left: var(--indent);text-indent: calc(var(--indent) * -1);}
.amendments .comment {color: var(--quiet);}
.names {columns: 320px;margin: 0;padding: 0;list-style: none;}
.exchange i {color: var(--quiet);font-style: normal;}
.exchange .error {color: var(--red);font-weight: 600;}</style>
<style nonce="NONCE">header,#filters,nav,#outcomes,.title {display: flex;align-items: center;gap: 6px 8px;flex-wrap: wrap;}
header,#filters {padding: 9px 16px;border-bottom: 1px solid var(--line);}
header {background: var(--panel);}
#upstream {flex: 1;margin-left: 8px;overflow: hidden;text-overflow: ellipsis;white-space: nowrap;}
#connection {color: var(--tone);margin-right: 6px;}
#connection::before,#outcomes button:not(.all)::before {content: "\25CF";color: var(--tone);margin-right: 6px;}
#outcomes b {margin-left: 6px;font-variant-numeric: tabular-nums;}
.keys {margin-left: auto;font-size: 12px;}
main {flex: 1;min-height: 0;}
#exchanges[hidden] {display: none;}
#exchanges {display: grid;grid-template-columns: minmax(290px, 23%) minmax(0, 1fr);}
#list,#detail,.overview {overflow: auto;}
#list {border-right: 1px solid var(--line);background: var(--panel);}
#detail,.overview {padding: 18px 22px 40px;}
.title {flex-wrap: nowrap;}
.buttons {display: flex;gap: 8px;margin-left: auto;}
.exchange {display: grid;grid-template-columns: minmax(0, 1fr) auto;gap: 1px 10px;padding: 7px 14px 7px 13px;border-bottom: 1px solid var(--line);border-left: 3px solid transparent;cursor: pointer;}
.exchange:hover {background: var(--page);}
.exchange[aria-selected="true"] {border-left-color: var(--accent);background: color-mix(in srgb, var(--accent) 12%, var(--page));}
.exchange .path {overflow: hidden;text-overflow: ellipsis;white-space: nowrap;}
.exchange .quiet {font-size: 12px;}
.exchange > :nth-child(even) {justify-self: end;align-self: center;}
.columns {display: grid;grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);gap: 0 22px;align-items: start;}
#drift .columns {grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));}
@media (max-width: 1150px) {.columns {grid-template-columns: minmax(0, 1fr);}
}
@media (max-width: 1150px) {.keys {display: none;}
}
@media (max-width: 760px) {#exchanges {grid-template: 32% minmax(0, 1fr) / minmax(0, 1fr);}
#list {border-right: 0;border-bottom: 1px solid var(--line);}
#detail,.overview {padding: 14px;}
.title {flex-wrap: wrap;}
}</style>
</head>
<body>
<header>
<h1>winnow</h1>
<nav aria-label="View">
<button type="button" id="show-exchanges" aria-pressed="true">Exchanges</button>
<button type="button" id="show-findings" aria-pressed="false">Findings</button>
<button type="button" id="show-drift" aria-pressed="false">Drift</button>
</nav>
<span id="upstream" class="quiet"></span>
<span id="connection" role="status"></span>
<button type="button" id="pause" aria-pressed="false">Pause</button>
<button type="button" id="save">Save as HAR</button>
<button type="button" id="clear">Clear</button>
<button type="button" id="theme">Theme</button>
</header>
<div id="filters">
<nav id="outcomes" aria-label="Outcome"></nav>
<select id="route" aria-label="Route"><option value="">All routes</option></select>
<input id="search" type="search" placeholder="Search" aria-label="Path, status, member or report id">
<span class="quiet keys"><kbd>j</kbd> <kbd>k</kbd> move <kbd>/</kbd> search <kbd>c</kbd> copy <kbd>u</kbd> curl</span>
</div>
<main id="exchanges">
<div id="list" role="listbox" aria-label="Recent exchanges" tabindex="0"></div>
<section id="detail" aria-label="Selected exchange" tabindex="-1"></section>
</main>
<main id="findings" class="overview" hidden>
<div class="title">
<h2 id="findings-title">Findings</h2>
<div class="buttons"><button type="button" id="copy-findings" class="copy">Copy as Markdown</button></div>
</div>
<figure id="chart"></figure>
<div id="findings-list"></div>
</main>
<main id="drift" class="overview" hidden>
<div class="title">
<h2 id="drift-title">Drift</h2>
<div class="buttons"><button type="button" id="copy-amendments" class="copy">Copy amendments</button></div>
</div>
<div id="drift-list"></div>
</main>
<div id="toast" role="status"></div>
<script type="module" nonce="NONCE">const byID = (id) => (document.getElementById(id));
function element(tag, properties, ...children) {
const node = Object.assign(document.createElement(tag), properties);
const add = (child) => {
if (Array.isArray(child)) child.forEach(add);
else if (typeof child === "number") node.append(child.toLocaleString());
else if (child) node.append(child);
};
add(children);
return node;
}
const badge = (kind) => element("span", { className: `badge ${kind}` }, kind);
const quiet = (text) => element("span", { className: "quiet" }, text);
const empty = (text) => element("p", { className: "empty" }, text);
const noteBox = (text) => element("p", { className: "note-box" }, text);
const heading = (...text) => element("h3", {}, text);
function table(headings, rows) {
const row = (tag, cells) =>
element(
"tr",
{},
cells.map((content, index) =>
element(tag, { className: typeof rows[0]?.[index] === "number" ? "number" : "" }, content),
),
);
return element(
"div",
{ className: "table" },
element(
"table",
{},
element("thead", {}, row("th", headings)),
element(
"tbody",
{},
rows.map((cells) => row("td", cells)),
),
),
);
}
function toast(message) {
byID("toast").textContent = message;
setTimeout(() => byID("toast").textContent === message && byID("toast").replaceChildren(), 1800);
}
async function copy(text, confirmation) {
if (navigator.clipboard) {
await navigator.clipboard.writeText(text);
} else {
const area = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
area.select();
document.execCommand("copy");
area.remove();
}
toast(confirmation);
}
async function ask(path, method = "GET") {
const response = await fetch(new URL(path, location.origin + location.pathname), { method });
if (!response.ok) throw new Error((await response.json()).detail);
return response;
}
const characterNames = {
0: "NULL",
7: "BELL",
8: "BACKSPACE",
9: "TAB",
10: "LINE FEED",
11: "VERTICAL TAB",
12: "FORM FEED",
13: "CARRIAGE RETURN",
27: "ESCAPE",
127: "DELETE",
133: "NEXT LINE",
160: "NO-BREAK SPACE",
173: "SOFT HYPHEN",
847: "COMBINING GRAPHEME JOINER",
1564: "ARABIC LETTER MARK",
4447: "HANGUL CHOSEONG FILLER",
4448: "HANGUL JUNGSEONG FILLER",
6158: "MONGOLIAN VOWEL SEPARATOR",
8194: "EN SPACE",
8195: "EM SPACE",
8199: "FIGURE SPACE",
8201: "THIN SPACE",
8202: "HAIR SPACE",
8203: "ZERO WIDTH SPACE",
8204: "ZERO WIDTH NON-JOINER",
8205: "ZERO WIDTH JOINER",
8206: "LEFT-TO-RIGHT MARK",
8207: "RIGHT-TO-LEFT MARK",
8232: "LINE SEPARATOR",
8233: "PARAGRAPH SEPARATOR",
8234: "LEFT-TO-RIGHT EMBEDDING",
8235: "RIGHT-TO-LEFT EMBEDDING",
8236: "POP DIRECTIONAL FORMATTING",
8237: "LEFT-TO-RIGHT OVERRIDE",
8238: "RIGHT-TO-LEFT OVERRIDE",
8239: "NARROW NO-BREAK SPACE",
8288: "WORD JOINER",
8289: "FUNCTION APPLICATION",
8290: "INVISIBLE TIMES",
8291: "INVISIBLE SEPARATOR",
8292: "INVISIBLE PLUS",
8294: "LEFT-TO-RIGHT ISOLATE",
8295: "RIGHT-TO-LEFT ISOLATE",
8296: "FIRST STRONG ISOLATE",
8297: "POP DIRECTIONAL ISOLATE",
12288: "IDEOGRAPHIC SPACE",
12644: "HANGUL FILLER",
65279: "BYTE ORDER MARK",
65440: "HALFWIDTH HANGUL FILLER",
};
const codePoint = (character) => `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
function characterName(character) {
const value = character.codePointAt(0) ?? 0;
if (/\p{M}{2}/u.test(character)) return `${[...character].length} MORE MARKS`;
if (value >= 0xfe00 && value <= 0xfe0f) return `VARIATION SELECTOR-${value - 0xfdff}`;
if (value > 0xe0020 && value < 0xe007f) return `TAG ${String.fromCodePoint(value - 0xe0000)}`;
return characterNames[value] ?? (/\p{Cs}/u.test(character) ? "LONE SURROGATE " : "") + codePoint(character);
}
const invisible = /((?! )[\p{DI}\p{Cc}\p{Cs}\p{Z}\uFFF9-\uFFFB]|(?<=\p{M}{4})\p{M}{2,})/u;
function visible(text) {
return text.split(invisible).map((part, index) => {
if (index % 2 === 0) return part && element("bdi", {}, part);
const className = "\t\r\n".includes(part) ? "invisible ordinary" : "invisible";
return element("span", { className, title: codePoint(part) }, characterName(part));
});
}
const code = (text) => element("code", {}, visible(text));
const fieldName = (path) => path || "(root)";
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
function markdownCode(text) {
const named = text
.split(invisible)
.map((part, index) => (index % 2 ? `<${characterName(part)}>` : part))
.join("");
const fence = "`".repeat(Math.max(0, ...(named.match(/`+/g) ?? []).map((run) => run.length)) + 1);
return /^[` ]|[` ]$/.test(named) ? `${fence} ${named} ${fence}` : named && fence + named + fence;
}
function markdownTable(headings, rows) {
return [headings, headings.map(() => "---"), ...rows]
.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
.join("\n");
}
function shape(tag, attributes) {
const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
return node;
}
function showChart({ summary, stepSeconds }) {
const series = Object.entries(summary.timelines);
const sums = series[0][1].map((_, step) => series.reduce((sum, [, counts]) => sum + counts[step], 0));
const peak = Math.max(...sums);
const svg = shape("svg", {
viewBox: `0 0 ${sums.length} 1`,
preserveAspectRatio: "none",
role: "img",
"aria-label": "Requests over time, by outcome",
});
for (const step of sums.keys()) {
let y = 1;
for (const [outcome, counts] of series) {
if (!counts[step]) continue;
const height = counts[step] / peak;
y -= height;
svg.append(shape("rect", { class: outcome, x: step + 0.1, width: 0.8, y, height }));
}
}
byID("chart").replaceChildren(
svg,
element(
"figcaption",
{},
quiet(`${(sums.length * stepSeconds) / 60} minutes ago`),
quiet(`All routes, by outcome. The tallest bar is ${counted(peak, "request")} in ${stepSeconds} s.`),
quiet("now"),
),
);
}
const routeName = (item) => (item.service ? `${item.service}: ` : "") + (item.contract ?? "(no contract)");
const howOften = ({ count, total }) => count.toLocaleString() + (total ? ` of ${total.toLocaleString()}` : "");
const share = (item) =>
element(
"span",
{ className: "share" },
howOften(item),
item.total ? element("progress", { max: item.total, value: item.count }) : "",
);
const lines = (...parts) => element("div", { className: "lines" }, parts);
const subject = (name) => element("span", { className: "subject" }, code(name));
const basis = ({ checked, surveyed }) =>
(surveyed < checked ? `a sample of ${surveyed.toLocaleString()} from ` : "") + counted(checked, "checked response");
function showFindings(drift, summary, isWanted, open) {
const findings = drift.findings.filter(({ routes, name, rule, id }) => isWanted(routes, `${name} ${rule} ${id}`));
const others = summary.issues.filter((issue) => ["warned", "sanitized"].includes(issue.action));
const totals = (title, all, spell) => {
const rows = all
.filter((issue) => isWanted([routeName(issue)], `${issue.path} ${issue.rule}`))
.map((issue) => [
code(routeName(issue)),
code(spell(issue.path)),
visible(issue.rule),
badge(issue.action),
issue.count,
]);
return rows.length > 0 && [heading(title), table(["Route", "Field", "Rule", "Action", "Count"], rows)];
};
const title = `${counted(findings.length, "finding")} in ${basis(drift)}`;
const row = ({ name, rule, message, routes, path, value, id, ...counts }) => [
subject(name),
lines(element("span", {}, visible(message)), quiet(visible(rule))),
share({ name, detail: "", ...counts }),
lines(value !== undefined && element("span", { className: "value" }, code(value)), quiet(code(fieldName(path)))),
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
finding.routes.map(markdownCode).join(", "),
finding.id ?? "",
]);
const headings = ["Schema and member", "Rule", "Problem", "How often", "Example", "Routes", "Report"];
byID("copy-findings").onclick = () =>
copy(`### ${title}\n\n${markdownTable(headings, rows)}\n`, "Copied as Markdown");
}
function showDrift(drift, isWanted) {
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
const unquote = (quoted) => JSON.parse(quoted.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1)));
function parseBody(text) {
const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:[\]{}"]+|[[\]{}]/g;
token.lastIndex = Math.max(text.search(/^[ \t]*[[{]/m), 0);
const next = () => token.exec(text)?.[0] ?? "";
function read(first, key, pointer) {
if (first !== "{" && first !== "[") {
const value = first[0] === '"' ? `"${unquote(first).replace(/["\\]/g, "\\$&")}"` : first;
return { key, pointer, content: value };
}
const children = [];
for (let word = next(); word && word !== "}" && word !== "]"; word = next()) {
const name = first === "{" ? unquote(word) : undefined;
const segment = name?.replaceAll("~", "~0").replaceAll("/", "~1") ?? children.length;
children.push(read(first === "{" ? next() : word, name, `${pointer}/${segment}`));
}
const close = first === "{" ? "}" : "]";
const content = first + children.map((child) => label(child) + child.content).join(", ") + close;
return { key, pointer, open: first, close, children, content };
}
return read(next(), undefined, "");
}
const label = (node) => (node.key === undefined ? "" : `"${node.key}": `);
function gist(node) {
node.gist ??= node.content
.slice(0, 200)
.normalize()
.replace(/[^\p{L}\p{N}]/gu, "");
return node.gist;
}
function likeness(before, after) {
if (before.content === after.content) return Infinity;
const parts = (node) => (node.children ?? [node]).map(gist);
const kept = new Set(parts(after));
return parts(before).reduce((sum, part) => sum + (kept.has(part) ? part.length : 0), 0);
}
function pairItems(before, after) {
const pairs = [];
let position = 0;
after.forEach((item, index) => {
const spare = Math.max(before.length - position - (after.length - index), 0);
let best = position;
for (let at = position, score = -1, tried = 0; spare && at <= position + spare && tried < 50; at++) {
if (before[at].isRejected) continue;
const found = likeness(before[at], item);
if (found > score) [best, score] = [at, found];
if (found === Infinity) break;
tried++;
}
while (position < best) pairs.push([before[position++]]);
pairs.push([before[position++], item]);
});
return pairs.concat(before.slice(position).map((item) => [item]));
}
function pairMembers(before, after) {
const originals = new Map(before.map((member, index) => [member.key, index]));
const staying = new Set(after.map((member) => member.key));
const gone = before.flatMap((member, index) => (staying.has(member.key) ? [] : [[gist(member), index]]));
const sources = new Map(gone.reverse());
const pairs = before.map((member) => [[member]]);
const unplaced = [];
for (const member of after) {
const original = originals.get(member.key);
if (original !== undefined) pairs[original][0][1] = member;
else (pairs[sources.get(gist(member)) ?? -1] ?? unplaced).push([undefined, member]);
}
return pairs.flat().concat(unplaced);
}
const rowLimit = 4000;
class Difference {
rowsByPointer = new Map();
#issues = new Map();
#ancestors = new Set();
#rowsLeft = rowLimit;
constructor(before, after, issues = []) {
for (const issue of issues) this.#place(issue, before);
const rows = after || issues.length ? this.#compare(before, after ?? before, 0) : this.#whole("", before, 0, 2);
this.node = element("div", { className: "difference" }, rows);
if (this.#rowsLeft <= 0) this.node.append(empty("The rest is left out. Open the bodies to see it."));
}
#place(issue, root) {
let node = root;
let item;
for (const segment of issue.path.split("/").slice(1)) {
this.#ancestors.add(node.pointer);
const pointer = `${node.pointer}/${segment}`;
const child =
node.open === "["
? node.children?.[Number(segment)]
: node.children?.find((member) => member.pointer === pointer);
if (!child) break;
if (node.open === "[") item = child;
node = child;
}
const isGathered = /\d[^/]*$/.test(issue.path.slice(item?.pointer.length));
if (item && issue.action === "rejected" && !isGathered) item.isRejected = true;
issue.pointer = node.pointer;
this.#issues.set(node.pointer, [...(this.#issues.get(node.pointer) ?? []), issue]);
}
#isPlain([before, after]) {
return (
before &&
before.content === after?.content &&
!this.#ancestors.has(before.pointer) &&
!this.#issues.has(before.pointer)
);
}
#compare(before, after, depth) {
if (this.#rowsLeft <= 0) return [];
if (before?.children && after?.children && before.open === after.open) {
const pairs = (before.open === "[" ? pairItems : pairMembers)(before.children, after.children);
return [
this.#row("", depth, label(before) + before.open, before),
this.#children(pairs, depth + 1),
this.#row("", depth, before.close ?? ""),
];
}
if (before && before.content === after?.content) return this.#whole("", before, depth);
return [before && this.#whole("removed", before, depth), after && this.#whole("added", after, depth)];
}
#children(pairs, depth) {
const rows = [];
for (let start = 0; start < pairs.length && this.#rowsLeft > 0; ) {
let end = start;
while (end < pairs.length && this.#isPlain(pairs[end])) end++;
const run = pairs.slice(start, end).flatMap(([node]) => node ?? []);
const shown = run.length < 3 ? run.length : start === 0 && run[0].key !== undefined ? 1 : 0;
rows.push(run.slice(0, shown).map((node) => this.#brief("", node, depth)));
if (shown < run.length) rows.push(this.#fold(run.slice(shown), depth));
if (end < pairs.length) rows.push(this.#compare(pairs[end][0], pairs[end][1], depth));
start = end + 1;
}
return rows;
}
#whole(kind, node, depth, openLevels = 0) {
if (!node.children?.length) return this.#row(kind, depth, label(node) + node.content, node);
const inner = (child) =>
(this.#ancestors.has(child.pointer) && kind !== "added") || (openLevels > 0 && child.content.length > 60)
? this.#whole(kind, child, depth + 1, openLevels - 1)
: this.#brief(kind, child, depth + 1);
return [
this.#row(kind, depth, label(node) + node.open, node),
node.children.map((child) => (this.#rowsLeft > 0 ? inner(child) : [])),
this.#row(kind, depth, node.close ?? ""),
];
}
#brief(kind, node, depth) {
if (!node.children || node.content.length <= 100) {
return this.#row(kind, depth, label(node) + node.content, node);
}
const start = [...node.content.slice(0, 160)].slice(0, 80).join("");
const row = this.#row(kind, depth, `${label(node)}${start} `, node);
return this.#expandable(row, "open", () => this.#whole(kind, node, depth));
}
#fold(nodes, depth) {
return this.#expandable(this.#row("", depth, ""), `${nodes.length.toLocaleString()} unchanged`, () => [
nodes.slice(0, 200).map((node) => this.#brief("", node, depth)),
nodes.length > 200 && this.#fold(nodes.slice(200), depth),
]);
}
#expandable(row, title, rows) {
const onclick = () => {
this.#rowsLeft = rowLimit;
const opened = element("div", {}, rows());
row.replaceWith(opened);
opened.querySelector("div")?.focus();
};
row.firstElementChild?.append(element("button", { onclick }, `⋯ ${title}`));
return row;
}
#row(kind, depth, text, node = undefined) {
this.#rowsLeft--;
const isOriginal = node && kind !== "added";
const notes = ((isOriginal && this.#issues.get(node.pointer)) || [])
.slice(0, 5)
.map((issue) =>
element("span", { className: `note ${issue.action}` }, `${issue.action}: `, visible(issue.message)),
);
const shown = text.length > 2000 ? `${text.slice(0, 1500)} … ${text.slice(-400)}` : text;
const row = element("div", { className: `row ${kind}`, tabIndex: -1 }, code(shown), notes);
row.style.setProperty("--depth", String(Math.min(depth, 30)));
if (isOriginal && node.key === undefined && depth > 0) row.dataset.index = node.pointer.split("/").at(-1);
if (isOriginal) this.rowsByPointer.set(node.pointer, row);
return row;
}
}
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
let shownExchange;
function duration(microseconds) {
if (microseconds === undefined) return undefined;
return microseconds < 1000 ? `${microseconds} µs` : `${(microseconds / 1000).toFixed(1)} ms`;
}
async function showDetail(exchange) {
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
element("h2", {}, visible(`${exchange.method} ${exchange.path}`)),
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
const details = await (await ask(`exchanges/${exchange.sequence}`)).json();
if (shownExchange !== exchange) return;
buttons.append(...copyButtons(exchange, details));
await showMessages(exchange, details, rest);
} catch (error) {
rest.append(noteBox((error).message));
}
}
function facts(exchange) {
const all = [
["Status", String(exchange.status)],
["Source", exchange.source],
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
function copyButtons(exchange, { curl, report }) {
const asCurl = () => copy(curl ?? "", "Copied as curl, with its secrets masked");
const asMarkdown = () => copy(exchangeMarkdown(exchange, report), "Copied as Markdown");
return [
...(curl ? [element("button", { className: "curl", onclick: asCurl }, "Copy as curl")] : []),
...(report.issues?.length
? [element("button", { className: "copy", onclick: asMarkdown }, "Copy as Markdown")]
: []),
];
}
async function showMessages(exchange, details, container) {
const issues = details.report.issues ?? [];
issues.sort((first, second) => actions.indexOf(first.action) - actions.indexOf(second.action));
let difference;
if (issues.length) {
showIssues(exchange, details.report, container, (issue) =>
difference?.rowsByPointer.get(issue.pointer ?? "")?.focus(),
);
}
if (details.report.request) {
const where = (issue) => code(issue.path.slice(1));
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
if (!details.hasBody) return response.append(noteBox(whyNoBody(exchange)));
try {
const texts = await Promise.all(addresses.map(async (address) => (await ask(address)).text()));
if (shownExchange !== exchange) return;
const [before, after] = texts.map(parseBody);
difference = new Difference(before, after, issues);
response.append(difference.node);
} catch (error) {
response.append(noteBox((error).message));
}
}
function whyNoBody({ issues, outcome, reason }) {
if (outcome === "unchecked" && reason !== "no-contract") return "Only JSON bodies are kept.";
if (issues) return "The body was not kept.";
return [
outcome === "valid" && "It conforms to its contract. ",
"To keep such bodies too, set ",
code("capture: all"),
".",
];
}
const issueTable = (issues, where) =>
table(
["Action", "Where", "Rule", "Problem", "Value"],
issues.map((issue) => [
badge(issue.action),
where(issue),
visible(issue.rule),
visible(issue.message),
element("span", { className: "value" }, code(issue.value ?? "")),
]),
);
function showIssues(exchange, report, container, jump) {
const issues = report.issues ?? [];
const counts = [
counted(exchange.issues, "issue") + (exchange.mode === "report" ? ", as repair would treat them" : ""),
report.rejected && `${counted(report.rejected, "item")} rejected`,
report.repaired && `${counted(report.repaired, "value")} repaired`,
report.kept && `${counted(report.kept, "fault")} kept`,
report.sanitized && `${counted(report.sanitized, "string")} cleaned`,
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
function requestAndHeaders({ query, requestHeaders, requestJSON, requestForm, requestNote, responseHeaders }) {
return element(
"div",
{},
fieldList("Query", query),
requestJSON && [heading("Request body"), new Difference(parseBody(requestJSON)).node],
fieldList("Request body", requestForm),
requestNote && [heading("Request body"), noteBox(requestNote)],
fieldList("Request headers", requestHeaders),
fieldList(
"Response headers",
responseHeaders.filter(({ name }) => name !== "X-Validation-Report"),
),
);
}
function exchangeMarkdown(exchange, { issues = [], more = 0 }) {
const listed = issues.slice(0, 100);
const unlisted = issues.length - listed.length + more;
const contract = exchange.contract ? `, checked against ${markdownCode(exchange.contract)}` : "";
const paragraphs = [
`### ${markdownCode(`${exchange.method} ${exchange.path}`)}: ${counted(exchange.issues, "issue")}`,
`${new Date(exchange.time).toISOString()}, outcome ${exchange.outcome}${contract}.`,
markdownTable(
["Where", "Rule", "Problem", "Value", "Action"],
listed.map((issue) => [
...[fieldName(issue.path), issue.rule, issue.message, issue.value ?? ""].map(markdownCode),
issue.action,
]),
),
unlisted && `And ${unlisted.toLocaleString()} more.`,
];
return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
const hasIssues = ({ issues, requestIssues }) => issues + requestIssues > 0;
const issueCounts = ({ issues, requestIssues, restored }) =>
[
issues && counted(issues, "issue"),
requestIssues && counted(requestIssues, "request issue"),
restored && `${restored.toLocaleString()} restored`,
]
.filter(Boolean)
.join(", ");
class ExchangeList {
all = [];
#selected;
#isPinned = false;
#rows = new WeakMap();
#isWanted;
constructor(isWanted) {
this.#isWanted = isWanted;
}
get listed() {
return this.all.filter(this.#isWanted);
}
add(exchanges) {
const room = { withIssues: 250, clean: 100 };
this.all = [...exchanges]
.reverse()
.concat(this.all)
.filter((exchange) => room[exchange.id ? "withIssues" : "clean"]-- > 0);
}
clear() {
this.all = [];
this.releaseHidden();
}
releaseHidden() {
this.#isPinned &&= this.listed.some((exchange) => exchange === this.#selected);
}
pin(exchange) {
if (!exchange) return;
this.#selected = exchange;
this.#isPinned = true;
this.show();
this.#row(exchange).scrollIntoView({ block: "nearest" });
}
move(offset) {
const exchanges = this.listed;
this.pin(exchanges[Math.max((this.#selected ? exchanges.indexOf(this.#selected) : -1) + offset, 0)]);
}
show() {
const exchanges = this.listed;
if (!this.#isPinned && !(this.#selected && hasIssues(this.#selected) && exchanges.includes(this.#selected))) {
this.#selected = exchanges.find(hasIssues) ?? exchanges[0];
}
const wanted = exchanges.map((exchange) => this.#row(exchange));
const list = byID("list");
const staying = new Set((wanted));
for (const row of [...list.children]) if (!staying.has(row)) row.remove();
for (const [index, row] of wanted.entries())
if (list.children[index] !== row) list.insertBefore(row, list.children[index]);
if (!wanted.length) list.append(empty(this.all.length ? "Nothing matches the filters." : "No requests yet."));
list.setAttribute("aria-activedescendant", this.#selected ? this.#row(this.#selected).id : "");
showDetail(this.#selected);
}
#row(exchange) {
const row =
this.#rows.get(exchange) ??
element(
"div",
{
className: "exchange",
id: `exchange-${exchange.sequence}`,
role: "option",
onclick: () => this.pin(exchange),
},
element(
"span",
{ className: "path" },
element("b", {}, exchange.method),
" ",
visible(exchange.path),
exchange.query && element("i", {}, visible(`?${exchange.query}`)),
),
badge(exchange.outcome),
quiet([
`${new Date(exchange.time).toLocaleTimeString()} · `,
element("span", { className: exchange.status >= 400 ? "error" : "" }, String(exchange.status)),
]),
quiet(issueCounts(exchange) || exchange.reason),
);
this.#rows.set(exchange, row);
row.ariaSelected = String(exchange === this.#selected);
return row;
}
}
const views = ["exchanges", "findings", "drift"];
const routePicker = (byID("route"));
const searchField = (byID("search"));
const state = { view: "exchanges", outcome: "all", isPaused: false };
const matchesFilters = (routes, text) =>
(!routePicker.value || !routes.length || routes.includes(routePicker.value)) &&
text.toLowerCase().includes(searchField.value.trim().toLowerCase());
const exchangeList = new ExchangeList(
(exchange) =>
(state.outcome === "all" || exchange.outcome === state.outcome) &&
matchesFilters(
[routeName(exchange)],
`${exchange.method} ${exchange.path}?${exchange.query ?? ""} ${exchange.status} ${exchange.id ?? ""}`,
),
);
function show() {
if (!state.feed) return;
const { summary, upstream, mode } = state.feed;
byID("upstream").textContent = `${upstream ?? ""} · ${mode} mode`;
for (const button of byID("outcomes").querySelectorAll("button")) {
button.lastElementChild?.replaceChildren((summary.outcomes[button.value] ?? summary.requests).toLocaleString());
button.ariaPressed = String(state.view === "exchanges" && button.value === state.outcome);
}
const known = new Set([...routePicker.options].map((option) => option.value));
for (const name of summary.contracts.map(routeName)) if (!known.has(name)) routePicker.add(new Option(name, name));
if (state.view === "exchanges") exchangeList.show();
if (state.view === "findings") showChart(state.feed);
if (state.view === "findings" && state.drift) showFindings(state.drift, summary, matchesFilters, openReport);
if (state.view === "drift" && state.drift) showDrift(state.drift, matchesFilters);
}
function openReport(id) {
const exchange = exchangeList.all.find((candidate) => candidate.id === id);
if (!exchange) return toast("That exchange is no longer kept. Repeat the request.");
[state.outcome, searchField.value, routePicker.value] = ["all", "", ""];
setView("exchanges");
exchangeList.pin(exchange);
}
function refilter() {
exchangeList.releaseHidden();
show();
}
function setView(view) {
state.view = view;
for (const name of views) {
byID(name).hidden = name !== view;
byID(`show-${name}`).ariaPressed = String(name === view);
}
show();
if (view !== "exchanges") updateDrift();
}
function setConnection(text, tone) {
const status = byID("connection");
if (status.textContent !== text) Object.assign(status, { textContent: text, className: tone });
}
function receive(feed) {
const previous = state.feed?.summary;
state.feed = feed;
const isNew = previous && (previous.since !== feed.summary.since || previous.requests > feed.summary.requests);
if (isNew) exchangeList.clear();
else exchangeList.add(feed.exchanges);
const step = (summary) => Math.floor(Date.parse(summary.until) / 1000 / feed.stepSeconds);
const hasMoved = !previous || (state.view === "findings" && step(previous) !== step(feed.summary));
if (isNew || hasMoved || feed.exchanges.length) show();
}
async function updateDrift() {
const drift = await (await ask("drift")).json();
if (JSON.stringify(drift) === JSON.stringify(state.drift)) return;
state.drift = drift;
show();
}
async function poll() {
try {
if (!state.isPaused && !document.hidden) {
receive(await (await ask(`live?after=${exchangeList.all[0]?.sequence ?? 0}`)).json());
if (state.view !== "exchanges") await updateDrift();
}
setConnection(state.isPaused ? "Paused" : "Live", state.isPaused ? "unchecked" : "valid");
} catch {
setConnection("Disconnected", "invalid");
}
setTimeout(poll, state.view === "exchanges" ? 500 : 1000);
}
const press = (selector) => (byID(state.view).querySelector(selector))?.click();
const shortcuts = {
j: () => exchangeList.move(1),
k: () => exchangeList.move(-1),
"/": () => searchField.focus(),
p: () => byID("pause").click(),
t: () => setView(state.view === "findings" ? "exchanges" : "findings"),
d: () => setView(state.view === "drift" ? "exchanges" : "drift"),
c: () => press(".copy"),
u: () => press(".curl"),
};
const listKeys = {
ArrowDown: shortcuts.j,
ArrowUp: shortcuts.k,
Home: () => exchangeList.pin(exchangeList.listed[0]),
End: () => exchangeList.pin(exchangeList.listed.at(-1)),
Enter: () => byID("detail").focus(),
};
document.onkeydown = (event) => {
if (event.key === "Escape") return byID("list").focus();
if (event.ctrlKey || event.metaKey || event.altKey || event.target === searchField || event.target === routePicker)
return;
const action = shortcuts[event.key] ?? (event.target === byID("list") && listKeys[event.key]);
if (!action) return;
event.preventDefault();
action();
};
for (const outcome of ["all", "valid", "repaired", "invalid", "unchecked"]) {
const onclick = () => {
state.outcome = outcome;
exchangeList.releaseHidden();
setView("exchanges");
};
byID("outcomes").append(
element("button", { className: outcome, value: outcome, onclick }, outcome, element("b", {})),
);
}
for (const view of views) byID(`show-${view}`).onclick = () => setView(view);
routePicker.onchange = searchField.oninput = refilter;
byID("pause").onclick = () => {
state.isPaused = !state.isPaused;
byID("pause").ariaPressed = String(state.isPaused);
};
byID("clear").onclick = async () => {
await ask("exchanges", "DELETE");
exchangeList.clear();
state.isPaused = false;
byID("pause").ariaPressed = "false";
show();
};
byID("save").onclick = async () => {
const href = URL.createObjectURL(await (await ask("har")).blob());
element("a", { href, download: "winnow.har" }).click();
setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
const rootStyle = document.documentElement.style;
rootStyle.colorScheme = localStorage.getItem("theme") ?? "";
byID("theme").onclick = () => {
const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
rootStyle.colorScheme = rootStyle.colorScheme === opposite ? "" : opposite;
localStorage.setItem("theme", rootStyle.colorScheme);
};
poll();</script>
</body>
</html>
"""##
}
