// Polls the admin port, and handles the views, the filters and the keyboard.

import { showChart } from "./chart.js";
import { ask, byID, element, toast } from "./dom.js";
import { routeName, showDrift, showFindings } from "./findings.js";
import { ExchangeList } from "./list.js";
import { showSteering } from "./steering.js";
import { addressOf } from "./text.js";

const views = ["exchanges", "findings", "drift"];
const routePicker = /** @type {HTMLSelectElement} */ (byID("route"));
const searchField = /** @type {HTMLInputElement} */ (byID("search"));

/** @type {{feed?: Feed, drift?: Drift, view: string, outcome: string, isPaused: boolean}} */
const state = { view: "exchanges", outcome: "all", isPaused: false };

/** @type {(routes: string[], text: string) => boolean} */
const matchesFilters = (routes, text) =>
  (!routePicker.value || !routes.length || routes.includes(routePicker.value)) &&
  text.toLowerCase().includes(searchField.value.trim().toLowerCase());

/** The exchanges whose bodies have the text, of those up to a number. Only the proxy has the bodies. */
const inBodies = { text: "", upTo: 0, found: new Set() };

async function searchBodies() {
  const [text, newest] = [searchField.value.trim(), exchangeList.all[0]?.sequence ?? 0];
  const after = text === inBodies.text && newest >= inBodies.upTo ? inBodies.upTo : 0;
  if (text.length < 2 || after === newest) return;
  const found = await (await ask(`search?${new URLSearchParams({ for: text, after: String(after) })}`)).json();
  Object.assign(inBodies, { text, upTo: newest, found: new Set([...(after ? inBodies.found : []), ...found]) });
  show();
}

/** Shows the exchange that the page's address names. */
async function openAddress() {
  const address = location.hash;
  if (!address) return;
  const details = await ask(`exchanges/${Number.parseInt(address.slice(1), 10)}`).catch(() => undefined);
  /** @type {Exchange | undefined} */
  const row = (await details?.json())?.row;
  if (!row || addressOf(row) !== address) return toast("That exchange is no longer kept. Repeat the request.");
  openExchange(exchangeList.all.find(({ sequence }) => sequence === row.sequence) ?? row);
}

const exchangeList = new ExchangeList(
  (exchange) =>
    (state.outcome === "all" || exchange.outcome === state.outcome) &&
    matchesFilters(
      [routeName(exchange)],
      `${exchange.method} ${exchange.path}?${exchange.query ?? ""} ${exchange.status} ${exchange.id ?? ""} ` +
        `${exchange.operation ?? ""} ${inBodies.found.has(exchange.sequence) ? inBodies.text : ""}`,
    ),
);

function show() {
  if (!state.feed) return;
  const { summary, upstream, mode, modelMode, notice } = state.feed;
  byID("notice").textContent = notice ? `${notice[0].toUpperCase()}${notice.slice(1)}.` : "";
  const modes = modelMode && modelMode !== mode ? `${modelMode} mode with a model, else ${mode}` : `${mode} mode`;
  byID("upstream").textContent = `${upstream ?? ""} · ${modes}`;
  for (const button of byID("outcomes").querySelectorAll("button")) {
    button.lastElementChild?.replaceChildren((summary.outcomes[button.value] ?? summary.requests).toLocaleString());
    button.ariaPressed = String(state.view === "exchanges" && button.value === state.outcome);
  }
  const known = new Set([...routePicker.options].map((option) => option.value));
  for (const name of summary.contracts.map(routeName)) if (!known.has(name)) routePicker.add(new Option(name, name));
  if (state.view === "exchanges") exchangeList.show();
  if (state.view === "findings") showChart(state.feed);
  if (state.view === "findings" && state.drift) showFindings(state.drift, state.feed, matchesFilters, openReport);
  if (state.view === "drift" && state.drift) showDrift(state.drift, matchesFilters);
}

/** @param {string} id */
function openReport(id) {
  const exchange = exchangeList.all.find((candidate) => candidate.id === id);
  if (exchange) openExchange(exchange);
  else toast("That exchange is no longer kept. Repeat the request.");
}

/** @param {Exchange} exchange */
function openExchange(exchange) {
  [state.outcome, searchField.value, routePicker.value] = ["all", "", ""];
  setView("exchanges");
  exchangeList.pin(exchange);
}

function refilter() {
  exchangeList.releaseHidden();
  show();
}

/** @param {string} view */
function setView(view) {
  state.view = view;
  for (const name of views) {
    byID(name).hidden = name !== view;
    byID(`show-${name}`).ariaPressed = String(name === view);
  }
  show();
  if (view !== "exchanges") updateDrift();
}

/** @type {(text: string, tone: string) => void} */
function setConnection(text, tone) {
  const status = byID("connection");
  if (status.textContent !== text) Object.assign(status, { textContent: text, className: tone });
}

/** @param {Feed} feed */
function receive(feed) {
  const previous = state.feed?.summary;
  state.feed = feed;
  showSteering(feed.overrides, feed.variedRoutes);
  // The proxy has been cleared, or has restarted and counts its exchanges from 1 again.
  const isNew = previous && (previous.since !== feed.summary.since || previous.requests > feed.summary.requests);
  if (isNew) exchangeList.clear();
  else exchangeList.add(feed.exchanges);
  // Redrawing drops a text selection, so an idle page redraws only as the chart moves on.
  /** @param {Summary} summary */
  const step = (summary) => Math.floor(Date.parse(summary.until) / 1000 / feed.stepSeconds);
  const hasMoved = !previous || (state.view === "findings" && step(previous) !== step(feed.summary));
  if (isNew || hasMoved || feed.exchanges.length) show();
  if (!previous) openAddress();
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
    await searchBodies();
    setConnection(state.isPaused ? "Paused" : "Live", state.isPaused ? "unchecked" : "valid");
  } catch {
    setConnection("Disconnected", "invalid");
  }
  setTimeout(poll, state.view === "exchanges" ? 500 : 1000);
}

/** @param {string} selector */
const press = (selector) => /** @type {HTMLElement | null} */ (byID(state.view).querySelector(selector))?.click();

/** @type {Record<string, () => void>} */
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
/** @type {Record<string, () => void>} */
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
window.onhashchange = openAddress;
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
poll();
