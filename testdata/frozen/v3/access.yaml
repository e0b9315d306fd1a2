# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with AGENTKIT_UPDATE=1.
version: 1
personas: [ann, bob]
permissions:
  ann: ['mcp:write']
resources:
  line:
    fixtures: [1, 2]
    unproven: [undo_change]
    grants:
      ann:
        scopes:
          - through order
        records: {seen: [1]}
        writes: {create_line: permitted, undo_change: permitted, update_line: permitted}
        permits:
          create_line:
            - {outcome: applied, records: [1, 2], with: [copy, amount=1, amount=100, amount=10000, amount=1000000]}
            - {outcome: waits, records: [1, 2], with: [amount=0, amount=-1]}
          undo_change:
            - {outcome: applied, records: [1], with: [update sku=#1, update sku=#2, update amount=#1, update amount=#2, update amount=1, update amount=100, update amount=10000, update amount=1000000, update amount=0, update amount=-1]}
          update_line:
            - {outcome: applied, records: [1], with: [sku=#1, sku=#2, amount=#1, amount=1, amount=100, amount=10000, amount=1000000]}
            - {outcome: waits, records: [1], with: [amount=#2, amount=0, amount=-1]}
      bob:
        scopes:
          - through order
        records: {seen: [2]}
        writes: {create_line: forbidden, undo_change: forbidden, update_line: forbidden}
  order:
    fixtures: [1, 2]
    unproven: [create_order, delete_order]
    grants:
      ann:
        scopes:
          - orders.owner = ?
        records: {seen: [1]}
        writes: {create_order: permitted, delete_order: permitted, undo_change: permitted, update_order: permitted}
        permits:
          create_order:
            - {outcome: applied, records: [1, 2], with: [copy, lines=#1, lines=#2, link.tags=1], fills: [owner]}
          delete_order:
            - {outcome: applied, records: [1]}
          undo_change:
            - {outcome: applied, records: [1], with: [update state=open, update note=sample, update note=null, update link.tags=1, update unlink.tags=1, delete]}
            - {outcome: waits, records: [1], with: [update state=paid]}
          update_order:
            - {outcome: applied, records: [1], with: [state=open, note=sample, note=null, link.tags=1, unlink.tags=1]}
            - {outcome: waits, records: [1], with: [state=paid]}
      bob:
        scopes:
          - orders.owner = ?
        records: {seen: [2]}
        writes: {create_order: forbidden, delete_order: forbidden, undo_change: forbidden, update_order: forbidden}
  tag:
    fixtures: [1]
    grants:
      ann:
        records: {seen: [1]}
      bob:
        records: {seen: [1]}
