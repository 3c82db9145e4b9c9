extension Page {
  /// Builds elements, and makes upstream text safe to look at and to paste.
  static let textScript = #"""
    const byID = id => document.getElementById(id);
    const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

    // Strings among the children become text nodes, never markup.
    function element(tag, properties, ...children) {
      const node = Object.assign(document.createElement(tag), properties);
      node.append(...children.flat(Infinity).filter(child => child != null && child !== false));
      return node;
    }

    const badge = kind => element("span", {className: `badge ${kind}`}, kind);
    const code = text => element("code", {}, visible(text));
    const quiet = text => element("span", {className: "quiet"}, text);
    const empty = text => element("p", {className: "empty"}, text);

    function table(headings, rows) {
      const cell = (tag, content, index) =>
        element(tag, {className: typeof rows[0][index] === "number" ? "number" : ""},
          typeof content === "number" ? content.toLocaleString() : content);
      const row = (tag, cells) => element("tr", {}, cells.map((content, index) => cell(tag, content, index)));
      return element("div", {className: "table"}, element("table", {},
        element("thead", {}, row("th", headings)), element("tbody", {}, rows.map(cells => row("td", cells)))));
    }

    const characterNames = {
      0x00: "NULL", 0x07: "BELL", 0x08: "BACKSPACE", 0x09: "TAB", 0x0A: "LINE FEED", 0x0B: "VERTICAL TAB",
      0x0C: "FORM FEED", 0x0D: "CARRIAGE RETURN", 0x1B: "ESCAPE", 0x7F: "DELETE", 0x85: "NEXT LINE",
      0xA0: "NO-BREAK SPACE", 0xAD: "SOFT HYPHEN", 0x34F: "COMBINING GRAPHEME JOINER", 0x61C: "ARABIC LETTER MARK",
      0x115F: "HANGUL CHOSEONG FILLER", 0x1160: "HANGUL JUNGSEONG FILLER", 0x180E: "MONGOLIAN VOWEL SEPARATOR",
      0x2002: "EN SPACE", 0x2003: "EM SPACE", 0x2007: "FIGURE SPACE", 0x2009: "THIN SPACE", 0x200A: "HAIR SPACE",
      0x200B: "ZERO WIDTH SPACE", 0x200C: "ZERO WIDTH NON-JOINER", 0x200D: "ZERO WIDTH JOINER",
      0x200E: "LEFT-TO-RIGHT MARK", 0x200F: "RIGHT-TO-LEFT MARK", 0x2028: "LINE SEPARATOR",
      0x2029: "PARAGRAPH SEPARATOR", 0x202A: "LEFT-TO-RIGHT EMBEDDING", 0x202B: "RIGHT-TO-LEFT EMBEDDING",
      0x202C: "POP DIRECTIONAL FORMATTING", 0x202D: "LEFT-TO-RIGHT OVERRIDE", 0x202E: "RIGHT-TO-LEFT OVERRIDE",
      0x202F: "NARROW NO-BREAK SPACE", 0x2060: "WORD JOINER", 0x2061: "FUNCTION APPLICATION",
      0x2062: "INVISIBLE TIMES", 0x2063: "INVISIBLE SEPARATOR", 0x2064: "INVISIBLE PLUS",
      0x2066: "LEFT-TO-RIGHT ISOLATE", 0x2067: "RIGHT-TO-LEFT ISOLATE", 0x2068: "FIRST STRONG ISOLATE",
      0x2069: "POP DIRECTIONAL ISOLATE", 0x3000: "IDEOGRAPHIC SPACE", 0x3164: "HANGUL FILLER",
      0xFEFF: "BYTE ORDER MARK", 0xFFA0: "HALFWIDTH HANGUL FILLER",
    };
    const codePoint = character => "U+" + character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");

    function characterName(character) {
      const value = character.codePointAt(0);
      if (/\p{M}{2}/u.test(character)) return `${[...character].length} MORE MARKS`;
      if (value >= 0xFE00 && value <= 0xFE0F) return `VARIATION SELECTOR-${value - 0xFDFF}`;
      if (value > 0xE0020 && value < 0xE007F) return `TAG ${String.fromCodePoint(value - 0xE0000)}`;
      return characterNames[value] ?? (/\p{Cs}/u.test(character) ? "LONE SURROGATE " : "") + codePoint(character);
    }

    // Whatever draws nothing or passes for a plain space, and marks that pile up over other lines.
    const invisible = /((?! )[\p{DI}\p{Cc}\p{Cs}\p{Z}\uFFF9-\uFFFB]|(?<=\p{M}{4})\p{M}{2,})/u;

    function visible(text) {
      const className = part => "\t\r\n".includes(part) ? "invisible ordinary" : "invisible";
      return text.split(invisible).map((part, index) => index % 2
        ? element("span", {className: className(part), title: codePoint(part)}, characterName(part))
        : part && element("bdi", {}, part));
    }

    // A code span, which no renderer reads as markup, a link or a mention.
    function markdownCode(text) {
      const named = text.split(invisible).map((part, index) => index % 2 ? `<${characterName(part)}>` : part).join("");
      const fence = "`".repeat(Math.max(0, ...(named.match(/`+/g) ?? []).map(run => run.length)) + 1);
      return /^[` ]|[` ]$/.test(named) ? `${fence} ${named} ${fence}` : named && fence + named + fence;
    }

    function markdownTable(headings, rows) {
      const line = cells => `| ${cells.map(cell => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
      return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
    }

    async function copy(text) {
      if (navigator.clipboard) {
        await navigator.clipboard.writeText(text);
      } else {
        // Browsers offer the clipboard API only to https and loopback.
        const area = document.body.appendChild(element("textarea", {value: text}));
        area.select();
        document.execCommand("copy");
        area.remove();
      }
      byID("toast").textContent = "Copied as Markdown";
      setTimeout(() => byID("toast").textContent = "", 1800);
    }

    // An address with credentials in it cannot be the base of a fetch.
    async function get(path) {
      const response = await fetch(new URL(path, location.origin + location.pathname));
      if (!response.ok) throw new Error((await response.json()).detail);
      return response;
    }
    """#
}
