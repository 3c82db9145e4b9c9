#!/usr/bin/env python3
"""Compares winnow with two validating proxies on the path that users take: a TLS upstream, gzip and a real document.

Give it a folder of recordings (see recordings.py) and the names of some. It needs PyYAML. The peers only check, and skip
routing. winnow runs with its defaults, so it also cleans text. Figures are CPU microseconds, as in compare.py.
"""

import argparse
import contextlib
import gzip
import json
import os
import pathlib
import statistics
import subprocess
import tempfile

import yaml
from compare import relay
from costs import Proxy, Request
from harness import HERE, certificate, free_port, microseconds_per_request, nginx, running, winnow
from recordings import Recorded, recordings_in

PROXIES = ("nginx", "kin", "ajv", "winnow")


def command(proxy: str, binary: str, folder: pathlib.Path, recorded: Recorded, port: int, upstream: int) -> list[str]:
    trusted = f"{folder}/cert.pem"
    peer = [str(port), str(upstream), trusted, f"{folder}/api.json", recorded.template]
    if proxy == "nginx":
        location = "location / { proxy_pass https://origin; proxy_ssl_protocols TLSv1.3; }"
        return nginx(folder, "plain", relay(upstream, port, location))
    if proxy == "kin":
        return [f"{folder}/kin", *peer]
    if proxy == "ajv":
        return ["env", "NODE_PATH=/usr/share/nodejs", "node", f"{HERE}/peers/ajv-openapi.js", *peer]
    document = str(recorded.document)
    return winnow(binary, port, f"https://127.0.0.1:{upstream}", "--ca-file", trusted, "--openapi", document)


def compare_on(recorded: Recorded, binary: str, folder: pathlib.Path, rounds: int, seconds: int) -> None:
    if not recorded.document:
        raise SystemExit(f"{recorded.name} is not a 200 answer to a GET under a document")
    text = recorded.document.read_text()
    document = json.loads(text) if recorded.document.suffix == ".json" else yaml.load(text, yaml.CSafeLoader)
    (folder / "api.json").write_text(json.dumps(document, default=str, ensure_ascii=False))
    compact = json.dumps(json.loads(recorded.body), ensure_ascii=False, separators=(",", ":")).encode()
    (folder / "body").write_bytes(gzip.compress(compact, 6))
    upstream = free_port()
    server = (
        f"open_file_cache max=10; server {{ listen 127.0.0.1:{upstream} ssl; ssl_protocols TLSv1.3; root {folder};"
        f"{certificate(folder)} location / {{ add_header Content-Encoding gzip; try_files /body =404; }} }}"
    )
    with contextlib.ExitStack() as stack:
        stack.enter_context(running(nginx(folder, "origin", server), "1", upstream))
        proxies = {}
        for name in PROXIES:
            port = free_port()
            process = stack.enter_context(running(command(name, binary, folder, recorded, port, upstream), "0", port))
            proxies[name] = Proxy(process, f"http://127.0.0.1:{port}", folder)
        report = proxies["winnow"].ask(Request(recorded.path))[1]
        if "contract" not in report or "reason" in report:
            raise SystemExit(f"{recorded.name} was not checked: {report}")
        samples: dict[str, list[float]] = {name: [] for name in proxies}
        for _ in range(rounds + 1):
            for name, proxy in proxies.items():
                url, flags = proxy.url + recorded.path, ("-H", "Accept-Encoding: gzip")
                samples[name].append(microseconds_per_request(proxy.process, url, seconds, 32, *flags))
    cost = {name: statistics.median(values[1:]) for name, values in samples.items()}  # the first round warms the JITs
    lead = min(cost["kin"], cost["ajv"]) / cost["winnow"]
    figures = " | ".join(f"{value:,.0f}" for value in cost.values())
    print(f"| {recorded.name} | {len(compact) / 1000:.0f} | {report['outcome']} | {figures} | {lead:.1f}x |", flush=True)


def compare_real(binary: str, recordings: pathlib.Path, names: list[str], rounds: int, seconds: int) -> None:
    known = {recorded.name: recorded for recorded in recordings_in(recordings)}
    if missing := set(names) - set(known):
        raise SystemExit(f"{recordings}/pairs.json lacks {', '.join(sorted(missing))}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = pathlib.Path(temporary)
        debian = os.environ | {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode"}
        subprocess.run(["go", "build", "-o", folder / "kin", HERE / "peers/kin.go"], check=True, env=debian)
        print("| Body | KB | Outcome | nginx, no checks | kin-openapi | Node + Ajv | winnow | Lead |")
        print("|---|---|---|---|---|---|---|---|")
        for name in names:
            compare_on(known[name], binary, folder, rounds, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("recordings", type=pathlib.Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=1)
    compare_real(**vars(parser.parse_args()))
