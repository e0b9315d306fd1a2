GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
ACTIONLINT ?= $(or $(shell command -v actionlint),go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.7)

# golangci-lint caches findings under the paths of the checkout that ran first, and
# cannot read their nolint comments once that checkout is gone.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.cache/golangci-lint

# These have their own go.mod, to keep their dependencies out of ours.
MODULES = dev interop/casbin interop/mcpgo

# Tests need no debug information. SQLite is translated C, which is slow under the
# race detector, and none of its connections is used twice at once.
TRANSLATED = modernc.org/sqlite modernc.org/sqlite/lib modernc.org/libc github.com/ncruces/go-sqlite3-wasm/v6
RACEFLAGS = -race -gcflags=all=-dwarf=false $(foreach package,$(TRANSLATED),'-gcflags=$(package)=-dwarf=false -race=false')
GOTEST = test -timeout 20m $(TESTFLAGS)

.PHONY: help demo console signin compile compile-race test test-interop test-browser generate verify tidy floors lint api record-api bench call-files soak dist

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 14

demo: ## Generate the helpdesk's tools, and question them through a real MCP client
	go generate ./examples/helpdesk/...
	@go run ./examples/helpdesk/demo

console: ## Open the helpdesk's web console
	@go run ./examples/helpdesk/console

signin: ## Serve the helpdesk with its login, for any MCP client to sign in to
	@echo "The console's admin token: $$(go run ./examples/helpdesk mcp token create --subject alice --client console --scope mcp:admin --no-connect --expires 1d)"
	@go run ./examples/helpdesk mcp serve --http --console --login

# These fill the build cache, so that checks which run at once compile nothing twice.
compile:
	for m in . $(MODULES); do go -C $$m list -tags interop -export -test -deps ./... >/dev/null || exit; done

compile-race:
	go list $(RACEFLAGS) -export -test -deps $$(.ci/tests mixed) $$(.ci/tests raced) >/dev/null

test: ## Run the Go tests; RACE=1 runs the concurrent ones under the race detector
ifdef RACE
	go $(GOTEST) $$(.ci/tests plain)
	go $(GOTEST) $(RACEFLAGS) $$(.ci/tests raced)
	go $(GOTEST) $(RACEFLAGS) $$(.ci/tests mixed) -run "$$(.ci/tests concurrent)"
else
	go $(GOTEST) ./...
endif
	go -C dev $(GOTEST) ./...
	@[ -n "$$AGENTKIT_TEST_POSTGRES" ] || echo "Skipped the PostgreSQL tests: AGENTKIT_TEST_POSTGRES is not set."
	@[ -n "$$AGENTKIT_TEST_MARIADB" ] || echo "Skipped the MariaDB tests: AGENTKIT_TEST_MARIADB is not set."
	@[ -n "$$AGENTKIT_TEST_MYSQL" ] || echo "Skipped the MySQL tests: AGENTKIT_TEST_MYSQL is not set."
	@[ -n "$$AGENTKIT_TEST_REDIS" ] || echo "Skipped the Redis tests: AGENTKIT_TEST_REDIS is not set."

test-interop: ## Check against other people's clients, servers and OIDC provider (needs Node 22)
	interop/mcp/run
	interop/oidc/run
	interop/gateway/run
	for m in $(filter interop/%,$(MODULES)); do go -C $$m test -vet=off ./... || exit; done

test-browser: ## Drive the console and the sign-in flow in headless Chromium (needs Node and Chromium)
	interop/browser/run
	interop/signin/run

generate: ## Regenerate every committed tools package
	go tool agentkit generate ./...
	go -C dev tool agentkit generate ./...

verify: ## Fail if a committed tools package is stale
	go tool agentkit verify ./...
	go -C dev tool agentkit verify ./...

tidy: ## Tidy every module; TIDYFLAGS=-diff only checks
	for m in . $(MODULES); do go -C $$m mod tidy $(TIDYFLAGS) || exit; done

floors: ## Require the oldest versions that work, as listed in dev/dist/floors.txt
	dev/dist/floors $(MODULES)

lint: ## Run go vet and golangci-lint, and actionlint on the documented workflow
	awk '/^name: Agent surface/{p=1} /^```/{p=0} p' docs/ci-gate.md | $(ACTIONLINT) -
	go vet -tags interop ./...
	$(GOLANGCI_LINT) run --build-tags interop ./...
	for m in $(MODULES); do (cd $$m && go vet ./... && $(GOLANGCI_LINT) run ./...) || exit; done

api: ## Fail if the API has changed incompatibly since the release
	dev/api/run

record-api: ## Record the API of a new release
	dev/api/run record

bench: ## Compare speed with MCP Toolbox and redraw the chart (needs PostgreSQL and npm)
	go -C dev run ./bench -svg ../docs/img/bench.svg $(BENCHFLAGS)

call-files: ## List the source files that one list call runs, by coverage
	@dev/bench/files

soak: ## Run two replicas under load and faults (needs PostgreSQL's and Redis's programs)
	go -C dev run ./soak $(SOAKFLAGS)

dist: ## Pack the last commit as a module proxy in dist/; VERSION=v0.1.1 names it
	go -C dev run ./dist $(if $(VERSION),-version $(VERSION))
