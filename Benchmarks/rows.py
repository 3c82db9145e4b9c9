"""The rows of features.py: how each feature is set up and timed, and how to tell that it ran."""

import dataclasses
import gzip
import json
import pathlib
import subprocess
from collections.abc import Callable
from typing import Protocol

import bodies
import documents
from costs import CONNECTIONS, HEADERS, Proxy, Report, Request, command_cost, proxying
from documents import BOOKS
from harness import HERE

FRAMES = {"ndjson": b"%s\n", "sse": b"event: book\ndata: %s\n\n"}
Evidence = Callable[[bytes, Report], bool]


@dataclasses.dataclass
class Bench:
    binary: str
    folder: pathlib.Path
    upstreams: dict[str, str]

    def write(self, name: str, document: object) -> str:
        (self.folder / name).write_text(json.dumps(document))
        return str(self.folder / name)


class Row(Protocol):
    name: str

    def request_cost(self, bench: Bench, size: int) -> float | None:
        """CPU microseconds for one exchange with a body of that size."""

    def command_cost(self, bench: Bench, size: int) -> float | None:
        """CPU milliseconds for a command on one such body."""


def require(condition: object, name: str, found: object) -> None:
    if not condition:
        raise SystemExit(f"{name} did not run as meant: {found}")


def was_checked(_: bytes, report: Report) -> bool:
    return "outcome" in report and "reason" not in report


def was_only_read(_: bytes, report: Report) -> bool:
    return report.get("reason") == "no-contract"


def in_every_item(counter: str, times: int) -> Evidence:
    return lambda body, report: int(str(report.get(counter, 0))) >= times * len(json.loads(body))


@dataclasses.dataclass
class Read:
    """A GET of a list."""

    name: str
    item: bodies.Item
    flags: tuple[str, ...] = ()
    evidence: Evidence = was_checked
    escaped: bool = False
    # The file's ending tells the origin how to serve it.
    ending: str = "json"
    log: str = "off"
    upstream: str = "http"
    listener: str = "http"
    has_command: bool = True

    def file(self, bench: Bench, size: int) -> pathlib.Path:
        file = bench.folder / f"{self.item.__name__}-{size}{'-escaped' * self.escaped}.{self.ending}"
        if not file.exists():
            body = bodies.listing(self.item, size, escaped=self.escaped)
            if self.ending in FRAMES:
                body = b"".join(FRAMES[self.ending] % item for item in bodies.serialized_items(self.item, size))
            file.write_bytes(gzip.compress(body) if self.ending == "gz" else body)
        return file

    def request_cost(self, bench: Bench, size: int) -> float | None:
        request, upstream = Request("/" + self.file(bench, size).name), bench.upstreams[self.upstream]
        with proxying(bench.binary, upstream, bench.folder, *self.flags, log=self.log, scheme=self.listener) as proxy:
            return self.time(proxy, request, size)

    def time(self, proxy: Proxy, request: Request, size: int) -> float:
        body, report = proxy.ask(request)
        require(self.evidence(body, report), self.name, report)
        return proxy.cost(request)

    def command_cost(self, bench: Bench, size: int) -> float | None:
        if not self.has_command or self.ending != "json":
            return None
        route = ("--route", "GET /file") if {"--openapi", "--models"} & set(self.flags) else ()
        return command_cost(bench.binary, "check", *self.flags, *route, str(self.file(bench, size)))


class WriteBack(Read):
    """A PUT of the list as the app saw it, with one edit. The proxy reads the list again, and undoes its repairs."""

    def time(self, proxy: Proxy, request: Request, size: int) -> float:
        edited = proxy.ask(request)[0].replace(b'"title":"', b'"title":"New ', 1)
        write = Request(request.target, "PUT", edited, HEADERS | {"Content-Type": "application/json"})
        report = proxy.ask(write)[1]
        require(report.get("restored"), self.name, report)
        return proxy.cost(write)


class CheckedRequest(Read):
    """A POST of the list, with four parameters."""

    def time(self, proxy: Proxy, request: Request, size: int) -> float:
        headers = {"Content-Type": "application/json", "X-Request-Id": "2eb8aa08-aa98-11ea-b4aa-73b441d16380"}
        body = bodies.listing(self.item, size)
        good = Request(request.target + "?limit=20&sort=title", "POST", body, HEADERS | headers)
        bad = dataclasses.replace(good, target=request.target + "?limit=500", body=body[:-1] + b",7]")
        counts = [proxy.ask(write)[1].get("requestIssues") for write in (good, bad)]
        require(counts == [None, 2], self.name, counts)
        return proxy.cost(good)


class Mock(Read):
    """The document's example answers, with the path's id put in."""

    def request_cost(self, bench: Bench, size: int) -> float | None:
        example = {"id": "1", "books": json.loads(bodies.listing(self.item, size))}
        schema = {"properties": {"id": {"type": "string"}, "books": {"$ref": BOOKS}}}
        answer = {"content": {"application/json": {"schema": schema, "example": example}}}
        document = {"openapi": "3.1.0", "paths": {"/shelves/{id}": {"get": {"responses": {"200": answer}}}}}
        flags = "--mock", "--openapi", bench.write("mock.json", document)
        with proxying(bench.binary, bench.upstreams["http"], bench.folder, *flags) as proxy:
            return self.time(proxy, Request("/shelves/42"), size)


class Comparison:
    name = "`compare`"

    def request_cost(self, bench: Bench, size: int) -> float | None:
        return None

    def command_cost(self, bench: Bench, size: int) -> float | None:
        """With a document of that size."""
        document = bench.write("compared.json", documents.reading_api(documents.plain_books(), size // 150))
        return command_cost(bench.binary, "compare", "--models", f"{HERE}/contracts/models.json", "--openapi", document)


class Recording(Read):
    """Each exchange must reach the file, so the load leaves the recorder time."""

    def time(self, proxy: Proxy, request: Request, size: int) -> float:
        bursts, length = (4, 3) if size > 100_000 else (1, 400)
        cost = proxy.cost_in_bursts(request, bursts, length)
        recording = pathlib.Path(self.flags[self.flags.index("--record") + 1])
        with recording.open("rb") as lines:
            whole = sum(len(line) > size for line in lines)
        recording.unlink()
        require(whole == bursts * length * CONNECTIONS, self.name, f"{whole} entries")
        return cost


@dataclasses.dataclass
class Archive:
    """A command on a HAR file. An exchange costs what one more entry does."""

    name: str
    item: bodies.Item
    arguments: tuple[str, ...]
    # What the command must print.
    evidence: str

    def command(self, bench: Bench, size: int, count: int) -> tuple[str, ...]:
        headers = [{"name": "Content-Type", "value": "application/json"}]
        content = {"mimeType": "application/json", "text": bodies.listing(self.item, size).decode()}
        entry = {
            "startedDateTime": "2030-01-01T09:00:00.000Z",
            "request": {"method": "GET", "url": "http://127.0.0.1:4800/books", "headers": []},
            "response": {"status": 200, "headers": headers, "content": content},
        }
        archive = bench.write(f"{count}.har", {"log": {"version": "1.2", "entries": [entry] * count}})
        return bench.binary, *self.arguments, archive

    def request_cost(self, bench: Bench, size: int) -> float | None:
        more = min(20_000_000 // size, 2_000)
        one, many = (command_cost(*self.command(bench, size, count), runs=3) for count in (1, 1 + more))
        return (many - one) * 1000 / more

    def command_cost(self, bench: Bench, size: int) -> float | None:
        command = self.command(bench, size, 1)
        output = subprocess.run(command, capture_output=True, text=True, check=False)
        require(self.evidence in output.stdout, self.name, output)
        return command_cost(*command)


class Inference:
    name = "`infer`"

    def request_cost(self, bench: Bench, size: int) -> float | None:
        return None

    def command_cost(self, bench: Bench, size: int) -> float | None:
        return command_cost(bench.binary, "infer", str(CATALOG.file(bench, size)))


CATALOG = Read("catalog", bodies.book, ("--schema", BOOKS))


def rows(bench: Bench) -> list[Row]:
    def contract(name: str) -> tuple[str, ...]:
        return "--schema", f"{HERE}/contracts/features.yaml#/$defs/{name}"

    def settings(name: str, **members: object) -> tuple[str, ...]:
        return "--config", bench.write(f"{name}.yaml", members)

    def was_mended(body: bytes, _: Report) -> bool:
        return b'"pages":' in body and b'"pages":"' not in body

    def varied(name: str) -> Read:
        flags = settings(name, routes=[{"match": "/**", "vary": name, "schema": BOOKS}])
        return Read(f"`vary: {name}`", bodies.book, flags, lambda _, report: "varied" in report, has_command=False)

    books, folder = CATALOG.flags, bench.folder
    api = ("--openapi", bench.write("api.json", documents.reading_api({"$ref": BOOKS})))
    lagging = ("--openapi", bench.write("lagging.json", documents.reading_api(documents.plain_books())))
    writing = ("--openapi", bench.write("writing.json", documents.writing_api()))
    dates = settings("dates", dates={"zone": "Europe/Oslo", "epoch": "seconds", "format": "seconds"})
    each = settings("each", routes=[{"match": "/**", "each": f"{BOOKS}#/items"}])
    tls = settings("tls", tls={"cert": "cert.pem", "key": "key.pem"})
    trusted = ("--ca-file", f"{folder}/cert.pem")
    return [
        Read("no contract", bodies.book, evidence=was_only_read),
        CATALOG,
        Read("unions", bodies.event, ("--schema", bench.write("unions.json", documents.union_schema()))),
        Read("patterns and formats", bodies.account, contract("patterns")),
        Read("`assert`", bodies.invoice, contract("assert")),
        Read("`gather`", bodies.meal, contract("gather")),
        Read("`references`", bodies.comment, contract("references")),
        Read("`unevaluatedProperties`", bodies.comment, contract("unevaluated")),
        Read("six scripts", bodies.foreign_text, evidence=was_only_read),
        Read("six scripts, escaped", bodies.foreign_text, evidence=was_only_read, escaped=True),
        Read("text that needs NFC", bodies.decomposed_text, contract("line")),
        Read("OpenAPI", bodies.book, api),
        Read("models", bodies.book, ("--models", f"{HERE}/contracts/models.json")),
        Read("`mend`, old document", bodies.lagging_book, (*lagging, "--mode", "mend"), in_every_item("kept", 1)),
        Read("conversions", bodies.loose_order, contract("conversions"), in_every_item("repaired", 4)),
        Read("`dates`", bodies.appointment, (*contract("dates"), *dates), in_every_item("repaired", 2)),
        Read("gzip", bodies.book, books, ending="gz"),
        Read("gzip, dirty", bodies.dirty_book, books, ending="gz"),
        Read("TLS upstream", bodies.book, (*books, *trusted), upstream="https", has_command=False),
        Read("TLS listener", bodies.book, (*books, *tls), listener="https", has_command=False),
        Read("log on, dirty", bodies.dirty_book, books, log="json", has_command=False),
        Read("streaming", bodies.book, evidence=lambda _, report: "reason" in report, ending="bin"),
        Read("stream items, lines", bodies.rarely_loose_book, each, was_mended, ending="ndjson"),
        Read("stream items, events", bodies.rarely_loose_book, each, was_mended, ending="sse"),
        WriteBack("write-back", bodies.dirty_book, books, has_command=False),
        CheckedRequest("request checks", bodies.book, writing, has_command=False),
        Recording("recording", bodies.book, (*books, "--record", f"{folder}/recording.har"), has_command=False),
        Archive("`check` on a HAR", bodies.lagging_book, ("check", *lagging), "rating [maximum]"),
        Archive("`drift` on a HAR", bodies.lagging_book, ("drift", *lagging), "publisher"),
        Inference(),
        Mock("mock", bodies.book, evidence=lambda body, _: b'"id":"42"' in body, has_command=False),
        *map(varied, ("empty", "many", "nulls", "minimal", "long", "scripts", "unknown")),
        Comparison(),
    ]
