# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with AGENTKIT_UPDATE=1.
version: 1
personas: [agent, former-agent, manager, other-manager, writer]
permissions:
  agent: ['mcp:write']
  former-agent: ['mcp:write']
  manager: ['mcp:write']
  writer: ['mcp:write']
resources:
  comment:
    fixtures: [1..6]
    forbidden: [former-agent, writer]
    unproven: [create_comment]
    grants:
      agent:
        scopes:
          - through ticket
        check: true
        records: {seen: [1, 2, 4], withheld: [3]}
        writes: {create_comment: permitted}
        permits:
          create_comment:
            - {outcome: applied, records: [1..4], with: [copy, private=false, private=true], fills: [author_id]}
            - {outcome: applied, records: [1..6], with: [ticket_id=1], fills: [author_id]}
      manager:
        scopes:
          - through ticket
        records: {seen: [1..5]}
        writes: {create_comment: permitted}
        permits:
          create_comment:
            - {outcome: applied, records: [1..5], with: [copy, private=false, private=true], fills: [author_id]}
            - {outcome: applied, records: [1..6], with: [ticket_id=1], fills: [author_id]}
      other-manager:
        scopes:
          - through ticket
        records: {seen: [6]}
        writes: {create_comment: forbidden}
  customer:
    fixtures: [1, 2]
    forbidden: [former-agent, writer]
    grants:
      agent:
        scopes:
          - customers.org_id = ?
        records: {seen: [1]}
      manager:
        scopes:
          - customers.org_id = ?
        records: {seen: [1]}
        revealed: [annual_value]
      other-manager:
        scopes:
          - customers.org_id = ?
        records: {seen: [2]}
        revealed: [annual_value]
  tag:
    fixtures: [1, 2]
    forbidden: [former-agent, writer]
    grants:
      agent:
        scopes:
          - tags.org_id = ?
        records: {seen: [1]}
      manager:
        scopes:
          - tags.org_id = ?
        records: {seen: [1]}
      other-manager:
        scopes:
          - tags.org_id = ?
        records: {seen: [2]}
  ticket:
    fixtures: [1..4]
    forbidden: [former-agent, writer]
    grants:
      agent:
        scopes:
          - tickets.org_id = ?
        check: true
        records: {seen: [1, 2], withheld: [3]}
        writes: {solve_ticket: permitted, undo_change: permitted, update_ticket: permitted}
        permits:
          solve_ticket:
            - {outcome: waits, records: [1], with: [resolution=fixed, resolution=answered, resolution=duplicate, note=sample]}
            - {outcome: refused, records: [2], with: [resolution=fixed, resolution=answered, resolution=duplicate, note=sample]}
          undo_change:
            - {outcome: applied, records: [1, 2], with: [update status=open, update status=pending]}
            - {outcome: applied, records: [1], with: [update priority=low, update priority=normal, update priority=high, update priority=urgent, update team=accounts, update team=billing, update team=technical, update assignee_id=#2, update assignee_id=1, update due_at=#1, update due_at=#2, update due_at=2001-01-01, update assignee_id=null, update link.tags=1, update unlink.tags=1]}
            - {outcome: refused, records: [2], with: [update status=solved, update priority=low, update priority=normal, update priority=high, update priority=urgent, update team=accounts, update team=billing, update team=technical, update assignee_id=#2, update assignee_id=1, update due_at=#2, update assignee_id=null, update link.tags=1, update unlink.tags=1]}
          update_ticket:
            - {outcome: applied, records: [1], with: [status=open, status=pending, due_at=#1, due_at=2001-01-01]}
            - {outcome: refused, records: [1], with: [status=solved]}
            - {outcome: applied, records: [1, 2], with: [priority=low, priority=normal, priority=high, priority=urgent, team=accounts, team=billing, team=technical, assignee_id=#2, assignee_id=1, due_at=#2, assignee_id=null, link.tags=1, unlink.tags=1]}
            - {outcome: refused, records: [1, 2], with: [due_at=2037-01-01]}
            - {outcome: applied, records: [2], with: [status=open, status=pending], fills: [solved_at]}
            - {outcome: applied, records: [2], with: [status=solved]}
            - {outcome: refused, records: [2], with: [due_at=#1, due_at=2001-01-01]}
      manager:
        scopes:
          - tickets.org_id = ?
        records: {seen: [1..3]}
        writes: {solve_ticket: permitted, undo_change: permitted, update_ticket: permitted}
        permits:
          solve_ticket:
            - {outcome: waits, records: [1, 3], with: [resolution=fixed, resolution=answered, resolution=duplicate, note=sample]}
            - {outcome: refused, records: [2], with: [resolution=fixed, resolution=answered, resolution=duplicate, note=sample]}
          undo_change:
            - {outcome: applied, records: [1..3], with: [update status=open, update status=pending, update priority=low, update priority=normal, update priority=high, update priority=urgent, update team=accounts, update team=billing, update team=technical, update assignee_id=#2, update assignee_id=1, update due_at=#1, update due_at=#2, update due_at=2001-01-01, update due_at=2037-01-01, update assignee_id=null, update link.tags=1, update unlink.tags=1]}
            - {outcome: applied, records: [2], with: [update status=solved]}
          update_ticket:
            - {outcome: applied, records: [1, 3], with: [status=open, status=pending]}
            - {outcome: refused, records: [1, 3], with: [status=solved]}
            - {outcome: applied, records: [1..3], with: [priority=low, priority=normal, priority=high, priority=urgent, team=accounts, team=billing, team=technical, assignee_id=#2, assignee_id=1, due_at=#1, due_at=#2, due_at=2001-01-01, due_at=2037-01-01, assignee_id=null, link.tags=1, unlink.tags=1]}
            - {outcome: applied, records: [2], with: [status=open, status=pending], fills: [solved_at]}
            - {outcome: applied, records: [2], with: [status=solved]}
      other-manager:
        scopes:
          - tickets.org_id = ?
        records: {seen: [4]}
        writes: {solve_ticket: forbidden, undo_change: forbidden, update_ticket: forbidden}
  user:
    fixtures: [1..5]
    forbidden: [former-agent]
    grants:
      agent:
        scopes:
          - users.org_id = ?
        records: {seen: [1..4]}
      manager:
        scopes:
          - users.org_id = ?
        records: {seen: [1..4]}
      other-manager:
        scopes:
          - users.org_id = ?
        records: {seen: [5]}
      writer:
        scopes:
          - users.org_id = ?
        records: {seen: [1..4]}
  v1__article:
    fixtures: [1..4]
    forbidden: [former-agent]
    grants:
      agent:
        scopes:
          - articles.org_id = ?
        check: true
        records: {seen: [1, 3], withheld: [2]}
      manager:
        scopes:
          - articles.org_id = ?
        records: {seen: [1..3]}
      other-manager:
        scopes:
          - articles.org_id = ?
        records: {seen: [4]}
      writer:
        scopes:
          - articles.org_id = ?
        check: true
        records: {seen: [1, 2], withheld: [3]}
  v2__article:
    fixtures: [1..4]
    forbidden: [former-agent]
    grants:
      agent:
        scopes:
          - articles.org_id = ?
        check: true
        records: {seen: [1, 3], withheld: [2]}
      manager:
        scopes:
          - articles.org_id = ?
        records: {seen: [1..3]}
      other-manager:
        scopes:
          - articles.org_id = ?
        records: {seen: [4]}
      writer:
        scopes:
          - articles.org_id = ?
        check: true
        records: {seen: [1, 2], withheld: [3]}
