"""Compare winnow's verdicts on requests with those of openapi-core.

    python3 -m IntegrationTests .build/release/winnow requests -- DOCUMENT...

Each operation of each OpenAPI 3.0 or 3.1 document gives a request for each of its JSON body examples, with the examples
of its parameters. Each of those also goes damaged: a parameter or a member gets a wrong value, or is left out. Both
judge every request, and each disagreement is printed, to be read.
"""

import argparse
import collections
import contextlib
import dataclasses
import http.client
import json
import pathlib
import re
import urllib.parse
from collections.abc import Iterator
from typing import Any

import openapi_core
from jsonschema_path import SchemaPath
from openapi_core.testing import MockRequest
from referencing.exceptions import Unresolvable
from werkzeug.datastructures import ImmutableMultiDict

from IntegrationTests.check_responses import METHODS, Case, Document, Upstream, proxy

Parameters = dict[tuple[str, str], list[str]]
SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}


@dataclasses.dataclass
class Request:
    label: str
    method: str
    template: str
    # By location and name, a text for each time that it occurs.
    parameters: Parameters
    media_type: str = ""
    body: Any = None

    def pairs(self, location: str) -> list[tuple[str, str]]:
        return [(name, text) for (place, name), texts in self.parameters.items() if place == location for text in texts]

    @property
    def path(self) -> str:
        values = dict(self.pairs("path"))
        return re.sub(r"\{(.*?)\}", lambda name: urllib.parse.quote(values.get(name[1]) or "1", ","), self.template)

    @property
    def data(self) -> bytes | None:
        return json.dumps(self.body).encode() if self.media_type else None


def resolved(document: Document, node: Any) -> Any:
    return document.follow(node["$ref"])[1] if isinstance(node, dict) and "$ref" in node else node


def spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def parameter_texts(document: Document, parameter: Any) -> list[str]:
    """Its example in its style. Only a required parameter gets a made-up value for lack of one."""
    schema = resolved(document, parameter.get("schema", {}))
    given = [value for _, value in document.values(parameter)]
    given += [schema[key] for key in ("example", "default") if key in schema] + schema.get("enum", [])
    value = next((value for value in given if value is not None), 1 if parameter.get("required") else None)
    if value is None or isinstance(value, dict):
        return []
    if not isinstance(value, list):
        return [spelled(value)]
    style = parameter.get("style", "form" if parameter["in"] in ("query", "cookie") else "simple")
    texts = [spelled(item) for item in value]
    return texts if parameter.get("explode", style == "form") else [SEPARATORS.get(style, ",").join(texts)]


def examples(document: Document) -> Iterator[Request]:
    for template, item in document.root["paths"].items():
        for method in (method for method in METHODS if method in item and not re.search("[?#]", template)):
            listed = [resolved(document, node) for owner in (item, item[method]) for node in owner.get("parameters", [])]
            parameters = {(node["in"], node["name"]): parameter_texts(document, node) for node in listed}
            parameters = {key: texts for key, texts in parameters.items() if texts}
            body = resolved(document, item[method].get("requestBody", {}))
            if not body:
                yield Request("example", method, template, parameters)
            for media_type, holder in body.get("content", {}).items():
                for name, value in document.values(holder) if "json" in media_type else []:
                    yield Request(name, method, template, parameters, media_type, value)


def damaged(request: Request) -> Iterator[Request]:
    for key in request.parameters:
        yield dataclasses.replace(request, label=f"wrong {key}", parameters={**request.parameters, key: ["x-x"]})
        if key[0] != "path":
            rest = {other: texts for other, texts in request.parameters.items() if other != key}
            yield dataclasses.replace(request, label=f"without {key}", parameters=rest)
    for name in list(request.body)[:3] if isinstance(request.body, dict) else []:
        wrong = 1.5 if isinstance(request.body[name], str) else "x-x"
        yield dataclasses.replace(request, label=f"wrong {name}", body={**request.body, name: wrong})
        members = {other: value for other, value in request.body.items() if other != name}
        yield dataclasses.replace(request, label=f"without {name}", body=members)
    if request.media_type:
        yield dataclasses.replace(request, label="wrong type", media_type="image/x-unlisted")
        yield dataclasses.replace(request, label="without a body", media_type="")


class Independent:
    """openapi-core, on a copy of the document without its servers and its security, which winnow does not check."""

    def __init__(self, document: Document) -> None:
        root = json.loads(json.dumps(document.root))
        for item in root["paths"].values():
            for owner in (root, item, *(item[method] for method in METHODS if method in item)):
                owner.pop("servers", None)
                owner.pop("security", None)
        is_modern = root["openapi"] >= "3.1"
        kind = openapi_core.V31RequestValidator if is_modern else openapi_core.V30RequestValidator
        self.validator = kind(SchemaPath.from_dict(root))

    def errors(self, request: Request) -> list[str]:
        mock = MockRequest(
            "http://localhost",
            request.method,
            request.path,
            path_pattern=request.template,
            args=ImmutableMultiDict(request.pairs("query")),
            view_args={name: "1" for name in re.findall(r"\{(.*?)\}", request.template)} | dict(request.pairs("path")),
            headers=dict(request.pairs("header")),
            cookies=dict(request.pairs("cookie")),
            data=request.data,
            content_type=request.media_type or "application/json",
        )
        return [f"{error!s:.80}: {str(error.__cause__)[-160:]}" for error in self.validator.iter_errors(mock)]


def report(request: Request, port: int) -> Any:
    headers = {**dict(request.pairs("header")), "X-Validation-Mode": "explain"}
    if cookies := request.pairs("cookie"):
        headers["Cookie"] = "; ".join(f"{name}={text}" for name, text in cookies)
    if request.media_type:
        headers["Content-Type"] = request.media_type
    target = f"{request.path}?{urllib.parse.urlencode(request.pairs('query'))}"
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(request.method.upper(), target, request.data, headers)
        return json.loads(connection.getresponse().read())


def compare(request: Request, independent: Independent, port: int) -> str:
    try:
        errors = independent.errors(request)
    except (ValueError, TypeError, KeyError, AttributeError, re.error, Unresolvable):
        return "openapi-core gave no verdict"
    issues = report(request, port).get("request", [])
    if bool(issues) == bool(errors):
        return "both invalid" if issues else "both valid"
    verdict = f"DIFFERENT: only {'winnow' if issues else 'openapi-core'} finds a fault"
    print(f"{verdict}: {request.method} {request.template} ({request.label})\n  {issues[:2] or errors[:2]}")
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("documents", nargs="+", type=pathlib.Path)
    arguments = parser.parse_args()
    Upstream.case = Case("", "", "", "", 200, b"{}")
    totals: collections.Counter[tuple[str, str]] = collections.Counter()
    for file in arguments.documents:
        document = Document(file)
        if "openapi" not in document.root:
            continue
        print(file)
        independent = Independent(document)
        with proxy(file) as port:
            for example in examples(document):
                totals["examples", verdict := compare(example, independent, port)] += 1
                for request in damaged(example) if verdict == "both valid" else []:
                    totals["damaged", compare(request, independent, port)] += 1
    for (kind, verdict), count in sorted(totals.items()):
        print(f"{count:5} {kind}: {verdict}")


if __name__ == "__main__":
    main()
