"""httpx against FastAPI's streams: events and a gzip export under `each`, and both kinds under the app's document."""

import json

import httpx
from httpx_sse import connect_sse

from Benchmarks.harness import free_port
from IntegrationTests.harness import APPS, Rig, require

ROW = {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}
MENDED = [{"n": 1, "text": "\ud83d"}, {"n": 3, "text": "\ude00"}]


def chat(client: httpx.Client) -> None:
    seen = []
    with connect_sse(client, "POST", "/chat") as source:
        for event in source.iter_sse():
            seen.append((event.id, event.data))
            client.post("/acknowledge")
    first, last = map(json.dumps, MENDED)
    require(seen == [("0", first), ("1", ""), ("2", last), ("2", "[DONE]")], "each event is mended or leaves its id")


def main(rig: Rig) -> None:
    port, admin = free_port(), f"127.0.0.1:{free_port()}"
    rig.start(port, "uvicorn", "--app-dir", str(APPS), "streams_app:app", "--port", str(port))
    url = f"http://127.0.0.1:{port}"
    routes = [{"match": path, "each": ROW, "mode": "repair"} for path in ("/chat", "/export")]
    settings = {"upstream": url, "admin": admin, "openapi": f"{url}/openapi.json", "routes": routes}
    with rig.winnow({**settings, "mode": "mend"}) as proxy, httpx.Client(base_url=proxy, timeout=60) as client:

        def report(answer: httpx.Response) -> list[object]:
            full = httpx.get(f"http://{admin}/reports/{json.loads(answer.headers['X-Validation-Report'])['id']}").json()
            return [full["outcome"], full["items"]]

        chat(client)
        export = client.get("/export")
        require(export.headers["Content-Encoding"] == "gzip", "the export is compressed")
        require(list(map(json.loads, export.iter_lines())) == MENDED * 2000, "each line is mended or left out")
        require(report(export) == ["invalid", 6000], "the report covers every line")
        events = client.get("/events")
        require(events.text == 'data: {"n": 1}\n\n', "the document's contentSchema applies to an event")
        require(report(client.get("/lines")) == ["valid", 1], "the document's itemSchema applies to a line")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
