apiVersion: fleetproof/v1
kind: Scenario
id: namespace/namesake
title: A namespace's namesake in another cluster is untouched
clauses: [NAMESPACE-8]
axes: {from: [hub, member-1, member-2], other: [hub, member-1, member-2]}
only: from != other
steps:
  - {cluster: $(from), given: {fixture: filled}}
  - {cluster: $(other), create: {fixture: namespace, as: namesake}}
  - {cluster: $(other), create: {fixture: content, as: content}}
  - {cluster: $(from), given: {fixture: deleted}}
  - {clause: NAMESPACE-3, cluster: $(from), given: {fixture: gone}}
  - holds: {of: namesake, match: {status: {phase: Active}}, count: 1}
  - holds: {of: content, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/different-types
title: Clusters with different CRDs are each swept by their own
clauses: [NAMESPACE-9]
steps:
  - {cluster: member-1, given: {fixture: filled, with: {kind: Apple}}}
  - {cluster: member-2, given: {fixture: filled, with: {kind: Pear}}}
  - {cluster: member-1, given: {fixture: deleted}}
  - {cluster: member-2, given: {fixture: deleted}}
  - {cluster: member-1, given: {fixture: gone}}
  - {cluster: member-2, given: {fixture: gone}}
  - holds: {kind: Apple, count: 0}
  - holds: {kind: Pear, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/late-type
title: A type that arrives after the controller started is swept too
clauses: [NAMESPACE-9]
axes: {at: [hub, member-1, member-2]}
steps:
  - cluster: $(at)
    create:
      object:
        kind: CustomResourceDefinition
        metadata: {name: latecomers.late.fleetproof.dev}
        spec:
          group: late.fleetproof.dev
          scope: Namespaced
          names: {kind: Latecomer, plural: latecomers}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  - {cluster: $(at), given: {fixture: filled, with: {kind: Latecomer}}}
  - {cluster: $(at), given: {fixture: deleted}}
  - {cluster: $(at), given: {fixture: gone}}
  - {cluster: $(at), holds: {kind: Latecomer, count: 0}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/stuck-elsewhere
title: A namespace that is stuck in one cluster does not hold up its namesake
clauses: [NAMESPACE-10]
axes: {stuck: [hub, member-1]}
steps:
  - {cluster: $(stuck), given: {fixture: filled, with: {finalizers: [example.com/hold]}}}
  - {cluster: member-2, given: {fixture: filled}}
  - {cluster: $(stuck), given: {fixture: deleted}}
  - {clause: NAMESPACE-5, cluster: $(stuck), given: {fixture: stuck}}
  - {cluster: member-2, given: {fixture: deleted}}
  - {cluster: member-2, given: {fixture: gone}}
  - {clause: NAMESPACE-5, cluster: $(stuck), holds: {kind: Namespace, count: 1}}
