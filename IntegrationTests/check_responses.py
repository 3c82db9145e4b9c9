"""Compare winnow's verdicts under OpenAPI documents with those of openapi-schema-validator.

    python3 -m IntegrationTests .build/release/winnow responses -- DOCUMENT... [--pairs pairs.json]

Each response example in the documents, and each recording that pairs.json lists, goes through a real proxy in repair
mode. A body that both call valid must also arrive byte for byte. Every disagreement is printed, to be read.
"""

import argparse
import collections
import contextlib
import dataclasses
import http.client
import http.server
import json
import pathlib
import re
import threading
from collections.abc import Iterator
from typing import Any

import jsonschema
import openapi_schema_validator as independent
import referencing.jsonschema
import yaml

from IntegrationTests.harness import Rig

METHODS = ("get", "put", "post", "delete", "patch")


@dataclasses.dataclass
class Case:
    label: str
    method: str
    template: str
    path: str
    status: int
    body: bytes


class CoreLoader(yaml.CSafeLoader):  # type: ignore[misc]
    """Leaves dates and words such as NO as strings, as YAML 1.2 does."""

    def construct_word(self, node: yaml.ScalarNode) -> bool | str:
        word: str = node.value
        return {"true": True, "false": False}.get(word.lower(), word)


CoreLoader.add_constructor("tag:yaml.org,2002:timestamp", CoreLoader.construct_word)
CoreLoader.add_constructor("tag:yaml.org,2002:bool", CoreLoader.construct_word)


class Document:
    def __init__(self, file: pathlib.Path) -> None:
        text = file.read_text()
        self.root = json.loads(text if file.suffix == ".json" else json.dumps(yaml.load(text, CoreLoader)))
        is_modern = self.root.get("openapi", "2.0") >= "3.1"
        draft = referencing.jsonschema.DRAFT202012 if is_modern else referencing.jsonschema.DRAFT4
        self.registry = referencing.Registry().with_resource("urn:document", draft.create_resource(self.root))
        self.validator = independent.OAS31Validator if is_modern else independent.OAS30ReadValidator
        if "swagger" in self.root:
            self.validator = jsonschema.Draft4Validator

    def follow(self, pointer: str) -> tuple[str, Any]:
        node = self.registry.resolver("urn:document").lookup(pointer).contents
        return self.follow(node["$ref"]) if isinstance(node, dict) and "$ref" in node else (pointer, node)

    def holder(self, method: str, template: str, status: int) -> tuple[str, Any]:
        """The pointer to the object that has a response's JSON schema and examples, and that object."""
        pointer, responses = self.follow(f"#/paths/{escaped(template)}/{method}/responses")
        key = next((key for key in (str(status), f"{status // 100}XX", "default") if key in responses), None)
        if key is None:
            return "", {}
        pointer, response = self.follow(f"{pointer}/{key}")
        types = sorted((name for name in response.get("content", {}) if "json" in name), key=len)
        return self.follow(f"{pointer}/content/{escaped(types[0])}") if types else (pointer, response)

    def examples(self) -> Iterator[Case]:
        for template, item in self.root["paths"].items():
            for method in (method for method in METHODS if method in item):
                for key in item[method]["responses"]:
                    status = int(key.replace("default", "599").replace("XX", "99"))
                    for name, value in self.values(self.holder(method, template, status)[1]):
                        path = re.sub(r"\{.*?\}", "x1", template)
                        yield Case(name, method, template, path, status, json.dumps(value).encode())

    def values(self, holder: Any) -> Iterator[tuple[str, Any]]:
        if "example" in holder:
            yield "example", holder["example"]
        for name, example in holder.get("examples", {}).items():
            if "swagger" in self.root:
                yield name, example
            elif "value" in (target := self.follow(example["$ref"])[1] if "$ref" in example else example):
                yield name, target["value"]

    def errors(self, case: Case) -> list[tuple[str, str]] | None:
        """Each one's JSON Pointer and message. None where the response has no schema."""
        pointer, holder = self.holder(case.method, case.template, case.status)
        if "schema" not in holder:
            return None
        schema = {"$ref": f"urn:document{pointer}/schema"}
        formats = jsonschema.Draft202012Validator.FORMAT_CHECKER
        validator = self.validator(schema, registry=self.registry, format_checker=formats)
        return [
            ("".join(f"/{escaped(str(step))}" for step in error.absolute_path), error.message[-90:])
            for error in validator.iter_errors(json.loads(case.body))
        ]


def escaped(segment: str) -> str:
    return segment.replace("~", "~0").replace("/", "~1")


class Upstream(http.server.BaseHTTPRequestHandler):
    case: Case

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(self.case.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(self.case.body)

    do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = answer

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def proxy(file: pathlib.Path) -> Iterator[int]:
    with http.server.HTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        settings = {"upstream": f"http://127.0.0.1:{upstream.server_port}", "openapi": str(file.resolve())}
        try:
            with Rig() as rig, rig.winnow({**settings, "log": "off", "text": "raw", "debug": True}) as url:
                yield int(url.rsplit(":", 1)[1])
        finally:
            upstream.shutdown()


def exchange(case: Case, port: int, headers: dict[str, str]) -> bytes:
    Upstream.case = case
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(case.method.upper(), case.path, headers=headers)
        return connection.getresponse().read()


def compare(case: Case, errors: list[tuple[str, str]], port: int) -> str:
    if case.status // 100 == 3:
        return "a redirect, which winnow does not check"
    report = json.loads(exchange(case, port, {"X-Validation-Mode": "explain"}))
    faults = [issue for issue in report.get("issues", []) if issue["action"] != "warned"]
    # Two validators can agree that a body is invalid while one of them blames a good value too.
    unconfirmed = [fault for fault in faults if not any(is_related(fault["path"], path) for path, _ in errors)]
    if report.get("contract") != f"{case.method.upper()} {case.template}" or "reason" in report:
        verdict = "DIFFERENT: contract not applied"
    elif unconfirmed:
        verdict = "DIFFERENT: only winnow finds a fault"
    elif errors:
        verdict = "both invalid" if faults else "DIFFERENT: only the other finds a fault"
    else:
        verdict = "both valid" if exchange(case, port, {}) == case.body else "DIFFERENT: a valid body was changed"
    if verdict.startswith("DIFFERENT"):
        print(f"{verdict}: {case.method} {case.template} {case.status} {case.label}")
        print(f"  {unconfirmed[:4] or report}\n  {errors[:4]}")
    return verdict


def is_related(first: str, second: str) -> bool:
    """Whether one place holds the other: a failure rises, and a union's is reported at the union."""
    return f"{first}/".startswith(f"{second}/") or f"{second}/".startswith(f"{first}/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("documents", nargs="+", type=pathlib.Path)
    parser.add_argument("--pairs", type=pathlib.Path)
    arguments = parser.parse_args()
    pairs = json.loads(arguments.pairs.read_text()) if arguments.pairs else []
    totals: collections.Counter[tuple[str, str]] = collections.Counter()
    for file in arguments.documents:
        print(file)
        document = Document(file)
        cases = [("examples", case) for case in document.examples()]
        for pair in (pair for pair in pairs if file.samefile(arguments.pairs.parent / pair["openapi"])):
            body = (arguments.pairs.parent / pair["response"]).read_bytes()
            case = Case(
                pair["response"], pair["method"].lower(), pair["pathTemplate"], pair["path"], pair["status"], body
            )
            cases.append(("recordings", case))
        with proxy(file) as port:
            for kind, case in cases:
                errors = document.errors(case)
                totals[kind, "no schema" if errors is None else compare(case, errors, port)] += 1
    for (kind, verdict), count in sorted(totals.items()):
        print(f"{count:5} {kind}: {verdict}")


if __name__ == "__main__":
    main()
