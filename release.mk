# Releasing, and the tests on the oldest supported versions. See docs/releasing.md.

# The Makefile's own VERSION may be a bare commit, which no chart can have.
CHART_VERSION = $(shell sed -n 's/^version: //p' deploy/helm/Chart.yaml)
RELEASE_VERSION = $(if $(filter file,$(origin VERSION)),$(CHART_VERSION),$(VERSION:v%=%))
ARCHES ?= amd64 arm64
DOWNLOAD_URL ?= https://downloads.example.com/genstamp/$(RELEASE_VERSION)
PACKAGES ?= $(UNPRIVILEGED_SUITES)
# Nothing about the checkout gets into a program. The linker drops debug data, so none is compiled.
RELEASE_GOFLAGS ?= -trimpath -buildvcs=false -gcflags=all=-dwarf=false

.PHONY: release publish test-oldest clean-dist

release publish: export RELEASE_VERSION := $(RELEASE_VERSION)
release publish: export RELEASE_GOFLAGS := $(RELEASE_GOFLAGS)
release publish: export ARCHES := $(ARCHES)
release: export DOWNLOAD_URL := $(DOWNLOAD_URL)

release: .tools/publish/installed .tools/release/installed ## Build all that is released into dist/, with no container engine.
	scripts/release

publish: .tools/publish/installed ## Build the image and the chart, and push them to REGISTRY.
	scripts/publish

test-oldest: .tools/oldest/installed .tools/tofu/installed ## Run the cluster tests on Kubernetes 1.30 with Helm 3. PACKAGES picks some.
	.tools/oldest/bin/kube-apiserver --version && .tools/oldest/bin/helm version --short
	cd test && KUBEBUILDER_ASSETS='$(CURDIR)/.tools/oldest/bin' go test -count=1 -timeout=25m -p=2 $(PACKAGES)

clean: clean-dist
clean-dist:
	rm -rf dist
