# Amendments that make the document true of 2 checked responses.
# Strike out those that are really the server's bugs, and name this file in the amend setting.

Book:
  properties:
    # Book.isbn must be a string, not null: 1 of 1
    isbn: {nullable: true}
    # Book.rating must be at most 5: 1 of 1, such as 7
    rating: {maximum: 7}
    # Book.shelf is not in the document; seen 1 of 1
    shelf: {type: string}
