#!/usr/bin/env python3
"""Compares what TLS adds to a request's CPU time in winnow with what it adds in nginx, side by side on loopback.

Both use one certificate, TLS 1.3 and AES-128-GCM, with one worker on core 0. Rounds are interleaved.
"""

import argparse
import contextlib
import pathlib
import statistics
import tempfile

import bodies
from compare import SIZES, relay
from harness import Process, certificate, free_port, microseconds_per_request, nginx, origin, running, winnow

ROWS: dict[str, tuple[str, ...]] = {
    "1 KB": ("1k",),
    "50 KB": ("50k",),
    "1 MB": ("1m",),
    "1 KB, on a new connection": ("1k", "-H", "Connection: close"),
}


def start(stack: contextlib.ExitStack, binary: str, folder: pathlib.Path) -> dict[tuple[str, str], tuple[Process, str]]:
    """Each proxy with each scheme: its process and its URL."""
    (folder / "http.yaml").write_text("tls: false")
    (folder / "https.yaml").write_text("tls: {cert: cert.pem, key: key.pem}")
    secure = certificate(folder) + "ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;"
    upstream = free_port()
    stack.enter_context(running(origin(folder, upstream), "1", upstream))
    proxies = {}
    for scheme in ("http", "https"):
        ours, theirs = free_port(), free_port()
        site = relay(upstream, theirs, "location / { proxy_pass http://origin; }")
        if scheme == "https":
            site = secure + site.replace("backlog=", "ssl backlog=")
        for proxy, port, command in (
            ("winnow", ours, winnow(binary, ours, f"http://127.0.0.1:{upstream}", f"--config={folder}/{scheme}.yaml")),
            ("nginx", theirs, nginx(folder, scheme, site)),
        ):
            proxies[proxy, scheme] = stack.enter_context(running(command, "0", port)), f"{scheme}://127.0.0.1:{port}/"
    return proxies


def time_tls(binary: str, rounds: int = 5, seconds: int = 2) -> None:
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = pathlib.Path(name)
        for file, size in SIZES.items():
            (folder / file).write_bytes(bodies.listing(bodies.book, size))
        proxies = start(stack, binary, folder)
        print("| Request | TLS adds in nginx (µs) | In winnow (µs) | Ratio |\n|---|---|---|---|")
        for row, (file, *flags) in ROWS.items():
            added: dict[str, list[float]] = {"nginx": [], "winnow": []}
            for _ in range(rounds):
                for proxy, samples in added.items():
                    plain, secure = (
                        microseconds_per_request(process, url + file, seconds, 32, *flags)
                        for process, url in (proxies[proxy, "http"], proxies[proxy, "https"])
                    )
                    samples.append(secure - plain)
            theirs, ours = (statistics.median(samples) for samples in added.values())
            print(f"| {row} | {theirs:,.1f} | {ours:,.1f} | {ours / theirs:.2f}x |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    for option, default in (("rounds", 5), ("seconds", 2)):
        parser.add_argument(f"--{option}", type=int, default=default)
    time_tls(**vars(parser.parse_args()))
