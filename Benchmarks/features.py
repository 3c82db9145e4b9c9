#!/usr/bin/env python3
"""Times each feature on a small and a large body, through the proxy and through the commands.

The ratio is that of a row's large body to the clean catalog's, which is timed again after each row.
"""

import argparse
import pathlib
import tempfile

from costs import serving
from rows import CATALOG, Bench, rows

SIZES = (2_000, 1_000_000)


def cells(costs: list[float | None]) -> list[str]:
    return ["" if cost is None else f"{cost:,.0f}" for cost in costs]


def time_features(binary: str, only: str = "") -> None:
    print("| Feature | Request, 2 KB (µs) | 1 MB (µs) | Ratio | Command, 2 KB (ms) | 1 MB (ms) |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, serving(folder := pathlib.Path(name)) as upstreams:
        bench = Bench(binary, folder, upstreams)
        for row in rows(bench):
            if not any(part in row.name for part in only.split("|")):
                continue
            commands = [row.command_cost(bench, size) for size in SIZES]
            small, large = (row.request_cost(bench, size) for size in SIZES)
            clean = large if large is None or row is CATALOG else CATALOG.request_cost(bench, SIZES[1])
            ratio = f"{large / clean:.1f}x" if large and clean else ""
            print("| " + " | ".join([row.name, *cells([small, large]), ratio, *cells(commands)]) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--only", default="", help="time the features whose name holds this; put | between several")
    time_features(**vars(parser.parse_args()))
