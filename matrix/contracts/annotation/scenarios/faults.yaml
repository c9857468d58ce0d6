apiVersion: fleetproof/v1
kind: Scenario
id: annotation/replaced-during-delete
title: A delayed delete does not hit a policy that has taken the name since
clauses: [ANNOTATOR-17]
labels: [faults]
steps:
  - given: {fixture: placed}
  - fault: {name: removal, role: annotator, do: Pause, kind: PlacementPolicy, verb: delete}
  - given: {fixture: annotate}
  - clause: ANNOTATOR-9
    await: removal
  - delete: {of: policy}
  - given: {fixture: squat}
  - lift: removal
  - name: replacement-stays
    holds: {of: foreign, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/deletion-missed
title: A deletion that is learned of only by listing again takes the policy with it
clauses: [ANNOTATOR-16]
labels: [faults]
steps:
  - given: {fixture: placed}
  - fault: {name: lag, role: annotator, do: HoldWatch, kind: ConfigMap}
  - settle: {}
  - delete: {of: source}
  - fault: {role: annotator, do: ExpireWatch, kind: ConfigMap}
  - lift: lag
  - name: catches-up
    eventually: {kind: PlacementPolicy, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/was-down
title: What changed while the annotator was down is caught up with
clauses: [ANNOTATOR-16]
labels: [faults]
axes: {change: [added, removed, object-deleted]}
steps:
  - given: {fixture: "$(change == 'added' ? 'unplaced' : 'placed')"}
  - fault: {role: annotator, do: Partition}
  - if: $(change != 'object-deleted')
    given: {fixture: annotate, with: {value: "$(change == 'added' ? 'env=prod' : null)"}}
  - if: $(change == 'object-deleted')
    delete: {of: source}
  - restart: annotator
  - name: catches-up
    eventually: {kind: PlacementPolicy, count: "$(change == 'added' ? 1 : 0)"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/whole-chain
title: An annotation leads to a policy, a claim, a cluster, its join and the claim's withdrawal
clauses: [ANNOTATOR-4]
needs: {alone: true}
fakes: {issuer: {}, provisioner: {gated: true}, member-agent: {}}
steps:
  - given: {fixture: placed, with: {value: region=eastus}}
  - eventually: {kind: ClusterClaim, match: {spec: {placementPolicyRef: {name: $(saved.policy.metadata.name)}}}, count: 1}
  - tell: {role: provisioner, do: Release}
  - eventually:
      kind: MemberCluster
      match: {metadata: {labels: {topology.kubernetes.io/region: eastus}}, status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}]}]}}
      count: 1
  - eventually: {kind: ClusterClaim, count: 0}
  - eventually: {of: policy, match: {status: {conditions: [{type: Scheduled, status: "True"}]}}, count: 1}
