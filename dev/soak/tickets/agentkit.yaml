version: 1
expose:
  - Ticket
  - Sleeper
  - Label
