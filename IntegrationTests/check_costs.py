"""Measures what findings and kept reports cost: a 500 MB HAR file, 30 reloads, and clean traffic under load.

    python3 -m IntegrationTests .build/release/winnow costs -- [har] [reloads] [load]

Needs Linux and 600 MB of temporary space.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from Benchmarks import bodies, harness
from Benchmarks.harness import cpu_seconds, free_port, get, megabytes, running
from IntegrationTests.harness import EVERY_CORE, require

SCHEMA = str(harness.HERE / "books.schema.json")


def har(binary: str, folder: Path) -> None:
    books = json.loads(bodies.listing(bodies.book, 20_000))
    books[0]["title"] = None
    response = {"status": 200, "content": {"mimeType": "application/json", "text": json.dumps(books)}}
    entry = json.dumps({"request": {"method": "GET", "url": "https://api.example/books"}, "response": response})
    seconds = []
    for size in (125, 500):
        with (folder / "large.har").open("w") as file:
            file.write('{"log": {"entries": [' + entry)
            file.writelines("," + entry for _ in range((size << 20) // len(entry)))
            file.write("]}}")
        command = [binary, "check", "--schema", SCHEMA, f"{folder}/large.har"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            _, status, usage = os.wait4(process.pid, 0)
            assert process.stderr
            progress = process.stderr.read()
        seconds.append(usage.ru_utime + usage.ru_stime)
        print(f"{size} MB: {seconds[-1]:.1f} s of CPU, {usage.ru_maxrss >> 10} MB at the peak")
        require(os.waitstatus_to_exitcode(status) == 1 and b"%" in progress, "it shows progress and finds the fault")
        require(usage.ru_maxrss < 1 << 20, "it stays under 1 GB")
    require(seconds[1] < 5 * seconds[0], "four times the size takes about four times as long")


def reloads(binary: str, folder: Path) -> None:
    def operation(number: int) -> object:
        members = {f"member{number}_{index}": {"type": "string", "maxLength": 99} for index in range(20)}
        schema = {"type": "object", "required": ["id"], "properties": members}
        return {"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}}

    document = {"openapi": "3.0.3", "paths": {f"/things{number}": operation(number) for number in range(400)}}
    (folder / "api.json").write_text(json.dumps(document))
    (folder / "things0").write_text('{"password": "hunter2"}')
    origin, port, admin = free_port(), free_port(), free_port()
    serve = [binary, "serve", "--upstream", f"http://127.0.0.1:{origin}", "--openapi", f"{folder}/api.json"]
    serve += ["--listen", f"127.0.0.1:{port}", "--admin", f"127.0.0.1:{admin}"]
    with running(harness.origin(folder, origin), EVERY_CORE, origin), running(serve, EVERY_CORE, admin) as proxy:
        ids, sizes = [], []
        for _ in range(31):
            ids.append(json.loads(get(f"http://127.0.0.1:{port}/things0")[1])["id"])
            sizes.append(megabytes(proxy, "VmRSS"))
            proxy.send_signal(signal.SIGHUP)
            time.sleep(1)
        print(f"{sizes[0]:.0f} MB at the start, {sizes[1]:.0f} MB after one reload, {sizes[30]:.0f} MB after 30")
        require(sizes[30] - sizes[0] < 32, "30 reloads add less than 32 MB")
        require(
            get(f"http://127.0.0.1:{admin}/reports/{ids[0]}/before")[0] == b'{"password": "********"}', "still opens"
        )


def load(binary: str, folder: Path) -> None:
    origin = free_port()
    with running(harness.origin(folder, origin), "1", origin):
        for size in (1_000, 50_000, 1_000_000):
            (folder / str(size)).write_bytes(bodies.listing(bodies.book, size))
            port, shares = free_port(), []
            serve = harness.winnow(binary, port, f"http://127.0.0.1:{origin}", "--schema", SCHEMA)
            with running(serve, "0", port) as proxy:
                for _ in range(4):
                    before = collecting_seconds(proxy), cpu_seconds(proxy)
                    harness.wrk(f"http://127.0.0.1:{port}/{size}", 3, 16)
                    shares.append((collecting_seconds(proxy) - before[0]) / (cpu_seconds(proxy) - before[1]))
            share = statistics.median(shares)
            require(0 < share < 0.05, f"surveys take {share:.1%} of the proxy's CPU for clean bodies of {size} bytes")


def collecting_seconds(proxy: harness.Process) -> float:
    """All but the busiest thread. That is the one worker, which filters bodies of these sizes itself."""
    threads = Path(f"/proc/{proxy.pid}/task").iterdir()
    return sum(sorted(int((thread / "schedstat").read_text().split()[0]) for thread in threads)[:-1]) / 1e9


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (har, reloads, load)}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            os.chmod(temporary, 0o755)
            parts[name](str(Path(sys.argv[1]).resolve()), Path(temporary))
