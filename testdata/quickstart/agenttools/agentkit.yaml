version: 1
expose:
  - ../models.Ticket
