"""A Swift app with plain Codable models toggles every task of a FastAPI backend that has defects, in repair."""

import json
import subprocess
import urllib.request
from pathlib import Path

from Benchmarks.harness import free_port
from IntegrationTests.harness import APPS, Rig, require


def rows(url: str, **changes: object) -> list[str]:
    with urllib.request.urlopen(f"{url}/tasks") as answer:
        return [json.dumps({**row, **changes}, sort_keys=True) for row in json.load(answer)]


def harmed_rows(rig: Rig, app: Path, write_back: str) -> list[tuple[str, str]]:
    """Each row in which more than `done` has changed: as it should be, and as it is."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    settings = {"upstream": url, "openapi": f"{url}/openapi.json", "mode": "repair", "dates": {"format": "seconds"}}
    with rig.running(port, "uvicorn", "--app-dir", str(APPS), "tasks_app:app", "--port", str(port)):
        expected = rows(url, done=True)
        with rig.winnow({**settings, "writeBack": write_back}) as proxy:
            subprocess.run([app, proxy], check=True)
        return [(before, after) for before, after in zip(expected, rows(url), strict=True) if before != after]


def main(rig: Rig) -> None:
    app = rig.folder / "app"
    subprocess.run(["swiftc", APPS / "ToggleTasks.swift", "-o", app], check=True)
    harmed = harmed_rows(rig, app, "off")
    require(len(harmed) == 10, f"without write-back, each row that has a defect is harmed: {len(harmed)} of them")
    harmed = harmed_rows(rig, app, "auto")
    for before, after in harmed:
        print(f"- {before}\n+ {after}")
    require(not harmed, "with it, every task is done and nothing else has changed")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
