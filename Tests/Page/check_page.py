"""Drives the admin port's live page in headless Chromium.

usage: python3 Tests/Page/check_page.py BINARY [SCREENSHOT_FOLDER]

Needs `chromium` on the PATH and the `playwright` package.
"""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.request
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

CHECKOUT = Path(__file__).resolve().parents[2]
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script> | `code`"
HOSTILE_BOOKS = [
    {"id": "a", "title": f"Invoice\u202efdp.exe {MARKUP}", "totalCopies": 1, "availableCopies": 1, "rating": MARKUP},
    {"id": "b", "title": "", "totalCopies": 9007199254740993, "availableCopies": 1, "apiToken": "hunter2"},
    {"id": "c", "title": "Z" + "\u0301\u0316" * 40, "totalCopies": 1, "availableCopies": 1, f"{MARKUP}\u202e": 1},
]


class HostileUpstream(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(HOSTILE_BOOKS).encode() if self.path == "/books" else b"<p>Sign in</p>")

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def running(*command: str) -> Iterator[tuple[str, str]]:
    """Yields the addresses of the proxy and of its admin port."""
    flags = ["--listen", "127.0.0.1:0", "--log", "off"]
    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True, cwd=CHECKOUT) as process:
        assert process.stderr
        try:
            found = (re.search(r"(?:listening|admin) on (\S+)", line) for line in process.stderr)
            addresses = (match[1] for match in found if match)
            yield next(addresses), next(addresses)
        finally:
            process.terminate()


def request(url: str) -> None:
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.urlopen(url).read()


def copied(page: Page) -> str:
    page.keyboard.press("c")
    expect(page.locator("#toast")).to_have_text("Copied as Markdown")
    return str(page.evaluate("navigator.clipboard.readText()"))


def check_demo(page: Page, proxy: str, admin: str, shots: Path) -> None:
    page.goto(admin)
    expect(page.locator("#list")).to_have_text("No requests yet.")
    first_id = json.loads((CHECKOUT / "config/samples/books.json").read_bytes())[0]["id"]
    for path in [f"/books/{first_id}", "/lookup.php?i=1", "/loans", "/authors", f"/books/{first_id}", "/books"]:
        request(proxy + path)
    rows = page.get_by_role("listbox").get_by_role("option")
    expect(rows).to_have_count(6)
    rows.first.click()
    expect(page.locator("#detail h2")).to_have_text("GET /books")
    expect(page.locator(".row.removed .note.rejected").first).to_be_visible()
    expect(page.locator(".row.added").first).to_have_text('"title": "Moby-Dick"')
    page.screenshot(path=shots / "books.png")

    page.locator("#detail td .link").first.click()
    expect(page.locator(".row:focus .note").first).to_be_visible()
    page.screenshot(path=shots / "difference.png")
    assert copied(page).startswith("### `GET /books`")

    page.emulate_media(color_scheme="dark")
    page.keyboard.press("Escape")
    for key in ["j", "ArrowDown", "j", "j"]:
        page.keyboard.press(key)
    expect(page.locator("#detail h2")).to_have_text("GET /lookup.php")
    page.wait_for_load_state("networkidle")
    page.screenshot(path=shots / "dark.png")
    page.emulate_media(color_scheme="light")

    page.get_by_label("Route").select_option("GET /loans")
    expect(rows).to_have_count(1)
    page.get_by_label("Route").select_option("")
    page.get_by_role("button", name="unchecked").click()
    expect(rows).to_have_text([re.compile("/authors")])

    page.keyboard.press("t")
    expect(page.locator("#totals tbody tr").first).to_contain_text("rejected")
    page.screenshot(path=shots / "totals.png")
    assert "| `GET /books` | `/*/title` |" in copied(page)


def check_hostile_data(page: Page, proxy: str, admin: str, shots: Path) -> None:
    request(proxy + "/books/%3Cb%3E")
    request(proxy + "/books")
    page.goto(admin)
    difference = page.locator(".difference")
    for text in ["RIGHT-TO-LEFT OVERRIDE", MARKUP, "9007199254740993", "76 MORE MARKS"]:
        expect(difference).to_contain_text(text)
    assert page.locator("main img, main script").count() == 0
    for text in [page.locator("body").inner_text(), copied(page)]:
        assert "\u202e" not in text and "hunter2" not in text
    page.screenshot(path=shots / "hostile.png")

    page.set_viewport_size({"width": 420, "height": 800})
    page.keyboard.press("j")
    expect(page.locator("#detail")).to_contain_text("cannot be masked")
    page.screenshot(path=shots / "narrow.png")


def main(binary: str, shots: Path) -> None:
    upstream = HTTPServer(("127.0.0.1", 0), HostileUpstream)
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    serve = ["serve", "--config", "config/winnow.yaml", "--upstream", f"http://127.0.0.1:{upstream.server_port}"]
    errors: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 1360, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text) if "Policy" in message.text else None)
        with running(binary, "demo") as addresses:
            check_demo(page, *addresses, shots)
        expect(page.locator("#connection")).to_have_text("Disconnected")
        with running(binary, *serve) as addresses:
            check_hostile_data(page, *addresses, shots)
    assert not errors, errors
    print(f"The page works. Screenshots are in {shots}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2] if len(sys.argv) > 2 else tempfile.mkdtemp()))
