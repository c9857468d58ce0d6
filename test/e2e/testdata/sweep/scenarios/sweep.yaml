apiVersion: fleetproof/v1
kind: Scenario
id: sweep/held-pod
title: The Pod collector fails a Pod that the sweeper has deleted
clauses: [SWEEP-1]
steps:
  - create: {object: {kind: Namespace, metadata: {name: swept}}}
  - create: {object: {kind: ServiceAccount, metadata: {namespace: swept, name: held}}}
  - create:
      object:
        kind: Pod
        metadata: {namespace: swept, name: held, finalizers: [example.com/hold]}
        spec: {serviceAccountName: held, containers: [{name: main, image: none}]}
  - delete: {kind: Namespace, name: swept}
  # The collector comes every 20 s.
  - eventually: {kind: Pod, match: {status: {phase: Failed}}, count: 1, after: 1m}
---
apiVersion: fleetproof/v1
kind: Scenario
id: sweep/empty
title: An empty namespace goes
clauses: [SWEEP-1]
steps:
  - create: {object: {kind: Namespace, metadata: {name: empty}}}
  - delete: {kind: Namespace, name: empty}
  - eventually: {kind: Namespace, count: 0, after: 1m}
