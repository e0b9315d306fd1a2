version: 1
expose: [Order, Customer]
