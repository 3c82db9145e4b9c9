"""CouchDB's replicator, pulling and pushing documents whose ids, keys and values hold hidden characters."""

import base64
import json
import os
import shutil
import urllib.parse
import urllib.request
from pathlib import Path

from Benchmarks.harness import free_port
from IntegrationTests.harness import Rig, require, wait_until

HEADERS = {"Authorization": "Basic " + base64.b64encode(b"ada:check").decode(), "Content-Type": "application/json"}
ATTACHMENT = {"content_type": "application/json", "data": base64.b64encode(b'{"loss": NaN}').decode()}
DOCUMENTS: list[dict[str, object]] = [
    {"_id": "Q3\u200b report", "title": "Q3\u200b report", "\ufeffcity": "Oslo", "loss": "NaN"},
    {"_id": "fix", "message": "8=FIX.4.2\x019=65\x01", "_attachments": {"metrics.json": ATTACHMENT}},
]
DOCUMENTS.extend({"_id": f"row{number}", "text": f"a\u200b{number}"} for number in range(600))


def call(method: str, url: str, body: object = None) -> bytes:
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(), HEADERS, method=method)
    answer: bytes = urllib.request.urlopen(request, timeout=120).read()
    return answer


def replicate(url: str, direct: str) -> list[object]:
    """The replicator is the client: it reads and writes at `url`."""

    def contents(name: str) -> object:
        return json.loads(call("GET", f"{direct}/{name}/_all_docs?include_docs=true&attachments=true"))["rows"]

    source, target = ({"url": f"{url}/{name}", "headers": HEADERS} for name in ["source", "target"])
    order = {"source": source, "target": target, "create_target": True}
    answer = json.loads(call("POST", f"{direct}/_replicate", order))
    require(contents("target") == contents("source"), "the copy has the same documents under the same revisions")
    seen = [answer["history"][0]["docs_written"], call("GET", f"{url}/target/fix/metrics.json").decode()]
    seen.append(call("GET", f"{url}/target/{urllib.parse.quote(str(DOCUMENTS[0]['_id']))}").decode())
    call("DELETE", f"{url}/target")
    return seen


def main(rig: Rig) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    defaults = Path(shutil.which("couchdb") or "").resolve().parents[1] / "etc/default.ini"
    (rig.folder / "local.ini").write_text(
        f"[couchdb]\nsingle_node=true\ndatabase_dir={rig.folder}/data\nview_index_dir={rig.folder}/data\n"
        f"[chttpd]\nbind_address=127.0.0.1\nport={port}\n[admins]\nada=check\n"
    )
    # A node without a name starts no port mapper, which would outlive the check.
    (rig.folder / "vm.args").write_text("+Bd -noinput\n")
    os.environ.update(COUCHDB_INI_FILES=f"{defaults} {rig.folder}/local.ini", COUCHDB_ARGS_FILE=f"{rig.folder}/vm.args")
    rig.start(port, "couchdb")
    wait_until("CouchDB is ready", lambda: call("PUT", f"{url}/source"))
    call("POST", f"{url}/source/_bulk_docs", {"docs": DOCUMENTS})
    rig.compare(lambda base: replicate(base, url), url)


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
