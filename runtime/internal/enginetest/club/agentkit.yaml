version: 1
expose: [Invoice, Line, Tag, Person, Watch, Slot]
