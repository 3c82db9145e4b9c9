"""Kinto's client against a recording of Kinto, with the server stopped: winnow's own file, and mitmproxy's."""

import base64
import json
import subprocess

from Benchmarks.harness import free_port
from IntegrationTests.check_kinto import server, use
from IntegrationTests.harness import Rig, require


def main(rig: Rig) -> None:
    mitmdump = ["mitmdump", "--set", f"confdir={rig.folder}/mitmproxy"]
    with server(rig) as url:
        # Kinto names its next page in a header of its own, which must lead back to each proxy.
        with rig.winnow({"upstream": url, "record": "winnow.har", "mapURLs": True}) as proxy:
            live = use(proxy)
        port = free_port()
        reverse = ["--mode", f"reverse:{url}", "--listen-host", "127.0.0.1", "--listen-port", str(port)]
        with rig.running(port, *mitmdump, *reverse, "--set", "keep_host_header=true", "--set", "hardump=mitmproxy.har"):
            through_mitmproxy = use(f"http://127.0.0.1:{port}")

    text = (rig.folder / "winnow.har").read_text()
    require(base64.b64encode(b"ada:check").decode() not in text, "the recording does not have the password")
    for name, expected in [("winnow.har", live), ("mitmproxy.har", through_mitmproxy)]:
        with rig.winnow({"replay": name, "mapURLs": True}) as proxy:
            require(use(proxy) == expected, f"with the server stopped, the client sees the same from {name}")

    read = [*mitmdump, "--no-server", "--rfile", "winnow.har", "--set", "hardump=copy.har"]
    subprocess.run(read, cwd=rig.folder, check=True, capture_output=True, timeout=120)

    def exchanges(archive: str) -> list[object]:
        return [
            [entry["request"]["method"], entry["response"]["status"], entry["response"]["content"].get("text", "")]
            for entry in json.loads(archive)["log"]["entries"]
        ]

    ours = exchanges(text)
    is_same = len(ours) > 10 and exchanges((rig.folder / "copy.har").read_text()) == ours
    require(is_same, f"mitmproxy reads all {len(ours)} exchanges")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
