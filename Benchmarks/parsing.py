#!/usr/bin/env python3
"""Compares the cost of filtering a body (a request's cost, less that of `mode: off`) with Node's bare JSON.parse.

Give it recorded responses as FILE, or as FILE=OPENAPI=PATH to check one as the answer to GET PATH.
"""

import argparse
import pathlib
import subprocess
import tempfile

import bodies
from features import BOOKS, proxy_cost, serving
from harness import HERE


def time_parsing(binary: str, recordings: list[str]) -> None:
    cases: list[tuple[str, bytes, str, tuple[str, ...]]] = [
        ("catalog, no contract", bodies.listing(bodies.book, 1_000_000), "", ()),
        ("catalog", bodies.listing(bodies.book, 1_000_000), "", ("--schema", BOOKS)),
        ("six scripts", bodies.listing(bodies.foreign_text, 1_000_000), "", ()),
        ("six scripts, escaped", bodies.listing(bodies.foreign_text, 1_000_000, escaped=True), "", ()),
    ]
    for recording in recordings:
        file, document, path = [*recording.split("="), "", ""][:3]
        name = pathlib.Path(file).name + (", OpenAPI" if document else "")
        cases.append(
            (name, pathlib.Path(file).read_bytes(), path.strip("/"), ("--openapi", document) if document else ())
        )
    print("| Body | KB | Filtering (MB/s) | `JSON.parse` (MB/s) | Lead |\n|---|---|---|---|---|")
    for name, body, path, flags in cases:
        with tempfile.TemporaryDirectory() as temporary, serving(folder := pathlib.Path(temporary)) as upstreams:
            served = folder / (path or "body")
            served.parent.mkdir(parents=True, exist_ok=True)
            served.write_bytes(body)
            on, off = (
                proxy_cost(binary, upstreams["http"], path or "body", *f, rounds=3) for f in (flags, ("--mode", "off"))
            )
            node = float(subprocess.check_output(["taskset", "-c", "0", "node", f"{HERE}/peers/parse.js", served]))
        speeds = f"{len(body) / (on - off):,.0f} | {len(body) / node:,.0f} | {node / (on - off):.1f}x"
        print(f"| {name} | {len(body) / 1000:,.0f} | {speeds} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("recordings", nargs="*")
    time_parsing(**vars(parser.parse_args()))
