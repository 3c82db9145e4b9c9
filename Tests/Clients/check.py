"""Drives winnow with real clients, between real servers, and times what it streams against nginx.

    python3 -m Tests.Clients.check .build/release/winnow

Needs Linux, curl, nginx, wrk, openssl, swiftc, the Python packages requests and websockets, and 2 GB of temporary space.
"""

import argparse
import contextlib
import hashlib
import http.server
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import requests
import websockets.sync.client
import websockets.sync.server

from Benchmarks import harness
from Benchmarks.harness import Process, cpu_seconds, free_port, megabytes, running, winnow
from Tests.checks import EVERY_CORE, require

PROFILE = '{"name":"Ada"}'
EVENTS = ["data: 1", "data: 2"]


class App(http.server.BaseHTTPRequestHandler):
    """A login, an event stream and an upload, under /v1."""

    protocol_version = "HTTP/1.1"
    seen = threading.Semaphore(0)

    def reply(self, status: int, headers: dict[str, str], body: str = "") -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self) -> None:
        origin = f"{self.headers['X-Scheme']}://{self.headers['Host']}"
        cookie = "session=ada; Domain=api.example; Path=/v1; Secure; HttpOnly"
        self.reply(303, {"Location": f"{origin}/v1/profile", "Set-Cookie": cookie})

    def do_PUT(self) -> None:
        checksum, remaining = hashlib.sha256(), int(self.headers["Content-Length"])
        while piece := self.rfile.read(min(remaining, 1 << 20)):
            checksum.update(piece)
            remaining -= len(piece)
        self.reply(200, {"Content-Type": "text/plain"}, checksum.hexdigest())

    def do_GET(self) -> None:
        if self.path == "/v1/events":
            # Each event waits until the client has seen the one before, so buffering anywhere would show.
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
            self.close_connection = True
            for event in EVENTS:
                self.wfile.write(f"{event}\n\n".encode())
                if not self.seen.acquire(timeout=10):
                    break
        elif self.path == "/v1/seen":
            self.seen.release()
            self.reply(200, {})
        else:
            name = "A\\u200bda" if self.headers["Cookie"] == "session=ada" else "nobody"
            self.reply(200, {"Content-Type": "application/json"}, f'{{"name":"{name}"}}')

    def log_message(self, format: str, *args: object) -> None:
        pass


def echo(connection: websockets.sync.server.ServerConnection) -> None:
    for message in connection:
        connection.send(message)


def nginx(folder: Path, name: str, site: str) -> list[str]:
    uploads = "client_max_body_size 0; proxy_http_version 1.1; proxy_request_buffering off;"
    return harness.nginx(folder, name, uploads + 'map $http_upgrade $upgrading { default upgrade; "" ""; }' + site)


UPGRADES = (
    "proxy_set_header Host $http_host; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $upgrading;"
)


@contextlib.contextmanager
def origin(folder: Path) -> Iterator[dict[str, str]]:
    """nginx with gzip, in front of the app. Yields its URL for each scheme."""
    app = http.server.ThreadingHTTPServer(("127.0.0.1", 0), App)
    sockets = websockets.sync.server.serve(echo, "127.0.0.1", 0, max_size=None)
    for server in (app, sockets):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    run(f"cd '{folder}' && openssl req -x509 {key} -subj /CN=origin -addext subjectAltName=IP:127.0.0.1 -out cert.pem")
    plain, secure = free_port(), free_port()
    site = (
        f"server {{ listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl http2; ssl_certificate {folder}/cert.pem;"
        f"ssl_certificate_key {folder}/key.pem; gzip on; gzip_proxied any; gzip_min_length 0; gzip_types application/json;"
        f"{UPGRADES} proxy_set_header X-Scheme $scheme; proxy_buffering off; sendfile on;"
        f"location /v1/files/ {{ alias {folder}/; types {{ application/json json; }} default_type application/octet-stream; }}"
        f"location /v1/socket {{ proxy_pass http://127.0.0.1:{sockets.socket.getsockname()[1]}; }}"
        f"location /v1/events {{ proxy_pass http://127.0.0.1:{app.server_port}; add_header X-Accel-Buffering no; }}"
        f"location / {{ proxy_pass http://127.0.0.1:{app.server_port}; }} }}"
    )
    with running(nginx(folder, "origin", site), "1", plain):
        yield {"http": f"http://127.0.0.1:{plain}", "https": f"https://127.0.0.1:{secure}"}
    sockets.shutdown()


def run(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True, timeout=600).stdout


def use_curl(url: str, folder: Path, checksum: str) -> None:
    require(run(f"curl -sSL --compressed -b '' -d '' {url}/login") == PROFILE, "curl: login, redirect, cookie, repair")
    events = run(
        f'curl -sSN {url}/events | while read -r line; do [ -z "$line" ] || {{ echo "$line"; curl -sS {url}/seen; }}; done'
    )
    require(events.splitlines() == EVENTS, "curl: events")
    require(run(f"curl -sS -T '{folder}/large' {url}/checksum") == checksum, "curl: upload")
    require(run(f"curl -sS {url}/files/large | openssl sha256").split()[-1] == checksum, "curl: download")


def use_python(url: str, folder: Path, checksum: str) -> None:
    session = requests.Session()
    profile = session.post(f"{url}/login")
    is_right = (profile.text, profile.url, profile.headers["Content-Encoding"]) == (PROFILE, f"{url}/profile", "gzip")
    require(is_right, "requests: login, redirect, cookie, repair under gzip")
    events = []
    for event in session.get(f"{url}/events", stream=True).iter_content(None):
        events.append(event.decode().strip())
        requests.get(f"{url}/seen")
    require(events == EVENTS, "requests: events")
    with (folder / "large").open("rb") as file:
        require(session.put(f"{url}/checksum", data=file).text == checksum, "requests: upload")
    download = hashlib.file_digest(session.get(f"{url}/files/large", stream=True).raw, "sha256")
    require(download.hexdigest() == checksum, "requests: download")
    with websockets.sync.client.connect(url.replace("http", "ws") + "/socket", max_size=None) as socket:
        messages: list[str | bytes] = ["h\u00e9llo", os.urandom(8 << 20), ""]
        for message in messages:
            socket.send(message)
        require([socket.recv(30) for _ in messages] == messages, "websockets: echo")


def use_url_session(url: str, folder: Path, checksum: str) -> None:
    lines = run(f"cd '{folder}' && ./session {url} large copy && openssl sha256 -r copy && rm copy").splitlines()
    require(
        lines == [f"{PROFILE} repaired", *EVENTS, checksum, f"{checksum} *copy"],
        "URLSession: login, events, upload, download",
    )


def check_clients(binary: str, folder: Path, upstreams: dict[str, str]) -> None:
    run(f"swiftc -o '{folder}/session' '{Path(__file__).with_name('Session.swift')}'")
    checksum = run(f"openssl sha256 '{folder}/large'").split()[-1]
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

    for name, count, mark in (("small", 12, ""), ("clean", 600, ""), ("dirty", 600, "\u200b")):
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
    parser.add_argument("--only", choices=["clients", "timing"])
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as name, origin(Path(name)) as upstreams:
        block = os.urandom(1 << 20)
        with Path(name, "large").open("wb") as file:
            file.writelines(block[n:] + block[:n] for n in range(1024))
        if arguments.only != "timing":
            check_clients(arguments.binary, Path(name), upstreams)
        if arguments.only != "clients":
            time_against_nginx(arguments.binary, Path(name), upstreams)


if __name__ == "__main__":
    main()
