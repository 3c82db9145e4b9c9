"""Prefect's client against its server: flows that succeed and fail, with their tasks, logs, events and variables."""

import json
import os
import subprocess
import sys

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig

FLOWS = r"""
import json
from prefect import flow, get_client, task
from prefect.artifacts import create_table_artifact
from prefect.variables import Variable

@task(retries=1)
def divide(number):
    print(f"\x1b[32mdividing by {number}\x1b[0m")
    return 6 / number

@flow(log_prints=True)
def report(number: int, note: str | None = None):
    create_table_artifact([{"number": number, "note": note}], key="numbers")
    return divide(number)

Variable.set("limits", {"most": 3, "names": ["Zoë", ""], "none": None}, overwrite=True)
states = [report(number, return_state=True) for number in (2, 0)]
with get_client(sync_client=True) as client:
    runs = [client.read_flow_run(state.state_details.flow_run_id) for state in states]
seen = [[run.state_name, run.state.message, run.parameters, run.run_count] for run in runs]
print(json.dumps([seen, Variable.get("limits"), Variable.unset("limits"), Variable.get("limits")]))
"""


def use(url: str) -> object:
    environment = {**os.environ, "PREFECT_API_URL": f"{url}/api"}
    done = subprocess.run(
        [sys.executable, "-c", FLOWS], env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    if done.returncode:
        raise SystemExit(f"FAILED: {done.stderr[-3000:]}")
    # Its workers for logs and events only complain when they cannot get through.
    return [json.loads(done.stdout.splitlines()[-1]), "Service '" in done.stderr, "Unable to connect" in done.stderr]


def main(rig: Rig) -> None:
    port = free_port()
    os.environ.update(PREFECT_SERVER_ANALYTICS_ENABLED="false", DO_NOT_TRACK="1", PREFECT_UI_ENABLED="false")
    rig.start(port, "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-services")
    url = f"http://127.0.0.1:{port}"
    rig.compare(use, url, f"{url}/api/openapi.json")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
