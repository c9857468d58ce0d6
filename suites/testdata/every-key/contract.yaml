apiVersion: fleetproof/v1
kind: Contract
name: things
version: "1"
title: The keys for fakes, state rules, commands and mutants
kinds:
  - {apiVersion: example.com/v1, kind: Thing, resource: things}
  - {apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}
roles:
  - {name: keeper, reads: [Thing]}
  - {name: plugin, command: true}
  - name: helper
    fake:
      options: {held: false}
      messages:
        Hold: {with: {wanted: true}, set: {held: $(wanted)}}
      reactors:
        - {kind: Thing, when: "!options.held", patch: {status: {ready: true}}}
        - {kind: Thing, create: {object: {kind: ConfigMap, metadata: {name: $(object.metadata.name)}}}}
        - {kind: ConfigMap, when: size(objects.Thing) == 0, delete: {}}
clauses:
  - {id: KEEP, role: keeper, level: MUST, source: Design, text: It keeps things.}
  - {id: SHOW, role: plugin, level: MUST, source: Design, text: It shows things.}
invariants:
  - {name: small, clause: KEEP, expected: little, after: write, rule: "objects.Thing.map(t, t.spec.size).sum() < 9"}
  - {name: mirrored, clause: KEEP, expected: as many, after: rest, rule: size(clusters.hub.Thing) == size(objects.ConfigMap)}
  - {name: shared, clause: KEEP, expected: some, kind: Thing, when: size(sizes) > 0, rule: total > 0}
convergence:
  - {name: all-ready, clause: KEEP, expected: readiness, kind: Thing, rule: object.status.ready}
exploration:
  keeper:
    fakes: {helper: {}}
    start:
      - create: {object: {kind: Thing, metadata: {name: first}}}
    moves:
      - {axes: {size: [1, 2]}, step: {patch: {kind: Thing, name: first, merge: {spec: {size: $(size)}}}}}
      - {weight: 2, step: {tell: {role: helper, do: Hold}}}
mutants:
  - {name: idle, clause: KEEP, cell: things/all, drop: {kind: Thing, verb: status}}
  - {name: grows, clause: KEEP, cell: things/all, change: {kind: Thing, merge: {spec: {size: 9}}}}
  - {name: blind, clause: KEEP, cell: things/all, hide: {kind: Thing, when: change == 'updated'}}
let:
  sizes: objects.Thing.map(t, t.spec.size)
  total: sizes.sum()
