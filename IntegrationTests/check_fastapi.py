"""httpx against FastAPI over TLS: a download, an event stream and a slash redirect."""

import hashlib
import random
import ssl

import httpx

from Benchmarks.harness import free_port
from IntegrationTests.harness import APPS, Rig, require


def use(url: str, certificate: str) -> list[object]:
    trust = ssl.create_default_context(cafile=certificate)
    with httpx.Client(base_url=url, verify=trust, follow_redirects=True, timeout=30) as client:
        redirected = client.get("/items")
        seen: list[object] = [redirected.json(), str(redirected.url).removeprefix(url), client.get("/link").json()]
        for path, headers in [("/download", {}), ("/download", {"Range": "bytes=1000-"}), ("/image", {})]:
            answer = client.get(path, headers=headers)
            seen.append(
                [answer.status_code, answer.headers["Content-Type"], hashlib.sha256(answer.content).hexdigest()]
            )
        with client.stream("GET", "/events") as stream:
            seen += [[line, client.post("/acknowledge").status_code] for line in stream.iter_lines() if line]
        return seen


def main(rig: Rig) -> None:
    port, (certificate, key) = free_port(), rig.certificate()
    (rig.folder / "download.bin").write_bytes(random.Random(1).randbytes(80 << 20))
    tls = ["--ssl-certfile", certificate, "--ssl-keyfile", key]
    rig.start(port, "uvicorn", "--app-dir", str(APPS), "fastapi_app:app", "--port", str(port), *tls)
    url = f"https://127.0.0.1:{port}"
    require(len(use(url, certificate)) == 9, "the app answers directly")
    rig.compare(lambda base: use(base, certificate), url, f"{url}/openapi.json", caFile=certificate)


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
