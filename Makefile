# Only Go is needed. Control-plane binaries go to the user's cache, and tools to bin/.
CONTROLLER_GEN := bin/controller-gen-v0.20.1
GOLANGCI_LINT  := bin/golangci-lint-v2.12.2
ACTIONLINT     := bin/actionlint-v1.7.12
APIDIFF        := bin/apidiff-v0.0.0-20261121134650-e1094eeca1b5
NODE_CLIENT    := 1.4.0
# The commit whose exported Go API has to keep working.
RELEASED       := d0b5e6c

# Users' text reaches the suite through the environment, so no shell ever reads it.
VARIABLES := SUBJECT CONTRACT LABEL CELL MATRIX BACKEND TOPOLOGY NODE_IMAGE KEEP KUBERNETES_VERSION \
  THOROUGH SLOW REQUIRE_COMPLETE PARALLEL SHARD OUT DURATION
define pass-on
export FLEETPROOF_$(1) := $$(or $$(value $(1)),$$(value FLEETPROOF_$(1)))
unexport $(1)
endef
ifeq ($(origin SUBJECT)$(value SUBJECT),command line)
$(error SUBJECT is empty; give it a value or leave it out)
endif
$(foreach name,$(VARIABLES),$(eval $(call pass-on,$(name))))

.PHONY: verify-contract test test-race test-kind test-whole-cluster test-downstream test-downstream-quick clients mutants soak bench lint build dist generate check-generated check-api

# An older report goes first, so that it cannot outlive a suite that fails to compile.
# A file is ours if .fleetproof lists its digest or, where an earlier release left that empty, if it reads like ours.
# The Ginkgo CLI would compile into the source tree, which two runs at once would share.
verify-contract:
	@cd -- "$${FLEETPROOF_OUT:-fleetproof-report}" >/dev/null 2>&1 && [ -f .fleetproof ] || exit 0; \
	earlier='^  "apiVersion": "fleetproof/v1",$$|^# Compliance report: |^<p class="muted">fleetproof compliance report</p>$$|^  <testsuite name="[^"]*" tests="[0-9]+" failures="[0-9]+" errors="[0-9]+" skipped="[0-9]+" time="[^"]*">'; \
	for file in report.json report.md report.html junit.xml; do \
	  [ -f $$file ] && [ ! -L $$file ] || continue; \
	  digest=$$({ sha256sum || shasum -a 256; } <$$file 2>/dev/null | cut -c 1-64); \
	  if grep -qxF "$$digest  \"$$file\"" .fleetproof || { [ ! -s .fleetproof ] && grep -Eq "$$earlier" $$file; }; then rm -f $$file; fi; \
	done
	go test -ldflags="-X github.com/fleetproof/fleetproof/framework/internal/plan.commit=$$(git describe --always --abbrev=40 --dirty --exclude='*' 2>/dev/null)" \
	  ./suites -v -count=1 -timeout=0 -run=TestContracts -ginkgo.timeout=24h -ginkgo.label-filter="$$FLEETPROOF_LABEL"

# Of the three largest contracts it leaves some cells to make soak: all but the core of placement and rollout, and the outcomes of work.
# The end-to-end tests take longest, so they start first.
test:
	go test -count=1 -p 2 -timeout 60m -skip '^TestContracts$$' ./test/e2e ./...
	FLEETPROOF_SUBJECT=hardened FLEETPROOF_OUT=bin/test-report go test -count=1 -timeout 60m ./suites -run '^TestContracts$$' \
	  -ginkgo.label-filter='core || !(placement-controller || rollout || outcomes)'

# The programs that the tests build get the detector too, and a race ends them, which fails their cell.
test-race:
	GOFLAGS="$$GOFLAGS -race" GORACE='halt_on_error=1 atexit_sleep_ms=0' $(MAKE) test

# This needs Docker or Podman, and makes real kind clusters.
test-kind: build
	bin/fleetproof verify --backend kind --subject hardened --label-filter 'spike || namespace || real-clusters' --out "$${FLEETPROOF_OUT:-fleetproof-report}"

# The nearest to kind that needs no container: default API servers, each with all of kube-controller-manager.
WHOLE_CLUSTER := go test -count=1 -timeout 0 -v -run HardenedOnWholeClusters ./test/e2e -whole-out "$${FLEETPROOF_OUT:-bin/whole-cluster-report}"

# These labels take some cells of every contract but placement and rollout. make soak runs all cells of those contracts.
test-whole-cluster:
	$(WHOLE_CLUSTER) -whole-labels "$${FLEETPROOF_LABEL:-!placement-controller && !rollout && (spike || core || namespace || aliaser || APPLIER-1 || APPLIER-17 || (fulfilment && should))}"

# The official JavaScript client, for the test that runs a subject on it.
clients: bin/clients/$(NODE_CLIENT)

bin/clients/%:
	rm -rf bin/clients
	npm install --prefix bin/clients --no-save --no-package-lock --ignore-scripts --no-audit --no-fund @kubernetes/client-node@$*
	touch $@

test-downstream:
	go test -C examples/downstream -count=1 ./...

test-downstream-quick: bin/downstream
	go test -C bin/downstream -count=1 ./...

# A copy of the example on our own libraries, which are already compiled and linted.
bin/downstream: go.mod go.sum $(wildcard examples/downstream/*)
	rm -rf $@ && mkdir -p $@ && cp go.mod go.sum examples/downstream/*.go $@
	go mod edit -module example.com/downstream -go $$(go list -C examples/downstream -m -f '{{.GoVersion}}') \
	  -require github.com/fleetproof/fleetproof@v0.0.0 -replace github.com/fleetproof/fleetproof=../.. $@/go.mod

mutants:
	go run ./internal/mutants

bench:
	go test -run '^$$' -bench . -benchtime 2000x ./framework/internal/tap
	go test -run '^$$' -bench Quick -benchtime 5x -timeout 0 ./test/e2e
	go test -run '^$$' -bench Scale -benchtime 1x -timeout 0 ./test/e2e
	go test -run '^$$' -bench Whole -benchtime 1x -timeout 0 ./test/e2e

soak: build test-downstream
	go test -count=1 -timeout 0 -v -parallel 1 -run 'NeitherOrderNorLoad|HidesNoMutant|ADraftOf' ./test/e2e -soak 20
	$(WHOLE_CLUSTER) -whole-labels '!placement-controller && !rollout'
	go test -run '^$$' -fuzz FuzzLoaders -fuzztime 2m -fuzzminimizetime 1s ./matrix
	bin/fleetproof verify --subject "$${FLEETPROOF_SUBJECT:-hardened}" --faults --parallel 4 --out "$${FLEETPROOF_OUT:-fleetproof-report}"
	bin/fleetproof explore --subject "$${FLEETPROOF_SUBJECT:-hardened}" --duration "$${FLEETPROOF_DURATION:-10m}" --out "$${FLEETPROOF_OUT:-fleetproof-report}"

lint: $(GOLANGCI_LINT) $(ACTIONLINT) bin/downstream
	$(GOLANGCI_LINT) run ./...
	cd bin/downstream && go vet ./... && ../../$(GOLANGCI_LINT) run ./...
	$(ACTIONLINT)

build:
	go build -buildvcs=auto -o bin/fleetproof ./cmd/fleetproof

PLATFORMS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
	  folder=dist/fleetproof_$$platform; \
	  CGO_ENABLED=0 GOOS=$${platform%_*} GOARCH=$${platform#*_} go build -buildvcs=auto -trimpath -ldflags='-s -w' -o $$folder/fleetproof ./cmd/fleetproof; \
	  cp LICENSE README.md $$folder; \
	  tar -czf $$folder.tar.gz -C $$folder fleetproof LICENSE README.md; \
	  rm -r $$folder; \
	done
	cd dist && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > checksums.txt

generate: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) object paths=./apis/... crd:maxDescLen=0 output:crd:dir=apis/crds
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=./internal/placementapi output:dir=internal/placementapi/crds
	go generate ./...

# It writes nothing in the tree, so it can run beside a build.
check-generated: $(CONTROLLER_GEN)
	rm -rf bin/generated
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=./apis/... output:dir=bin/generated
	diff -r apis/crds bin/generated
	rm -r bin/generated
	$(CONTROLLER_GEN) crd:maxDescLen=0 paths=./internal/placementapi output:dir=bin/generated
	diff -r internal/placementapi/crds bin/generated
	set -e; for package in apis/*/v1*; do $(CONTROLLER_GEN) object paths=./$$package output:stdout | diff - $$package/zz_generated.deepcopy.go; done

# apidiff takes a type that has become an alias of an internal one for changed. test/released pins the shape of those.
check-api: $(APIDIFF) bin/api-$(RELEASED)
	$(APIDIFF) -m -incompatible bin/api-$(RELEASED) github.com/fleetproof/fleetproof >bin/api-changes 2>bin/api-log || { cat bin/api-log; exit 1; }
	@! sed -E 's#[a-z./]*/framework(/internal/[a-z]+)?\.##g' bin/api-changes | grep -v 'changed from \(.*\) to \1$$'

bin/api-%: | $(APIDIFF)
	rm -rf bin/released && mkdir bin/released
	git archive -o bin/released.tar $* && tar -xf bin/released.tar -C bin/released
	cd bin/released && ../../$(APIDIFF) -m -w ../../$@ github.com/fleetproof/fleetproof
	rm -r bin/released bin/released.tar

bin/apidiff-%:
	GOBIN="$(CURDIR)/bin" go install golang.org/x/exp/cmd/apidiff@$*
	mv bin/apidiff $@

bin/controller-gen-%:
	GOBIN="$(CURDIR)/bin" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$*
	mv bin/controller-gen $@

bin/actionlint-%:
	GOBIN="$(CURDIR)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@$*
	mv bin/actionlint $@

# Building it takes minutes, so conda-forge's build is tried first.
bin/golangci-lint-v%:
	if command -v micromamba >/dev/null && micromamba create -y -q -p "$(CURDIR)/bin/conda" --override-channels -c conda-forge golangci-lint=$*; \
	then cp bin/conda/bin/golangci-lint bin/ && rm -r bin/conda; \
	else GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*; fi
	mv bin/golangci-lint $@
