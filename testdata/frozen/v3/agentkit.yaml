version: 1
sqlPrefix: shop
expose: [Order, Line, Tag]
