// Draws a body, or the changes to one, with each issue beside the value that caused it.

import { label, pairItems, pairMembers } from "./body.js";
import { element, empty } from "./dom.js";
import { code, visible } from "./text.js";

const rowLimit = 4000;

export class Difference {
  /** @type {Map<string, HTMLElement>} */
  rowsByPointer = new Map();
  /** @type {Map<string, Issue[]>} */
  #issues = new Map();
  #ancestors = new Set();
  #rowsLeft = rowLimit;

  /**
   * @param {Value} before
   * @param {Value} [after] Without it and without issues, nothing is folded away as unchanged.
   * @param {Issue[]} issues
   */
  constructor(before, after, issues = []) {
    for (const issue of issues) this.#place(issue, before);
    const rows =
      (after && after.meaning !== before.meaning) || issues.length
        ? this.#compare(before, after ?? before, 0)
        : this.#whole("", after ?? before, 0, 2);
    this.node = element("div", { className: "difference" }, rows);
    if (this.#rowsLeft <= 0) this.node.append(empty("The rest is left out. Open the bodies to see it."));
  }

  /**
   * An issue about a missing member is shown on its object.
   * @type {(issue: Issue, root: Value) => void}
   */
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
      const id = (node.open === "[" ? child : item ? undefined : node)?.children?.find(({ key }) =>
        /^_?id$/i.test(key ?? ""),
      );
      issue.item = id?.content ?? issue.item;
      node = child;
    }
    // A rejection within a gathered member takes only that part, and its path does not show this.
    const isGathered = /\d[^/]*$/.test(issue.path.slice(item?.pointer.length));
    if (item && issue.action === "rejected" && !isGathered) item.isRejected = true;
    issue.pointer = node.pointer;
    this.#issues.set(node.pointer, [...(this.#issues.get(node.pointer) ?? []), issue]);
  }

  /** @param {Pair} pair */
  #isPlain([before, after]) {
    return (
      before &&
      before.meaning === after?.meaning &&
      !this.#ancestors.has(before.pointer) &&
      !this.#issues.has(before.pointer)
    );
  }

  /** @type {(before: Value | undefined, after: Value | undefined, depth: number) => Content} */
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

  /**
   * Long runs without a change fold away, but for the first member, which usually says what the object is.
   * @type {(pairs: Pair[], depth: number) => Content}
   */
  #children(pairs, depth) {
    /** @type {Content[]} */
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

  /** @type {(kind: string, node: Value, depth: number, openLevels?: number) => Content} */
  #whole(kind, node, depth, openLevels = 0) {
    if (!node.children?.length) return this.#row(kind, depth, label(node) + node.content, node);
    /** @param {Value} child */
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

  /**
   * One line, which opens on request if the value does not fit in it.
   * @type {(kind: string, node: Value, depth: number) => HTMLElement}
   */
  #brief(kind, node, depth) {
    if (!node.children || node.content.length <= 100) {
      return this.#row(kind, depth, label(node) + node.content, node);
    }
    const start = [...node.content.slice(0, 160)].slice(0, 80).join("");
    const row = this.#row(kind, depth, `${label(node)}${start} `, node);
    return this.#expandable(row, "open", () => this.#whole(kind, node, depth));
  }

  /** @type {(nodes: Value[], depth: number) => HTMLElement} */
  #fold(nodes, depth) {
    return this.#expandable(this.#row("", depth, ""), `${nodes.length.toLocaleString()} unchanged`, () => [
      nodes.slice(0, 200).map((node) => this.#brief("", node, depth)),
      nodes.length > 200 && this.#fold(nodes.slice(200), depth),
    ]);
  }

  /** @type {(row: HTMLElement, title: string, rows: () => Content) => HTMLElement} */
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

  /** @type {(kind: string, depth: number, text: string, node?: Value) => HTMLElement} */
  #row(kind, depth, text, node = undefined) {
    this.#rowsLeft--;
    const isOriginal = node && kind !== "added";
    const notes = ((isOriginal && this.#issues.get(node.pointer)) || [])
      .slice(0, 5)
      .map((issue) =>
        element("span", { className: `note ${issue.action}` }, `${issue.phrase}: `, visible(issue.message)),
      );
    const shown = text.length > 2000 ? `${text.slice(0, 1500)} … ${text.slice(-400)}` : text;
    const row = element("div", { className: `row ${kind}`, tabIndex: -1 }, code(shown), notes);
    row.style.setProperty("--depth", String(Math.min(depth, 30)));
    if (isOriginal && node.key === undefined && depth > 0) row.dataset.index = node.pointer.split("/").at(-1);
    if (isOriginal) this.rowsByPointer.set(node.pointer, row);
    return row;
  }
}
