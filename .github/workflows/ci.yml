name: ci
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        # make check-api compares with the released commit.
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      # .ci/run installs this only as root.
      - run: sudo apt-get update -qq && sudo apt-get install -qq -y --no-install-recommends python3-kubernetes
      - uses: actions/cache@v4
        with:
          path: ~/.cache/fleetproof
          key: binaries-${{ hashFiles('clusters/internal/binaries/*.go') }}
      - run: .ci/run
  # These do not fit in the time of .ci/run.
  more:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - run: make -k test-downstream test-whole-cluster
  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - run: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288
      - run: make verify-contract BACKEND=kind
      - run: make test-kind OUT=fleetproof-report-hardened
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: kind-reports, path: fleetproof-report*}
