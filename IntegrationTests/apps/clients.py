"""Takes each client through a cookie login, an event stream, 1 GB each way and a WebSocket.

`folder` holds the file `large`, and the programs that `build` makes.
"""

import hashlib
import os
import shutil
from pathlib import Path

import requests
import websockets.sync.client
from playwright.sync_api import Error, sync_playwright

from IntegrationTests.apps.origin import EVENTS, PROFILE, run
from IntegrationTests.harness import require

HERE = Path(__file__).parent
OKHTTP = ":".join(f"/usr/share/java/{name}.jar" for name in ("okhttp", "okhttp-urlconnection", "okio"))


def build(folder: Path) -> None:
    run(f"swiftc -o '{folder}/session' '{HERE}/Session.swift'")
    run(f"javac -Xlint:all,-path,-classfile -Werror -cp {OKHTTP} -d '{folder}' '{HERE}/OkHttpApp.java'")


def trust(authority: Path, folder: Path) -> None:
    """Makes the clients that this process starts trust an authority. The system's store is left alone."""
    os.environ.update(dict.fromkeys(["CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"], str(authority)))
    run(f"keytool -importcert -noprompt -file '{authority}' -keystore '{folder}/trust.p12' -storepass secret")
    (folder / ".pki/nssdb").mkdir(parents=True)
    database = f"certutil -d 'sql:{folder}/.pki/nssdb'"
    run(f"{database} -N --empty-password && {database} -A -n winnow -t C,, -i '{authority}'")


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
    command = "./session"
    if url.startswith("https"):
        # On Linux it has no setting for its authorities, so it gets a view of its own of libcurl's file.
        bundle = "/etc/ssl/certs/ca-certificates.crt"
        command = f"""unshare -rm sh -c 'mount --bind "$SSL_CERT_FILE" {bundle} && exec "$@"' - {command}"""
    *lines, echo, copy = run(f"cd '{folder}' && {command} {url} large copy && openssl sha256 -r copy").splitlines()
    (folder / "copy").unlink()
    is_right = lines == [f"{PROFILE} repaired", *EVENTS, checksum] and copy == f"{checksum} *copy"
    require(is_right, "URLSession: login, events, upload, download")
    if echo == "unsupported":
        print("skipped: URLSession's WebSocket, which this toolchain's Foundation was built without")
    else:
        require(echo == "hello", "URLSession: WebSocket")


def use_okhttp(url: str, folder: Path, checksum: str) -> None:
    store = "-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=secret"
    lines = run(f"cd '{folder}' && java {store} -cp {OKHTTP}:. OkHttpApp {url} large").splitlines()
    require(lines == [PROFILE, *EVENTS, checksum, checksum, "hello"], "OkHttp: login, events, 1 GB each way, WebSocket")


def use_chromium(url: str, folder: Path, checksum: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), env={**os.environ, "HOME": str(folder)}
        )
        page = browser.new_page()
        try:
            page.goto(f"{url}/form")
        except Error as error:
            raise RuntimeError(error.message) from error
        require(page.evaluate("fetch('login', {method: 'POST'}).then(r => r.text())") == PROFILE, "Chromium: login")
        page.evaluate("seen = []; new EventSource('events').onmessage = e => { seen.push(e.data); fetch('seen') }; 0")
        page.wait_for_function(f"seen.length == {len(EVENTS)}")
        require([f"data: {event}" for event in page.evaluate("seen")] == EVENTS, "Chromium: events")
        page.reload()
        page.evaluate(
            "s = new WebSocket('socket'); s.onopen = () => s.send('hello'); s.onmessage = e => echo = e.data; 0"
        )
        require(page.wait_for_function("window.echo").json_value() == "hello", "Chromium: WebSocket")
        page.set_input_files("input", folder / "large")
        upload = "input => fetch('checksum', {method: 'PUT', body: input.files[0]}).then(r => r.text())"
        require(page.locator("input").evaluate(upload) == checksum, "Chromium: upload")
        with page.expect_download() as download:
            page.click("a")
        require(run(f"openssl sha256 '{download.value.path()}'").split()[-1] == checksum, "Chromium: download")
