"""A FastAPI backend whose document is right, and whose answers have the defects that real ones have."""

import datetime
import enum
import json
from typing import Any

from fastapi import FastAPI, Response
from pydantic import AnyUrl, BaseModel, Field


class Status(enum.StrEnum):
    OPEN = "open"
    DONE = "done"
    UNKNOWN = "unknown"


class Owner(BaseModel):
    name: str = "nobody"


class Task(BaseModel):
    id: int
    title: str
    done: bool
    status: Status
    created: datetime.datetime
    day: datetime.date
    link: AnyUrl
    score: float | None
    tags: list[str]
    owner: Owner
    labels: dict[str, str]
    # Required, and with a default.
    rank: int = Field(json_schema_extra={"default": 5})


CLEAN: dict[str, Any] = {
    "id": 1,
    "title": "Plan",
    "done": True,
    "status": "open",
    "created": "2030-02-03T04:05:06Z",
    "day": "2030-02-03",
    "link": "https://a.example/",
    "score": None,
    "tags": [],
    "owner": {"name": "A"},
    "labels": {},
    "rank": 5,
}
MISSING = object()

# By name: the member, what the backend sends, and what the client should end up with.
DEFECTS: dict[str, tuple[str, object, object]] = {
    "boolean-digit": ("done", "0", False),
    "boolean-case": ("done", "TRUE", True),
    "padded-number": ("score", " 2.5 ", 2.5),
    "integer-with-fraction": ("id", "3.0", 3),
    "enum-case": ("status", " DONE", "done"),
    "time-with-space": ("created", "2030-02-03 04:05:06+00:00", CLEAN["created"]),
    "time-without-seconds": ("created", "2030-02-03T04:05Z", "2030-02-03T04:05:00Z"),
    "time-compact-offset": ("created", "2030-02-03T09:35:06+0530", CLEAN["created"]),
    "time-hour-offset": ("created", "2030-02-02 20:05:06-08", CLEAN["created"]),
    "time-utc": ("created", "2030-02-03 04:05:06 UTC", CLEAN["created"]),
    "time-http": ("created", "Sun, 03 Feb 2030 04:05:06 GMT", CLEAN["created"]),
    "time-dotnet": ("created", "/Date(1896321906000)/", CLEAN["created"]),
    "time-without-zone": ("created", "2030-02-03T05:05:06.123456", CLEAN["created"]),
    "time-epoch": ("created", 1896321906, CLEAN["created"]),
    "time-lower-case": ("created", "2030-02-03t04:05:06.789z", CLEAN["created"]),
    "date-at-midnight": ("day", "2030-02-03T00:00:00", CLEAN["day"]),
    "link": ("link", "https://a.example/é b?p[n]=1", "https://a.example/%C3%A9%20b?p%5Bn%5D=1"),
    "blank-for-null": ("score", "", None),
    "null-for-list": ("tags", None, []),
    "object-for-list": ("tags", {}, []),
    "list-for-object": ("labels", [], {}),
    "lone-value": ("tags", "a", ["a"]),
    "list-with-gaps": ("tags", {"0": "a", "2": "c"}, ["a", "c"]),
    "json-in-string": ("owner", '{"name": "B"}', {"name": "B"}),
    "null-with-default": ("owner", {"name": None}, {"name": "nobody"}),
    "missing-with-default": ("rank", MISSING, 5),
    "unknown-case": ("status", "held", "unknown"),
    "nan": ("score", float("nan"), None),
    "infinity": ("score", float("-inf"), None),
    "raw-line-break": ("title", "a\nb", "a\nb"),
    "guard-line": ("id", "7", 7),
    "warning-first": ("id", 1, 1),
}
PREFIXES = {"guard-line": ")]}',\n", "warning-first": "<br />\n<b>Warning</b>: Undefined index on line 3<br />\n"}


def tasks(defect: str) -> Response:
    """A Response of its own skips the model, as a row straight from a database or a cache does."""
    member, sent, _ = DEFECTS[defect]
    row = {name: value for name, value in {**CLEAN, member: sent}.items() if value is not MISSING}
    body = json.dumps([row]).replace("\\n", "\n")
    return Response(PREFIXES.get(defect, "") + body, media_type="application/json")


def ping() -> Response:
    return Response("pong", media_type="application/json")


app = FastAPI()
app.get("/tasks/{defect}", response_model=list[Task])(tasks)
app.get("/ping", response_model=str)(ping)
