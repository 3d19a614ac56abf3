# The same flags everywhere let build, vet, lint and test share Go's build cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false

COLLECTIONS_PATH ?= $(HOME)/.ansible/collections
DIST ?= dist
COMPRESS ?= auto
PKG ?= ./...
RUN ?= .
FUZZTIME ?= 30s
SEED ?= 1
SEEDS ?= 5

# KUBERNETES=1.29 chooses the version of the test cluster.
ifdef KUBERNETES
ifdef KUBEGO_TEST_KUBECONFIG
$(error KUBERNETES cannot choose the version of the running cluster in KUBEGO_TEST_KUBECONFIG; unset one of them)
endif
export KUBEGO_TEST_KUBERNETES := $(KUBERNETES)
endif

# Fills build/bin from the packages that follow it.
COMPILE = go build -ldflags '-s -w' -o build/bin/

# Tests often wait for the cluster, so more of them run at once than there are cores.
GO_TEST = go test -count=1 -vet=off -p 2 -parallel 4 -timeout 30m -run '$(value RUN)' $(TESTFLAGS)

# This package drains the one node, so it runs after the others.
EXCLUSIVE = ./tests/playbooks/exclusive
LONG_TESTS = $(shell sed -n 's/^Test//p' tests/long.txt)

# A run that PKG or RUN narrows leaves out nothing.
ifeq ($(origin PKG) $(origin RUN),file file)
SKIP_LONG = -skip '$(call tests,$(LONG_TESTS))'
endif

.PHONY: help build install install-compat dist release generate lint test test-long test-ansibles test-arm64 safety fuzz cluster demo compare bench clean build/collections build/test-cluster

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-15s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the static binaries in build/bin, each module in build/modules, and build/kubego-sdk
	$(COMPILE) $(filter-out ./cmd/kubego-sdk,$(wildcard ./cmd/*))
	go build -ldflags '-s -w' -o build/ ./cmd/kubego-sdk
	@rm -rf build/modules && mkdir build/modules
	@set -e; for binary in build/bin/*; do \
		names=$$($$binary --modules); \
		for name in $$names; do ln $$binary build/modules/$$name || cp $$binary build/modules/$$name; done; \
	done

install: build ## Install kubego.core in COLLECTIONS_PATH (default ~/.ansible/collections)
	build/kubego-sdk install --bin build/bin --collections-path $(call path,$(COLLECTIONS_PATH))

install-compat: build ## Install it with the kubernetes.core and community.kubernetes redirects
	go run ./tools/package install --compat --bin build/bin $(call path,$(COLLECTIONS_PATH))
	@scripts/link-real $(call path,$(COLLECTIONS_PATH))

dist: ## Build tarballs in DIST (default dist); PLATFORMS='linux-amd64 darwin-arm64' picks the binaries
	go run ./tools/package dist --platforms '$(PLATFORMS)' --repository '$(REPOSITORY)' --compress '$(COMPRESS)' $(call path,$(DIST))

release: ## Build a tagged commit's tarballs, SBOM and notes in DIST/VERSION; REPOSITORY= is the source's URL, for Galaxy
	go run ./tools/package release --platforms '$(PLATFORMS)' --repository '$(REPOSITORY)' $(call path,$(DIST))

generate: ## Regenerate the module docs, stubs and meta/runtime.yml
	go generate ./...

lint: ## Run the linters and type checkers, and look for stale generated files
	scripts/lint

test: build/collections build/test-cluster ## Run all but the long tests on a throwaway cluster; PKG= and RUN= pick tests, KUBERNETES=1.29 the version
	@scripts/tools cluster ansible ansible-2.16 ansible-2.19 ansible-runner ansible-lint ansible-test language-server reference helm3 helm4 git postgresql >/dev/null
	build/test-cluster run -- scripts/test-packages $(EXCLUSIVE) '$(PKG)' $(GO_TEST) $(SKIP_LONG)

test-long: ## Run the long tests, which `make test` leaves out
	$(MAKE) test PKG=./tests/... RUN='$(call tests,$(LONG_TESTS))'

# These cover each plugin, both binaries, the redirects, and each way in which the action plugin starts a module.
PLUGIN_TESTS = ModulesFollowTheVersionOfAnsible PluginsDeclareTheirSecrets K8sLookup KustomizeLookup \
	FilterNamesWhatAppendHashCreates OpenShiftAddsRoutes RawReachesEveryRunningContainer PlanPredictsTheRun \
	PreviewOfTheReadmeExampleAndOfTasksOnItsPods RemoteHost LocalAsync LocalBecome
ANSIBLE ?= 2.16 2.19

test-ansibles: build/collections build/test-cluster ## Run tests of each plugin on each ansible-core in ANSIBLE (default '2.16 2.19')
	build/test-cluster run -- sh -ec 'for version in $(ANSIBLE); do KUBEGO_TEST_ANSIBLE=$$version "$$@"; done' sh \
		$(GO_TEST) -run '$(call tests,$(PLUGIN_TESTS))' ./tests/playbooks/install ./tests/playbooks/plugins ./tests/playbooks/preview

# Emulation is slow, so by default these few stand for each area of both binaries.
ARM64_TESTS = CreatePatchReplace ClientSideApply ServerSideApplyAndItsConflicts WaitForJobsAndPods WaysToGiveCredentials \
	ExecStreamsAndExitCode CopyFolders LogOptionsNarrowTheText ConnectionWithBusyBox ARunConnectsAndLogsInOnce \
	EachCommandIsARequestOfItsOwn K8sLookup ScriptVariablesAndGroups KustomizeRendersChartsWithoutHelm \
	LifeOfARelease TemplateEqualsTheProgram

test-arm64: ## Run tests of each area on the linux-arm64 binaries, under qemu-user; PKG= and RUN= pick others
	trap 'rm -rf build/bin build/modules build/collections' EXIT INT TERM; \
	PKG=./tests/playbooks/... RUN='$(call tests,$(ARM64_TESTS))' $(MAKE) test COMPILE=scripts/qemu-wrappers

safety: ## Run the safety suite with the run's helper in every test, then with it in none
	KUBEGO_TEST_REUSE=true $(MAKE) test PKG=./tests/playbooks/safety
	KUBEGO_TEST_REUSE=false $(MAKE) test PKG=./tests/playbooks/safety

fuzz: ## Fuzz each parser for FUZZTIME (default 30s); RUN= picks targets
	scripts/fuzz $(FUZZTIME) '$(value RUN)'

cluster: build/test-cluster ## Keep a test cluster up until Ctrl-C, with its variables in build/cluster.env
	build/test-cluster serve build/cluster.env

demo: build/collections build/test-cluster ## Run examples/demo.yml twice on a throwaway cluster
	KUBEGO_TEST_KUBECONFIG= build/test-cluster run -- scripts/demo

compare: build/collections build/test-cluster ## Compare with kubernetes.core, and with kubectl and helm on SEEDS random seeds from SEED on
	@scripts/tools cluster ansible reference helm3 helm4 >/dev/null
	build/test-cluster run -- $(GO_TEST) -tags compare ./tests/compare -seed=$(SEED) -seeds=$(SEEDS) -rounds=6

bench: build/collections build/test-cluster ## Time both collections; RUN=Playbooks/info narrows it, TESTFLAGS=-runs=5 repeats more
	@scripts/tools cluster reference helm3 helm4 helmfile >/dev/null
	build/test-cluster run -- go test -C tests/bench -tags bench -vet=off -timeout 2h -run '$(value RUN)' $(TESTFLAGS)

clean: ## Remove what was built
	rm -rf build dist .mypy_cache .ruff_cache

build/collections: build
	go run ./tools/package install --compat --bin build/bin $@

build/test-cluster:
	go build -o $@ ./tests/cluster/cmd

# Quotes a path for the shell, which then would not expand a leading "~".
path = "$(if $(filter ~/%,$(firstword $1)),$(subst ~/,$(HOME)/,$1),$1)"

# Makes a pattern for go test that matches exactly these tests.
tests = ^Test($(subst $() ,|,$(strip $1)))$$
