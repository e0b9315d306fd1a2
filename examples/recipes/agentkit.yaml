version: 1
expose: [Note, Invoice, Employee, Task, Document, Reading]
