# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with AGENTKIT_UPDATE=1.
version: 1
personas: [bob]
resources:
  ticket:
    fixtures: [1..3]
    unproven: [delete_ticket]
    grants:
      bob:
        records: {seen: [1..3]}
        writes: {delete_ticket: permitted, update_ticket: permitted}
        permits:
          delete_ticket:
            - {outcome: waits, records: [1..3]}
          update_ticket:
            - {outcome: applied, records: [1, 2], with: [status=open, due_at=#1]}
            - {outcome: applied, records: [3], with: [status=open], fills: [solved_at]}
            - {outcome: refused, records: [3], with: [due_at=#1]}
            - {outcome: waits, with: [far off]}
requires:
  get_ticket: [+staff]
