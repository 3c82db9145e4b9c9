# The document that the library's backend team publishes. It knows less than ../contracts does, and lags a little.
openapi: 3.0.3
info: {title: Library, version: "1"}
servers:
  - url: https://api.library.example/v1
paths:
  /books:
    get:
      responses:
        "200":
          description: The catalog.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Book"}}
  /books/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      responses:
        "200":
          description: One book.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Book"}
  /books/{id}/cover:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      responses:
        "200":
          description: A book's cover.
          content:
            image/jpeg: {}
components:
  schemas:
    Book:
      type: object
      required: [id, title, isbn, totalCopies, availableCopies]
      properties:
        id: {type: string}
        title: {type: string}
        isbn: {type: string}
        rating: {type: number, minimum: 0, maximum: 5}
        totalCopies: {type: integer, minimum: 0}
        availableCopies: {type: integer, minimum: 0}
