#!/usr/bin/env python3
"""Measures scaling, latency beside large bodies, memory and start-up."""

import concurrent.futures
import os
import pathlib
import resource
import statistics
import sys
import tempfile
import time

import bodies
from costs import serving
from documents import BOOKS
from harness import cpu_seconds, find, free_port, get, megabytes, microseconds_per_request, running, winnow, wrk


def start_up(binary: str) -> tuple[float, float]:
    """Milliseconds from starting the demo to its first answer, and its megabytes then."""
    port, start = free_port(), time.perf_counter()
    with running([binary, "demo", "--listen", f"127.0.0.1:{port}", "--admin", "127.0.0.1:0"], "0,1", port) as demo:
        get(f"http://127.0.0.1:{port}/books")
        return (time.perf_counter() - start) * 1000, megabytes(demo, "VmRSS")


def measure_load(binary: str) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    print("| Measure | Result |\n|---|---|")
    starts = [start_up(binary) for _ in range(9)]
    print(f"| From starting the demo to its first answer | {statistics.median(s[0] for s in starts):.0f} ms |")
    print(f"| Idle memory | {starts[-1][1]:.0f} MB |")
    with tempfile.TemporaryDirectory() as name, serving(folder := pathlib.Path(name)) as upstreams:
        (folder / "small").write_bytes(bodies.listing(bodies.book, 1_000))
        (folder / "large").write_bytes(bodies.listing(bodies.dirty_book, 30_000_000))
        port = free_port()
        url = f"http://127.0.0.1:{port}/"
        with running(winnow(binary, port, upstreams["http"], "--schema", BOOKS), "0", port) as proxy:
            idle = megabytes(proxy, "VmRSS")
            get(url + "large")
            peak = (megabytes(proxy, "VmHWM") - idle) * 2**20 / 30e6
            print(f"| Memory while repairing a 30 MB catalog | {peak:.1f}x its size |")
            few, many = (microseconds_per_request(proxy, url + "small", 4, count) for count in (32, 1000))
            print(f"| A request at 1,000 connections, against 32 | {many / few:.1f}x ({many:.0f} and {few:.0f} µs) |")
            with concurrent.futures.ThreadPoolExecutor() as pool:
                large = pool.submit(wrk, url + "large", 5, 2)
                latency = find(r"99%\s+(\S+)", wrk(url + "small", 5, 4, "--latency"))
            count = find(r"(\d+) requests in", large.result())
            print(f"| p99 of 1 KB requests, while the same core repairs {count} bodies of 30 MB | {latency} |")
        with running(winnow(binary, port, upstreams["http"], "--schema", BOOKS, workers=4), "0", port) as proxy:
            wrk(url + "small", 3, 32)
            spent = sorted(cpu_seconds(proxy, thread) for thread in os.listdir(f"/proc/{proxy.pid}/task"))[-4:]
            print(
                f"| Each of four workers' share of the work | {spent[0] / sum(spent):.0%} to {spent[3] / sum(spent):.0%} |"
            )


if __name__ == "__main__":
    measure_load(sys.argv[1])
