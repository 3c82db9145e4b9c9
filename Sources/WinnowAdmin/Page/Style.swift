extension Page {
  static let style = """
    :root {
      color-scheme: light dark;
      --page: light-dark(#ffffff, #14171c); --panel: light-dark(#f6f7f9, #1b1f26);
      --line: light-dark(#dfe3e8, #2e343e); --text: light-dark(#1c2128, #e3e7ed);
      --quiet: light-dark(#5f6975, #97a1ae); --accent: light-dark(#1f62d6, #74a9ff);
      --green: light-dark(#17753a, #5fce85); --amber: light-dark(#955f00, #e9b44c);
      --red: light-dark(#c0272d, #ff8782); --violet: light-dark(#7540c9, #bf9dff);
      --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
    }
    .valid, .added { --tone: var(--green); }
    .repaired, .dropped, .replaced, .warned { --tone: var(--amber); }
    .invalid, .rejected, .removed { --tone: var(--red); }
    .converted { --tone: var(--accent); }
    .sanitized { --tone: var(--violet); }
    .unchecked, .all { --tone: var(--quiet); }

    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    :focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
    body {
      margin: 0; height: 100vh; display: flex; flex-direction: column;
      background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif;
    }
    h1 { font-size: 17px; margin: 0 8px 0 0; letter-spacing: -.02em; }
    h2 { font-size: 17px; margin: 0; overflow-wrap: anywhere; }
    h3 { font-size: 12px; margin: 22px 0 8px; color: var(--quiet); text-transform: uppercase; letter-spacing: .05em; }
    a { color: var(--accent); }
    code, .path { font: 12.5px/1.6 var(--mono); }
    code { white-space: pre-wrap; overflow-wrap: anywhere; }
    kbd { font: 11px var(--mono); border: 1px solid var(--line); border-radius: 4px; padding: 0 4px; margin-left: 6px; }
    button, select, input {
      font: inherit; color: inherit; background: var(--page); padding: 4px 11px;
      border: 1px solid var(--line); border-radius: 6px;
    }
    button { cursor: pointer; white-space: nowrap; }
    button:hover { border-color: var(--quiet); }
    button[aria-pressed=true] {
      border-color: var(--tone, var(--accent));
      background: color-mix(in srgb, var(--tone, var(--accent)) 13%, var(--page));
    }
    select { max-width: 260px; }
    .quiet { color: var(--quiet); }
    .empty { color: var(--quiet); padding: 40px 24px; text-align: center; }
    .badge {
      color: var(--tone); background: color-mix(in srgb, var(--tone) 13%, transparent);
      font: 600 11.5px/1.5 system-ui, sans-serif; padding: 1px 8px; border-radius: 10px; white-space: nowrap;
    }
    .invisible {
      font: 600 10px/1.4 system-ui, sans-serif; color: var(--page); background: var(--violet);
      border-radius: 3px; padding: 1px 4px; margin: 0 1px; white-space: nowrap; unicode-bidi: isolate;
    }
    .invisible.ordinary { color: var(--quiet); background: color-mix(in srgb, var(--quiet) 18%, transparent); }

    header, #filters, nav, #outcomes, .title { display: flex; align-items: center; gap: 6px 8px; flex-wrap: wrap; }
    header, #filters { padding: 9px 16px; border-bottom: 1px solid var(--line); }
    header { background: var(--panel); }
    #upstream { flex: 1; margin-left: 8px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    #connection { color: var(--tone); margin-right: 6px; }
    #connection::before,
    #outcomes button:not(.all)::before { content: "\\25CF"; color: var(--tone); margin-right: 6px; }
    #outcomes b { margin-left: 6px; font-variant-numeric: tabular-nums; }
    .keys { margin-left: auto; font-size: 12px; }
    main { flex: 1; min-height: 0; }
    #exchanges { display: grid; grid-template-columns: minmax(300px, 28%) minmax(0, 1fr); }
    #list, #detail, #totals { overflow: auto; }
    #list { border-right: 1px solid var(--line); background: var(--panel); }
    #detail, #totals { padding: 18px 22px 40px; }
    .title { flex-wrap: nowrap; }
    .title .copy { margin-left: auto; }

    .exchange {
      display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 1px 10px; padding: 7px 14px 7px 13px;
      border-bottom: 1px solid var(--line); border-left: 3px solid transparent; cursor: pointer;
    }
    .exchange:hover { background: var(--page); }
    .exchange[aria-selected=true] {
      border-left-color: var(--accent); background: color-mix(in srgb, var(--accent) 12%, var(--page));
    }
    .exchange .path { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    .exchange .quiet { font-size: 12px; }
    .exchange > :nth-child(even) { justify-self: end; align-self: center; }

    dl { display: flex; flex-wrap: wrap; gap: 4px 26px; margin: 12px 0; }
    dt { font-size: 12px; color: var(--quiet); }
    dd { margin: 0; }
    .table { max-height: 27vh; overflow: auto; border: 1px solid var(--line); border-radius: 8px; }
    #totals .table, .table.whole { max-height: none; }
    table { width: 100%; border-collapse: collapse; }
    th { text-align: left; font-size: 12px; color: var(--quiet); background: var(--panel); position: sticky; top: 0; }
    th, td { padding: 5px 10px; vertical-align: top; }
    td { border-top: 1px solid var(--line); overflow: hidden; }
    h3 .link { text-transform: inherit; letter-spacing: inherit; text-decoration: underline; }
    .link { border: 0; padding: 0; background: none; color: var(--accent); text-align: left; white-space: normal; }
    td .value code { background: color-mix(in srgb, var(--quiet) 16%, transparent); padding: 1px 0; }
    td .link code { overflow-wrap: break-word; }
    .number { text-align: right; font-variant-numeric: tabular-nums; }

    .difference { border: 1px solid var(--line); border-radius: 8px; overflow: hidden; padding: 4px 0; }
    .row {
      display: flex; flex-wrap: wrap; gap: 0 14px; position: relative; overflow: hidden;
      padding: 0 50px 0 calc(30px + var(--depth) * 15px);
    }
    .row[data-index]::after {
      content: "#" attr(data-index); position: absolute; right: 10px; color: var(--quiet); font: 11px/1.8 var(--mono);
    }
    .row > code { min-width: 0; }
    .row.added, .row.removed { background: color-mix(in srgb, var(--tone) 10%, transparent); }
    .row.added::before, .row.removed::before { position: absolute; left: 11px; color: var(--tone); content: "+"; }
    .row.removed::before { content: "\\2212"; }
    .row:focus { outline: 2px solid var(--accent); outline-offset: -2px; }
    .row .note { color: var(--tone); font-size: 12px; align-self: center; }
    .row button { border: 0; padding: 0; background: none; color: var(--accent); font-size: 12px; }

    figure { margin: 16px 0 20px; }
    figcaption { display: flex; justify-content: space-between; font-size: 12px; color: var(--quiet); }
    svg { display: block; border-bottom: 1px solid var(--line); }
    #chart svg { width: 100%; height: 96px; }
    td svg { width: 150px; height: 20px; }
    rect { fill: var(--tone); }
    #toast:not(:empty) {
      position: fixed; bottom: 20px; left: 50%; translate: -50%; padding: 7px 16px; border-radius: 8px;
      background: var(--text); color: var(--page);
    }
    @media (max-width: 1150px) { .keys { display: none; } }
    @media (max-width: 760px) {
      #exchanges { grid-template: 32% minmax(0, 1fr) / minmax(0, 1fr); }
      #list { border-right: 0; border-bottom: 1px solid var(--line); }
      #detail, #totals { padding: 14px; }
      .title { flex-wrap: wrap; }
    }
    """
}
