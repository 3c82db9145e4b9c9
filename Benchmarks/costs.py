"""What a request through the proxy costs, and what a command does."""

import contextlib
import dataclasses
import http.client
import json
import os
import pathlib
import ssl
import statistics
import subprocess
import urllib.parse
from collections.abc import Iterator

import harness
from harness import Process

CONNECTIONS = 8
HEADERS = {"Accept-Encoding": "gzip"}
Report = dict[str, object]


@contextlib.contextmanager
def serving(folder: pathlib.Path, extra: str = "") -> Iterator[dict[str, str]]:
    """An origin for the folder, by scheme. A file's ending says how it is served. A write is read, and gets `{}`."""
    port, secure = harness.free_port(), harness.free_port()
    server = (
        f"listen 127.0.0.1:{secure} ssl; {harness.certificate(folder)} {extra}"
        "types { application/octet-stream bin; application/x-ndjson ndjson; text/event-stream sse; }"
        r"location ~ \.gz$ { add_header Content-Encoding gzip; }"
        "client_max_body_size 4m; client_body_buffer_size 4m; if ($request_method != GET) { rewrite ^ /written last; }"
        "location = /written { content_by_lua_block {"
        "ngx.req.read_body() ngx.header.content_length = 2 ngx.print('{}') } }"
    )
    with harness.running(harness.origin(folder, port, server, harness.LUA_MODULES), "1", port):
        yield {"http": f"http://127.0.0.1:{port}", "https": f"https://127.0.0.1:{secure}"}


@dataclasses.dataclass(frozen=True)
class Request:
    target: str
    method: str = "GET"
    body: bytes | None = None
    headers: dict[str, str] = dataclasses.field(default_factory=HEADERS.copy)


@dataclasses.dataclass
class Proxy:
    process: Process
    url: str
    # For the files that the proxy and wrk need.
    folder: pathlib.Path

    def connect(self) -> http.client.HTTPConnection:
        url = urllib.parse.urlsplit(self.url)
        if url.scheme == "http":
            return http.client.HTTPConnection(url.netloc, timeout=20)
        context = ssl.create_default_context(cafile=self.folder / "cert.pem")
        return http.client.HTTPSConnection(url.netloc, timeout=20, context=context)

    def ask(self, request: Request) -> tuple[bytes, Report]:
        with contextlib.closing(self.connect()) as connection:
            connection.request(request.method, request.target, request.body, request.headers)
            response = connection.getresponse()
            return response.read(), json.loads(response.getheader("X-Validation-Report", "{}"))

    def cost(self, request: Request, rounds: int = 1) -> float:
        """CPU microseconds for each request."""
        flags = [flag for name, value in request.headers.items() for flag in ("-H", f"{name}: {value}")]
        if request.body is not None:
            sent, script = self.folder / "sent", self.folder / "send.lua"
            sent.write_bytes(request.body)
            script.write_text(f'wrk.method = "{request.method}" wrk.body = io.open("{sent}", "rb"):read("*a")')
            flags += ["--script", str(script)]
        url = self.url + request.target
        samples = (harness.microseconds_per_request(self.process, url, 1, CONNECTIONS, *flags) for _ in range(rounds))
        return statistics.median(samples)

    def cost_in_bursts(self, request: Request, bursts: int, length: int) -> float:
        """The same, with pauses for work in the background, which a proxy under full load would leave out.

        In a burst, each connection sends `length` requests.
        """
        connections = [self.connect() for _ in range(CONNECTIONS)]
        before = harness.cpu_seconds(self.process)
        for _ in range(bursts):
            for _ in range(length):
                for connection in connections:
                    connection.request(request.method, request.target, request.body, request.headers)
                for connection in connections:
                    connection.getresponse().read()
            harness.wait_until_idle(self.process, quiet=0.25)
        for connection in connections:
            connection.close()
        return (harness.cpu_seconds(self.process) - before) * 1e6 / (bursts * length * CONNECTIONS)


@contextlib.contextmanager
def proxying(
    binary: str, upstream: str, folder: pathlib.Path, *flags: str, log: str = "off", scheme: str = "http"
) -> Iterator[Proxy]:
    port = harness.free_port()
    with harness.running(harness.winnow(binary, port, upstream, *flags, log=log), "0", port) as process:
        yield Proxy(process, f"{scheme}://127.0.0.1:{port}", folder)


def command_cost(*command: str, runs: int = 5) -> float:
    """CPU milliseconds, start-up included: the median of the runs."""
    samples = []
    for _ in range(runs):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"failed: {' '.join(command)}")
        samples.append((usage.ru_utime + usage.ru_stime) * 1000)
    return statistics.median(samples)
