VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE ?= genstamp:0.4.0
CONTAINER_TOOL ?= docker
FUZZTIME ?= 10m
BENCH ?= .

export CGO_ENABLED := 0
LINT := $(CURDIR)/.tools/lint/bin/golangci-lint
# The linter caches findings with absolute paths. Shared with another checkout, it would look there for their nolint comments.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

# The suites under test/node need root.
UNPRIVILEGED_SUITES = $$(go list ./... | grep -v /test/node)

.PHONY: demo test test-unit test-node node-tools node-packages build image lint bench bench-node fuzz tools clean help

demo: tools ## Show genstamp at work on a throwaway control plane. STAY=1 leaves it up.
	cd test && go build -o ../.tools/demo ./demo
	.tools/demo $(if $(STAY),--stay)

# The cluster tests build and run other programs, which Go's test cache cannot see.
test: tools .tools/tofu/installed test-unit ## Run every test that needs no root.
	cd test && go test -count=1 -timeout=25m -p=2 $(UNPRIVILEGED_SUITES)
	@test -d ../shared/corpus || echo "The tests on published CRDs and objects were SKIPPED: ../shared/corpus is missing."

test-unit: ## Run the tests that need no cluster, under the race detector.
	CGO_ENABLED=1 go test -race ./...

test-node: node-tools ## Run the tests on a real node, as root. RUN picks tests by name.
	cd test && go test -count=1 -timeout=25m -p=1 -run='$(RUN)' ./node/...

node-tools: node-packages tools .tools/publish/installed .tools/helm3/installed

node-packages:
	scripts/install-node-packages

build: ## Build bin/webhook, bin/monitor and bin/genstamp.
	go build -ldflags '-X genstamp.io/genstamp/internal/process/buildinfo.Version=$(VERSION)' -o bin/ ./cmd/...

image: ## Build the container image as IMAGE.
	$(CONTAINER_TOOL) build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .

lint: tools .tools/lint/installed ## Run go vet, golangci-lint and helm lint.
	go vet ./... && $(LINT) run
	cd test && go vet ./... && $(LINT) run
	.tools/cluster/bin/helm lint --strict deploy/helm --set 'ownGroups={example.com},image.repository=genstamp'

bench: tools .tools/opa/installed ## Measure the three programs beside their peers. BENCH picks benchmarks by name.
	cd test && go test -run='^$$' -bench='$(BENCH)' -benchtime=1x -timeout=30m -p=1 ./bench ./audit ./wait ./status ./monitor ./doctor ./verify
	go test -run='^$$' -bench='$(BENCH)' -benchtime=3x ./cmd/genstamp

bench-node: node-tools ## Set the gate beside `helm --wait` and `kubectl rollout status` on a real node, as root.
	cd test && go test -run='^$$' -bench=. -benchtime=1x -timeout=30m -p=1 ./node/wait ./node/ship

# By default the fuzzer spends up to a minute shrinking each new input, and tries no others meanwhile.
fuzz: ## Fuzz each target for FUZZTIME.
	go test -run='^$$' -fuzz='^FuzzStamp$$' -fuzztime=$(FUZZTIME) -fuzzminimizetime=1s ./pkg/handlers
	go test -run='^$$' -fuzz='^FuzzValidate$$' -fuzztime=$(FUZZTIME) -fuzzminimizetime=1s ./pkg/handlers
	go test -run='^$$' -fuzz='^FuzzSkip$$' -fuzztime=$(FUZZTIME) -fuzzminimizetime=1s ./internal/text/jsonscan

tools: .tools/cluster/installed ## Fetch etcd, Kubernetes and Helm.

.tools/%/installed: scripts/install-tools
	scripts/install-tools $*

help: ## List the targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 13

clean: ## Remove what was built and fetched.
	rm -rf bin .tools

include release.mk
