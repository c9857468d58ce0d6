apiVersion: fleetproof/v1
kind: Scenario
id: commands/refuses
title: It exits with 3, and says why
clauses: [SHELL]
axes:
  does:
    right: echo no way >&2; exit 3
    nothing: "true"
    other-words: echo fine; exit 3
    dies: echo no way; kill -KILL $$
steps:
  - run: {role: shell, args: [$(does)], exitCode: 3, output: ^no way$, after: 1m}
---
apiVersion: fleetproof/v1
kind: Scenario
id: commands/never-ends
title: It does not end
clauses: [SHELL]
steps:
  - run: {role: shell, args: [exec sleep 600], exitCode: any}
---
apiVersion: fleetproof/v1
kind: Scenario
id: commands/cannot-start
title: Its interpreter is missing
clauses: [BROKEN]
steps:
  - run: {role: broken, exitCode: nonzero, after: 1m}
