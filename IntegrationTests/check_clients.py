"""Drives winnow with real clients, between real servers, and times what it streams against nginx.

    python3 -m IntegrationTests .build/release/winnow clients

Needs Linux, swiftc and 3 GB of temporary space.
"""

import argparse
import contextlib
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from Benchmarks import harness
from Benchmarks.harness import Process, cpu_seconds, free_port, megabytes, running, winnow
from IntegrationTests.apps import clients
from IntegrationTests.apps.clients import use_chromium, use_curl, use_okhttp, use_python, use_url_session
from IntegrationTests.apps.origin import (
    HOST_COOKIE,
    NEW_KEY,
    SECURE_COOKIE,
    UPGRADES,
    App,
    login_service,
    nginx,
    origin,
    run,
)
from IntegrationTests.harness import EVERY_CORE, require


def check_clients(binary: str, folder: Path, upstreams: dict[str, str], checksum: str) -> None:
    App.cookie = SECURE_COOKIE
    for scheme, upstream in upstreams.items():
        port, front = free_port(), free_port()
        site = f"server {{ listen 127.0.0.1:{front}; {UPGRADES} location / {{ proxy_pass http://127.0.0.1:{port}; }} }}"
        command = winnow(
            binary, port, f"{upstream}/v1", "--ca-file", f"{folder}/cert.pem", "--insecure-cookies", workers=2
        )
        with running(command, EVERY_CORE, port) as proxy, running(nginx(folder, "front", site), EVERY_CORE, front):
            print(
                "Straight to winnow:"
                if scheme == "http"
                else "Through nginx with default buffers, to an upstream with TLS:"
            )
            for use in (use_curl, use_python, use_url_session):
                use(f"http://127.0.0.1:{port if scheme == 'http' else front}", folder, checksum)
            require(megabytes(proxy, "VmHWM") < 50, f"peak memory {megabytes(proxy, 'VmHWM'):.0f} MB")


def check_https(binary: str, folder: Path, upstream: str, checksum: str) -> None:
    print("Over --tls, with its authority trusted, and the login at a second service:")
    App.cookie = HOST_COOKIE
    os.environ["XDG_STATE_HOME"] = str(folder)
    port, admin = free_port(), free_port()
    command = [binary, "serve", "--tls", "--upstream", f"{upstream}/v1", "--listen", str(port), "--admin", str(admin)]
    with login_service(f"{upstream}/v1/profile") as login, contextlib.ExitStack() as stack:
        (folder / "services.yaml").write_text(f"services: [{{mount: /login, upstream: '{login}/v2/session'}}]")
        command += ["--workers", "2", "--config", f"{folder}/services.yaml"]
        proxy = stack.enter_context(running(command, EVERY_CORE, admin))
        (folder / "ca.pem").write_bytes(harness.get(f"http://127.0.0.1:{admin}/ca.pem")[0])
        clients.trust(folder / "ca.pem", folder)
        for use in (use_curl, use_python, use_url_session, use_okhttp, use_chromium):
            use(f"https://localhost:{port}", folder, checksum)
        require(megabytes(proxy, "VmHWM") < 60, f"peak memory {megabytes(proxy, 'VmHWM'):.0f} MB")
    check_public_name(binary, folder, upstream)


def check_public_name(binary: str, folder: Path, upstream: str) -> None:
    """Signs for a public name with the stored key. With localhost beside it, no client needs to look that name up."""
    signer = "-CA winnow/tls/intermediate.pem -CAkey winnow/tls/intermediate.key"
    names = "-subj /CN=localhost -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,DNS:example.com"
    run(f"cd '{folder}' && openssl req -x509 {NEW_KEY} -keyout public.key {signer} {names} -out public.pem")
    run(f"cd '{folder}' && cat winnow/tls/intermediate.pem >> public.pem")
    (folder / "public.yaml").write_text("tls: {cert: public.pem, key: public.key}")
    port = free_port()
    reasons = {
        use_curl: "permitted subtree violation",
        use_url_session: "permitted subtree violation",
        use_okhttp: "name constraints check failed",
        use_chromium: "ERR_CERT_",
    }
    with running(winnow(binary, port, f"{upstream}/v1", "--config", f"{folder}/public.yaml"), EVERY_CORE, port):
        for use, reason in reasons.items():
            refusal = ""
            try:
                use(f"https://localhost:{port}", folder, "")
            except RuntimeError as error:
                refusal = str(error)
            require(reason in refusal, f"{use.__name__.removeprefix('use_')} refuses a certificate for a public name")


def time_against_nginx(binary: str, folder: Path, upstreams: dict[str, str]) -> None:
    """CPU time with one worker: the least of three rounds."""

    def transfer(arguments: str) -> Callable[[str], float]:
        def action(url: str) -> float:
            run(f"taskset -c 1 curl -fsS -o /dev/null {arguments.format(url)}")
            return (folder / "large").stat().st_size / (1 << 30) / 1e3

        return action

    def load(name: str, coding: str) -> Callable[[str], float]:
        def action(url: str) -> float:
            output = harness.wrk(f"{url}/v1/files/{name}.json", 2, 32, "-H", f"Accept-Encoding: {coding}")
            return int(harness.find(r"(\d+) requests in", output)) / 1e6

        return action

    def cost(process: Process, port: int, action: Callable[[str], float]) -> float:
        before = cpu_seconds(process)
        units = action(f"http://127.0.0.1:{port}")
        return (cpu_seconds(process) - before) / units

    for name, count, mark in (("small", 12, ""), ("clean", 600, ""), ("dirty", 600, "\u202e")):
        books = [
            {"id": n, "title": f"Title {n * 7919}{mark * (n % 10 == 0)}", "isbn": os.urandom(16).hex()}
            for n in range(count)
        ]
        (folder / f"{name}.json").write_text(json.dumps(books))
    rows = {
        "download, ms per GB": transfer("{}/v1/files/large"),
        "upload, ms per GB": transfer(f"-T '{folder}/large' {{}}/v1/checksum"),
        "1 KB JSON, µs": load("small", "identity"),
        "50 KB JSON, µs": load("clean", "identity"),
        "50 KB JSON in gzip, µs": load("clean", "gzip"),
        "50 KB JSON in gzip, repaired, µs": load("dirty", "gzip"),
    }
    for scheme, upstream in upstreams.items():
        ours, theirs = free_port(), free_port()
        site = (
            f"upstream origin {{ server {upstream.split('//')[1]}; keepalive 64; keepalive_requests 100000000; }}"
            f"server {{ listen 127.0.0.1:{theirs}; {UPGRADES} proxy_max_temp_file_size 0; proxy_buffer_size 64k;"
            "proxy_buffers 8 256k; proxy_busy_buffers_size 512k; client_body_buffer_size 256k;"
            f"location / {{ proxy_pass {scheme}://origin; }} }}"
        )
        command = winnow(binary, ours, upstream, "--ca-file", f"{folder}/cert.pem")
        with running(command, "0", ours) as proxy, running(nginx(folder, "peer", site), "0", theirs) as peer:
            for name, action in rows.items():
                rounds = [(cost(proxy, ours, action), cost(peer, theirs, action)) for _ in range(3)]
                mine, other = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
                row = f"{scheme} {name}: winnow {mine:.0f}, nginx without filtering {other:.0f} ({mine / other:.1f}x)"
                require("GB" not in name or mine <= 2 * other, row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--only", choices=["clients", "https", "timing"])
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1,localhost"
    with tempfile.TemporaryDirectory() as name, origin(Path(name)) as upstreams:
        block = os.urandom(1 << 20)
        with Path(name, "large").open("wb") as file:
            file.writelines(block[n:] + block[:n] for n in range(1024))
        checksum = run(f"openssl sha256 '{name}/large'").split()[-1]
        if arguments.only != "timing":
            clients.build(Path(name))
        if arguments.only in (None, "clients"):
            check_clients(arguments.binary, Path(name), upstreams, checksum)
        if arguments.only in (None, "https"):
            check_https(arguments.binary, Path(name), upstreams["http"], checksum)
        if arguments.only in (None, "timing"):
            time_against_nginx(arguments.binary, Path(name), upstreams)


if __name__ == "__main__":
    main()
