# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with AGENTKIT_UPDATE=1.
version: 1
personas: [manager, packer, stranger, support, support-read-only]
permissions:
  manager: ['customers:contact', 'mcp:write', 'refunds:write']
  packer: ['customers:contact', 'mcp:write', 'refunds:write']
  support: ['customers:contact', 'mcp:write', 'refunds:write']
resources:
  customer:
    fixtures: [1]
    forbidden: [packer, stranger]
    grants:
      manager:
        records: {seen: [1]}
        revealed: [email]
      support:
        records: {seen: [1]}
        revealed: [email]
      support-read-only:
        records: {seen: [1]}
  order:
    fixtures: [1, 2]
    forbidden: [packer, stranger]
    grants:
      manager:
        records: {seen: [1, 2]}
        writes: {create_order: permitted}
        permits:
          create_order:
            - {outcome: refused, records: [1, 2], with: [copy, customer_id=1]}
            - {outcome: applied, records: [1, 2], with: [lines=#1], fills: [order_lines.placed_at, placed_at, status=paid]}
      support:
        records: {seen: [1, 2]}
        writes: {create_order: permitted}
        permits:
          create_order:
            - {outcome: refused, records: [1, 2], with: [copy, customer_id=1]}
            - {outcome: applied, records: [1, 2], with: [lines=#1], fills: [order_lines.placed_at, placed_at, status=paid]}
      support-read-only:
        records: {seen: [1, 2]}
        writes: {create_order: forbidden}
  order_line:
    fixtures: [1]
    forbidden: [packer, stranger]
    unproven: [create_order_line]
    grants:
      manager:
        records: {seen: [1]}
        writes: {create_order_line: permitted}
        permits:
          create_order_line:
            - {outcome: refused, records: [1], with: [copy, product_id=1, quantity=1, quantity=100, quantity=10000, quantity=1000000, quantity=0, quantity=-1]}
      support:
        records: {seen: [1]}
        writes: {create_order_line: permitted}
        permits:
          create_order_line:
            - {outcome: refused, records: [1], with: [copy, product_id=1, quantity=1, quantity=100, quantity=10000, quantity=1000000, quantity=0, quantity=-1]}
      support-read-only:
        records: {seen: [1]}
        writes: {create_order_line: forbidden}
  product:
    fixtures: [1]
    forbidden: [stranger]
    grants:
      manager:
        records: {seen: [1]}
        revealed: [cost]
      packer:
        records: {seen: [1]}
      support:
        records: {seen: [1]}
      support-read-only:
        records: {seen: [1]}
  refund:
    fixtures: [1]
    forbidden: [packer, stranger]
    grants:
      manager:
        records: {seen: [1]}
      support:
        records: {seen: [1]}
      support-read-only:
        records: {seen: [1]}
  shipment:
    fixtures: [1, 2]
    forbidden: [stranger]
    grants:
      manager:
        records: {seen: [1, 2]}
      packer:
        scopes:
          - shipments.warehouse_id = ?
        records: {seen: [1]}
      support:
        records: {seen: [1, 2]}
      support-read-only:
        records: {seen: [1, 2]}
  stock_level:
    fixtures: [1/1, 1/2]
    forbidden: [stranger]
    grants:
      manager:
        records: {seen: [1/1, 1/2]}
      packer:
        scopes:
          - stock_levels.warehouse_id = ?
        records: {seen: [1/1]}
      support:
        records: {seen: [1/1, 1/2]}
      support-read-only:
        records: {seen: [1/1, 1/2]}
  warehouse:
    fixtures: [1, 2]
    forbidden: [stranger]
    grants:
      manager:
        records: {seen: [1, 2]}
      packer:
        records: {seen: [1, 2]}
      support:
        records: {seen: [1, 2]}
      support-read-only:
        records: {seen: [1, 2]}
tools:
  issue_refund:
    visibleTo: [manager, packer, support]
    requires: ['refunds:write']
    writes: true
    schemas: 717bf6e83c1ad947
