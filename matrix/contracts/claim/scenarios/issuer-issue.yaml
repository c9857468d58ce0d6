apiVersion: fleetproof/v1
kind: Scenario
id: claim/issue
title: An unsatisfied selector gets a claim that names its policy and copies its terms
clauses: [ISSUER-3, ISSUER-18, ISSUER-2]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
steps:
  - given:
      fixture: claimed
      with:
        kind: $(kind)
        terms:
          - {matchLabels: {region: eastus, tier: gold}, matchLabelExpressions: [{key: env, operator: In, values: [prod, canary]}]}
          - matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Ge, values: ["3"]}]
  - holds:
      of: claim
      match: {spec: {placementPolicyRef: {kind: $(kind), name: app}}, status: {conditions: null, provisionedClusterName: null}}
      where: >-
        object.spec.clusterSelectorTerms == saved.policy.spec.clusterSelectors[0].terms &&
        object.spec.placementPolicyRef.?namespace.orValue('') == saved.policy.metadata.?namespace.orValue('')
      count: 1
  - name: labelled
    clause: ISSUER-18
    eventually:
      of: claim
      # The fulfilment layer proposes the second spelling.
      where: >-
        ['policy', 'placement-policy'].exists(stem, object.metadata.?labels[?('placement.kubefleet.dev/' + stem + '-name')] == optional.of('app') &&
        object.metadata.labels[?('placement.kubefleet.dev/' + stem + '-namespace')] == optional.of(kind == 'PlacementPolicy' ? 'team-a' : ''))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/any-cluster
title: A policy that asks for any cluster gets a claim without terms, which any cluster ends
clauses: [ISSUER-3]
fakes: {member-agent: {}}
steps:
  - create: {fixture: policy, with: {selectors: [{}]}}
  - eventually: {kind: ClusterClaim, match: {spec: {clusterSelectorTerms: null}}, count: 1}
  - given: {fixture: member, with: {region: anywhere}}
  - clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/long-policy-name
title: A policy at the limits of names gets a claim
clauses: [ISSUER-3, ISSUER-18]
axes:
  name:
    63-characters: $('a'.repeat(63))
    64-characters: $('a'.repeat(64))
    253-characters: $('a'.repeat(253))
    dots-at-the-cuts: $('a'.repeat(45) + '.' + 'b'.repeat(153) + '.' + 'c'.repeat(53))
steps:
  - given: {fixture: claimed, with: {name: $(name)}}
  - holds: {of: claim, match: {spec: {placementPolicyRef: {name: $(name)}}}, count: 1}
  - clause: ISSUER-18
    eventually:
      of: claim
      where: >-
        ['policy', 'placement-policy'].exists(stem, object.metadata.?labels[?('placement.kubefleet.dev/' + stem + '-name')].optMap(label,
        name.size() <= 63 ? label == name : label.startsWith('aaaa')).orValue(false))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/no-owner-reference
title: A claim has no owner reference to a namespaced policy
clauses: [ISSUER-20]
labels: [spike]
steps:
  - given: {fixture: claimed}
  - holds: {of: claim, where: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'PlacementPolicy')", count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/like-names
title: Policies with like names get separate claims
clauses: [ISSUER-21]
needs: {atLeast: {claimsPerFleet: 2}}
axes:
  pair:
    two-namespaces: {first: app, kind: PlacementPolicy, ns: team-b, second: app}
    two-kinds: {first: app, kind: ClusterPlacementPolicy, ns: "", second: app}
    long-common-prefix: {first: $('a'.repeat(252) + 'x'), kind: PlacementPolicy, ns: team-a, second: $('a'.repeat(252) + 'y')}
cellLabels: {pair=two-namespaces: [spike]}
steps:
  - given: {fixture: claimed, with: {name: $(pair.first)}}
  - create: {fixture: policy, with: {kind: $(pair.kind), ns: $(pair.ns), name: $(pair.second), region: westus}}
  - name: second-claim
    eventually: {kind: ClusterClaim, match: {spec: {clusterSelectorTerms: [{matchLabels: {region: westus}}]}}, count: 1}
  - holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/already-satisfied
title: A selector that the fleet satisfies gets no claim until its cluster goes
clauses: [ISSUER-5]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - create: {fixture: policy, with: {kind: $(kind)}}
  - never: {kind: ClusterClaim}
  - patch: {kind: MemberCluster, name: east-1, merge: {metadata: {labels: {region: westus}}}}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/keep-searching
title: KeepSearching gets no claim until it is changed
clauses: [ISSUER-5]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
steps:
  - create: {fixture: policy, with: {kind: $(kind), selectors: [{whenUnfulfilled: KeepSearching}]}, as: policy}
  - never: {kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{whenUnfulfilled: AddClusterClaim}]}}}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/keep-searching-first
title: A KeepSearching selector does not keep a later one from its claim
clauses: [ISSUER-3]
steps:
  - given:
      fixture: claimed
      with: {selectors: [{whenUnfulfilled: KeepSearching, terms: [{matchLabels: {region: eastus}}]}, {terms: &west [{matchLabels: {region: westus}}]}]}
  - holds: {of: claim, match: {spec: {clusterSelectorTerms: *west}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/reissue
title: A claim that an admin deletes is issued again
clauses: [ISSUER-3]
steps:
  - given: {fixture: claimed}
  - delete: {of: claim}
  - eventually: {kind: ClusterClaim, where: object.metadata.uid != saved.claim.metadata.uid, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/invalid-policy
title: A policy that cannot be evaluated is not Scheduled, and gets no claim until it is mended
clauses: [ISSUER-23]
axes:
  term:
    numeric-label: {matchLabelExpressions: [{key: size, operator: Gt, values: ["1"]}]}
    bad-label-key: {matchLabels: {not a key: x}}
    not-a-quantity: {matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Gt, values: [many]}]}
    unknown-resource-kind: {matchClusterPropertyExpressions: [{key: resources.kubernetes-fleet.io/spare-cpu, operator: Gt, values: ["1"]}]}
steps:
  - create: {fixture: policy, with: {terms: [$(term)]}, as: policy}
  - never: {kind: ClusterClaim}
  - eventually: {of: policy, match: {status: {conditions: [{type: Scheduled, status: "False"}]}}, count: 1}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: [{matchLabels: {region: eastus}}]}]}}}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/eligible-keys
title: Only allowlisted keys lead to a claim
clauses: [ISSUER-14]
needs: {settings: {eligibleKeys: [region]}}
axes:
  term:
    label: {matchLabels: {region: eastus, tier: gold}}
    label-expression: {matchLabelExpressions: [{key: tier, operator: Exists}]}
    property: {matchClusterPropertyExpressions: [{key: kubernetes-fleet.io/node-count, operator: Gt, values: ["1"]}]}
steps:
  - create: {fixture: policy, with: {terms: [$(term)]}, as: policy}
  - name: unlisted-key-gets-none
    never: {kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: [{matchLabels: {region: eastus}}]}]}}}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/policy-status
title: A policy's status follows its selectors and claims
clauses: [ISSUER-22]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - given:
      fixture: claimed
      with: {kind: $(kind), selectors: [{terms: [{matchLabels: {region: eastus}}]}, {terms: [{matchLabels: {region: westus}}]}]}
  - never: {of: policy, match: {status: {conditions: [{type: Scheduled, status: "True"}]}}}
  - eventually:
      of: policy
      match: {status: {activeClusterClaims: 1, conditions: [{type: Scheduled, status: "False", reason: FailedToFindSomeRequiredClusters, observedGeneration: 1}]}}
      count: 1
  - given: {fixture: member, with: {name: west-1, region: westus}}
  - eventually:
      of: policy
      match: {status: {conditions: [{type: Scheduled, status: "True", reason: FoundAllRequiredClusters}]}}
      where: object.status.?activeClusterClaims.orValue(0) == 0
      count: 1
