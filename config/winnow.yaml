# yaml-language-server: $schema=editor/settings.schema.json
#
# The demo's settings, and a starting point for your own. Edit this file or a contract while winnow runs: the change
# applies within a second, and a mistake keeps the old rules and says what is wrong.

# The API behind the proxy. `winnow demo` puts its own sample server here.
upstream: https://api.library.example/v1
listen: 127.0.0.1:4800

# From the gentlest to the strictest:
#   report  changes nothing.
#   clean   only cleans text, and reports all else. It is the default where you give no schema.
#   mend    also converts values. It keeps, and reports, what is still wrong.
#   repair  also removes what is still wrong.
#   block   answers 502 to a body that breaks any rule.
mode: repair

# The default, safe, removes only text that deceives. This removes every hidden character that has no job.
text: strict

# The first route that matches a request wins. A request that matches none still has its JSON's syntax checked and
# its text cleaned. A schema describes what the client receives, and applies to 2xx responses.
routes:
  # A failure rises to the nearest place that can absorb it. Here that is the list: a bad book is removed from it.
  - match: GET /books
    schema:
      type: array
      items: {$ref: contracts/book.yaml}
      # What JSON Schema cannot say goes under x-winnow. Of the books that share an id, the first good one stays.
      x-winnow: {uniqueBy: id}

  # Here no list stands above the book, so a bad one becomes a 502 that says why.
  - match: GET /books/{id}
    schema: contracts/book.yaml

  # Rules across members, and across routes.
  - match: GET /loans
    schema:
      type: array
      items: {$ref: contracts/loan.yaml}

  # Reshaping: a flat record becomes a model that an app can decode as it is.
  - match: GET /lookup.php
    schema: contracts/meals.yaml
