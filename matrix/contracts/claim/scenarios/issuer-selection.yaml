apiVersion: fleetproof/v1
kind: Scenario
id: claim/matches
title: A cluster that matches ends the claim
clauses: [ISSUER-6]
labels: [selection]
axes:
  terms:
    two-labels: [{matchLabels: {region: eastus, tier: gold}}]
    second-term: [{matchLabels: {region: westus}}, {matchLabels: {tier: gold}}]
    empty-term: [{}]
    label-in: [{matchLabelExpressions: [{key: region, operator: In, values: [westus, eastus]}]}]
    label-not-in: [{matchLabelExpressions: [{key: region, operator: NotIn, values: [westus]}]}]
    label-presence: [{matchLabelExpressions: [{key: tier, operator: Exists}, {key: gpu, operator: DoesNotExist}]}]
    property-between:
      - matchClusterPropertyExpressions:
          - {key: kubernetes-fleet.io/node-count, operator: Gt, values: ["9"]}
          - {key: kubernetes-fleet.io/node-count, operator: Lt, values: ["11"]}
    property-at-bounds:
      - matchClusterPropertyExpressions:
          - {key: kubernetes-fleet.io/node-count, operator: Ge, values: ["10"]}
          - {key: kubernetes-fleet.io/node-count, operator: Le, values: ["10"]}
    quantity-equal: [{matchClusterPropertyExpressions: [{key: resources.kubernetes-fleet.io/total-cpu, operator: Eq, values: [8000m]}]}]
    quantity-unequal: [{matchClusterPropertyExpressions: [{key: resources.kubernetes-fleet.io/available-memory, operator: Ne, values: [4G]}]}]
    property-in: [{matchClusterPropertyExpressions: [{key: k8s.io/k8s-version, operator: In, values: [v1.34.3]}]}]
fakes: {member-agent: {}}
steps:
  - given: {fixture: claimed, with: {terms: $(terms)}}
  - given: {fixture: reporting-member}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/does-not-match
title: A cluster that nearly matches does not prevent a claim
clauses: [ISSUER-6]
labels: [selection]
axes:
  term:
    one-of-two-labels: {matchLabels: {region: eastus, tier: silver}}
    label-in: {matchLabelExpressions: [{key: region, operator: In, values: [westus]}]}
    label-not-in: {matchLabelExpressions: [{key: region, operator: NotIn, values: [eastus]}]}
    label-exists: {matchLabelExpressions: [{key: gpu, operator: Exists}]}
    label-does-not-exist: {matchLabelExpressions: [{key: tier, operator: DoesNotExist}]}
    label-but-not-property: {matchLabels: {tier: gold}, matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Gt, values: ["10"]}]}
    property-below: {matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Lt, values: ["10"]}]}
    property-unequal: {matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Ne, values: ["10"]}]}
    allocatable-not-total: {matchClusterPropertyExpressions: [{key: resources.kubernetes-fleet.io/allocatable-cpu, operator: Ge, values: ["8"]}]}
fakes: {member-agent: {}}
steps:
  - given: {fixture: reporting-member}
  - settle: {}
  - given: {fixture: claimed, with: {terms: [$(term)], clause: ISSUER-6}}
  - holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/count
title: A selector has a claim until enough clusters count
clauses: [ISSUER-7]
labels: [selection]
axes:
  selector:
    integer: {count: 2}
    text: {count: "2"}
    all-with-minimum: {count: All, minCount: 2}
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - given: {fixture: claimed, with: {selectors: [$(selector)], clause: ISSUER-7}}
  - holds: {of: claim, count: 1}
  - given: {fixture: member, with: {name: east-2}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/all-needs-one
title: All asks for one cluster by default, and for none with minCount 0
clauses: [ISSUER-7]
labels: [selection]
fakes: {member-agent: {}}
steps:
  - create: {fixture: policy, with: {selectors: [{count: All, minCount: 0}]}, as: policy}
  - never: {kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{count: All}]}}}
  - eventually: {kind: ClusterClaim, count: 1}
  - given: {fixture: member}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/untolerated-taint
title: A cluster counts only once its untolerated taint is gone
clauses: [ISSUER-8]
labels: [selection]
axes:
  tolerations:
    none: null
    other-value: [{key: busy, value: slightly}, {key: costly, value: very}]
    one-of-two: [{key: busy, value: very}]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member, with: {taints: [{key: busy, value: very, effect: NoSchedule}, {key: costly, value: very, effect: NoSchedule}]}}
  - settle: {}
  - create: {fixture: policy, object: {spec: {tolerations: $(tolerations)}}}
  - eventually: {kind: ClusterClaim, count: 1}
  - holds: {kind: ClusterClaim, count: 1}
  - patch: {kind: MemberCluster, name: east-1, merge: {spec: {taints: null}}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/tolerated-taint
title: A cluster whose taint is tolerated counts
clauses: [ISSUER-8]
labels: [selection]
axes:
  toleration:
    equal: {key: busy, operator: Equal, value: very}
    exists: {key: busy, operator: Exists, value: ""}
    every-key: {key: "", operator: Exists, value: ""}
fakes: {member-agent: {}}
steps:
  - create: {fixture: policy, object: {spec: {tolerations: [$(toleration)]}}}
  - name: tolerating-policy-claims
    clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
  - given: {fixture: member, with: {taints: [{key: busy, value: very, effect: NoSchedule}]}}
  - eventually: {kind: ClusterClaim, count: 0}
