#!/usr/bin/env python3
"""Counts the instructions, allocations and locks of one request, which barely vary even on a busy machine.

It runs the proxy under callgrind, and fails if a count is over its threshold in thresholds.json. Those are for x86-64
and Debian 12's libraries. The kernel's work is not counted, nor is that of the log and of drift, which goes by the clock.
"""

import argparse
import contextlib
import dataclasses
import json
import pathlib
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator

import harness
from costs import Proxy, Request, serving
from rows import Bench, Read, rows

THRESHOLDS = harness.HERE / "thresholds.json"
ALLOCATIONS = {"malloc", "calloc", "realloc", "posix_memalign"}
LOCKS = {"pthread_mutex_lock", "pthread_rwlock_rdlock"}
# What --update leaves for noise: a share for the hash seed, and part of a call for what the page samples by the clock.
HEADROOM, SPARE_CALLS = 1.03, 0.75


def counts_in(profile: str) -> dict[str, float]:
    calls = Counter[str]()
    for name, count in re.findall(r"^cfn=([\w]+).*\ncalls=(\d+)", profile, re.MULTILINE):
        calls[name] += int(count)
    return {
        "instructions": sum(map(int, re.findall(r"^totals: (\d+)", profile, re.MULTILINE))),
        "allocations": sum(calls[name] for name in ALLOCATIONS),
        "locks": sum(calls[name] for name in LOCKS),
    }


@dataclasses.dataclass
class CountedProxy(Proxy):
    requests: int
    profile: str = ""
    counts: dict[str, float] = dataclasses.field(default_factory=dict)

    def cost(self, request: Request, rounds: int = 1) -> float:
        with contextlib.closing(self.connect()) as connection:
            # The first round fills the tables and buffers that later requests reuse.
            for action in ("--zero", "--dump"):
                for _ in range(self.requests):
                    connection.request(request.method, request.target, request.body, request.headers)
                    connection.getresponse().read()
                subprocess.run(["callgrind_control", action, str(self.process.pid)], capture_output=True, check=True)
        threads = (file.read_text() for file in self.folder.glob("profile.1-*"))
        self.profile = "".join(text for text in threads if "curl_multi" in text or "BatchQueue" not in text)
        totals = counts_in(self.profile)
        self.counts = {name: total / self.requests for name, total in totals.items()}
        return self.counts["instructions"]


@contextlib.contextmanager
def counting(bench: Bench, row: Read, requests: int) -> Iterator[CountedProxy]:
    port = harness.free_port()
    for old in bench.folder.glob("profile*"):
        old.unlink()
    tool = ["valgrind", "--tool=callgrind", "--compress-strings=no", "--separate-threads=yes"]
    tool.append(f"--callgrind-out-file={bench.folder}/profile")
    command = harness.winnow(bench.binary, port, bench.upstreams[row.upstream], *row.flags, log=row.log)
    with harness.running([*tool, *command], "0", port) as process:
        yield CountedProxy(process, f"{row.listener}://127.0.0.1:{port}", bench.folder, requests)


def main(binary: str, only: str | None, size: int, update: bool, profile: pathlib.Path | None) -> None:
    thresholds, over = json.loads(THRESHOLDS.read_text()), []
    print("| Request | Instructions | Allocations | Locks |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, serving(folder := pathlib.Path(name)) as upstreams:
        bench = Bench(binary, folder, upstreams)
        for row in rows(bench):
            is_chosen = row.name in thresholds if only is None else re.search(only, row.name)
            if not is_chosen or not isinstance(row, Read) or row.name == "recording":
                continue
            with counting(bench, row, requests=max(3, 1_000_000 // size)) as proxy:
                row.time(proxy, Request("/" + row.file(bench, size).name), size)
            print(f"| {row.name} | " + " | ".join(f"{count:,.1f}" for count in proxy.counts.values()) + " |", flush=True)
            if profile:
                profile.write_text(proxy.profile)
            if update:
                thresholds[row.name] = {key: round(count * HEADROOM + SPARE_CALLS, 1) for key, count in proxy.counts.items()}
            elif only is None:
                over += [f"{row.name}: {key}" for key, most in thresholds[row.name].items() if proxy.counts[key] > most]
    if update:
        THRESHOLDS.write_text(json.dumps(thresholds, indent=2) + "\n")
    sys.exit(f"over the threshold: {', '.join(over)}" if over else 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--only", help="count the features whose name matches this pattern, and check no threshold")
    parser.add_argument("--size", type=int, default=1000, help="of the body, in bytes; the thresholds are for 1000")
    parser.add_argument("--update", action="store_true", help="write the thresholds anew")
    parser.add_argument("--profile", type=pathlib.Path, help="keep the last profile here")
    main(**vars(parser.parse_args()))
