#!/usr/bin/env python3
"""Compares the cost of filtering a body (a request's cost, less that of `mode: off`) with Node's bare JSON.parse.

Give it recorded responses as FILE, or as FILE=OPENAPI=PATH to check one as the answer to GET PATH. Of a FOLDER (see
recordings.py) it takes each body of 10 KB or more. With no recordings, it times bodies of its own.
"""

import argparse
import pathlib
import subprocess
import tempfile

import bodies
from costs import Request, proxying, serving
from documents import BOOKS
from harness import HERE
from recordings import Recorded, recordings_in


def time_body(binary: str, recorded: Recorded, rounds: int, *flags: str) -> None:
    name, size, request = recorded.name, len(recorded.body), Request(recorded.path)
    if recorded.document:
        name, flags = f"{name}, OpenAPI", ("--openapi", str(recorded.document))
    with tempfile.TemporaryDirectory() as temporary:
        (folder := pathlib.Path(temporary)).joinpath("body").write_bytes(recorded.body)
        with serving(folder, "location / { try_files /body =404; }") as upstreams:
            with proxying(binary, upstreams["http"], folder, *flags) as proxy:
                report = proxy.ask(request)[1]
                if flags and "reason" in report:
                    raise SystemExit(f"{name} was not checked: {report}")
                on = proxy.cost(request, rounds)
            with proxying(binary, upstreams["http"], folder, "--mode", "off") as proxy:
                off = proxy.cost(request, rounds)
        node = float(subprocess.check_output(["taskset", "-c", "0", "node", f"{HERE}/peers/parse.js", folder / "body"]))
    speeds = f"{size / (on - off):,.0f} | {size / node:,.0f} | {node / (on - off):.1f}x"
    print(f"| {name} | {size / 1000:,.0f} | {speeds} |", flush=True)


def time_parsing(binary: str, recordings: list[str], rounds: int | None = None, only: str = "") -> None:
    print("| Body | KB | Filtering (MB/s) | `JSON.parse` (MB/s) | Lead |\n|---|---|---|---|---|")
    if not recordings:
        for name, item, escaped, flags in (
            ("catalog, no contract", bodies.book, False, ()),
            ("catalog", bodies.book, False, ("--schema", BOOKS)),
            ("six scripts", bodies.foreign_text, False, ()),
            ("six scripts, escaped", bodies.foreign_text, True, ()),
        ):
            time_body(binary, Recorded(name, bodies.listing(item, 1_000_000, escaped=escaped)), rounds or 3, *flags)
    for recording in recordings:
        name, document, path = [*recording.split("="), "", ""][:3]
        if (file := pathlib.Path(name)).is_dir():
            for recorded in recordings_in(file):
                if len(recorded.body) >= 10_000 and only in recorded.name:
                    time_body(binary, recorded, rounds or 1)
        else:
            recorded = Recorded(file.name, file.read_bytes())
            if document:
                recorded.document, recorded.path = pathlib.Path(document), "/" + path.lstrip("/")
            time_body(binary, recorded, rounds or 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("recordings", nargs="*")
    parser.add_argument("--rounds", type=int, help="samples of a second each: 3, or 1 in a folder")
    parser.add_argument("--only", default="", help="in a folder, time the bodies whose name holds this")
    time_parsing(**vars(parser.parse_args()))
