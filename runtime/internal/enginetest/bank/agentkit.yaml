version: 1
expose: [Account, Transfer, Card, Holder, Signer, Berth]
