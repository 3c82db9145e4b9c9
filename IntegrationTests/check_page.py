"""Drives the admin port's live page in headless Chromium.

    python3 -m IntegrationTests BINARY page -- [SCREENSHOT_FOLDER]
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import Page, expect, sync_playwright

from IntegrationTests.apps.browser import launch

CHECKOUT = Path(__file__).resolve().parents[1]
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script> | `code`"
HOSTILE_BOOKS = [
    {"id": "a", "title": f"Invoice\u202efdp.exe {MARKUP}", "totalCopies": 1, "availableCopies": 1, "rating": MARKUP},
    {"id": "b", "title": "", "totalCopies": 9007199254740993, "availableCopies": 1, "apiToken": "hunter2"},
    {"id": "c", "title": "Z" + "\u0301\u0316" * 40, "totalCopies": 1, "availableCopies": 1, f"{MARKUP}\u202e": 1},
]


ATTACK = f"{MARKUP} '\"$(touch hacked)`touch hacked`\\'; touch hacked #"
TASKS = [
    {
        "id": 1,
        "title": "Water the plants",
        "status": "open",
        "due": "2026-03-01T09:00:00",
        "assignee": None,
        "tags": [],
    },
    {
        "id": 2,
        "title": "Return the drill",
        "status": "snoozed",
        "due": "2026-03-02T18:30:00",
        "estimate": "45",
        "tags": [],
    },
    {"id": 3, "title": "Book the dentist", "status": "done", "assignee": "ada", "estimate": 10, "tags": ["health"]},
]
TASK = {
    "type": "object",
    "required": ["id", "title"],
    "properties": {
        "id": {"type": "integer"},
        "title": {"type": "string"},
        "status": {"enum": ["open", "done"]},
        "due": {"type": "string", "format": "date-time"},
        "assignee": {"type": "string"},
        "estimate": {"type": "integer"},
    },
}


def answering(status: str, schema: object) -> object:
    return {"responses": {status: {"content": {"application/json": {"schema": schema}}}}}


ONE_TASK = {"$ref": "#/components/schemas/Task"}
DOCUMENT = {
    "openapi": "3.0.3",
    "paths": {
        "/tasks": {"get": answering("200", {"type": "array", "items": ONE_TASK}), "post": answering("201", ONE_TASK)},
        "/tasks/{id}": {"get": answering("200", ONE_TASK), "delete": {"responses": {"204": {}}}},
    },
    "components": {"schemas": {"Task": TASK}},
}
ANSWERS: dict[str, tuple[int, object]] = {
    "GET /books": (200, HOSTILE_BOOKS),
    "GET /tasks": (200, TASKS),
    "GET /tasks/3": (200, TASKS[2]),
    "GET /tasks/9": (410, {"detail": "gone"}),
    "GET /flags/12": (200, {"on": True}),
    "GET /tasks/6": (200, {"id": 6, "title": "a", "status": MARKUP, MARKUP: 1}),
    "GET /<b>flags": (200, {}),
    "POST /tasks": (201, {"id": 4, "title": "Buy stamps", "status": "snoozed", "assignee": None}),
}


class Upstream(BaseHTTPRequestHandler):
    received: ClassVar[list[object]] = []

    def reply(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.received.append([self.path, self.headers["X-Note"], sent and json.loads(sent)])
        status, body = ANSWERS.get(f"{self.command} {self.path.split('?')[0]}", (200, None))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Set-Cookie", "session=hunter2; HttpOnly")
        if self.headers["X-Note"]:
            self.send_header("X-Echo", MARKUP)
        self.end_headers()
        self.wfile.write(b"<p>Sign in</p>" if body is None else json.dumps(body).encode())

    do_GET = do_POST = reply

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


def request(url: str, headers: dict[str, str] | None = None, body: object = None) -> None:
    data = None if body is None else json.dumps(body).encode()
    sent = {"Accept": "application/json", "User-Agent": "Chores/2.4", **(headers or {})}
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.urlopen(urllib.request.Request(url, data, sent)).read()


def copied(page: Page, key: str = "c") -> str:
    expect(page.locator("#toast")).to_be_empty()
    page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text("Copied")
    return str(page.evaluate("navigator.clipboard.readText()"))


def assert_harmless(page: Page) -> None:
    assert page.locator("main img, main script").count() == 0
    assert "hunter2" not in page.content() and "\u202e" not in page.locator("body").inner_text()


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
    expect(page.locator("#findings tbody tr").first).to_be_visible()
    page.screenshot(path=shots / "demo-findings.png")
    assert "`GET /books`" in copied(page)


def check_drift(page: Page, proxy: str, admin: str, shots: Path) -> None:
    login = {"Authorization": "Bearer hunter2", "Content-Type": "application/json"}
    for path in ["/tasks/3", "/flags/12", "/tasks/9", "/tasks?list=home&api_key=hunter2"]:
        request(proxy + path, login)
    request(proxy + "/tasks?notify=true", login, {"title": "Buy stamps", "status": "snoozed", "pin": "hunter2"})
    page.goto(admin)
    expect(page.locator("#detail")).to_contain_text("Bearer ********")
    expect(page.locator(".difference")).to_contain_text(["snoozed", '"pin": "********"'])
    page.screenshot(path=shots / "request.png")
    page.locator("#list").press("End")
    expect(page.locator(".difference")).to_contain_text("Book the dentist")

    page.get_by_role("button", name="Findings").click()
    expect(page.locator("#findings tr", has_text="Task.due")).to_contain_text("2 of 2")
    page.screenshot(path=shots / "findings.png")
    page.locator("#findings tr", has_text="Task.due").get_by_role("button").click()
    expect(page.locator("#detail h2")).to_have_text("GET /tasks")
    expect(page.locator(".note.kept").first).to_be_visible()
    page.screenshot(path=shots / "tasks.png")

    page.keyboard.press("d")
    for text in ["GET /flags/{id}", "410", "Task.tags", "snoozed", "DELETE /tasks/{id}"]:
        expect(page.locator("#drift")).to_contain_text(text)
    page.screenshot(path=shots / "drift.png")
    assert "enum: [open, done, snoozed]" in copied(page)
    assert_harmless(page)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save as HAR").click()
    archive = Path(download.value.path()).read_text()
    assert len(json.loads(archive)["log"]["entries"]) == 5 and "hunter2" not in archive
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#drift")).not_to_contain_text("Task.tags")
    page.keyboard.press("d")
    expect(page.locator("#list")).to_have_text("No requests yet.")


def check_hostile_request(page: Page, proxy: str, shots: Path) -> None:
    request(proxy + "/tasks/6")
    request(proxy + "/<b>flags")
    query = urllib.parse.urlencode({MARKUP: MARKUP}) + "&a='$(id)'[1-2]"
    headers = {"X-Note": f"{ATTACK}\t\xc3\xa9", "Content-Type": "application/json"}
    request(f"{proxy}/tasks?{query}", headers, {ATTACK: f"@{ATTACK}\n\x1b[201~\x03\u202e"})
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(3)
    page.get_by_role("listbox").get_by_role("option").first.click()
    expect(page.locator(".pairs")).to_contain_text([MARKUP, ATTACK, MARKUP])
    expect(page.locator(".difference").last).to_contain_text("touch hacked")
    assert_harmless(page)
    page.screenshot(path=shots / "hostile-request.png")

    command, original = copied(page, "u"), Upstream.received[-1]
    assert re.fullmatch(r"[ -~\n]*", command)
    for shell in filter(shutil.which, ["sh", "bash", "zsh", "fish"]):
        Upstream.received.clear()
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([shell, "-c", command], cwd=folder, check=True, capture_output=True)
            assert Upstream.received == [original] and not os.listdir(folder), shell
        print(f"The copied curl command repeats the request in {shell}")
    request(proxy + "/tasks/6")
    for key, view in [("t", "#findings"), ("d", "#drift")]:
        page.keyboard.press(key)
        expect(page.locator(view)).to_contain_text(MARKUP)
        assert_harmless(page)


def check_hostile_data(page: Page, proxy: str, admin: str, shots: Path) -> None:
    request(proxy + "/books/%3Cb%3E")
    request(proxy + "/books")
    page.goto(admin)
    difference = page.locator(".difference")
    for text in ["RIGHT-TO-LEFT OVERRIDE", MARKUP, "9007199254740993", "76 MORE MARKS"]:
        expect(difference).to_contain_text(text)
    assert_harmless(page)
    assert not re.search("\u202e|hunter2", copied(page))
    page.screenshot(path=shots / "hostile.png")

    page.set_viewport_size({"width": 420, "height": 800})
    page.keyboard.press("j")
    expect(page.locator("#detail")).to_contain_text("cannot be masked")
    page.screenshot(path=shots / "narrow.png")


def main(binary: str, shots: Path) -> None:
    upstream = HTTPServer(("127.0.0.1", 0), Upstream)
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    serve = ["serve", "--upstream", f"http://127.0.0.1:{upstream.server_port}", "--config"]
    (shots / "api.json").write_text(json.dumps(DOCUMENT))
    (shots / "winnow.yaml").write_text("{openapi: api.json, capture: all}")
    errors: list[str] = []
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(
            viewport={"width": 1360, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text) if "Policy" in message.text else None)
        with running(binary, "demo") as addresses:
            check_demo(page, *addresses, shots)
        expect(page.locator("#connection")).to_have_text("Disconnected")
        with running(binary, *serve, f"{shots}/winnow.yaml") as addresses:
            check_drift(page, *addresses, shots)
            check_hostile_request(page, addresses[0], shots)
        with running(binary, *serve, "config/winnow.yaml") as addresses:
            check_hostile_data(page, *addresses, shots)
    assert not errors, errors
    print(f"The page works. Screenshots are in {shots}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2] if len(sys.argv) > 2 else tempfile.mkdtemp()))
