#!/usr/bin/env python3
"""Times each feature on a small and a large body, through the proxy and through the commands."""

import argparse
import contextlib
import dataclasses
import gzip
import json
import os
import pathlib
import statistics
import subprocess
import tempfile
from collections.abc import Iterator

import bodies
from harness import HERE, free_port, get, microseconds_per_request, origin, running, winnow

SIZES = (2_000, 1_000_000)
BOOKS = f"{HERE}/books.schema.json"


@dataclasses.dataclass
class Feature:
    name: str
    item: bodies.Item
    flags: tuple[str, ...] = ()
    escaped: bool = False
    # The file's ending tells the origin how to serve it.
    ending: str = "json"
    log: str = "off"
    scheme: str = "http"


def features(folder: pathlib.Path) -> list[Feature]:
    def contract(name: str) -> tuple[str, ...]:
        return "--schema", f"{HERE}/contracts/features.yaml#/$defs/{name}"

    books = ("--schema", BOOKS)
    return [
        Feature("no contract", bodies.book),
        Feature("catalog", bodies.book, books),
        Feature("unions", bodies.event, ("--schema", write(folder / "unions.json", union_schema()))),
        Feature("patterns and formats", bodies.account, contract("patterns")),
        Feature("`assert`", bodies.invoice, contract("assert")),
        Feature("`gather`", bodies.meal, contract("gather")),
        Feature("`references`", bodies.comment, contract("references")),
        Feature("`unevaluatedProperties`", bodies.comment, contract("unevaluated")),
        Feature("six scripts", bodies.foreign_text),
        Feature("six scripts, escaped", bodies.foreign_text, escaped=True),
        Feature("text that needs NFC", bodies.decomposed_text, contract("line")),
        Feature("OpenAPI", bodies.book, ("--openapi", write(folder / "api.json", openapi_document()))),
        Feature("gzip", bodies.book, books, ending="gz"),
        Feature("gzip, dirty", bodies.dirty_book, books, ending="gz"),
        Feature("TLS upstream", bodies.book, (*books, "--ca-file", f"{folder}/cert.pem"), scheme="https"),
        Feature("log on, dirty", bodies.dirty_book, books, log="json"),
        Feature("streaming", bodies.book, ending="bin"),
    ]


def write(path: pathlib.Path, document: object) -> str:
    path.write_text(json.dumps(document))
    return str(path)


def union_schema() -> object:
    targets = [{"type": "object", "required": names} for names in (["user", "name"], ["team", "size"])]
    shared = {
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "target": {"oneOf": [*targets, {"type": "integer"}]},
    }
    variants = [
        {"required": ["kind"], "properties": {"kind": {"const": f"k{n}"}, f"value{n}": {"type": "integer"}, **shared}}
        for n in range(20)
    ]
    return {"items": {"oneOf": variants}}


def openapi_document() -> object:
    operation = {"get": {"responses": {"200": {"content": {"application/json": {"schema": {"$ref": BOOKS}}}}}}}
    paths = [f"/things{n}/{{id}}" for n in range(500)] + ["/{file}"]
    return {"openapi": "3.1.0", "paths": dict.fromkeys(paths, operation)}


@contextlib.contextmanager
def serving(folder: pathlib.Path) -> Iterator[dict[str, str]]:
    """An origin for the folder, by scheme."""
    key, cert, port, secure = folder / "key.pem", folder / "cert.pem", free_port(), free_port()
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    openssl = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", str(key), "-out", str(cert)]
    subprocess.run([*openssl, *names], capture_output=True, check=True)
    extra = (
        f"listen 127.0.0.1:{secure} ssl; ssl_certificate {cert}; ssl_certificate_key {key};"
        r"location ~ \.gz$ { add_header Content-Encoding gzip; } types { application/octet-stream bin; }"
    )
    with running(origin(folder, port, extra), "1", port):
        yield {"http": f"http://127.0.0.1:{port}", "https": f"https://127.0.0.1:{secure}"}


def proxy_cost(binary: str, upstream: str, path: str, *flags: str, log: str = "off", rounds: int = 1) -> float:
    """CPU microseconds for each request."""
    port = free_port()
    with running(winnow(binary, port, upstream, *flags, log=log), "0", port) as process:
        url = f"http://127.0.0.1:{port}/{path}"
        report = json.loads(get(url, {"Accept-Encoding": "gzip"})[1])
        if {"--schema", "--openapi"} & set(flags) and "reason" in report:
            raise SystemExit(f"{path} was not checked: {report}")
        header = ("-H", "Accept-Encoding: gzip")
        return statistics.median(microseconds_per_request(process, url, 1, 8, *header) for _ in range(rounds))


def command_cost(*command: str) -> float:
    """CPU milliseconds, start-up included: the median of five runs."""
    samples = []
    for _ in range(5):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"failed: {' '.join(command)}")
        samples.append((usage.ru_utime + usage.ru_stime) * 1000)
    return statistics.median(samples)


def time_features(binary: str, only: str = "") -> None:
    print("| Feature | Proxy, 2 KB (µs) | Proxy, 1 MB (µs) | Command, 2 KB (ms) | Command, 1 MB (ms) |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, serving(folder := pathlib.Path(name)) as upstreams:
        for index, feature in enumerate(features(folder)):
            if only not in feature.name:
                continue
            through_proxy, through_check = [], []
            for size in SIZES:
                file = folder / f"{index}-{size}.{feature.ending}"
                body = bodies.listing(feature.item, size, escaped=feature.escaped)
                file.write_bytes(gzip.compress(body) if feature.ending == "gz" else body)
                cost = proxy_cost(binary, upstreams[feature.scheme], file.name, *feature.flags, log=feature.log)
                through_proxy.append(f"{cost:,.0f}")
                is_transport = (feature.ending, feature.scheme, feature.log) != ("json", "http", "off")
                route = ("--route", "GET /file") if "--openapi" in feature.flags else ()
                check = (binary, "check", *feature.flags, *route, str(file))
                through_check.append("" if is_transport else f"{command_cost(*check):.0f}")
            print(f"| {feature.name} | " + " | ".join(through_proxy + through_check) + " |", flush=True)
        costs = []
        for size in SIZES:
            (folder / "sample.json").write_bytes(bodies.listing(bodies.book, size))
            costs.append(f"{command_cost(binary, 'infer', f'{folder}/sample.json'):.0f}")
        print("| `infer` | | | " + " | ".join(costs) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--only", default="", help="time the features whose name holds this")
    time_features(**vars(parser.parse_args()))
