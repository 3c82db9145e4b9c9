#!/usr/bin/env python3
"""Measures how soon each item of a stream leaves the proxy, and the memory and CPU that a long export takes.

It exits 1 if more than one item in a hundred takes a millisecond, or if the proxy ever holds 50 MB.
"""

import argparse
import contextlib
import json
import pathlib
import socket
import statistics
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator

import harness

MEMBERS = {"id": "integer", "name": "string", "price": "number", "inStock": "boolean", "tags": "array"}
ITEM = {"type": "object", "required": ["id"], "properties": {name: {"type": kind} for name, kind in MEMBERS.items()}}
FRAMES = {
    "text/event-stream": b"event: row\ndata: %s\n\n",
    "application/x-ndjson": b"%s\n",
    "application/json-seq": b"\x1e%s\n",
}


def row(number: int, needs_mending: bool = False) -> bytes:
    members = {"name": f"Product number {number}", "price": number / 4, "inStock": True, "tags": ["garden", "tools"]}
    return json.dumps({"id": str(number) if needs_mending else number, **members}, separators=(",", ":")).encode()


@contextlib.contextmanager
def proxy(binary: str, listener: socket.socket) -> Iterator[tuple[harness.Process, int]]:
    with tempfile.TemporaryDirectory() as folder:
        settings, port = pathlib.Path(folder, "winnow.json"), harness.free_port()
        settings.write_text(json.dumps({"routes": [{"match": "/**", "each": ITEM}]}))
        upstream = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with harness.running(harness.winnow(binary, port, upstream, "--config", str(settings)), "0", port) as process:
            yield process, port


@contextlib.contextmanager
def stream(listener: socket.socket, port: int, media_type: str) -> Iterator[tuple[socket.socket, socket.socket]]:
    """Yields the upstream's and the client's ends of a response whose head has arrived. Neither has chunks."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as client:
        client.sendall(b"GET /rows HTTP/1.0\r\n\r\n")
        with listener.accept()[0] as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upstream.recv(1 << 16)
            upstream.sendall(f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nConnection: close\r\n\r\n".encode())
            if b'"reason":"stream"' not in client.recv(1 << 16):
                raise SystemExit("the stream is not filtered")
            yield upstream, client


def delays(upstream: socket.socket, client: socket.socket, frame: bytes, count: int) -> list[float]:
    """Microseconds from sending an item's last byte to receiving the item, mended. Two loopback hops are part of it."""
    samples = []
    for number in range(count):
        sent, expected = frame % row(number, needs_mending=True), frame % row(number)
        upstream.sendall(sent[:-1])
        time.sleep(0.001)
        started = time.perf_counter()
        upstream.sendall(sent[-1:])
        received = client.recv(1 << 16)
        samples.append((time.perf_counter() - started) * 1e6)
        if received != expected:
            raise SystemExit(f"expected {expected!r}, not {received!r}")
    return samples


def export(upstream: socket.socket, client: socket.socket, size: int, mend_every: int) -> int:
    """Sends about so many bytes of lines, checks all that arrives, and returns how many lines that was."""
    numbers = range(1, 10_001)
    block = b"".join(row(number, needs_mending=number % mend_every == 0) + b"\n" for number in numbers)
    mended, repeats = b"".join(row(number) + b"\n" for number in numbers), -(-size // len(block))

    def send() -> None:
        for _ in range(repeats):
            upstream.sendall(block)
        upstream.shutdown(socket.SHUT_WR)

    threading.Thread(target=send, daemon=True).start()
    # A client that is slow to start must not make the proxy hold the export.
    time.sleep(1)
    received = expected = 0
    while piece := client.recv(1 << 20):
        received = zlib.crc32(piece, received)
    for _ in range(repeats):
        expected = zlib.crc32(mended, expected)
    if received != expected:
        raise SystemExit("the export did not arrive as it should")
    return repeats * len(numbers)


def measure_streams(binary: str, items: int = 2000, megabytes: int = 1024) -> bool:
    """Prints two tables, and returns whether the goals are met."""
    is_met = True
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        print("| Stream | An item's delay: median (µs) | 99th percentile | Longest |\n|---|---|---|---|")
        with proxy(binary, listener) as (_, port):
            for media_type, frame in FRAMES.items():
                with stream(listener, port, media_type) as ends:
                    samples = delays(*ends, frame, items)
                median, high = statistics.median(samples), statistics.quantiles(samples, n=100)[-1]
                print(f"| `{media_type}` | {median:,.0f} | {high:,.0f} | {max(samples):,.0f} |", flush=True)
                is_met &= high < 1000
        print(f"\n| {megabytes:,} MB of NDJSON | CPU for a line (µs) | Peak memory (MB) |\n|---|---|---|")
        for name, mend_every in [("One line in 100 is mended", 100), ("Every line is mended", 1)]:
            with proxy(binary, listener) as (process, port), stream(listener, port, "application/x-ndjson") as ends:
                lines = export(*ends, megabytes << 20, mend_every)
                cpu, peak = harness.cpu_seconds(process), harness.megabytes(process, "VmHWM")
            print(f"| {name} | {cpu * 1e6 / lines:.2f} | {peak:.0f} |", flush=True)
            is_met &= peak < 50
    return is_met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    for option, default in (("items", 2000), ("megabytes", 1024)):
        parser.add_argument(f"--{option}", type=int, default=default)
    sys.exit(not measure_streams(**vars(parser.parse_args())))
