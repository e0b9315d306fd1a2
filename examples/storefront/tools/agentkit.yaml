version: 1
expose:
  - ../models.Order
  - ../models.OrderLine
  - ../models.Customer
  - ../models.Refund
  - ../models.Product
  - ../models.StockLevel
  - ../models.Warehouse
  - ../models.Shipment
