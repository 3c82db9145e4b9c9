"""Starts servers on loopback, loads them with wrk, and reads what that cost them."""

import contextlib
import os
import pathlib
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence

HERE = pathlib.Path(__file__).resolve().parent
Process = subprocess.Popen[bytes]
LUA_MODULES = "".join(f"load_module /usr/lib/nginx/modules/{name}_module.so;" for name in ("ndk_http", "ngx_http_lua"))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def nginx(folder: pathlib.Path, name: str, http: str, top: str = "") -> list[str]:
    """nginx in its best light: large buffers, no log, and a malloc that keeps its memory."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temp = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / f"{name}.conf").write_text(
        f"{top} daemon off; master_process off; pid {folder}/{name}.pid; events {{ worker_connections 8192; }}"
        f"http {{ access_log off; keepalive_requests 100000000; default_type application/json; {temp} {http} }}"
    )
    malloc = ["MALLOC_TRIM_THRESHOLD_=268435456", "MALLOC_MMAP_THRESHOLD_=33554432"]
    return ["env", *malloc, "nginx", "-e", "stderr", "-c", f"{folder}/{name}.conf"]


def origin(folder: pathlib.Path, port: int, extra: str = "", top: str = "") -> list[str]:
    """Serves the files in a folder."""
    server = f"server {{ listen 127.0.0.1:{port} backlog=4096; root {folder}; {extra} }}"
    return nginx(folder, "origin", "sendfile on; tcp_nopush on; open_file_cache max=100;" + server, top)


def certificate(folder: pathlib.Path) -> str:
    """Makes cert.pem and key.pem for 127.0.0.1, and gives the directives with which nginx uses them."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", *key, *names, "-out", "cert.pem"]
    subprocess.run(request, cwd=folder, capture_output=True, check=True)
    return f"ssl_certificate {folder}/cert.pem; ssl_certificate_key {folder}/key.pem;"


def winnow(binary: str, port: int, upstream: str, *flags: str, workers: int = 1, log: str = "off") -> list[str]:
    ports = ["--listen", f"127.0.0.1:{port}", "--admin", f"127.0.0.1:{free_port()}"]
    return [binary, "serve", "--upstream", upstream, *ports, "--workers", str(workers), "--log", log, *flags]


@contextlib.contextmanager
def running(command: Sequence[str], cores: str, port: int) -> Iterator[Process]:
    process = subprocess.Popen(["taskset", "-c", cores, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(10_000):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.001)
        else:
            raise SystemExit(f"did not start: {' '.join(command)}")
        yield process
    finally:
        process.kill()
        process.wait()


def get(url: str, headers: dict[str, str] | None = None) -> tuple[bytes, str]:
    """The body and its report, fetched directly whatever http_proxy says."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, headers=headers or {})) as response:
        return response.read(), response.headers.get("X-Validation-Report", "")


def cpu_seconds(process: Process, thread: str = "") -> float:
    folder = f"/proc/{process.pid}/task/{thread}" if thread else f"/proc/{process.pid}"
    fields = pathlib.Path(folder, "stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Process, field: str) -> float:
    """A memory figure from /proc/PID/status, such as VmRSS."""
    return int(find(rf"{field}:\s+(\d+)", pathlib.Path(f"/proc/{process.pid}/status").read_text())) / 1024


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        raise SystemExit(f"no {pattern} in:\n{text}")
    return match[1]


def wrk(url: str, seconds: int, connections: int, *flags: str) -> str:
    command = ["taskset", "-c", "1", "wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s", *flags, url]
    output = subprocess.run(command, capture_output=True, text=True, timeout=seconds + 20, check=True).stdout
    if "Non-2xx" in output or "Socket errors" in output:
        raise SystemExit(f"errors under load:\n{output}")
    return output


def wait_until_idle(process: Process, quiet: float = 0.03) -> None:
    for _ in range(100):
        spent = cpu_seconds(process)
        time.sleep(quiet)
        if cpu_seconds(process) == spent:
            return


def microseconds_per_request(process: Process, url: str, seconds: int, connections: int, *flags: str) -> float:
    before = cpu_seconds(process)
    output = wrk(url, seconds, connections, *flags)
    spent = cpu_seconds(process) - before
    wait_until_idle(process)  # let abandoned requests finish before the next sample
    return spent * 1e6 / max(1, int(find(r"(\d+) requests in", output)))
