"""Recorded responses in a folder, which its pairs.json lists with their OpenAPI documents.

An item of that list is {"response": FILE, "openapi": FILE, "method": "GET", "path": "/books/7",
"pathTemplate": "/books/{id}", "status": 200}. Its files are relative to the folder.
"""

import dataclasses
import json
import pathlib


@dataclasses.dataclass
class Recorded:
    name: str
    body: bytes
    # The document under which it is the 200 answer to a GET of the path.
    document: pathlib.Path | None = None
    path: str = "/body"
    template: str = ""


def recordings_in(folder: pathlib.Path) -> list[Recorded]:
    found = []
    for pair in json.loads((folder / "pairs.json").read_text()):
        recorded = Recorded(pair["response"], (folder / pair["response"]).read_bytes())
        if pair.get("openapi") and (pair["method"], pair["status"]) == ("GET", 200):
            recorded.document = (folder / pair["openapi"]).resolve()
            recorded.path, recorded.template = pair["path"], pair["pathTemplate"]
        found.append(recorded)
    return found
