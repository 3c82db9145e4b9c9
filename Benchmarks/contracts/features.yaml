# One contract for each row of features.py.
$defs:
  patterns:
    items:
      properties:
        handle: {pattern: "^[a-z][a-z0-9_]{1,31}$"}
        phone: {pattern: "^\\+\\d{1,3}( \\d+)+$"}
        colour: {pattern: "^#(?:[0-9a-f]{3}){1,2}$"}
        email: {format: email}
        id: {format: uuid}
        site: {format: uri}

  assert:
    items:
      x-winnow:
        assert:
          - self.net + self.tax == self.total
          - timestamp(self.due) > timestamp(self.sent)
          - timestamp(self.due) - timestamp(self.sent) <= duration('30d')

  gather:
    items: {$ref: "../../config/contracts/meals.yaml#/$defs/meal"}

  references:
    items:
      required: [id, parent]
      properties:
        parent: {x-winnow: {references: {in: /*/id}}}

  unevaluated:
    items:
      allOf:
        - properties: {id: {type: string}, parent: {type: string}}
        - properties: {text: {type: string}}
      unevaluatedProperties: false

  line:
    items: {properties: {text: {x-winnow: {text: line}}}}

  conversions:
    items:
      required: [id, customer, total, isPaid, status]
      properties:
        id: {type: integer}
        customer: {type: string}
        total: {type: number}
        isPaid: {type: boolean}
        status: {enum: [open, shipped, closed]}
        quantity: {type: integer}
        address: {type: string}
        note: {type: string}

  dates:
    items:
      required: [id, title, starts]
      properties:
        id: {type: integer}
        title: {type: string}
        place: {type: string}
        starts: {type: string, format: date-time}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time}
        note: {type: string}
