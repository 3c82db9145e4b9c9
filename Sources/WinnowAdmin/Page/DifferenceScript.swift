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

    // What is left of a value's text whether or not it was cleaned or converted.
    const gist = node => node.gist ??= node.content.slice(0, 200).normalize().replace(/[^\p{L}\p{N}]/gu, "");

    // Long values in common say more than short ones.
    function likeness(before, after) {
      if (before.content === after.content) return Infinity;
      const parts = node => (node.children ?? [node]).map(gist);
      const kept = new Set(parts(after));
      return parts(before).reduce((sum, part) => sum + (kept.has(part) ? part.length : 0), 0);
    }

    // Repair removes items but never reorders them, so each survivor is among the next few originals.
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
      return pairs.concat(before.slice(position).map(item => [item]));
    }

    // Of a repeated key the last stays. A renamed member is shown below the one that it came from.
    function pairMembers(before, after) {
      const originals = new Map(before.map((member, index) => [member.key, index]));
      const staying = new Set(after.map(member => member.key));
      const gone = before.flatMap((member, index) => staying.has(member.key) ? [] : [[gist(member), index]]);
      const sources = new Map(gone.reverse());
      const pairs = before.map(member => [[member]]);
      const unplaced = [];
      for (const member of after) {
        if (originals.has(member.key)) pairs[originals.get(member.key)][0].push(member);
        else (pairs[sources.get(gist(member))] ?? unplaced).push([undefined, member]);
      }
      return pairs.flat().concat(unplaced);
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
        let item;
        for (const segment of issue.path.split("/").slice(1)) {
          this.#ancestors.add(node.pointer);
          const pointer = `${node.pointer}/${segment}`;
          const child = node.open === "[" ? node.children[segment] : node.children?.find(c => c.pointer === pointer);
          if (!child) break;
          if (node.open === "[") item = child;
          node = child;
        }
        // A rejection within a gathered member takes only that part, and its path does not show this.
        const isGathered = /\d[^/]*$/.test(issue.path.slice(item?.pointer.length));
        if (item && issue.action === "rejected" && !isGathered) item.isRejected = true;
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
        const start = [...node.content.slice(0, 160)].slice(0, 80).join("");
        const row = this.#row(kind, depth, `${label(node)}${start} `, node);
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
        row.style.setProperty("--depth", Math.min(depth, 30));
        if (isOriginal && node.key === undefined && depth > 0) row.dataset.index = node.pointer.split("/").at(-1);
        if (isOriginal) this.rowsByPointer.set(node.pointer, row);
        return row;
      }
    }
    """#
}
