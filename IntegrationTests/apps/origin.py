"""The servers behind winnow: nginx, in front of a small app."""

import contextlib
import hashlib
import http.server
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import websockets.sync.server

from Benchmarks import harness
from Benchmarks.harness import free_port, running

PROFILE = '{"name":"Ada"}'
EVENTS = ["data: 1", "data: 2"]
SECURE_COOKIE = "session=ada; Domain=api.example; Path=/v1; Secure; HttpOnly"
HOST_COOKIE = "__Host-session=ada; Path=/; Secure; HttpOnly"
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


class App(http.server.BaseHTTPRequestHandler):
    """A login, an event stream and an upload, under /v1."""

    protocol_version = "HTTP/1.1"
    seen = threading.Semaphore(0)
    cookie = SECURE_COOKIE

    def reply(self, status: int, headers: dict[str, str], body: str = "") -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self) -> None:
        origin = f"{self.headers['X-Scheme']}://{self.headers['Host']}"
        self.reply(303, {"Location": f"{origin}/v1/profile", "Set-Cookie": self.cookie})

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
        elif self.path == "/v1/form":
            self.reply(200, {"Content-Type": "text/html"}, '<input type="file"><a href="files/large">Download</a>')
        elif self.path == "/v1/seen":
            self.seen.release()
            self.reply(200, {})
        else:
            name = "A\\u202eda" if self.headers["Cookie"] == self.cookie.split(";")[0] else "nobody"
            self.reply(200, {"Content-Type": "application/json"}, f'{{"name":"{name}"}}')

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def login_service(profile_url: str) -> Iterator[str]:
    """A server of its own, which sets the app's cookie and sends the client there."""

    class Login(App):
        def do_POST(self) -> None:
            self.reply(303 if self.path == "/v2/session" else 404, {"Location": profile_url, "Set-Cookie": self.cookie})

        def do_GET(self) -> None:
            self.reply(404, {})

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Login)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


def echo(connection: websockets.sync.server.ServerConnection) -> None:
    with contextlib.suppress(websockets.ConnectionClosed):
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
    key = f"{NEW_KEY} -keyout key.pem"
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
    result = subprocess.run(command, shell=True, check=False, capture_output=True, text=True, timeout=600)
    if result.returncode != 0:
        raise RuntimeError(f"{command}: {result.stderr}")
    return result.stdout
