"""Headless Chromium for the on-demand checks."""

import shutil

from playwright.sync_api import Browser, Playwright


def launch(playwright: Playwright) -> Browser:
    """The system's Chromium, which can reach nothing but loopback."""
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])
