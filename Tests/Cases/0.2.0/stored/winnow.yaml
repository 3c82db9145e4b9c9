upstream: https://api.example/v1
tls: {cert: tls/intermediate.pem, key: tls/intermediate.key}
openapi: ../config/openapi/library.yaml
amend: amendments.yaml
mode: mend
dates: {zone: Europe/Oslo, epoch: seconds, format: milliseconds}
tolerate: ["format:uri"]
requests: block
writeBack: always
mask: [iban]
capture: all
replay: traffic.har
routes:
  - {match: /graphql, operation: Shelf, schema: {required: [data]}, requests: off, writeBack: off}
  - {match: POST /chat, each: {type: object}, dates: {zone: UTC}}
  - match: GET /times
    schema: {items: {type: string, format: date-time}}
    respond: {status: 201, headers: {X-Made: by hand}, body: ["2030-07-01T12:00:00", 1896321906]}
    delay: 1ms
services:
  - mount: /shelf
    upstream: https://shelf.example/v2
    routes: [{match: /loans, respond: {file: ../config/samples/loans.json}}]
