version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    forbidigo:
      forbid:
        - {pattern: '^time\.Sleep$', msg: wait for an event instead}
    gosec:
      # Reading and writing the files that a user names is this program's job.
      excludes: [G304, G703]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: unused-parameter}, {name: error-strings}, {name: context-as-argument}]
    # Imports point one way: cmd > suites > framework > clusters, fakes, matrix, reports > apis, internal/selection.
    depguard:
      rules:
        below-suites:
          files: ["**/framework/**", "**/clusters/**", "**/fakes/**", "**/matrix/**", "**/reports/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny:
            - {pkg: github.com/fleetproof/fleetproof/suites, desc: imports point down}
        below-framework:
          files: ["**/clusters/**", "**/fakes/**", "**/matrix/**", "**/reports/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny:
            - {pkg: github.com/fleetproof/fleetproof/framework, desc: imports point down}
        no-contract-by-name:
          files: ["**/framework/**", "**/clusters/**", "**/matrix/**", "**/reports/**", "!$test"]
          deny:
            - {pkg: github.com/fleetproof/fleetproof/apis, desc: only suites and fakes know a contract's types}
            - {pkg: github.com/fleetproof/fleetproof/fakes/, desc: only suites knows a fake by name}
        not-clusters:
          files: ["**/fakes/**", "**/matrix/**", "**/reports/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny: [{pkg: github.com/fleetproof/fleetproof/clusters, desc: siblings do not import each other}]
        not-fakes:
          files: ["**/clusters/**", "**/matrix/**", "**/reports/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny: [{pkg: github.com/fleetproof/fleetproof/fakes, desc: siblings do not import each other}]
        not-matrix:
          files: ["**/clusters/**", "**/fakes/**", "**/reports/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny: [{pkg: github.com/fleetproof/fleetproof/matrix, desc: siblings do not import each other}]
        not-reports:
          files: ["**/clusters/**", "**/fakes/**", "**/matrix/**", "**/apis/**", "**/internal/selection/**", "!$test"]
          deny: [{pkg: github.com/fleetproof/fleetproof/reports, desc: siblings do not import each other}]
        light-fakes:
          files: ["**/fakes/**", "!$test"]
          deny:
            - {pkg: github.com/onsi, desc: importers choose their own test framework}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/envtest, desc: importers choose their own clusters}
            - {pkg: sigs.k8s.io/kind, desc: importers choose their own clusters}
  exclusions:
    rules:
      # Tests read and run files that they have just written.
      - {path: _test\.go, linters: [gosec], text: "G(204|306|702)"}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
