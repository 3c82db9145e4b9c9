// Makes upstream text safe to look at and to paste.

import { element } from "./dom.js";

/** @type {Record<number, string>} */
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

/** @param {string} character */
const codePoint = (character) => `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** @param {string} character */
function characterName(character) {
  const value = character.codePointAt(0) ?? 0;
  if (/\p{M}{2}/u.test(character)) return `${[...character].length} MORE MARKS`;
  if (value >= 0xfe00 && value <= 0xfe0f) return `VARIATION SELECTOR-${value - 0xfdff}`;
  if (value > 0xe0020 && value < 0xe007f) return `TAG ${String.fromCodePoint(value - 0xe0000)}`;
  return characterNames[value] ?? (/\p{Cs}/u.test(character) ? "LONE SURROGATE " : "") + codePoint(character);
}

// Whatever draws nothing or passes for a plain space, and marks that pile up over other lines.
const invisible = /((?! )[\p{DI}\p{Cc}\p{Cs}\p{Z}\uFFF9-\uFFFB]|(?<=\p{M}{4})\p{M}{2,})/u;

/** @param {string} text */
export function visible(text) {
  return text.split(invisible).map((part, index) => {
    if (index % 2 === 0) return part && element("bdi", {}, part);
    const className = "\t\r\n".includes(part) ? "invisible ordinary" : "invisible";
    return element("span", { className, title: codePoint(part) }, characterName(part));
  });
}

/** @param {string} text */
export const code = (text) => element("code", {}, visible(text));

/** @param {number | undefined} microseconds */
export function duration(microseconds) {
  if (microseconds === undefined) return undefined;
  return microseconds < 1000 ? `${microseconds} µs` : `${(microseconds / 1000).toFixed(microseconds < 1e4 ? 1 : 0)} ms`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1000).toFixed(bytes < 1e4 ? 1 : 0)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @type {Record<string, string>} */
const verbs = { rejected: "reject", dropped: "drop", replaced: "replace", converted: "convert", sanitized: "sanitize" };

/**
 * In report mode, nothing was done.
 * @type {(action: string, mode?: string) => string}
 */
export const actionPhrase = (action, mode) => (mode === "report" && verbs[action] ? `would ${verbs[action]}` : action);

/** @param {string} path */
export const fieldName = (path) => path || "(root)";

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/**
 * A code span, which no renderer reads as markup, a link or a mention.
 * @param {string} text
 */
export function markdownCode(text) {
  const named = text
    .split(invisible)
    .map((part, index) => (index % 2 ? `<${characterName(part)}>` : part))
    .join("");
  const fence = "`".repeat(Math.max(0, ...(named.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return /^[` ]|[` ]$/.test(named) ? `${fence} ${named} ${fence}` : named && fence + named + fence;
}

/** @type {(headings: string[], rows: string[][]) => string} */
export function markdownTable(headings, rows) {
  return [headings, headings.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

/**
 * The time is in it since the numbers start again with each process.
 * @param {Exchange} exchange
 */
export const addressOf = ({ sequence, time }) => `#${sequence}-${time.toString(36)}`;
