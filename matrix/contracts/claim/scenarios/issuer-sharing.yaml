apiVersion: fleetproof/v1
kind: Scenario
id: claim/marker-advances
title: A cluster that does not satisfy the claim only advances the marker
clauses: [ISSUER-17]
axes:
  join: [Auto, Manual]
cellLabels: {join=Auto: [spike]}
fakes: {member-agent: {join: $(join)}}
steps:
  - given: {fixture: claimed}
  - create: {fixture: cluster, with: {name: west-1, region: westus}, as: cluster}
  - eventually: &marked
      of: claim
      match: {status: {lastObservedMostRecentClusterCreationTimestamp: $(saved.cluster.metadata.creationTimestamp)}}
      count: 1
  - holds: *marked
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/marker-on-new-claim
title: A new claim gets the marker of the fleet as it is
clauses: [ISSUER-17]
steps:
  - create: {fixture: cluster, with: {name: west-1, region: westus}, as: cluster}
  - given: {fixture: claimed}
  - eventually: {of: claim, match: {status: {lastObservedMostRecentClusterCreationTimestamp: $(saved.cluster.metadata.creationTimestamp)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/marker-stays
title: The marker stays when the newest cluster goes
clauses: [ISSUER-17]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed}
  - create: {fixture: cluster, with: {name: west-1, region: westus}, as: cluster}
  - eventually: &marked
      of: claim
      match: {status: {lastObservedMostRecentClusterCreationTimestamp: $(saved.cluster.metadata.creationTimestamp)}}
      count: 1
  - delete: {of: cluster}
  - holds: *marked
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/issuer-keeps-others-fields
title: What others add to a claim and a policy survives the issuer's writes
clauses: [ISSUER-1]
steps:
  - given: {fixture: claimed}
  - patch: {of: policy, merge: {metadata: &theirs {labels: {example.com/team: blue}, annotations: {example.com/note: keep}}}}
  - patch: {of: claim, merge: {metadata: {<<: *theirs, finalizers: [example.com/audit]}}}
  - patch:
      of: claim
      status: {conditions: [{type: example.com/Quoted, status: "True", reason: Priced, message: "", lastTransitionTime: $(now)}]}
  - create: {fixture: cluster, with: {name: west-1, region: westus}}
  - clause: ISSUER-17
    eventually: {of: claim, where: has(object.status.lastObservedMostRecentClusterCreationTimestamp), count: 1}
  - holds:
      of: claim
      match: {metadata: {<<: *theirs, finalizers: [example.com/audit]}, status: {conditions: [{type: example.com/Quoted, status: "True"}]}}
      count: 1
  - holds: {of: policy, match: {metadata: *theirs}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/labels-edited
title: A claim belongs to the policy in its reference, whatever its labels say
clauses: [ISSUER-18]
axes:
  name: {removed: null, changed: another-policy}
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed}
  - patch: {of: claim, merge: {metadata: {labels: {placement.kubefleet.dev/policy-name: $(name)}}}}
  - holds: {kind: ClusterClaim, count: 1}
  - given: {fixture: member}
  - eventually: {kind: ClusterClaim, count: 0}
