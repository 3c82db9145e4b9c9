"""Sends bodies that could take a great deal of memory or time through the proxy, and measures what they take.

    python3 -m IntegrationTests .build/release/winnow limits

It needs Linux. The proxy runs under a cap on its memory, and must stay within `limits.buffered`,
but for a megabyte and a half of each worker's own stack and tables.
"""

import concurrent.futures
import contextlib
import gzip
import http.client
import json
import random
import signal
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping
from pathlib import Path

from Benchmarks.harness import Process, free_port, megabytes, origin, running
from IntegrationTests.harness import EVERY_CORE, require

JSON = object
LINK = {"required": ["to"], "properties": {"to": {"x-winnow": {"references": {"in": "/*/id"}}}}}


@contextlib.contextmanager
def proxy(folder: Path, settings: Mapping[str, JSON], limit: int) -> Iterator[tuple[Process, int]]:
    upstream, port = free_port(), free_port()
    addresses = {"upstream": f"http://127.0.0.1:{upstream}", "listen": f"127.0.0.1:{port}", "admin": "127.0.0.1:0"}
    limits = {"limits": {"buffered": f"{limit}MB"}, "log": "off"}
    (folder / "winnow.json").write_text(json.dumps({**addresses, **limits, **settings}))
    # The cap counts the threads' stacks too, of which little is touched.
    cap = ["prlimit", f"--data={(2 * limit + 640) << 20}"]
    serve = [*cap, sys.argv[1], "serve", "--config", str(folder / "winnow.json")]
    with running(origin(folder, upstream), EVERY_CORE, upstream), running(serve, EVERY_CORE, port) as process:
        yield process, port


def status(port: int, path: str = "/body") -> int:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
        return response.status


def check(name: str, schema: JSON, body: JSON, allowed: set[int], limit: int = 512, clients: int = 1) -> list[int]:
    with tempfile.TemporaryDirectory() as place:
        size = (Path(place) / "body").write_text(json.dumps(body, separators=(",", ":")))
        with proxy(Path(place), {"schema": schema, "workers": clients}, limit) as (process, port):
            idle, start = megabytes(process, "VmRSS"), time.monotonic()
            with concurrent.futures.ThreadPoolExecutor(clients) as pool:
                statuses = sorted(pool.map(status, [port] * clients))
            seconds, peak = time.monotonic() - start, megabytes(process, "VmHWM") - idle
    figures = f"{size / 1e6:.1f} MB, {statuses}, {seconds:.2f} s, {peak:.0f} MB above idle under {limit}"
    require(set(statuses) <= allowed and peak <= limit + 1.5 * clients, f"{name}: {figures}")
    return statuses


def check_recursion() -> None:
    fallback = {"default": {}, "x-winnow": {"onInvalid": "default"}}
    filling = {"required": ["next"], "properties": {"next": fallback}, "patternProperties": {"^next$": {"$ref": "#"}}}
    check("a default that needs itself", filling, {}, {502})
    parts = {"x-winnow": {"gather": {"part1": "part{n}"}}, "items": {"$ref": "#"}}
    check("a gather that needs itself", {"properties": {"parts": parts}}, {"part1": "a"}, {502})


def check_combinations() -> None:
    dice = random.Random(1)
    properties = {f"p{index}": {"type": "integer"} for index in range(100)}
    rules: dict[str, dict[str, JSON]] = {
        "dependentRequired": {"dependentRequired": {f"p{index}": ["p99"] for index in range(20)}},
        "if": {"allOf": [{"if": {"required": [f"p{index}"]}, "then": {"required": ["p99"]}} for index in range(20)]},
    }
    for count in (41_000, 335_000):
        items = [{**{f"p{index}": 1 for index in range(20) if dice.random() < 0.5}, "p99": 1} for _ in range(count)]
        for name, rule in rules.items():
            check(f"20 {name} rules", {"items": {"properties": properties, **rule}}, items, {200})


def check_large_bodies() -> None:
    tree: JSON = ["x" * 1_300_000]
    for level in range(200):
        tree = [level, tree]
    check("uniqueItems at 200 levels", {"uniqueItems": True, "items": {"$ref": "#"}}, tree, {200}, limit=32)
    links = [{"id": index, "to": index + 1} for index in range(1_650_000)]
    check("two bodies with references", {"items": LINK}, [*links, {"id": "a", "to": "a"}], {200, 503}, clients=2)
    zeros = check("eight lists of zeros", {"type": "array"}, [0] * 1_500_000, {200, 503}, limit=100, clients=8)
    require(200 in zeros, "of bodies that are too large only together, one is answered")
    keys = {f"k\u200b{index}": 1 for index in range(250_000)}
    check("250,000 unclean keys", {"type": "object"}, keys, {200, 503}, limit=32)


def check_growth() -> None:
    items = {"type": "string", "x-winnow": {"references": {"in": "/ids/*"}}}
    lists = {"items": {"properties": {"l": {"items": items, "x-winnow": {"maxRejected": 1}}}}}
    for count in (10_000, 100_000):
        body = {"ids": ["a"], "all": [{"l": [{}, "gone", "a"]}] * count}
        check(f"{count} lists that lose too much", {"properties": {"all": lists}}, body, {200})
    for count in (10_000, 100_000):
        chain = [*({"id": index, "to": index + 1} for index in range(count)), {"id": "a", "to": "a"}]
        check(f"a chain of {count} under an if", {"items": {"if": {"required": ["to"]}, "then": LINK}}, chain, {200})


def check_reloads() -> None:
    def document(version: int) -> str:
        members = {f"m{index}": {"type": "integer", "description": "words " * 10} for index in range(30)}
        answer = {"description": "", "content": {"application/json": {"schema": {"properties": members}}}}
        paths = {f"/body{index or ''}": {"get": {"responses": {"200": answer}}} for index in range(400)}
        return json.dumps({"openapi": "3.0.3", "info": {"title": "Reloads", "version": str(version)}, "paths": paths})

    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        (folder / "body").write_text('{"m0":"many"}')
        (folder / "api.json").write_text(document(0))
        with proxy(folder, {"openapi": "api.json"}, 512) as (process, port):
            sizes = []
            for version in range(33):
                status(port)
                (folder / "api.json").write_text(document(version))
                process.send_signal(signal.SIGHUP)
                time.sleep(0.6)
                sizes.append(megabytes(process, "VmRSS"))
    require(sizes[-1] - sizes[2] < 32, f"30 reloads, with a kept report for each: {sizes[-1] - sizes[2]:.0f} MB more")


def check_compression() -> None:
    with tempfile.TemporaryDirectory() as place:
        folder, upstream, port = Path(place), free_port(), free_port()
        (folder / "body").write_bytes(gzip.compress(json.dumps(["a\u202eb"] * 1000).encode()))
        flags = ["--upstream", f"http://127.0.0.1:{upstream}", "--listen", str(port), "--admin", "off"]
        serve = ["valgrind", f"--log-file={folder}/log", sys.argv[1], "serve", *flags]
        coded = origin(folder, upstream, "add_header Content-Encoding gzip; max_ranges 0;")
        with running(coded, EVERY_CORE, upstream), running(serve, EVERY_CORE, port):
            request = urllib.request.Request(f"http://127.0.0.1:{port}/body", headers={"Accept-Encoding": "gzip"})
            cleaned = json.loads(gzip.decompress(urllib.request.urlopen(request, timeout=60).read()))
        require(cleaned[0] == "ab" and "isal" not in (folder / "log").read_text(), "ISA-L reads no memory that is unset")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    steps = (check_recursion, check_combinations, check_large_bodies, check_growth, check_reloads, check_compression)
    for step in steps:
        step()
