"""A Codable app builds its screen against --mock, and the live page walks it through each variation, in Chromium.

    python3 -m IntegrationTests BINARY screens -- [SCREENSHOT]
"""

import sys
import time

from playwright.sync_api import expect, sync_playwright

from Benchmarks.harness import free_port
from IntegrationTests.apps.browser import launch
from IntegrationTests.harness import Rig, ShelfApp, require

BROKEN = ["Something went wrong"]


def main(rig: Rig) -> None:
    app, admin = ShelfApp(rig), f"127.0.0.1:{free_port()}"
    with rig.winnow({"models": app.models, "mock": True, "admin": admin}) as proxy, sync_playwright() as playwright:
        plain = app.screen(proxy)
        require(len(set(plain)) == 3 and all("a cover" in row for row in plain), f"the mock gives {plain}")
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"http://{admin}/")
        page.locator(".exchange").first.click()

        def screen_in(choice: str) -> list[str]:
            page.get_by_role("button", name=choice, exact=True).click()
            expect(page.locator("#banner")).to_contain_text(f"GET /records is set to {choice}")
            screen = app.screen(proxy)
            if choice == "long" and sys.argv[2:]:
                page.screenshot(path=sys.argv[2])
            page.get_by_role("button", name="Take back").click()
            expect(page.locator("#banner")).to_be_empty()
            return screen

        require(screen_in("empty") == [], "empty")
        require(len(screen_in("many")) == 100, "many")
        for choice in ("nulls", "minimal"):
            require(screen_in(choice) == [row.replace("a cover", "no cover") for row in plain], choice)
        require(all(len(row) > 300 for row in screen_in("long")), "long")
        require(all("你好" in row for row in screen_in("scripts")), "scripts")
        require(screen_in("unknown") == BROKEN, "unknown finds the enum without a catch-all")
        require(screen_in("503") == BROKEN, "a status")
        started = time.monotonic()
        require(screen_in("1 s") == plain and time.monotonic() - started > 1, "a delay")
        require(app.screen(proxy) == plain, "all is taken back")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
