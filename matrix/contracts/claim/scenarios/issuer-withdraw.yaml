apiVersion: fleetproof/v1
kind: Scenario
id: claim/whole-loop
title: The provisioner completes, the agent joins, the claim goes
clauses: [ISSUER-9, PROVISIONER-3, PROVISIONER-9]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
cellLabels: {kind=PlacementPolicy: [spike]}
fakes: {member-agent: {join: Manual}}
steps:
  - given: {fixture: claimed, with: {kind: $(kind), terms: $(settings.satisfiableTerms)}}
  - name: provisioned
    clause: PROVISIONER-3
    eventually: {kind: MemberCluster, count: 1, as: cluster}
  - settle: {}
  - tell: {role: member-agent, do: Join, with: {cluster: $(saved.cluster.metadata.name)}}
  - name: withdrawn
    eventually: {kind: ClusterClaim, match: {metadata: {deletionTimestamp: null}}, count: 0}
  - name: let-go
    clause: PROVISIONER-9
    eventually: {kind: ClusterClaim, count: 0}
  - name: cluster-kept
    clause: PROVISIONER-9
    holds: {of: cluster, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/other-cluster
title: Any matching cluster withdraws the claim
clauses: [ISSUER-9]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
cellLabels: {kind=PlacementPolicy: [spike]}
fakes: {provisioner: {mode: Ignore}, member-agent: {}}
steps:
  - given: {fixture: claimed, with: {kind: $(kind)}}
  - given: {fixture: member}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/relabelled-cluster
title: A cluster that comes to match withdraws the claim
clauses: [ISSUER-9]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member, with: {region: westus}}
  - given: {fixture: claimed}
  - settle: {}
  - patch: {kind: MemberCluster, name: east-1, merge: {metadata: {labels: {region: eastus}}}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/failed-claim
title: A Failed claim stays until a cluster matches
clauses: [ISSUER-10, ISSUER-9]
labels: [spike]
fakes: {provisioner: {mode: Fail}, member-agent: {}}
steps:
  - given: {fixture: claimed}
  - clause: PROVISIONER-6
    eventually: {of: claim, match: {status: {conditions: [{type: Completed, status: "False", reason: Failed}]}}, count: 1}
  - holds: {of: claim, count: 1}
  - given: {fixture: member}
  - clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/hollow-completion
title: A claim completed with a cluster that does not count stays
clauses: [ISSUER-10]
axes:
  cluster: {missing: nowhere-1, not-matching: west-1}
fakes: {member-agent: {}}
breaks: [completed-names-its-cluster]
steps:
  - given: {fixture: member, with: {name: west-1, region: westus}}
  - given: {fixture: claimed}
  - given: {fixture: answer, with: {cluster: $(cluster)}}
  - holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/earlier-selector
title: A claim in flight stays when an earlier selector becomes unsatisfied
clauses: [ISSUER-10]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - given: {fixture: claimed, with: {selectors: [{terms: [{matchLabels: {region: eastus}}]}, {terms: [{matchLabels: {region: westus}}]}]}}
  - patch: {kind: MemberCluster, name: east-1, merge: {metadata: {labels: {region: north}}}}
  - name: claim-in-flight-stays
    holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/harmless-edit
title: An edit that leaves the selector unsatisfied keeps the claim
clauses: [ISSUER-10]
axes:
  edit:
    count: {clusterSelectors: [{count: 999, terms: [{matchLabels: {region: eastus}}]}]}
    later-selector: {clusterSelectors: [{terms: [{matchLabels: {region: eastus}}]}, {whenUnfulfilled: KeepSearching}]}
    tolerations: {tolerations: [{key: busy, value: very}]}
steps:
  - given: {fixture: claimed}
  - patch: {of: policy, merge: {spec: $(edit)}}
  - holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/terms-edited
title: New terms replace the claim
clauses: [ISSUER-24]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
steps:
  - given: {fixture: claimed, with: {kind: $(kind)}}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: &west [{matchLabels: {region: westus}}]}]}}}
  - eventually: {of: claim, count: 0}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, match: {spec: {clusterSelectorTerms: *west}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/no-longer-asked
title: A claim goes when its selector stops asking
clauses: [ISSUER-24]
axes:
  selector:
    keep-searching: {whenUnfulfilled: KeepSearching, terms: [{matchLabels: {region: eastus}}]}
    minimum-zero: {count: All, minCount: 0, terms: [{matchLabels: {region: eastus}}]}
steps:
  - given: {fixture: claimed}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [$(selector)]}}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/rotation
title: Claims follow one another until the count is met
clauses: [ISSUER-15]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed, with: {kind: $(kind), count: 2}}
  - given: {fixture: member}
  - given: {fixture: answer, with: {cluster: east-1}}
  - eventually: {kind: ClusterClaim, match: {status: {conditions: null}}, where: object.metadata.uid != saved.claim.metadata.uid, count: 1}
  - given: {fixture: member, with: {name: east-2}}
  - clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/rotation-needs-new-cluster
title: Naming a cluster that already counted does not bring on another claim
clauses: [ISSUER-16]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - given: {fixture: claimed, with: {count: 2}}
  - given: {fixture: answer, with: {cluster: east-1}}
  - name: no-endless-rotation
    never: {kind: ClusterClaim, where: object.metadata.uid != saved.claim.metadata.uid}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/policy-deleted
title: Deleting a policy leaves no orphan
clauses: [ISSUER-19]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
cellLabels: {kind=PlacementPolicy: [spike]}
steps:
  - given: {fixture: claimed, with: {kind: $(kind)}}
  - delete: {of: policy}
  - name: no-orphan
    eventually: {kind: ClusterClaim, count: 0}
  - eventually: {of: policy, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/finalizers-stripped
title: A policy whose finalizers were stripped still leaves no orphan
clauses: [ISSUER-19]
steps:
  - given: {fixture: claimed}
  - patch: {of: policy, merge: {metadata: {finalizers: null}}}
  - settle: {}
  - delete: {of: policy}
  - name: no-orphan
    eventually: {kind: ClusterClaim, count: 0}
