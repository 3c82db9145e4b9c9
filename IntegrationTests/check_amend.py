"""Measures how well `winnow drift --amend` makes real servers' documents true of their recorded traffic.

    python3 -m IntegrationTests .build/release/winnow amend -- FOLDER...

Each folder has an openapi.* and an exchanges.jsonl, whose lines hold method, path, status, content_type and body. The
recordings are served on loopback and read through a proxy in repair mode. Damage is one seeded change to one value of
a response; it counts as caught if the report has a fault that the undamaged response did not.
"""

import contextlib
import http.client
import http.server
import json
import random
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from Benchmarks.harness import free_port, running
from IntegrationTests.harness import EVERY_CORE

DAMAGES_PER_RESPONSE = 6
CHANGES: list[object] = ["remove", None, "nonsense", [[]], {"a": {}}, 7.5]


@dataclass(frozen=True)
class Recording:
    method: str
    path: str
    status: int
    content_type: str
    body: str

    def entry(self) -> object:
        content = {"mimeType": self.content_type, "text": self.body}
        request = {"method": self.method, "url": f"http://api.example{self.path}"}
        return {"request": request, "response": {"status": self.status, "content": content}}


class Upstream(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    answer: Recording

    def reply(self) -> None:
        body = self.answer.body.encode()
        self.send_response(self.answer.status)
        self.send_header("Content-Type", self.answer.content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = reply

    def log_message(self, format: str, *args: object) -> None:
        pass


class Proxy:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(self, recording: Recording) -> tuple[bool, int]:
        """Whether the response came through untouched, and how many faults it has."""
        Upstream.answer = recording
        self.connection.request(recording.method, recording.path)
        response = self.connection.getresponse()
        is_untouched = (response.read(), response.status) == (recording.body.encode(), recording.status)
        groups = json.loads(response.headers["X-Validation-Report"]).get("issues", [])
        return is_untouched, sum(group["count"] for group in groups if group["action"] not in ("warned", "sanitized"))

    def catches(self, recording: Recording, damaged: Recording) -> bool:
        return self.send(damaged)[1] > self.send(recording)[1]


@contextlib.contextmanager
def repairing(binary: str, document: Path, seen: list[Recording], upstream: int) -> Iterator[Proxy]:
    """A proxy whose document is amended for the traffic seen."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        (folder / "seen.har").write_text(json.dumps({"log": {"creator": {}, "entries": [r.entry() for r in seen]}}))
        drift = [binary, "drift", "--amend", "--openapi", str(document), f"{folder}/seen.har"]
        (folder / "amend.yaml").write_bytes(subprocess.run(drift, check=True, capture_output=True).stdout)
        settings = {"openapi": str(document), "amend": "amend.yaml", "mode": "repair", "admin": "off", "log": "off"}
        (folder / "winnow.json").write_text(json.dumps({**settings, "upstream": f"http://127.0.0.1:{upstream}"}))
        serve = [binary, "serve", "--config", f"{folder}/winnow.json", "--listen", f"127.0.0.1:{port}"]
        with running(serve, EVERY_CORE, port):
            yield Proxy(port)


def places(value: object) -> Iterator[tuple[object, str | int]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for key, child in children:
        yield value, key
        yield from places(child)


def damage(recording: Recording, chance: random.Random) -> Recording | None:
    """Removes a value, nulls it, or gives it another type or nonsense for its text."""
    body = json.loads(recording.body)
    if not (found := list(places(body))):
        return None
    holder, key = chance.choice(found)
    assert isinstance(holder, dict | list)
    change = chance.choice(CHANGES)
    if change == "remove":
        del holder[key]  # type: ignore[arg-type]
    else:
        holder[key] = change  # type: ignore[index]
    return replace(recording, body=json.dumps(body))


def json_recordings(folder: Path) -> list[Recording]:
    recordings = []
    for line in map(json.loads, (folder / "exchanges.jsonl").read_text().splitlines()):
        with contextlib.suppress(ValueError):
            json.loads(line["body"])
            if "json" in (line["content_type"] or "") and line["method"] not in ("HEAD", "OPTIONS"):
                recordings.append(Recording(**{key: line[key] for key in Recording.__annotations__}))
    return recordings


def measure(binary: str, folder: Path, upstream: int) -> bool:
    document, recordings, chance = next(folder.glob("openapi.*")), json_recordings(folder), random.Random(1)
    pairs = [(r, d) for r in recordings for _ in range(DAMAGES_PER_RESPONSE) if (d := damage(r, chance))]
    chance.shuffle(recordings)
    with repairing(binary, document, [], upstream) as proxy:
        before = sum(proxy.send(r)[0] for r in recordings)
        caught = [pair for pair in pairs if proxy.catches(*pair)]
    with repairing(binary, document, recordings, upstream) as proxy:
        touched = [r for r in recordings if not proxy.send(r)[0]]
        still_caught = sum(proxy.catches(*pair) for pair in caught)
    seen, unseen = recordings[::2], recordings[1::2]
    with repairing(binary, document, seen, upstream) as proxy:
        unseen_untouched = sum(proxy.send(r)[0] for r in unseen)
    total = len(recordings)
    print(
        f"{folder.name}: untouched {1 - len(touched) / total:.1%} of {total}"
        f" (before {before / total:.1%}; unseen half {unseen_untouched / len(unseen):.1%}),"
        f" damage still caught {still_caught / len(caught):.1%} of {len(caught)}"
    )
    for recording in touched[:10]:
        print("  touched:", recording.method, recording.path, recording.status)
    return len(touched) <= 0.01 * total and still_caught >= 0.95 * len(caught)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    folders = [Path(name).resolve() for name in sys.argv[2:] if Path(name).is_dir()]
    results = [measure(str(Path(sys.argv[1]).resolve()), folder, server.server_port) for folder in folders]
    sys.exit(not all(results))
