upstream:
  url: https://api.example/v1
  headers: {Authorization: "Bearer ${API_TOKEN}"}
  caFile: ca.pem
  clientCert: client.pem
  clientKey: client.key
listen: ":9000"
admin: {listen: "0.0.0.0:9100", token: "${API_TOKEN}"}
publicURL: https://proxy.example/api
workers: 3
mode: block
text: line
convert: false
formats: ignore
tolerate: [enum, nulls]
openapi: ../config/openapi/library.yaml
amend:
  Book:
    required: [id]
    properties: {rating: {maximum: null}}
  "#/paths/~1books/get/responses/200/content/application~1json/schema": {maxItems: 1}
schemaRoots: {"https://schemas.example/": shared}
routes:
  - &search
    match: POST /search/{name}.json
    schema: {$ref: "https://schemas.example/hit"}
    mode: repair
    text: multiline
    tolerate: [required]
    treatAsRead: true
  - <<: *search
    match: GET /featured
    schema: "../config/openapi/library.yaml#/components/schemas/Book"
  - {match: "/books/{id}/cover/**", mode: off}
mapURLs: true
insecureCookies: true
debug: true
log: json
webhook: {url: "https://alerts.example/in?team=a", every: 5m}
limits: {jsonBody: 2MB, jsonDepth: 40, requestHead: 8KB, connections: 50, buffered: 1GB}
timeouts: {connect: 500ms, response: 2m, requestHead: 3s, idle: 1h, shutdown: 1d}
