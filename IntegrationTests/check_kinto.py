"""Kinto's Python client against Kinto: pages behind a link, conditional writes, a batch and errors."""

import contextlib
import logging
import subprocess
from collections.abc import Iterator
from functools import partial

import kinto_http

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig


def use(url: str) -> list[object]:
    client = kinto_http.Client(server_url=f"{url}/v1", auth=("ada", "check"), bucket="shop", collection="orders")
    client.create_bucket()
    client.create_collection()
    with client.batch() as batch:
        for number in range(7):
            batch.create_record(id=f"r{number}", data={"number": number, "code": "10A\x1d21B", "tags": [], "by": None})
    stale = client.get_record(id="r1")["data"]
    client.update_record(data={**stale, "name": "Zoë"}, safe=True)
    client.patch_record(id="r2", data={"number": "two"})
    seen: list[object] = []
    for attempt in [partial(client.update_record, data=stale, safe=True), partial(client.get_record, id="absent")]:
        try:
            attempt()
        except kinto_http.KintoException as error:
            seen.append([error.response.status_code, error.response.json()["errno"]])
    client.delete_record(id="r3")
    records = client.get_records(_limit=2, _sort="id", pages=float("inf"))
    seen += [{**record, "last_modified": 0} for record in records]
    seen += [client.get_bucket()["permissions"], client.server_info()["user"]["id"]]
    client.delete_bucket()
    return seen


@contextlib.contextmanager
def server(rig: Rig) -> Iterator[str]:
    port = free_port()
    logging.disable(logging.WARNING)
    initialize = ["kinto", "init", "--ini", "kinto.ini", "--backend", "memory", "--cache-backend", "memory"]
    subprocess.run([*initialize, "--host", "127.0.0.1"], cwd=rig.folder, check=True, capture_output=True)
    settings = rig.folder / "kinto.ini"
    settings.write_text(settings.read_text().replace("principals = account:admin", "principals = account:ada"))
    url = f"http://127.0.0.1:{port}"
    with rig.running(port, "kinto", "start", "--ini", "kinto.ini", "--port", str(port)):
        kinto_http.Client(server_url=f"{url}/v1").session.request("put", "/accounts/ada", data={"password": "check"})
        yield url


def main(rig: Rig) -> None:
    with server(rig) as url:
        rig.compare(use, url, f"{url}/v1/__api__")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
