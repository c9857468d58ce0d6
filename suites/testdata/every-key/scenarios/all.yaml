apiVersion: fleetproof/v1
kind: Scenario
id: things/all
title: The steps for fakes, commands and order
clauses: [KEEP, SHOW]
needs: {field: {kind: Thing, path: spec.size}}
fakes: {helper: {held: true}}
steps:
  - {name: made, create: {as: thing, object: {kind: Thing, metadata: {name: a}}}}
  - noWrites: {kind: ConfigMap, since: made}
  - holds: {kind: Thing, atMost: 1}
  - run: {role: plugin, args: [wait], background: waiting}
  - tell: {role: helper, do: Hold, with: {wanted: false}}
  - eventually: {of: thing, count: 1, current: true, onlyAfter: {kind: ConfigMap, count: 1}}
  - {clause: SHOW, finish: {of: waiting, exitCode: 0, output: ready, outputLacks: failed, after: 1s}}
  - {clause: SHOW, run: {role: plugin, exitCode: nonzero}}
  - never: {about: thing, match: {type: Warning}}
  - eventually: {metric: kept_total, match: {labels: {code: "200"}, value: 1}, count: 1}
  - converge: {}
