"""A FastAPI app that streams rows with everyday defects, and waits to hear that each one has arrived."""

import asyncio
import json
from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

ROWS = [{"n": "1", "text": "\ud83d"}, {"text": "no number"}, {"n": 3, "text": "\ude00"}]
acknowledgements: asyncio.Queue[None] = asyncio.Queue()


@dataclass
class Row:
    n: int


async def chat() -> AsyncIterable[ServerSentEvent]:
    for number, row in enumerate(ROWS):
        yield ServerSentEvent(raw_data=json.dumps(row), event="token", id=str(number))
        # A proxy that held the event back, or lost its id, would wait here for ever.
        await acknowledgements.get()
    yield ServerSentEvent(raw_data="[DONE]")


async def events() -> AsyncIterable[Row]:
    # FastAPI checks a row, but not an event that is made by hand.
    yield ServerSentEvent(data={"n": "1"})


async def lines() -> AsyncIterable[Row]:
    yield Row(n=1)


def export() -> object:
    async def each() -> AsyncIterator[str]:
        for row in ROWS * 2000:
            yield json.dumps(row) + "\n"

    return StreamingResponse(each(), media_type="application/x-ndjson")


async def acknowledge() -> None:
    acknowledgements.put_nowait(None)


app = FastAPI()
app.add_middleware(GZipMiddleware)
app.add_api_route("/chat", chat, methods=["POST"], response_class=EventSourceResponse)
app.add_api_route("/events", events, response_class=EventSourceResponse)
app.add_api_route("/lines", lines)
app.add_api_route("/export", export, response_model=None)
app.add_api_route("/acknowledge", acknowledge, methods=["POST"], status_code=204)
