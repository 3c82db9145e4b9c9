// Builds elements, and talks to the browser.

/** @param {string} id */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings among the children become text nodes, never markup.
 * @type {(tag: string, properties: object, ...children: Content[]) => HTMLElement}
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  /** @param {Content} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "number") node.append(child.toLocaleString());
    else if (child) node.append(child);
  };
  add(children);
  return node;
}

/** @type {(kind: string, label?: string) => HTMLElement} */
export const badge = (kind, label = kind) => element("span", { className: `badge ${kind}` }, label);

/** @param {Content} text */
export const quiet = (text) => element("span", { className: "quiet" }, text);

/** @param {string} text */
export const empty = (text) => element("p", { className: "empty" }, text);

/** @param {Content} text */
export const noteBox = (text) => element("p", { className: "note-box" }, text);

/** @param {Content[]} text */
export const heading = (...text) => element("h3", {}, text);

/** @type {(headings: string[], rows: Content[][]) => HTMLElement} */
export function table(headings, rows) {
  /** @type {(tag: string, cells: Content[]) => HTMLElement} */
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((content, index) =>
        element(
          tag,
          { className: typeof rows[0]?.[index] === "number" ? "number" : "", title: headings[index] },
          element("span", {}, content),
        ),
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

/** @param {string} message */
export function toast(message) {
  byID("toast").textContent = message;
  setTimeout(() => byID("toast").textContent === message && byID("toast").replaceChildren(), 1800);
}

/** @type {(text: string, confirmation: string) => Promise<void>} */
export async function copy(text, confirmation) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Browsers offer the clipboard API only to https and loopback.
    const area = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    area.select();
    document.execCommand("copy");
    area.remove();
  }
  toast(confirmation);
}

/**
 * An address with credentials in it cannot be the base of a fetch.
 * @type {(path: string, method?: string) => Promise<Response>}
 */
export async function ask(path, method = "GET") {
  const response = await fetch(new URL(path, location.origin + location.pathname), { method });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}
