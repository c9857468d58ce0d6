apiVersion: fleetproof/v1
kind: Scenario
id: annotation/alias-seeded
title: A cluster without an alias gets its own name, also after the label is removed
clauses: [ALIAS-1]
labels: [alias]
steps:
  - create: {fixture: cluster, with: {name: $(cell)}, as: cluster}
  - eventually: {of: cluster, match: &seeded {metadata: {labels: {kubefleet.dev/cluster-alias: $(cell)}}}, count: 1}
  - settle: {}
  # How soon is not promised. The change of spec stands in for the next heartbeat.
  - patch: {of: cluster, merge: {metadata: {labels: {kubefleet.dev/cluster-alias: null}}, spec: {heartbeatPeriodSeconds: 30}}}
  - name: seeded-again
    eventually: {of: cluster, match: *seeded, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/alias-kept
title: An alias that is present is never changed
clauses: [ALIAS-2]
labels: [alias]
axes: {alias: {named: east, empty: ""}, when: [preset, edited]}
steps:
  - create: {fixture: cluster, with: {name: $(cell), labels: {kubefleet.dev/cluster-alias: "$(when == 'preset' ? alias : null)"}}, as: cluster}
  - if: $(when == 'edited')
    clause: ALIAS-1
    eventually: {of: cluster, match: {metadata: {labels: {kubefleet.dev/cluster-alias: $(cell)}}}, count: 1}
  - patch: {of: cluster, merge: {metadata: {labels: {kubefleet.dev/cluster-alias: $(alias)}}, spec: {heartbeatPeriodSeconds: 30}}}
  - holds: {of: cluster, match: {metadata: {labels: {kubefleet.dev/cluster-alias: $(alias)}}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/alias-duplicate
title: Taking another cluster's alias succeeds with a warning
clauses: [ALIAS-3]
labels: [alias, webhook]
axes: {by: [create, update]}
steps:
  - {create: {fixture: cluster, with: {name: $(cell)-holder, labels: &alias {kubefleet.dev/cluster-alias: $(cell)}}}, expect: NotWarned}
  - if: $(by == 'create')
    create: {fixture: cluster, with: {name: $(cell)-taker, labels: *alias}}
    expect: Warned
    saying: $(cell)-holder
  - if: $(by == 'update')
    create: {fixture: cluster, with: {name: $(cell)-taker}, as: taker}
  - if: $(by == 'update')
    patch: {of: taker, merge: {metadata: {labels: *alias}}}
    expect: Warned
    saying: $(cell)-holder
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/alias-empty
title: Two empty aliases draw no warning
clauses: [ALIAS-3]
labels: [alias, webhook]
steps:
  - create: {fixture: cluster, with: {name: $(cell)-one, labels: &alias {kubefleet.dev/cluster-alias: ""}}}
  - {create: {fixture: cluster, with: {name: $(cell)-two, labels: *alias}}, expect: NotWarned}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/alias-guarded
title: Only admins and listed users may change an alias
clauses: [ALIAS-4]
labels: [alias, webhook]
axes: {to: {another: moved, nothing: null}}
steps:
  # KubeFleet guards only clusters with such an annotation.
  - create: {fixture: cluster, with: {name: $(cell), labels: {kubefleet.dev/cluster-alias: $(cell)}}, object: {metadata: {annotations: {fleet.azure.com/cluster-resource-id: any}}}, as: cluster}
  # This shows that the refusal below is not for want of rights.
  - user: &ordinary {name: someone, groups: [fleetproof-cluster-editors]}
    patch: {of: cluster, merge: {metadata: {labels: {kubernetes-fleet.io/note: free}}}}
    expect: Accepted
  - user: *ordinary
    patch: &move {of: cluster, merge: {metadata: {labels: {kubefleet.dev/cluster-alias: $(to)}}}}
    expect: Rejected
    saying: 'admission webhook .* denied the request|ValidatingAdmissionPolicy .* denied request'
  - user: {name: $(settings.aliasAdmin), groups: [fleetproof-cluster-editors]}
    patch: *move
    expect: Accepted
