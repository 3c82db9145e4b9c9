"""Contracts and OpenAPI documents that are too repetitive to keep as files."""

import json
import pathlib

from harness import HERE

BOOKS = f"{HERE}/books.schema.json"


def union_schema() -> object:
    targets = [{"type": "object", "required": names} for names in (["user", "name"], ["team", "size"])]
    shared = {
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "target": {"oneOf": [*targets, {"type": "integer"}]},
    }
    variants = [
        {"required": ["kind"], "properties": {"kind": {"const": f"k{n}"}, f"value{n}": {"type": "integer"}, **shared}}
        for n in range(20)
    ]
    return {"items": {"oneOf": variants}}


def plain_books() -> object:
    """The catalog's schema as an API's owners would publish it, without rules for winnow."""

    def without_rules(members: dict[str, object]) -> object:
        return {name: value for name, value in members.items() if name not in ("x-winnow", "$schema")}

    return json.loads(pathlib.Path(BOOKS).read_text(), object_hook=without_rules)


def content(schema: object) -> object:
    return {"content": {"application/json": {"schema": schema}}}


def reading_api(schema: object, others: int = 500) -> object:
    """One operation that answers with the schema, among others that do."""
    operation = {"get": {"responses": {"200": content({"$ref": "#/components/schemas/Books"})}}}
    paths = [f"/things{n}/{{id}}" for n in range(others)] + ["/{file}"]
    return {"openapi": "3.1.0", "paths": dict.fromkeys(paths, operation), "components": {"schemas": {"Books": schema}}}


def writing_api() -> object:
    """One operation that takes a catalog, with a parameter in each usual place."""
    parameters = [
        {"name": "file", "in": "path", "required": True, "schema": {"type": "string", "maxLength": 40}},
        {"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100}},
        {"name": "sort", "in": "query", "schema": {"enum": ["title", "rating"]}},
        {"name": "X-Request-Id", "in": "header", "required": True, "schema": {"type": "string", "format": "uuid"}},
    ]
    answers = {"200": content({"type": "object"})}
    operation = {"parameters": parameters, "requestBody": content(plain_books()), "responses": answers}
    return {"openapi": "3.1.0", "paths": {"/{file}": {"post": operation}}}
