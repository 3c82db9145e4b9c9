# yaml-language-server: $schema=../editor/contract.schema.json
type: object

# A book fails if one of these does. Any other member that fails is dropped, and the book stays.
# Before either, a value of the wrong type is converted where nothing is lost: "3" becomes 3.
required: [id, title, totalCopies, availableCopies]

properties:
  id: {type: string, minLength: 1}
  title: {$ref: "#/$defs/heading"}
  # An optional string that is blank goes quietly: it counts as cleaned, not as dropped.
  subtitle: {$ref: "#/$defs/heading"}
  isbn: {type: string, format: isbn13}
  rating: {type: number, minimum: 0, maximum: 5}
  pages:
    type: integer
    minimum: 1
    maximum: 50000
    # Possible but surprising: reported, and left as it is.
    x-winnow: {warn: {maximum: 3000}}
  coverURL:
    type: string
    x-winnow: {url: {schemes: [https], hosts: [covers.library.example]}}
  totalCopies: {type: integer, minimum: 0}
  availableCopies: {type: integer, minimum: 0}

x-winnow:
  assert:
    - rule: self.availableCopies <= self.totalCopies
      message: more copies are available than the library owns

$defs:
  heading:
    type: string
    minLength: 1
    maxLength: 300
    # `line` trims, collapses white space and removes hidden characters before the length is measured. Graphemes are
    # what a reader counts: a family emoji is one.
    x-winnow: {text: line, lengthUnit: graphemes}
