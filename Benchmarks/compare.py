#!/usr/bin/env python3
"""Compares winnow's CPU time per request with its peers', side by side on loopback.

Each proxy gets one worker on core 0; wrk and a static nginx origin share core 1. Rounds are interleaved and the median
is shown. A repairing proxy is timed only if its output equals that of the others.
"""

import argparse
import contextlib
import json
import pathlib
import statistics
import tempfile

import bodies
from harness import HERE, LUA_MODULES, free_port, get, microseconds_per_request, nginx, origin, running, winnow

SIZES = {"1k": 1_000, "50k": 50_000, "1m": 1_000_000}


def relay(upstream: int, port: int, locations: str) -> str:
    return (
        f"upstream origin {{ server 127.0.0.1:{upstream}; keepalive 1100; keepalive_requests 100000000; }}"
        'proxy_http_version 1.1; proxy_set_header Connection ""; proxy_max_temp_file_size 0;'
        "proxy_buffer_size 64k; proxy_buffers 8 256k; proxy_busy_buffers_size 512k;"
        f"server {{ listen 127.0.0.1:{port} backlog=4096; {locations} }}"
    )


def command(proxy: str, binary: str, folder: pathlib.Path, port: int, upstream: int) -> list[str]:
    if proxy == "nginx":
        return nginx(folder, "plain", relay(upstream, port, "location / { proxy_pass http://origin; }"))
    if proxy == "lua":
        locations = (
            "location /origin/ { internal; proxy_pass http://origin/; }"
            "location / { content_by_lua_block { require('books')() } }"
        )
        http = f"lua_package_path '{HERE}/peers/?.lua;;';" + relay(upstream, port, locations)
        return nginx(folder, "lua", http, LUA_MODULES)
    if proxy == "ajv":
        return ["env", "NODE_PATH=/usr/share/nodejs", "node", f"{HERE}/peers/ajv.js", str(port), str(upstream)]
    return winnow(binary, port, f"http://127.0.0.1:{upstream}", "--schema", f"{HERE}/books.schema.json")


def compare(binary: str, seed: int = 1, rounds: int = 3, seconds: int = 2, connections: int = 32) -> None:
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder, upstream = pathlib.Path(name), free_port()
        files = [f"{size}-{kind}" for size in SIZES for kind in ("clean", "dirty")]
        for file in files:
            item = bodies.dirty_book if file.endswith("dirty") else bodies.book
            (folder / file).write_bytes(bodies.listing(item, SIZES[file.split("-")[0]], seed))
        stack.enter_context(running(origin(folder, upstream), "1", upstream))
        proxies = {}
        for proxy in ("nginx", "lua", "ajv", "winnow"):
            port = free_port()
            process = stack.enter_context(running(command(proxy, binary, folder, port, upstream), "0", port))
            proxies[proxy] = process, f"http://127.0.0.1:{port}/"
        for file in files:
            outputs = [json.loads(get(url + file)[0]) for proxy, (_, url) in proxies.items() if proxy != "nginx"]
            if any(output != outputs[0] for output in outputs):
                raise SystemExit(f"the proxies disagree on {file}")
        for proxy in ("lua", "ajv"):  # warm the JITs
            microseconds_per_request(proxies[proxy][0], proxies[proxy][1] + files[-1], 1, connections)
        samples: dict[str, dict[str, list[float]]] = {file: {proxy: [] for proxy in proxies} for file in files}
        for _ in range(rounds):
            for file in files:
                for proxy, (process, url) in proxies.items():
                    samples[file][proxy].append(microseconds_per_request(process, url + file, seconds, connections))
    print("| Body | nginx, no checks | nginx + Lua | Node + Ajv | winnow | Lead |\n|---|---|---|---|---|---|")
    for file, row in samples.items():
        cost = {proxy: statistics.median(values) for proxy, values in row.items()}
        lead = min(cost["lua"], cost["ajv"]) / cost["winnow"]
        print(f"| {file} | " + " | ".join(f"{value:,.0f}" for value in cost.values()) + f" | {lead:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    for option, default in (("seed", 1), ("rounds", 3), ("seconds", 2), ("connections", 32)):
        parser.add_argument(f"--{option}", type=int, default=default)
    compare(**vars(parser.parse_args()))
