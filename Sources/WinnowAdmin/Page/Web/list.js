// Lists the recent exchanges, and knows which is selected.

import { showDetail } from "./detail.js";
import { badge, byID, element, empty, quiet } from "./dom.js";
import { addressOf, counted, duration, size, visible } from "./text.js";

/** @param {Exchange} exchange */
const hasIssues = ({ issues, requestIssues, errors }) => issues + requestIssues + errors > 0;

/** @param {Exchange} exchange */
const issueCounts = ({ issues, requestIssues, restored, varied, errors }) =>
  [
    errors && counted(errors, "GraphQL error"),
    varied && `varied: ${varied}`,
    issues && counted(issues, "issue"),
    requestIssues && counted(requestIssues, "request issue"),
    restored && `${restored.toLocaleString()} restored`,
  ]
    .filter(Boolean)
    .join(", ");

export class ExchangeList {
  /**
   * Newest first.
   * @type {Exchange[]}
   */
  all = [];
  /** @type {Exchange | undefined} */
  #selected;
  #isPinned = false;
  /** @type {WeakMap<Exchange, HTMLElement>} */
  #rows = new WeakMap();
  #isWanted;

  /** @param {(exchange: Exchange) => boolean} isWanted */
  constructor(isWanted) {
    this.#isWanted = isWanted;
  }

  get listed() {
    return this.all.filter(this.#isWanted);
  }

  /** @param {Exchange[]} exchanges Oldest first. */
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

  /** Lets go of a selection that the filters no longer show. */
  releaseHidden() {
    this.#isPinned &&= this.listed.some((exchange) => exchange === this.#selected);
  }

  /** @param {Exchange | undefined} exchange */
  pin(exchange) {
    if (!exchange) return;
    this.#selected = exchange;
    this.#isPinned = true;
    history.replaceState(null, "", addressOf(exchange));
    this.show();
    this.#row(exchange).scrollIntoView({ block: "nearest" });
  }

  /** @param {number} offset */
  move(offset) {
    const exchanges = this.listed;
    this.pin(exchanges[Math.max((this.#selected ? exchanges.indexOf(this.#selected) : -1) + offset, 0)]);
  }

  show() {
    const exchanges = this.listed;
    // Until the reader picks one, the newest with issues is shown. It then stays, so that it can be read.
    if (!this.#isPinned && !(this.#selected && hasIssues(this.#selected) && exchanges.includes(this.#selected))) {
      this.#selected = exchanges.find(hasIssues) ?? exchanges[0];
    }
    const wanted = exchanges.map((exchange) => this.#row(exchange));
    const list = byID("list");
    // Rows that stay are left in place, or a click that spans an update would be lost.
    const staying = new Set(/** @type {Element[]} */ (wanted));
    for (const row of [...list.children]) if (!staying.has(row)) row.remove();
    for (const [index, row] of wanted.entries())
      if (list.children[index] !== row) list.insertBefore(row, list.children[index]);
    if (!wanted.length) list.append(empty(this.all.length ? "Nothing matches the filters." : "No requests yet."));
    list.setAttribute("aria-activedescendant", this.#selected ? this.#row(this.#selected).id : "");
    showDetail(this.#selected);
  }

  /** @param {Exchange} exchange */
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
          exchange.operation && element("b", {}, ` ${exchange.operation}`),
          exchange.query && element("i", {}, visible(`?${exchange.query}`)),
        ),
        badge(exchange.outcome),
        quiet([
          `${new Date(exchange.time).toLocaleTimeString()} · `,
          element("span", { className: exchange.status >= 400 ? "error" : "" }, String(exchange.status)),
          exchange.upstreamMicroseconds !== undefined &&
            ` · ${duration(exchange.upstreamMicroseconds + (exchange.filterMicroseconds ?? 0))} · ${size(exchange.size)}`,
        ]),
        element(
          "span",
          { className: exchange.errors ? "quiet error" : "quiet" },
          issueCounts(exchange) || exchange.reason,
        ),
      );
    this.#rows.set(exchange, row);
    row.ariaSelected = String(exchange === this.#selected);
    return row;
  }
}
