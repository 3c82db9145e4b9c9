#!/usr/bin/env python3
"""Times a clean request of 1 KB in steps, from a bare libcurl relay up to winnow with its default settings.

The contenders take turns, and a ratio is the median of those within each round, since the machine's speed wanders.
"""

import contextlib
import pathlib
import statistics
import subprocess
import sys
import tempfile

import bodies
from costs import serving
from documents import BOOKS
from harness import HERE, free_port, microseconds_per_request, running, winnow

ROUNDS = 15


def time_steps(binary: str) -> None:
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        origin = stack.enter_context(serving(folder := pathlib.Path(name)))["http"]
        (folder / "small").write_bytes(bodies.listing(bodies.book, 1_000))
        subprocess.run(["cc", "-O2", HERE / "peers/relay.c", "-lcurl", "-o", folder / "relay"], check=True)
        ports = [free_port() for _ in range(8)]
        relays = [[f"{folder}/relay", str(ports[step]), origin.rpartition(":")[2], str(step)] for step in range(3)]
        closed = ["--listen", f"127.0.0.1:{ports[3]}", "--admin", "off", "--workers", "1", "--log", "off"]
        commands = {
            "The bare relay": relays[0],
            "With a proxy's four request headers": relays[1],
            "With a time-out, a guard against resending and a larger buffer": relays[2],
            "winnow in `off`, without the admin port": [binary, "serve", "--upstream", origin, "--mode", "off", *closed],
            "With the admin port": winnow(binary, ports[4], origin, "--mode", "off"),
            "With the body checked": winnow(binary, ports[5], origin, "--schema", BOOKS),
            "The same, free to use both cores": winnow(binary, ports[6], origin, "--schema", BOOKS),
            "The same, with two workers": winnow(binary, ports[7], origin, "--schema", BOOKS, workers=2),
        }
        proxies = [
            (stack.enter_context(running(command, "0" if step < 6 else "0,1", port)), f"http://127.0.0.1:{port}/small")
            for step, (command, port) in enumerate(zip(commands.values(), ports, strict=True))
        ]
        rounds = [[microseconds_per_request(proxy, url, 1, 32) for proxy, url in proxies] for _ in range(ROUNDS)]
    print("| Step | µs | Times the relay |\n|---|---|---|")
    for step, label in enumerate(commands):
        ratio = statistics.median(costs[step] / costs[0] for costs in rounds)
        print(f"| {label} | {statistics.median(costs[step] for costs in rounds):.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    time_steps(sys.argv[1])
