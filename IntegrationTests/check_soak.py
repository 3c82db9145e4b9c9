"""Sends mixed traffic through winnow while its settings are reloaded and its upstream is killed and restarted.

    python3 -m IntegrationTests .build/release/winnow soak -- SECONDS

Every body is checked against its request. An error is allowed only while the upstream is down. Linux only.
Half of it goes to a second service, and all of it is recorded. Clients speak TLS unless --plain is given.
Run it alone: on a busy machine its clients miss winnow's time-out for a first request.
"""

import argparse
import asyncio
import collections
import contextlib
import gzip
import json
import os
import random
import resource
import signal
import socket
import ssl
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from Benchmarks.harness import Process, free_port, megabytes, running, winnow
from IntegrationTests.harness import EVERY_CORE, require

Reader = asyncio.StreamReader
Writer = asyncio.StreamWriter
KINDS = {
    "clean": 40,
    "dirty": 20,
    "gzip": 10,
    "upload": 10,
    "stream": 10,
    "tunnel": 3,
    "leave": 4,
    "stall": 2,
    "large": 1,
}
SETTINGS = """# edit {edit}
record: traffic.har
routes: &routes
  - match: /json/**
    schema: {{type: array, maxItems: {limit}, items: {{required: [id], properties: {{id: {{type: string}}}}}}}}
services:
  - mount: /other
    upstream: {{url: "http://127.0.0.1:{port}/v2", headers: {{X-Tenant: lent-secret}}}}
    routes: *routes
"""


def descriptors(process: Process) -> int:
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def upstream(port: int) -> contextlib.AbstractContextManager[Process]:
    return running([sys.executable, "-m", __spec__.name, "--upstream", str(port)], EVERY_CORE, port)


def proxy_to(upstream_port: int, binary: str, port: int, *flags: str) -> contextlib.AbstractContextManager[Process]:
    command = winnow(binary, port, f"http://127.0.0.1:{upstream_port}", *flags, workers=2, log="text")
    return running(command, EVERY_CORE, port)


def items(kind: str, token: str, *, repaired: bool) -> bytes:
    item = json.dumps({"id": token, "title": "Note" if repaired or kind == "clean" else "No\u202ete"})
    rejected = [] if repaired or kind == "clean" else ['{"title": "no id"}']
    return f"[{','.join([item] * (8000 if kind == 'large' else 10) + rejected)}]".encode()


def is_for_other_service(token: str) -> bool:
    return token >= "8"


async def read_head(reader: Reader) -> tuple[list[str], dict[str, str]]:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
    return first.split(), {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}


async def read_body(reader: Reader, headers: dict[str, str]) -> bytes:
    if "transfer-encoding" not in headers:
        return await reader.readexactly(int(headers.get("content-length", 0)))
    body = b""
    while size := int(await reader.readuntil(b"\r\n"), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2)
    return body


async def answer(reader: Reader, writer: Writer) -> None:
    """The upstream's side of one connection."""
    with contextlib.suppress(OSError, EOFError), contextlib.closing(writer):
        while True:
            (_, target, _), headers = await read_head(reader)
            body = await read_body(reader, headers)
            *_, kind, token = target.split("/")
            if len({target.startswith("/v2/"), "x-tenant" in headers, is_for_other_service(token)}) > 1:
                writer.write(b"HTTP/1.1 421 Misdirected Request\r\nContent-Length: 0\r\n\r\n")
                continue
            if kind == "tunnel":
                writer.write(b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n")
                while data := await reader.read(65536):
                    writer.write(data)
                return
            if kind in ("stream", "leave"):
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
                )
                for piece in [token.encode() * 500] * 3 + [b""]:
                    await asyncio.sleep(0.02)
                    writer.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                continue
            head = b"HTTP/1.1 200 OK\r\n"
            if kind != "upload":
                head, body = head + b"Content-Type: application/json\r\n", items(kind, token, repaired=False)
            if kind == "gzip":
                head, body = head + b"Content-Encoding: gzip\r\n", gzip.compress(body, 1)
            writer.write(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
            await writer.drain()


async def serve_upstream(port: int) -> None:
    await (await asyncio.start_server(answer, "127.0.0.1", port, backlog=4096)).serve_forever()


@dataclass
class Run:
    port: int
    end: float
    tls: ssl.SSLContext | None
    upstream_is_down: bool = False
    last_restart: float = 0
    counts: collections.Counter[str] = field(default_factory=collections.Counter)
    faults: list[str] = field(default_factory=list)


async def exchange(kind: str, token: str, reader: Reader, writer: Writer) -> bool:
    """Returns whether the connection can be used again. A wrong body raises ValueError, and a failure OSError or EOFError."""
    upload = token.encode() * 4000 if kind == "upload" else b""
    extra = "Connection: Upgrade\r\nUpgrade: websocket" if kind == "tunnel" else "Accept-Encoding: gzip"
    folder = "json" if kind in ("clean", "dirty", "gzip", "large") else "raw"
    mount = "/other" if is_for_other_service(token) else ""
    line = f"{'POST' if upload else 'GET'} {mount}/{folder}/{kind}/{token} HTTP/1.1"
    request = f"{line}\r\nHost: localhost\r\n{extra}\r\nContent-Length: {len(upload)}\r\n\r\n".encode() + upload
    writer.write(request[:20] if kind == "stall" else request)
    if kind in ("leave", "stall"):
        await asyncio.sleep(random.random() / 20)
        return False
    (_, status, *_), headers = await read_head(reader)
    if status == "502":
        raise ConnectionError((await read_body(reader, headers)).decode())
    if kind == "tunnel":
        writer.write(token.encode())
        is_right = status == "101" and await reader.readexactly(len(token)) == token.encode()
    elif folder == "raw":
        is_right = await read_body(reader, headers) == (upload or token.encode() * 1500)
    else:
        body = await read_body(reader, headers)
        is_right = json.loads(gzip.decompress(body) if kind == "gzip" else body) == json.loads(
            items(kind, token, repaired=True)
        )
    if not is_right:
        raise ValueError(f"a wrong body, with status {status}")
    return kind != "tunnel"


async def client(number: int, run: Run) -> None:
    rng = random.Random(number)
    while time.monotonic() < run.end:
        connected, answered = time.monotonic(), 0
        reader, writer = await asyncio.open_connection("127.0.0.1", run.port, ssl=run.tls)
        is_usable = True
        while is_usable and time.monotonic() < run.end:
            await asyncio.sleep(rng.random() / 2)
            (kind,), started = rng.choices(list(KINDS), list(KINDS.values())), time.monotonic()
            try:
                is_usable = await asyncio.wait_for(exchange(kind, f"{rng.getrandbits(64):016x}", reader, writer), 60)
                run.counts[kind] += 1
                answered += 1
            except (OSError, EOFError, ValueError) as error:
                is_usable = False
                run.counts["failed during an outage"] += 1
                if isinstance(error, ValueError | TimeoutError) or not (
                    run.upstream_is_down or started < run.last_restart
                ):
                    when = f"{started - connected:.1f} s into a connection with {answered} answers"
                    run.faults.append(f"{kind}, {when}: {error!r}")
        writer.close()


async def disturb(run: Run, proxy: Process, upstream_port: int, settings: Path) -> list[tuple[float, int]]:
    """Reloads every five seconds and restarts the upstream every twenty. Returns samples of memory and descriptors."""
    samples: list[tuple[float, int]] = []
    while time.monotonic() < run.end:
        with upstream(upstream_port):
            run.upstream_is_down, run.last_restart = False, time.monotonic()
            for step in range(4):
                await asyncio.sleep(min(5, max(0, run.end - time.monotonic())))
                samples.append((megabytes(proxy, "VmRSS"), descriptors(proxy)))
                settings.write_text(SETTINGS.format(edit=len(samples), limit=100_000 + len(samples), port=upstream_port))
                if time.monotonic() < run.end:  # A whole soak's recording would fill the disk.
                    settings.with_name("traffic.har").unlink(missing_ok=True)
                if step % 2:
                    proxy.send_signal(signal.SIGHUP)
            print(
                f"{samples[-1][0]:6.1f} MB {samples[-1][1]:5} descriptors {run.counts.total():9} requests", flush=True
            )
            run.upstream_is_down = True
        await asyncio.sleep(0.5)
    return samples


async def soak(binary: str, seconds: int, connections: int, settings: Path, *, is_plain: bool) -> None:
    port, upstream_port = free_port(), free_port()
    settings.write_text(SETTINGS.format(edit=0, limit=100_000, port=upstream_port))
    os.environ["XDG_STATE_HOME"] = str(settings.parent)
    with proxy_to(upstream_port, binary, port, "--config", str(settings), f"--tls={not is_plain}") as proxy:
        await asyncio.sleep(1)  # The port is bound before the workers have opened their own descriptors.
        at_rest = descriptors(proxy)
        tls = None if is_plain else ssl.create_default_context(cafile=settings.parent / "winnow/tls/ca.pem")
        run = Run(port, time.monotonic() + seconds, tls)
        samples, _ = await asyncio.gather(
            disturb(run, proxy, upstream_port, settings), asyncio.gather(*(client(n, run) for n in range(connections)))
        )
        print(dict(run.counts))
        require(not run.faults, f"no wrong body, and no failure while the upstream was up {run.faults[:5]}")
        third = max(1, len(samples) // 3)
        middle, last = (
            statistics.median(memory for memory, _ in part)
            for part in (samples[third:-third] or samples, samples[-third:])
        )
        require(last < 1.2 * middle, f"memory is flat: {middle:.0f} MB in the middle third, {last:.0f} MB in the last")
        await asyncio.sleep(6)
        # Each worker may keep a libcurl handle, with a few descriptors, for a minute.
        require(descriptors(proxy) <= at_rest + 10, f"descriptors: {at_rest} before, {descriptors(proxy)} after")
        proxy.terminate()
        require(proxy.wait(30) == 0, "exits 0 on SIGTERM")
    recording = settings.with_name("traffic.har").read_text()
    mounts = collections.Counter(entry["_winnow"].get("mount") for entry in json.loads(recording)["log"]["entries"])
    require(len(mounts) == 2 and "lent-secret" not in recording, f"the last recording is whole and masked: {mounts}")


def hold_idle_connections(binary: str, count: int) -> None:
    port, upstream_port = free_port(), free_port()
    with (
        upstream(upstream_port),
        proxy_to(upstream_port, binary, port) as proxy,
        contextlib.ExitStack() as held,
    ):
        for _ in range(count):
            connection = held.enter_context(socket.create_connection(("127.0.0.1", port)))
            connection.sendall(b"GET /json/clean/0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            connection.recv(65536)
        is_small = descriptors(proxy) > count and megabytes(proxy, "VmRSS") < 100
        require(
            is_small,
            f"{count} idle connections, each after one request, take {megabytes(proxy, 'VmRSS'):.0f} MB in all",
        )


def main() -> None:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    if sys.argv[1:2] == ["--upstream"]:
        return asyncio.run(serve_upstream(int(sys.argv[2])))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("seconds", type=int)
    parser.add_argument("--connections", type=int, default=1000)
    parser.add_argument("--plain", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "winnow.yaml")
        asyncio.run(
            soak(arguments.binary, arguments.seconds, arguments.connections, settings, is_plain=arguments.plain)
        )
    hold_idle_connections(arguments.binary, 10_000)


if __name__ == "__main__":
    main()
