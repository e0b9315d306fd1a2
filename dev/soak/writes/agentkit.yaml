version: 1
expose: [Counter, Bump, Document]
