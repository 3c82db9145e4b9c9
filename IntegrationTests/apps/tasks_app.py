"""A FastAPI backend whose stored rows have drifted from its models, and which stores whatever is written."""

import datetime
import json
from typing import Any, Literal

from fastapi import FastAPI, Request
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, HttpUrl

Row = dict[str, Any]


class Person(BaseModel):
    id: int
    name: str
    avatar: HttpUrl | None = None


class Task(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: int
    title: str
    done: bool
    state: Literal["open", "closed", "unknown"] = "open"
    due: datetime.datetime | None = None
    labels: list[Literal["bug", "idea"]]
    assignee: Person | None = None
    watchers: list[Person]


ADA = {"id": 1, "name": "Ada", "avatar": "https://example.com/ada.png"}
DEFECTS: list[Row] = [
    {},
    {"due": "next week"},
    {"due": "2030-01-02 03:04:05.678901+0000"},
    {"labels": ["bug", "urgent", "idea"]},
    {"assignee": {"id": 2, "avatar": "https://example.com/2.png"}},
    {"watchers": [{"id": 3}, ADA, {"id": "4", "name": "Bo", "avatar": "bo.png"}]},
    {"title": "50%\b\b\b99% \u202edone", "state": "archived"},
    {"labels": "bug", "watchers": None},
    {"labels": {"0": "bug", "2": "idea"}, "state": None},
    {"watchers": {"id": 5, "name": "Cy", "avatar": float("nan")}},
    {"assignee": json.dumps(ADA), "state": "OPEN"},
]
SOUND = {"title": "Task", "done": False, "state": "open", "due": "2030-01-02T03:04:05Z", "labels": ["bug"]}
rows = {key: {"id": key, **SOUND, "assignee": ADA, "watchers": [ADA], **defect} for key, defect in enumerate(DEFECTS)}


def stored(value: object) -> Response:
    return Response(json.dumps(value), media_type="application/json")


def tasks() -> Response:
    return stored(list(rows.values()))


def task(key: int) -> Response:
    return stored(rows[key])


async def save(key: int, request: Request) -> Response:
    rows[key] = await request.json()
    return stored(rows[key])


app = FastAPI()
app.add_api_route("/tasks", tasks, response_model=list[Task])
app.add_api_route("/tasks/{key}", task, response_model=Task)
app.add_api_route("/tasks/{key}", save, methods=["PUT"], response_model=Task)
