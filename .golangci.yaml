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
        - {pattern: '^time\.(Now|Since|Until|After|AfterFunc|Tick|NewTimer|NewTicker)$|[sS]cript\.(Where|Bind)$', msg: the judge reads no clock}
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
        # Data flows one way: plan > testbed > steps > record > judge. Each package may import match, and those that it lists.
        record:
          list-mode: lax
          files: ["**/framework/internal/record/**", "!$test"]
          deny: &inner [{pkg: github.com/fleetproof/fleetproof/framework/internal/, desc: data flows one way}]
          allow:
            - &match github.com/fleetproof/fleetproof/framework/internal/match
        contract:
          list-mode: lax
          files: ["**/framework/internal/contract/**", "!$test"]
          deny: *inner
          allow: [*match]
        check:
          list-mode: lax
          files: ["**/framework/internal/check/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &contract github.com/fleetproof/fleetproof/framework/internal/contract
            - &record github.com/fleetproof/fleetproof/framework/internal/record
        endstate:
          list-mode: lax
          files: ["**/framework/internal/endstate/**", "!$test"]
          deny: *inner
          allow: [*match, *record]
        judge:
          list-mode: lax
          files: ["**/framework/internal/judge/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &check github.com/fleetproof/fleetproof/framework/internal/check
            - &endstate github.com/fleetproof/fleetproof/framework/internal/endstate
            - *contract
            - *record
        scrub:
          list-mode: lax
          files: ["**/framework/internal/scrub/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &tap github.com/fleetproof/fleetproof/framework/internal/tap
        evidence:
          list-mode: lax
          files: ["**/framework/internal/evidence/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - *record
            - *check
            - &scrub github.com/fleetproof/fleetproof/framework/internal/scrub
        debug:
          list-mode: lax
          files: ["**/framework/internal/debug/**", "!$test"]
          deny: *inner
          allow: [*match]
        subject:
          list-mode: lax
          files: ["**/framework/internal/subject/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - *contract
            - *record
            - *scrub
            - &manifest github.com/fleetproof/fleetproof/framework/internal/manifest
        plan:
          list-mode: lax
          files: ["**/framework/internal/plan/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &subject github.com/fleetproof/fleetproof/framework/internal/subject
            - *contract
            - *record
            - *scrub
            - &debug github.com/fleetproof/fleetproof/framework/internal/debug
            - *manifest
        settle:
          list-mode: lax
          files: ["**/framework/internal/settle/**", "!$test"]
          deny: *inner
          allow:
            - *record
            - *match
            - *tap
            - &recorder github.com/fleetproof/fleetproof/framework/internal/recorder
        testbed:
          list-mode: lax
          files: ["**/framework/internal/testbed/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &plan github.com/fleetproof/fleetproof/framework/internal/plan
            - *subject
            - *contract
            - *record
            - *tap
            - *recorder
            - *manifest
            - &certificate github.com/fleetproof/fleetproof/framework/internal/certificate
        actor:
          list-mode: lax
          files: ["**/framework/internal/actor/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &testbed github.com/fleetproof/fleetproof/framework/internal/testbed
            - *plan
            - *subject
            - *contract
            - *record
            - *tap
            - *recorder
            - *manifest
            - &settle github.com/fleetproof/fleetproof/framework/internal/settle
            - *debug
        steps:
          list-mode: lax
          files: ["**/framework/internal/steps/**", "!$test"]
          deny: *inner
          allow:
            - *match
            - &actor github.com/fleetproof/fleetproof/framework/internal/actor
            - *testbed
            - *plan
            - *contract
            - *record
            - *tap
            - *recorder
            - *settle
            - *debug
            - *check
            - *endstate
        teardown:
          list-mode: lax
          files: ["**/framework/internal/teardown/**", "!$test"]
          deny: *inner
          allow: [*match, *actor, *testbed, *plan, *contract, *record, *tap, *recorder, *settle]
        pure-judge:
          files: ["**/framework/internal/judge/**", "**/framework/internal/check/**", "**/framework/internal/endstate/**", "**/framework/internal/match/**", "**/framework/history/**", "!$test"]
          deny:
            - {pkg: context, desc: &pure the judge reads only its record}
            - {pkg: os, desc: *pure}
            - {pkg: io/fs, desc: *pure}
            - {pkg: net, desc: *pure}
            - {pkg: syscall, desc: *pure}
            - {pkg: math/rand, desc: *pure}
            - {pkg: crypto/rand, desc: *pure}
            - {pkg: k8s.io/client-go/rest, desc: *pure}
            - {pkg: k8s.io/client-go/dynamic, desc: *pure}
            - {pkg: github.com/fleetproof/fleetproof/clusters, desc: *pure}
            - {pkg: github.com/fleetproof/fleetproof/internal/process, desc: *pure}
        light-fakes:
          files: ["**/fakes/**", "!$test"]
          deny:
            - {pkg: github.com/onsi, desc: importers choose their own test framework}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/envtest, desc: importers choose their own clusters}
            - {pkg: sigs.k8s.io/kind, desc: importers choose their own clusters}
  exclusions:
    rules:
      # Tests read and run files that they have just written.
      - {path-except: 'framework/(history|internal/(judge|check|endstate|record|match))/|suites/(claim|work|annotation|fulfilment|namespace)/', linters: [forbidigo], text: the judge reads no clock}
      - {path: _test\.go, linters: [gosec], text: "G(204|306|702)"}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
