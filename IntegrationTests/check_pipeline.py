"""`winnow run` around pytest and a FastAPI backend: green, red for a planted breach, and red when the backend is down."""

import subprocess

import httpx
from junitparser import Error, Failure, JUnitXml

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require

BACKEND = """
import datetime, pathlib
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel

class Task(BaseModel):
    id: int
    title: str
    created_at: datetime.datetime

app = FastAPI()

@app.get("/tasks/{number}", response_model=Task)
def task(number: int):
    task = {"id": number, "title": "Water the plants", "created_at": "2026-03-01T09:00:00Z"}
    return JSONResponse({**task, "created_at": "<last week> & \\x00"}) if pathlib.Path("breach").exists() else task
"""
# It overlooks the breach and skips when the backend is down, so only winnow can turn these runs red.
SUITE = """
import os, httpx, pytest

@pytest.mark.parametrize("number", [1, 2, "three"])
def test_task(number):
    answer = httpx.get(f"{os.environ['WINNOW_URL']}/tasks/{number}")
    if answer.status_code == 502:
        pytest.skip("the backend is down")
    assert answer.status_code == 422 if number == "three" else answer.json()["id"] == number
"""


def gate(rig: Rig, url: str, *flags: str) -> tuple[int, list[str], int]:
    """The exit status, the names of the JUnit failures, and the number of its errors."""
    run = [rig.binary, "run", "--upstream", url, "--openapi", "api.json", "--junit", "winnow.xml", *flags]
    done = subprocess.run([*run, "--", "pytest", "-q"], cwd=rig.folder, capture_output=True, text=True, check=False)
    print(done.stdout, end="")
    cases = [case for suite in JUnitXml.fromfile(str(rig.folder / "winnow.xml")) for case in suite]
    results = [(case.name, result) for case in cases for result in case.result]
    failures = [name for name, result in results if isinstance(result, Failure)]
    return done.returncode, failures, sum(isinstance(result, Error) for _, result in results)


def main(rig: Rig) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    (rig.folder / "backend.py").write_text(BACKEND)
    (rig.folder / "test_tasks.py").write_text(SUITE)
    with rig.running(port, "uvicorn", "backend:app", "--port", str(port)):
        (rig.folder / "api.json").write_bytes(httpx.get(f"{url}/openapi.json").content)
        require(gate(rig, url) == (0, [], 0), "green for a healthy backend")
        (rig.folder / "breach").touch()
        require(gate(rig, url) == (1, ["Task.created_at [format]"], 0), "red for a planted breach")
        baseline = ["--baseline", "known.txt"]
        require(gate(rig, url, *baseline, "--update-baseline") == gate(rig, url, *baseline) == (0, [], 0), "excused")
    require(gate(rig, url, *baseline) == (1, [], 2), "red when the backend is down")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
