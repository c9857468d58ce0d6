apiVersion: fleetproof/v1
kind: Scenario
id: claim/policy-limit
title: A policy with many unsatisfied selectors has as many claims as its limit
clauses: [ISSUER-12]
needs: {settings: {claimsPerPolicy: $(limit)}, atLeast: {claimsPerFleet: 10}}
axes:
  limit: [1, 2]
steps:
  - create: {fixture: policy, with: {selectors: "$(lists.range(10).map(i, {'terms': [{'matchLabels': {'zone': string(i)}}]}))"}}
  - given: {fixture: claims, with: {count: $(limit)}}
  - holds: {kind: ClusterClaim, count: $(limit)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/large-count
title: A count of 999 still makes one claim at a time
clauses: [ISSUER-12]
needs: {settings: {claimsPerPolicy: 1}, atLeast: {claimsPerFleet: 10}}
steps:
  - given: {fixture: claimed, with: {count: 999}}
  - holds: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/next-selector
title: The next selector gets its claim when the first is satisfied
clauses: [ISSUER-12]
needs: {settings: {claimsPerPolicy: 1}}
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed, with: {selectors: [{terms: [{matchLabels: {region: eastus}}]}, {terms: [{matchLabels: {region: westus}}]}]}}
  - given: {fixture: member, with: {labels: "$(saved.claim.spec.clusterSelectorTerms[0].matchLabels)"}}
  - eventually: {kind: ClusterClaim, where: object.spec.clusterSelectorTerms != saved.claim.spec.clusterSelectorTerms, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/terminating-claim
title: A provisioner's finalizer leaves the claim Terminating, with no second claim
clauses: [ISSUER-12, ISSUER-22]
labels: [spike]
needs: {settings: {claimsPerPolicy: 1}, atLeast: {claimsPerFleet: 10}}
fakes: {provisioner: {mode: Ignore, finalizer: true, gated: true}, member-agent: {}}
steps:
  - given: {fixture: claimed}
  - clause: PROVISIONER-3
    eventually: {of: claim, where: has(object.metadata.finalizers), count: 1}
  - given: {fixture: member}
  - clause: ISSUER-9
    eventually: {of: claim, where: has(object.metadata.deletionTimestamp), count: 1}
  - patch: {kind: MemberCluster, name: east-1, merge: {metadata: {labels: {region: westus}}}}
  - name: no-second-claim
    holds: {kind: ClusterClaim, count: 1}
  - clause: ISSUER-22
    eventually: {of: policy, match: {status: {activeClusterClaims: 1}}, count: 1}
  - tell: {role: provisioner, do: Release}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, where: object.metadata.uid != saved.claim.metadata.uid, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/fleet-limit
title: Policies beyond the fleet's limit wait for a free place
clauses: [ISSUER-13]
needs: {settings: {claimsPerFleet: $(limit)}}
axes:
  limit: [1, 2]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed}
  - create: {fixture: policy, with: {ns: team-b, name: web, region: westus}}
  - create: {fixture: policy, with: {kind: ClusterPlacementPolicy, name: batch, region: north}}
  - name: within-limit
    eventually: {kind: ClusterClaim, count: $(limit)}
  - name: within-limit
    holds: {kind: ClusterClaim, count: $(limit)}
  - given: {fixture: member}
  - clause: ISSUER-9
    eventually: {of: claim, count: 0}
  - name: within-limit
    eventually: {kind: ClusterClaim, count: $(limit)}
