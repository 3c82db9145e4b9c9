extension Page {
  /// Polls for exchanges, lists them, and handles the filters and the keyboard.
  static let listScript = #"""
    const state = {feed: null, exchanges: [], outcome: "all", selected: null, isPinned: false, isPaused: false};
    const rows = new WeakMap();

    function matchesFilters(item) {
      const search = byID("search").value.trim().toLowerCase();
      return (!byID("route").value || routeName(item) === byID("route").value)
        && `${item.method ?? item.rule} ${item.path} ${item.id ?? ""}`.toLowerCase().includes(search);
    }

    const listed = () => state.exchanges.filter(exchange =>
      matchesFilters(exchange) && (state.outcome === "all" || exchange.outcome === state.outcome));

    function rowFor(exchange) {
      if (!rows.has(exchange)) {
        rows.set(exchange, element("div",
          {className: "exchange", id: `exchange-${exchange.sequence}`, role: "option", onclick: () => pin(exchange)},
          element("span", {className: "path"}, element("b", {}, exchange.method), " ", visible(exchange.path)),
          badge(exchange.outcome),
          quiet(`${new Date(exchange.time).toLocaleTimeString()} · ${exchange.status}`),
          quiet(exchange.issues ? counted(exchange.issues, "issue") : exchange.reason ?? "")));
      }
      const row = rows.get(exchange);
      row.ariaSelected = exchange === state.selected;
      return row;
    }

    function showList() {
      const exchanges = listed();
      // Until the reader picks one, the newest with issues is shown. It then stays, so that it can be read.
      if (!state.isPinned && !(exchanges.includes(state.selected) && state.selected.issues)) {
        state.selected = exchanges.find(exchange => exchange.issues) ?? exchanges[0];
      }
      const wanted = exchanges.map(rowFor);
      const list = byID("list");
      // Rows that stay are left in place, or a click that spans an update would be lost.
      const staying = new Set(wanted);
      for (const row of [...list.children]) if (!staying.has(row)) row.remove();
      wanted.forEach((row, index) => list.children[index] === row || list.insertBefore(row, list.children[index]));
      if (!wanted.length) {
        list.append(empty(state.exchanges.length ? "Nothing matches the filters." : "No requests yet."));
      }
      list.setAttribute("aria-activedescendant", state.selected ? rowFor(state.selected).id : "");
      if (!state.selected) {
        shownExchange = null;
        byID("detail").replaceChildren(empty("Requests appear here as they pass through the proxy."));
      } else if (state.selected !== shownExchange) {
        showDetail(state.selected);
      }
    }

    function pin(exchange) {
      if (!exchange) return;
      Object.assign(state, {selected: exchange, isPinned: true});
      showList();
      rowFor(exchange).scrollIntoView({block: "nearest"});
    }

    function show() {
      if (!state.feed) return;
      const {summary, upstream, mode} = state.feed;
      byID("upstream").textContent = `${upstream ?? ""} · ${mode} mode`;
      for (const button of byID("outcomes").children) {
        button.lastChild.textContent = (summary.outcomes[button.value] ?? summary.requests).toLocaleString();
        button.ariaPressed = byID("totals").hidden && button.value === state.outcome;
      }
      const known = new Set([...byID("route").options].map(option => option.value));
      for (const name of summary.contracts.map(routeName)) {
        if (!known.has(name)) byID("route").add(new Option(name, name));
      }
      if (byID("totals").hidden) showList(); else showTotals(state.feed, matchesFilters);
    }

    function refilter() {
      state.isPinned &&= listed().includes(state.selected);
      show();
    }

    function setView(isTotals) {
      byID("totals").hidden = byID("show-exchanges").ariaPressed = !isTotals;
      byID("exchanges").hidden = byID("show-totals").ariaPressed = isTotals;
      show();
    }

    function setConnection(text, tone) {
      const status = byID("connection");
      if (status.textContent !== text) Object.assign(status, {textContent: text, className: tone});
    }

    function receive(feed) {
      const previous = state.feed?.summary;
      state.feed = feed;
      if (previous && (previous.since !== feed.summary.since || previous.requests > feed.summary.requests)) {
        // The proxy has restarted, and counts its exchanges from 1 again.
        Object.assign(state, {exchanges: [], selected: null, isPinned: false});
      } else {
        const room = {withIssues: 250, clean: 100};
        state.exchanges = feed.exchanges.reverse().concat(state.exchanges)
          .filter(exchange => room[exchange.issues ? "withIssues" : "clean"]-- > 0);
      }
      // Redrawing drops a text selection, so an idle page redraws only as the charts move on.
      const step = summary => Math.floor(Date.parse(summary.until) / 1000 / feed.stepSeconds);
      if (feed.exchanges.length || !state.exchanges.length || step(previous) !== step(feed.summary)) show();
    }

    async function poll() {
      try {
        if (!state.isPaused && !document.hidden) {
          receive(await (await get(`live?after=${state.exchanges[0]?.sequence ?? 0}`)).json());
        }
        setConnection(state.isPaused ? "Paused" : "Live", state.isPaused ? "unchecked" : "valid");
      } catch {
        setConnection("Disconnected", "invalid");
      }
      setTimeout(poll, 500);
    }

    function move(offset) {
      const exchanges = listed();
      pin(exchanges[Math.max(exchanges.indexOf(state.selected) + offset, 0)]);
    }

    const shortcuts = {
      "j": () => move(1), "k": () => move(-1), "/": () => byID("search").focus(), "p": () => byID("pause").click(),
      "t": () => setView(byID("totals").hidden), "c": () => document.querySelector("main:not([hidden]) .copy")?.click(),
    };
    const listKeys = {
      ArrowDown: shortcuts.j, ArrowUp: shortcuts.k, Home: () => pin(listed()[0]), End: () => pin(listed().at(-1)),
      Enter: () => byID("detail").focus(),
    };
    document.onkeydown = event => {
      if (event.key === "Escape") return byID("list").focus();
      if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
      const action = shortcuts[event.key] ?? (event.target === byID("list") && listKeys[event.key]);
      if (!action) return;
      event.preventDefault();
      action();
    };

    byID("outcomes").append(...["all", ...outcomes].map(outcome => {
      const onclick = () => {
        state.outcome = outcome;
        setView(false);
        refilter();
      };
      return element("button", {className: outcome, value: outcome, onclick}, outcome, element("b", {}));
    }));
    byID("route").add(new Option("All routes", ""));
    byID("route").onchange = byID("search").oninput = refilter;
    byID("show-exchanges").onclick = () => setView(false);
    byID("show-totals").onclick = () => setView(true);
    byID("pause").onclick = () => byID("pause").ariaPressed = state.isPaused = !state.isPaused;

    const rootStyle = document.documentElement.style;
    rootStyle.colorScheme = localStorage.getItem("theme") ?? "";
    byID("theme").onclick = () => {
      const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
      rootStyle.colorScheme = rootStyle.colorScheme === opposite ? "" : opposite;
      localStorage.setItem("theme", rootStyle.colorScheme);
    };
    poll();
    """#
}
