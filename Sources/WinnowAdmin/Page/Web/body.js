// Reads a JSON body, and pairs its values with those of the repaired body.

/** @type {(quoted: string) => string} */
const unquote = (quoted) => JSON.parse(quoted.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1)));

/**
 * JSON.parse would round numbers, reorder numeric keys and hide repeated ones.
 * @param {string} text JSON, or nearly: it may follow other lines, and have raw control characters.
 */
export function parseBody(text) {
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:[\]{}"]+|[[\]{}]/g;
  token.lastIndex = Math.max(text.search(/^[ \t]*[[{]/m), 0);
  const next = () => token.exec(text)?.[0] ?? "";
  /** @type {(first: string, key: string | undefined, pointer: string) => Value} */
  function read(first, key, pointer) {
    if (first !== "{" && first !== "[") {
      const value = first[0] === '"' ? `"${unquote(first).replace(/["\\]/g, "\\$&")}"` : first;
      // dates.format changes only these parts of a time, and is no issue.
      const time = /^"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:\.\d+)?([Zz]|[+-]\d\d:\d\d)"$/.exec(value);
      return { key, pointer, content: value, meaning: time?.slice(1).join().toUpperCase() ?? value };
    }
    const children = [];
    for (let word = next(); word && word !== "}" && word !== "]"; word = next()) {
      const name = first === "{" ? unquote(word) : undefined;
      /** @type {string | number} */
      const segment = name?.replaceAll("~", "~0").replaceAll("/", "~1") ?? children.length;
      children.push(read(first === "{" ? next() : word, name, `${pointer}/${segment}`));
    }
    const close = first === "{" ? "}" : "]";
    const content = first + children.map((child) => label(child) + child.content).join(", ") + close;
    const meaning = first + children.map((child) => label(child) + child.meaning).join();
    return { key, pointer, open: first, close, children, content, meaning };
  }
  return read(next(), undefined, "");
}

/** @param {Value} node */
export const label = (node) => (node.key === undefined ? "" : `"${node.key}": `);

/**
 * What is left of a value's text whether or not it was cleaned or converted.
 * @param {Value} node
 */
function gist(node) {
  node.gist ??= node.content
    .slice(0, 200)
    .normalize()
    .replace(/[^\p{L}\p{N}]/gu, "");
  return node.gist;
}

/**
 * Long values in common say more than short ones.
 * @type {(before: Value, after: Value) => number}
 */
function likeness(before, after) {
  if (before.meaning === after.meaning) return Infinity;
  /** @param {Value} node */
  const parts = (node) => (node.children ?? [node]).map(gist);
  const kept = new Set(parts(after));
  return parts(before).reduce((sum, part) => sum + (kept.has(part) ? part.length : 0), 0);
}

/**
 * Repair removes items but never reorders them, so each survivor is among the next few originals.
 * @type {(before: Value[], after: Value[]) => Pair[]}
 */
export function pairItems(before, after) {
  /** @type {Pair[]} */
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

/**
 * Of a repeated key the last stays. A renamed member is shown below the one that it came from.
 * @type {(before: Value[], after: Value[]) => Pair[]}
 */
export function pairMembers(before, after) {
  const originals = new Map(before.map((member, index) => [member.key, index]));
  const staying = new Set(after.map((member) => member.key));
  /** @type {[string, number][]} */
  const gone = before.flatMap((member, index) => (staying.has(member.key) ? [] : [[gist(member), index]]));
  const sources = new Map(gone.reverse());
  /** @type {Pair[][]} */
  const pairs = before.map((member) => [[member]]);
  /** @type {Pair[]} */
  const unplaced = [];
  for (const member of after) {
    const original = originals.get(member.key);
    if (original !== undefined) pairs[original][0][1] = member;
    else (pairs[sources.get(gist(member)) ?? -1] ?? unplaced).push([undefined, member]);
  }
  return pairs.flat().concat(unplaced);
}
