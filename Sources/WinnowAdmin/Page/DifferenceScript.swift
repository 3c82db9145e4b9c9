extension Page {
  /// Compares two bodies by structure, and draws the changes with each issue beside the value that caused it.
  static let differenceScript = #"""
    const rowLimit = 4000;

    // JSON.parse would round numbers, reorder numeric keys and hide repeated ones. The text is known to be JSON.
    function parseBody(text) {
      const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:[\]{}"]+|[[\]{}]/g;
      const next = () => token.exec(text)[0];
      function read(first, key, pointer) {
        if (first !== "{" && first !== "[") {
          const value = first[0] === '"' ? `"${JSON.parse(first).replace(/["\\]/g, "\\$&")}"` : first;
          return {key, pointer, value, content: value};
        }
        const children = [];
        for (let word = next(); word !== "}" && word !== "]"; word = next()) {
          const name = first === "{" ? JSON.parse(word) : undefined;
          const segment = name?.replaceAll("~", "~0").replaceAll("/", "~1") ?? children.length;
          children.push(read(first === "{" ? next() : word, name, `${pointer}/${segment}`));
        }
        const close = first === "{" ? "}" : "]";
        const content = first + children.map(child => label(child) + child.content).join(", ") + close;
        return {key, pointer, open: first, close, children, content};
      }
      return read(next(), undefined, "");
    }

    const label = node => node.key === undefined ? "" : `"${node.key}": `;

    function likeness(before, after) {
      if (before.content === after.content) return Infinity;
      const parts = node => node.children?.map(child => child.content) ?? node.value.match(/[\p{L}\p{N}]/gu) ?? [];
      const kept = new Set(parts(after));
      return parts(before).reduce((sum, part) => sum + (kept.has(part) ? 1 : -0.01), 0);
    }

    // Repair removes items but never reorders them, so each survivor is among the next few originals.
    function pairItems(before, after) {
      const pairs = [];
      let position = 0;
      after.forEach((item, index) => {
        const spare = Math.max(before.length - position - (after.length - index), 0);
        let best = position;
        for (let score = -Infinity, at = position; spare && at <= position + spare && score < Infinity; at++) {
          const isNear = at < position + 50;
          const found = isNear || before[at].content === item.content ? likeness(before[at], item) : -Infinity;
          if (found > score) [best, score] = [at, found];
          if (at > position + 1000) break;
        }
        while (position < best) pairs.push([before[position++]]);
        pairs.push([before[position], item]);
        position++;
      });
      return pairs.concat(before.slice(position).map(item => [item]));
    }

    // Of a repeated key the last stays. A new member is shown where it stands in the result.
    function pairMembers(before, after) {
      const originals = new Map(before.map((member, index) => [member.key, index]));
      const pairs = before.map(member => [[member]]);
      const leading = [];
      let place = -1;
      for (const member of after) {
        if (originals.has(member.key)) {
          place = originals.get(member.key);
          pairs[place][0].push(member);
        } else {
          if (pairs[place + 1] && !after.some(other => other.key === before[place + 1].key)) place++;
          (pairs[place] ?? leading).push([undefined, member]);
        }
      }
      return leading.concat(pairs.flat());
    }

    class Difference {
      rowsByPointer = new Map();
      #issues = new Map();
      #ancestors = new Set();
      #rowsLeft = rowLimit;

      constructor(before, after, issues) {
        for (const issue of issues) this.#place(issue, before);
        this.node = element("div", {className: "difference"}, this.#compare(before, after, 0));
        if (this.#rowsLeft <= 0) this.node.append(empty("The rest is left out. Open the bodies to see it."));
      }

      // An issue about a missing member is shown on its object.
      #place(issue, root) {
        let node = root;
        for (const segment of issue.path.split("/").slice(1)) {
          this.#ancestors.add(node.pointer);
          const pointer = `${node.pointer}/${segment}`;
          const child = node.open === "[" ? node.children[segment] : node.children?.find(c => c.pointer === pointer);
          if (!child) break;
          node = child;
        }
        issue.pointer = node.pointer;
        this.#issues.set(node.pointer, [...this.#issues.get(node.pointer) ?? [], issue]);
      }

      #isPlain(before, after) {
        return before?.content === after?.content && !this.#ancestors.has(before.pointer)
          && !this.#issues.has(before.pointer);
      }

      #compare(before, after, depth) {
        if (this.#rowsLeft <= 0) return [];
        if (before?.children && before.open === after?.open) {
          const pairs = (before.open === "[" ? pairItems : pairMembers)(before.children, after.children);
          return [
            this.#row("", depth, label(before) + before.open, before),
            this.#children(pairs, depth + 1),
            this.#row("", depth, before.close),
          ];
        }
        if (before?.content === after?.content) return this.#whole("", before, depth);
        return [before && this.#whole("removed", before, depth), after && this.#whole("added", after, depth)];
      }

      // Long runs without a change fold away, but for the first member, which usually says what the object is.
      #children(pairs, depth) {
        const rows = [];
        for (let start = 0; start < pairs.length && this.#rowsLeft > 0;) {
          let end = start;
          while (end < pairs.length && this.#isPlain(...pairs[end])) end++;
          const run = pairs.slice(start, end).map(([node]) => node);
          const shown = run.length < 3 ? run.length : start === 0 && run[0].key !== undefined ? 1 : 0;
          rows.push(run.slice(0, shown).map(node => this.#brief("", node, depth)));
          if (shown < run.length) rows.push(this.#fold(run.slice(shown), depth));
          if (end < pairs.length) rows.push(this.#compare(pairs[end][0], pairs[end][1], depth));
          start = end + 1;
        }
        return rows;
      }

      #whole(kind, node, depth) {
        if (!node.children?.length) return this.#row(kind, depth, label(node) + node.content, node);
        const inner = child => this.#ancestors.has(child.pointer) && kind !== "added"
          ? this.#whole(kind, child, depth + 1) : this.#brief(kind, child, depth + 1);
        return [
          this.#row(kind, depth, label(node) + node.open, node),
          node.children.map(child => this.#rowsLeft > 0 && inner(child)),
          this.#row(kind, depth, node.close),
        ];
      }

      // One line, which opens on request if the value does not fit in it.
      #brief(kind, node, depth) {
        if (!node.children || node.content.length <= 100) {
          return this.#row(kind, depth, label(node) + node.content, node);
        }
        const row = this.#row(kind, depth, label(node) + [...node.content.slice(0, 160)].slice(0, 80).join("") + "…", node);
        return this.#expandable(row, "open", () => this.#whole(kind, node, depth));
      }

      #fold(nodes, depth) {
        return this.#expandable(this.#row("", depth, ""), `${nodes.length.toLocaleString()} unchanged`, () => [
          nodes.slice(0, 200).map(node => this.#brief("", node, depth)),
          nodes.length > 200 && this.#fold(nodes.slice(200), depth),
        ]);
      }

      #expandable(row, title, rows) {
        const onclick = () => {
          this.#rowsLeft = rowLimit;
          const opened = element("div", {}, rows());
          row.replaceWith(opened);
          opened.firstChild.focus();
        };
        row.firstChild.append(element("button", {onclick}, `⋯ ${title}`));
        return row;
      }

      #row(kind, depth, text, node) {
        this.#rowsLeft--;
        const isOriginal = node && kind !== "added";
        const notes = (isOriginal && this.#issues.get(node.pointer) || []).slice(0, 5).map(issue =>
          element("span", {className: `note ${issue.action}`}, `${issue.action}: `, visible(issue.message)));
        const shown = text.length > 2000 ? `${text.slice(0, 1500)} … ${text.slice(-400)}` : text;
        const row = element("div", {className: `row ${kind}`, tabIndex: -1}, code(shown), notes);
        row.firstChild.style.paddingLeft = `${Math.min(depth, 30) * 2}ch`;
        if (isOriginal) this.rowsByPointer.set(node.pointer, row);
        return row;
      }
    }
    """#
}
