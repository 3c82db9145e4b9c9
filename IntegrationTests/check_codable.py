"""A Swift client with plain Codable models against a FastAPI backend that has every defect that winnow mends."""

import json
import subprocess
from pathlib import Path

from Benchmarks.harness import free_port
from IntegrationTests.apps.messy_app import CLEAN, DEFECTS
from IntegrationTests.harness import APPS, Rig, require


def expected_answers() -> dict[str, object]:
    answers: dict[str, object] = {"/ping": "pong"}
    for name, (member, _, meant) in DEFECTS.items():
        # The client's encoder leaves out what is nil.
        answers[f"/tasks/{name}"] = [{key: value for key, value in {**CLEAN, member: meant}.items() if value is not None}]
    return answers


def failures(client: Path, url: str, how: str) -> list[str]:
    """The answers that the client cannot decode, or decodes to other values than were meant."""
    expected = expected_answers()
    output = subprocess.run([client, *(url + path for path in expected)], check=True, capture_output=True, timeout=120)
    lines = zip(expected, output.stdout.decode().splitlines(), strict=True)
    wrong = [f"{path}: {line}" for path, line in lines if json.loads(line) != expected[path]]
    print(f"{how}: {len(expected) - len(wrong)} of {len(expected)} answers decode to what was meant")
    return wrong


def main(rig: Rig) -> None:
    port, client = free_port(), rig.folder / "client"
    subprocess.run(["swiftc", "-warnings-as-errors", "-o", client, APPS / "CodableApp.swift"], check=True)
    rig.start(port, "uvicorn", "--app-dir", str(APPS), "messy_app:app", "--port", str(port))
    url = f"http://127.0.0.1:{port}"
    require(len(failures(client, url, "directly")) > len(DEFECTS) // 2, "the defects trouble the client")
    dates = {"zone": "Europe/Oslo", "epoch": "seconds", "format": "seconds"}
    settings = {"upstream": url, "openapi": f"{url}/openapi.json", "dates": dates}
    with rig.winnow({**settings, "mode": "mend"}) as proxy:
        failures(client, proxy, "in mend")
    with rig.winnow({**settings, "mode": "repair"}) as proxy:
        wrong = failures(client, proxy, "in repair")
    require(not wrong, "\n".join(["the client decodes every answer in repair", *wrong]))


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
