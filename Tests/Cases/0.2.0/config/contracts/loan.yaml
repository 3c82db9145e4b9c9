# yaml-language-server: $schema=../editor/contract.schema.json
type: object
required: [id, bookId, start, due]

properties:
  id: {type: string, minLength: 1}
  bookId:
    type: string
    x-winnow:
      # winnow fetches /books with the client's own headers, filters it, and looks among the ids that are left.
      # `complete` says that the list has no further pages, so an id that is not in it is a fault and not a warning.
      references: {route: /books, in: /*/id, complete: true}
  start: {type: string, format: date-time}
  due: {type: string, format: date-time}

x-winnow:
  # A rule is skipped if a member that it reads has failed already, so one fault is reported once.
  assert:
    - rule: timestamp(self.due) > timestamp(self.start)
      message: a loan must be due after it starts
    - rule: timestamp(self.due) - timestamp(self.start) <= duration('90d')
      message: a loan lasts 90 days at most
