# yaml-language-server: $schema=../editor/settings.schema.json
#
# The demo's books again, with contracts from an OpenAPI document: winnow demo --config config/openapi/winnow.yaml
upstream: https://api.library.example/v1
openapi: library.yaml
# Under a document the default is mend, which keeps a bad book and reports it. This removes it.
mode: repair

# Each entry is a JSON Merge Patch on one of the document's schemas, so the document itself stays as published.
# Mappings are merged, a list or a plain value replaces the old one, and null removes it.
amend:
  Book:
    # The document still requires isbn, which the API leaves out for old books.
    required: [id, title, totalCopies, availableCopies]
    # And these are rules that it never had.
    properties:
      title: {minLength: 1, x-winnow: {text: line}}
      isbn: {format: isbn13}
    x-winnow:
      assert: [self.availableCopies <= self.totalCopies]

routes:
  # A route without a schema keeps the document's, and changes only how it is applied.
  - match: GET /books/{id}
    mode: report
