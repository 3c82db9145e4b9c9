"""What the on-demand checks share beyond the benchmarks' harness."""

import os

EVERY_CORE = ",".join(map(str, os.sched_getaffinity(0)))


def require(condition: bool, what: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)
