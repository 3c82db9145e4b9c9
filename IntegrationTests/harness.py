"""What a check needs: a folder, servers that end with it, and winnow in front of them."""

import collections
import contextlib
import difflib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from Benchmarks.harness import free_port

APPS = Path(__file__).parent / "apps"
EVERY_CORE = ",".join(map(str, os.sched_getaffinity(0)))

# Takes a base URL, does its work there, and returns all that it saw, in a form that is the same each time.
Client = Callable[[str], object]

# Where a real client does break its server's document, by path prefix, place and rule. Any other request issue is false.
TRUE_REQUEST_ISSUES = [
    # Jupyter's document lists no type "notebook", and says that a notebook's content is a string.
    ("/api/contents/", "/query/type", "enum"),
    ("/api/contents/", "/body/content", "type"),
    # JupyterLab sends its sessions' JSON as text/plain.
    ("/api/sessions", "/header/Content-Type", "content"),
    # Prefect's client sends null for an unnamed run, where the server's model has a string.
    ("/api/flow_runs/", "/body/name", "type"),
]


def require(condition: bool, what: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def wait_until(what: str, condition: Callable[[], object], seconds: int = 180) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    raise SystemExit(f"FAILED: timed out until {what}")


class Rig(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.binary = sys.argv[1]
        self.false_request_issues = 0
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        os.environ["HOME"] = str(self.folder)

    @contextlib.contextmanager
    def running(self, port: int, *command: str) -> Iterator[Path]:
        """Runs a server in the folder, and yields the file of its output once it accepts on the port."""
        output = self.folder / f"{port}.log"
        with output.open("w") as file:
            process = subprocess.Popen(command, cwd=self.folder, stdout=file, stderr=file)

        def accepts() -> bool:
            if process.poll() is not None:
                raise SystemExit(f"FAILED: {command[0]} exited:\n{output.read_text()[-2000:]}")
            socket.create_connection(("127.0.0.1", port)).close()
            return True

        try:
            wait_until(f"{command[0]} listens", accepts)
            yield output
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()
            process.wait()

    def start(self, port: int, *command: str) -> None:
        self.enter_context(self.running(port, *command))

    def certificate(self) -> tuple[str, str]:
        """A self-signed certificate for 127.0.0.1, and its key."""
        certificate, key = str(self.folder / "cert.pem"), str(self.folder / "key.pem")
        names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-out", certificate, "-keyout", key]
        subprocess.run([*command, *names], check=True, capture_output=True)
        return certificate, key

    @contextlib.contextmanager
    def winnow(self, settings: Mapping[str, object]) -> Iterator[str]:
        """Yields the proxy's URL, and afterwards prints what its log says."""
        port = free_port()
        (self.folder / "winnow.json").write_text(json.dumps({"log": "json", "admin": "127.0.0.1:0", **settings}))
        serve = [self.binary, "serve", "--config", "winnow.json", "--listen", f"127.0.0.1:{port}"]
        try:
            with self.running(port, *serve):
                yield f"http://127.0.0.1:{port}"
        finally:
            self.summarize(self.folder / f"{port}.log")

    def summarize(self, output: Path) -> None:
        entries = [json.loads(line) for line in output.read_text().splitlines() if line.startswith("{")]
        print("   ", dict(collections.Counter(entry.get("reason", entry["outcome"]) for entry in entries)))
        self.false_request_issues = sum(
            not any(
                entry["path"].startswith(prefix) and (issue["path"], issue["rule"]) == (place, rule)
                for prefix, place, rule in TRUE_REQUEST_ISSUES
            )
            for entry in entries
            for issue in entry.get("request", [])
        )
        notes = {
            f"{entry['method']} {entry['path']}: {entry.get('failure') or entry.get('request')}"
            for entry in entries
            if "failure" in entry or "requestIssues" in entry
        }
        changes = {
            f"{entry.get('contract', entry['path'])}: {issue['action']} {issue['path']} {issue['rule']}"
            for entry in entries
            for issue in entry.get("issues", [])
            if issue["action"] not in ("kept", "warned")
        }
        for note in sorted(notes | changes):
            print("   ", note)

    def compare(self, client: Client, url: str, document: str | None = None, **upstream: object) -> None:
        """Requires that the client sees the same through winnow as directly, without the document and with it."""
        expected = json.dumps(client(url), indent=1)
        for name, contract in [("without", {}), *([("with", {"openapi": document})] if document else [])]:
            with self.winnow({"upstream": {"url": url, **upstream}, **contract}) as proxy:
                seen = json.dumps(client(proxy), indent=1)
            for line in difflib.unified_diff(expected.splitlines(), seen.splitlines(), "direct", "winnow", lineterm=""):
                print(line[:300])
            require(seen == expected, f"the client behaves as it does directly, {name} a document")
        require(self.false_request_issues == 0, "its requests raise no false issue")


class ShelfApp:
    """A Codable app, built with the probe that the binary prints."""

    def __init__(self, rig: Rig) -> None:
        self.path, self.models, probe = (str(rig.folder / name) for name in ("shelf", "app.json", "WinnowProbe.swift"))
        Path(probe).write_bytes(subprocess.check_output([rig.binary, "probe"]))
        subprocess.run(["swiftc", "-warnings-as-errors", "-o", self.path, APPS / "ShelfApp.swift", probe], check=True)
        subprocess.run([self.path, self.models], check=True)

    def screen(self, url: str) -> list[str]:
        return subprocess.check_output([self.path, url], text=True, timeout=60).splitlines()
