import Foundation

/// The live page: one document with nothing to fetch but its data.
///
/// Its parts are string literals because resource bundles do not survive installing the binary, and `embedInCode` is
/// slow to compile.
struct Page {
  private let nonce = UUID().uuidString

  /// Trusted Types make the browser refuse any attempt to turn a string into markup.
  var policy: String {
    "default-src 'none'; script-src 'nonce-\(nonce)'; style-src 'nonce-\(nonce)'; connect-src 'self'; img-src data:; "
      + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
  }

  var body: [UInt8] {
    let script = [Self.textScript, Self.differenceScript, Self.detailScript, Self.totalsScript, Self.listScript]
    let document = """
      <!doctype html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>winnow</title>
      <link rel="icon" href="data:,">
      <style nonce="\(nonce)">\(Self.style)</style>
      </head>
      <body>
      \(Self.markup)
      <script type="module" nonce="\(nonce)">\(script.joined(separator: "\n"))</script>
      </body>
      </html>
      """
    return Array(document.utf8)
  }

  private static let markup = """
    <header>
      <h1>winnow</h1>
      <nav aria-label="View">
        <button id="show-exchanges" aria-pressed="true">Exchanges</button>
        <button id="show-totals" aria-pressed="false">Totals</button>
      </nav>
      <span id="upstream" class="quiet"></span>
      <span id="connection" role="status"></span>
      <button id="pause" aria-pressed="false">Pause</button>
      <button id="theme">Theme</button>
    </header>
    <div id="filters">
      <div id="outcomes" role="group" aria-label="Outcome"></div>
      <select id="route" aria-label="Route"></select>
      <input id="search" type="search" placeholder="Path or report id" aria-label="Path or report id">
      <span class="quiet keys"><kbd>j</kbd> <kbd>k</kbd> move <kbd>/</kbd> search <kbd>t</kbd> totals
        <kbd>c</kbd> copy <kbd>p</kbd> pause</span>
    </div>
    <main id="exchanges">
      <div id="list" role="listbox" aria-label="Recent exchanges" tabindex="0"></div>
      <section id="detail" aria-label="Selected exchange" tabindex="0"></section>
    </main>
    <main id="totals" hidden>
      <div class="title">
        <h2 id="totals-title"></h2>
        <button id="copy-totals" class="copy">Copy as Markdown</button>
      </div>
      <figure id="chart"></figure>
      <div id="totals-table"></div>
    </main>
    <div id="toast" role="status"></div>
    """
}
