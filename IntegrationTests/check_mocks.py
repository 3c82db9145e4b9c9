"""Ask --mock for each operation that has a JSON contract, plain and varied, and let another validator judge a sample.

    python3 -m IntegrationTests .build/release/winnow mocks -- DOCUMENT...
"""

import collections
import contextlib
import dataclasses
import http.client
import json
import pathlib
import re
import sys
from collections.abc import Iterator

from IntegrationTests.check_responses import METHODS, Case, Document
from IntegrationTests.harness import Rig, require

VARIATIONS = ("empty", "many", "nulls", "minimal", "long", "scripts")


def operations(document: Document) -> Iterator[Case]:
    for template, item in document.root["paths"].items():
        for method in (method for method in METHODS if method in item and "#" not in template):
            yield Case("", method, template, re.sub(r"\{.*?\}", "42", template), 0, b"")


def ask(port: int, case: Case, headers: dict[str, str]) -> tuple[Case, dict[str, object]]:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(case.method.upper(), case.path, headers=headers)
        response = connection.getresponse()
        report = json.loads(response.headers.get("X-Validation-Report", "{}"))
        return dataclasses.replace(case, status=response.status, body=response.read()), report


def verdicts(document: Document, port: int, operation: Case, is_sampled: bool) -> Iterator[tuple[str, object]]:
    """Each with what speaks against it."""
    case, report = ask(port, operation, {})
    if "contract" not in report and case.status != 501:
        return
    yield "mock", None if report["outcome"] == "valid" else case.body[:400]
    if report["outcome"] != "valid" or report["contract"] != f"{case.method.upper()} {case.template}":
        return
    # The other validator takes minutes on large bodies.
    if not is_sampled or len(case.body) > 5000:
        return
    # Some documents have parts that only winnow can read.
    with contextlib.suppress(Exception):
        errors = document.errors(case)
        yield "the other validator, on a mock", errors and errors[:2]
        for name in VARIATIONS if errors == [] else ():
            varied = ask(port, operation, {"X-Validation-Vary": name})[0]
            errors = document.errors(varied) if varied.status == case.status else [("", varied.body.decode())]
            yield f"the other validator, on {name}", errors and errors[:2]


def main(rig: Rig) -> None:
    passed, tried = collections.Counter[str](), collections.Counter[str]()
    for file in map(pathlib.Path, sys.argv[2:]):
        document = Document(file)
        with rig.winnow({"openapi": str(file.resolve()), "mock": True, "debug": True, "log": "off"}) as url:
            port, listed = int(url.rsplit(":", 1)[1]), list(operations(document))
            for index, operation in enumerate(listed):
                for kind, objection in verdicts(document, port, operation, index % (len(listed) // 20 + 1) == 0):
                    tried[kind] += 1
                    passed[kind] += not objection
                    if objection:
                        print(f"{file.name}: {operation.method} {operation.template}: {kind}: {objection}")
    for kind, count in tried.items():
        print(f"{kind}: {passed[kind]} of {count} valid")
    require(passed["mock"] >= 0.99 * tried["mock"] > 0, "99% of the operations get a valid mock")


if __name__ == "__main__":
    with Rig() as rig:
        main(rig)
