# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with AGENTKIT_UPDATE=1.
version: 1
personas: [alice, bob]
permissions:
  alice: ['mcp:write']
  bob: ['mcp:write']
resources:
  ticket:
    fixtures: [1..3]
    grants:
      alice:
        scopes:
          - owner = ?
        records: {seen: [1]}
      bob:
        scopes:
          - owner = ?
        records: {seen: [2, 3]}
