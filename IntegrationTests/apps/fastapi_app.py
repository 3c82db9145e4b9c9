"""A stock FastAPI app with the answers that are not plain JSON."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import FastAPI, Request
from fastapi.middleware.httpsredirect import HTTPSRedirectMiddleware
from fastapi.responses import FileResponse, Response, StreamingResponse

acknowledgements: asyncio.Queue[None] = asyncio.Queue()


def items() -> list[dict[str, str]]:
    return [{"name": "Zoë", "log": "\x1b[31mfailed\x1b[0m", "id": "a\u200bb"}]


def download():  # type: ignore[no-untyped-def]  # Without a type, the document gives it the schema {}.
    return FileResponse("download.bin", filename="download.bin")


def image():  # type: ignore[no-untyped-def]
    return Response(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), media_type="image/png")


def events():  # type: ignore[no-untyped-def]
    async def each() -> AsyncIterator[str]:
        for number in range(3):
            yield f'data: {{"number": {number}}}\n\n'
            # A proxy that held the stream back would wait here for ever.
            await acknowledgements.get()

    return StreamingResponse(each(), media_type="text/event-stream")


async def acknowledge() -> None:
    acknowledgements.put_nowait(None)


def link(request: Request) -> dict[str, str]:
    return {"scheme": request.url.scheme}


app = FastAPI()
app.add_middleware(HTTPSRedirectMiddleware)
app.add_api_route("/items/", items)
for endpoint in (download, image, events, link):
    app.add_api_route(f"/{endpoint.__name__}", endpoint)
app.add_api_route("/acknowledge", acknowledge, methods=["POST"], status_code=204)
