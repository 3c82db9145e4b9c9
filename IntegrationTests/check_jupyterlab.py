"""JupyterLab's own page in Chromium: opens a notebook with a traceback and backspaces, runs a cell and saves."""

import json
from pathlib import Path

import jupyter_server
from playwright.sync_api import Browser, expect, sync_playwright

from Benchmarks.harness import free_port
from IntegrationTests.apps.browser import launch
from IntegrationTests.harness import Rig, require, wait_until

TRACEBACK = ["\x1b[0;31m-----\x1b[0m", "\x1b[0;31mZeroDivisionError\x1b[0m: division by zero"]
ERROR = {"output_type": "error", "ename": "ZeroDivisionError", "evalue": "division by zero", "traceback": TRACEBACK}
# The filter takes the backspaces out of what the page gets, and saving must not lose them.
PROGRESS = {"output_type": "stream", "name": "stdout", "text": ["10%\b\b\b50%\b\b\b99%\n", "fitted\a\n"]}
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 5,
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    "cells": [
        {"id": "a", "cell_type": "code", "metadata": {}, "source": "6 * 7", "execution_count": None, "outputs": []},
        {"id": "b", "cell_type": "code", "metadata": {}, "source": "1 / 0", "execution_count": 1, "outputs": [ERROR]},
        {"id": "c", "cell_type": "code", "metadata": {}, "source": "fit()", "execution_count": 2, "outputs": [PROGRESS]},
        {"id": "d", "cell_type": "markdown", "metadata": {}, "source": "b\bbold"},
    ],
}


def use(url: str, browser: Browser, folder: Path) -> object:
    # A name of its own gives each run a new kernel and a new layout.
    name = url.rsplit(":", 1)[1]
    file = folder / f"{name}.ipynb"
    file.write_text(json.dumps(NOTEBOOK))
    with browser.new_page() as page:
        page.goto(f"{url}/lab/workspaces/{name}/tree/{file.name}?token=check")
        expect(page.locator(".jp-OutputArea-output .ansi-red-fg").last).to_have_text("ZeroDivisionError")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputArea-output").first).to_have_text("42")
        page.keyboard.press("Control+s")
        wait_until("the notebook is saved", lambda: '"42"' in file.read_text(), seconds=60)
        expect(page.locator(".jp-Dialog")).to_have_count(0)
    cells = json.loads(file.read_text())["cells"]
    require([cells[2]["outputs"], cells[3]["source"]] == [[PROGRESS], ["b\bbold"]], "the backspaces are saved")
    return cells


def main(rig: Rig) -> None:
    port = free_port()
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    flags = ["--allow-root", "--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=check"]
    rig.start(port, "jupyter", "lab", *flags, *offline)
    document = Path(jupyter_server.__file__).parent / "services/api/api.yaml"
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, launch(playwright) as browser:
        rig.compare(lambda url: use(url, browser, rig.folder), f"http://127.0.0.1:{port}", str(document))


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
