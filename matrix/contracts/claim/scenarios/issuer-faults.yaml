apiVersion: fleetproof/v1
kind: Scenario
id: claim/stale-claim-cache
title: An issuer whose claim cache lags does not delete the successor
clauses: [ISSUER-11]
labels: [faults]
paced: true
steps:
  - given: {fixture: claimed}
  - fault: {name: lag, role: issuer, do: HoldWatch, kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: &west [{matchLabels: {region: westus}}]}]}}}
  - patch: {of: policy, merge: {metadata: {annotations: {example.com/touched: once}}}}
  - patch: {of: policy, merge: {metadata: {annotations: {example.com/touched: twice}}}}
  - lift: lag
  - clause: ISSUER-24
    eventually: {kind: ClusterClaim, match: {spec: {clusterSelectorTerms: *west}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/claim-gone-unseen
title: An issuer whose cache still shows a withdrawn claim does not write in a loop
clauses: [ISSUER-27]
labels: [faults]
fakes: {member-agent: {}}
paced: true
steps:
  - given: {fixture: claimed}
  - fault: {name: lag, role: issuer, do: HoldWatch, kind: ClusterClaim}
  - given: {fixture: member}
  - lift: lag
  - clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/limit-with-stale-cache
title: An issuer whose cache lacks its newest claim keeps to the policy's limit
clauses: [ISSUER-12]
labels: [faults]
needs: {settings: {claimsPerPolicy: 1}, atLeast: {claimsPerFleet: 10}}
paced: true
steps:
  - given: {fixture: claimed}
  - fault: {name: lag, role: issuer, do: HoldWatch, kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{whenUnfulfilled: KeepSearching}, {terms: [{matchLabels: {region: westus}}]}]}}}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: [{matchLabels: {region: north}}]}]}}}
  - lift: lag
  - eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/issue-under-fault
title: A claim is issued once although its create goes wrong
clauses: [ISSUER-3]
labels: [faults]
axes:
  fault: [ServerError, TooManyRequests, Timeout, LoseResponse, Crash]
steps:
  - fault: {name: trouble, role: issuer, do: $(fault), kind: ClusterClaim, verb: create}
  - create: {fixture: policy}
  - await: trouble
  - eventually: {kind: ClusterClaim, count: 1, as: claim}
  - holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/withdraw-under-fault
title: A claim is withdrawn although its delete meets a conflict
clauses: [ISSUER-9]
labels: [faults]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed}
  - settle: {}
  - fault: {name: trouble, role: issuer, do: Conflict, kind: ClusterClaim, verb: delete}
  - given: {fixture: member}
  - await: trouble
  # A true conflict comes with an event for the write that caused it.
  - patch: {of: claim, merge: {metadata: {annotations: {example.com/touched: once}}}}
    optional: true
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/missed-deletion
title: A cluster's departure is noticed after the watch that should have told of it breaks
clauses: [ISSUER-3]
labels: [faults]
axes:
  fault: [CutWatch, ExpireWatch]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - create: {fixture: policy}
  - clause: ISSUER-5
    never: {kind: ClusterClaim}
  - fault: {name: lag, role: issuer, do: HoldWatch, kind: MemberCluster}
  - delete: {kind: MemberCluster, name: east-1}
  - fault: {role: issuer, do: $(fault), kind: MemberCluster}
  - lift: lag
  - name: departure-is-noticed
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/issuer-partitioned
title: A policy deleted while the issuer is cut off leaves no orphan
clauses: [ISSUER-19]
labels: [faults]
steps:
  - given: {fixture: claimed}
  - settle: {}
  - fault: {name: outage, role: issuer, do: Partition}
  - delete: {of: policy}
  - holds: {of: claim, count: 1}
  - lift: outage
  - name: no-orphan
    eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/issuer-restart
title: A restarted issuer keeps its claim, and still withdraws it
clauses: [ISSUER-10, ISSUER-9]
labels: [faults]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed}
  - restart: issuer
  - holds: {of: claim, count: 1}
  - given: {fixture: member}
  - clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
