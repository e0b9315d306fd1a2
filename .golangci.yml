version: "2"

linters:
  default: standard
  disable:
    - govet # make lint runs go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
    # The layers. Tests may import across them, to drive real parts.
    depguard:
      rules:
        resource:
          list-mode: lax
          files: ["**/resource/**", "**/internal/offer/**", "!$test"]
          allow:
            - github.com/agentkit/agentkit/resource
            - github.com/agentkit/agentkit/internal
          deny:
            - {pkg: gorm.io, desc: resource is plain data}
            - {pkg: github.com/modelcontextprotocol, desc: resource is plain data}
            - {pkg: github.com/agentkit/agentkit, desc: resource is the bottom layer}
        policy:
          list-mode: strict
          files: ["**/policy/**", "!$test"]
          allow: [$gostd, gorm.io/gorm, github.com/agentkit/agentkit/internal/percall, github.com/agentkit/agentkit/internal/sqltext]
        gen:
          list-mode: lax
          files: ["**/gen/**", "**/cmd/agentkit/**", "!$test"]
          deny:
            - {pkg: github.com/agentkit/agentkit/runtime, desc: the generator depends on resource alone}
            - {pkg: github.com/agentkit/agentkit/policy, desc: the generator depends on resource alone}
            - {pkg: github.com/modelcontextprotocol, desc: the generator knows nothing of MCP}
        runtime:
          list-mode: lax
          files: ["**/runtime/**", "!$test"]
          deny:
            - {pkg: github.com/agentkit/agentkit/gen, desc: the runtime never links the generator}
            - {pkg: gorm.io/driver, desc: the application picks its driver}
            - {pkg: github.com/libtnb/sqlite, desc: the application picks its driver}
        core:
          list-mode: lax
          files: ["**/runtime/*.go", "**/runtime/internal/**", "**/runtime/scalar/**", "!$test"]
          deny:
            - {pkg: github.com/modelcontextprotocol, desc: tools work under any MCP library}
        catalog:
          list-mode: lax
          files: ["**/runtime/catalog/**", "!$test"]
          allow: [github.com/agentkit/agentkit/runtime/catalog]
          deny:
            - {pkg: github.com/agentkit/agentkit, desc: the catalog is a pure search index}
        below-server:
          list-mode: lax
          files: ["**/runtime/**", "!**/runtime/server/**", "!**/runtime/cli/**", "!$test"]
          deny:
            - {pkg: github.com/agentkit/agentkit/runtime/server, desc: meet the server through the interfaces in runtime}
            - {pkg: github.com/agentkit/agentkit/runtime/cli, desc: the commands are the top layer}
        sandbox:
          list-mode: lax
          files: ["**/runtime/**", "!**/runtime/internal/sandbox/**", "!**/runtime/sqltools/**", "!$test"]
          deny:
            - {pkg: github.com/ncruces, desc: only an application that declares sql compiles the sandbox}
            - {pkg: github.com/agentkit/agentkit/runtime/internal/sandbox, desc: only an application that declares sql compiles the sandbox}
            - {pkg: github.com/agentkit/agentkit/runtime/sqltools, desc: only generated code imports it}
        optional:
          list-mode: lax
          files: ["**/runtime/**", "!**/runtime/ratelimit/redislimit/**", "!**/runtime/auth/oauth/**", "!**/runtime/audit/otelaudit/**", "!$test"]
          deny:
            - {pkg: github.com/redis, desc: an application links only what it uses}
            - {pkg: github.com/coreos/go-oidc, desc: an application links only what it uses}
            - {pkg: go.opentelemetry.io, desc: an application links only what it uses}
            - {pkg: github.com/agentkit/agentkit/runtime/ratelimit/redislimit, desc: an application links only what it uses}
            - {pkg: github.com/agentkit/agentkit/runtime/auth/oauth, desc: an application links only what it uses}
            - {pkg: github.com/agentkit/agentkit/runtime/audit/otelaudit, desc: an application links only what it uses}
  exclusions:
    # A failed Close or Fprint on a reader or a terminal has no useful handling.
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
