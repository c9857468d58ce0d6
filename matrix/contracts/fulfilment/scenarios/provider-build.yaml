apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/approval-first
title: Nothing is taken or built until a claim is approved
clauses: [PROVIDER-3, PROVIDER-4]
labels: [upstream]
axes: {before: {undecided: Manual, denied: Deny}}
fakes: {approver: {mode: $(before)}}
steps:
  - given: {fixture: asked}
  - given: {fixture: untouched}
  - never: {kind: MemberCluster}
  - tell: {role: approver, do: Approve, with: {claim: wanted}}
  - given: {fixture: fulfilled}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/expired-unaccepted
title: A claim that expired before it was taken is left alone
clauses: [PROVIDER-3]
builds: 0
steps:
  - given: {fixture: asked}
  - patch: {of: claim, conditions: [{type: Approved, status: "True", reason: Approved}, {type: Expired, status: "True", reason: PendingTimeout}]}
  - given: {fixture: untouched}
  - never: {kind: MemberCluster}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/fulfil
title: An approved claim is accepted and fulfilled, and nothing else of it changes
clauses: [PROVIDER-4, PROVIDER-1, PROVIDER-2, PROVIDER-6]
labels: [upstream]
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - holds:
      of: claim
      match:
        metadata: {finalizers: [kubefleet.dev/fulfiller], annotations: {placement.kubefleet.dev/provisioned-cluster-name: $(saved.cluster.metadata.name)}}
        status: {lastObservedMostRecentClusterCreationTimestamp: null, conditions: [{type: Accepted, status: "True"}, {type: Completed, reason: Fulfilled}]}
      count: 1
  - holds:
      of: cluster
      match: {metadata: {labels: {kubefleet.dev/fulfilled-claim-name: wanted, kubefleet.dev/fulfilled-claim-uid: $(saved.claim.metadata.uid)}}}
      count: 1
  - clause: PROVIDER-1
    holds:
      of: claim
      match: {metadata: {generation: 1, labels: {placement.kubefleet.dev/placement-policy-name: app}}, status: {conditions: [{type: Approved, status: "True"}]}}
      where: object.status.conditions.size() == 3 && object.metadata.annotations.size() == 1
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/stale-marker
title: A claim waits, neither taken nor failed, until its marker has caught up
clauses: [PROVIDER-5]
labels: [upstream]
steps:
  - create: {fixture: cluster, as: newer}
  - given: {fixture: asked}
  - patch: {of: claim, status: {lastObservedMostRecentClusterCreationTimestamp: "2020-01-01T00:00:00Z"}, conditions: [{type: Approved, status: "True", reason: Approved}]}
  - given: {fixture: untouched}
  - patch: {of: claim, status: {lastObservedMostRecentClusterCreationTimestamp: $(saved.newer.metadata.creationTimestamp)}}
  - given: {fixture: fulfilled}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/permanent-error
title: A claim that cannot be satisfied fails for good, and leaves no cluster
clauses: [PROVIDER-8]
labels: [upstream]
builds: 0
fakes: {approver: {}}
steps:
  - given: {fixture: asked, with: {terms: $(settings.unsatisfiableTerms)}}
  - eventually: {of: claim, match: &failed {status: {conditions: [{type: Completed, status: "False", reason: Failed}]}}, count: 1}
  - given: {fixture: no-cluster}
  - restart: provisioner
  - holds: {of: claim, match: *failed, count: 1}
  - given: {fixture: no-cluster}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/name-taken
title: Someone else's cluster at the chosen name is neither reported nor removed
clauses: [PROVIDER-6]
labels: [faults]
fakes: {approver: {}}
steps:
  - given: {fixture: half-built}
  - create: {fixture: cluster, with: {name: "$(saved.registration.name != '' ? saved.registration.name : 'squatter')", labels: {owner: stranger}}, as: cluster}
  - lift: registration
  - never: {of: claim, match: {status: {provisionedClusterName: $(saved.cluster.metadata.name), conditions: [{type: Completed, status: "True"}]}}}
  - given: {fixture: ends}
  - clause: PROVIDER-9
    given: {fixture: let-go}
  - holds: {of: cluster, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/dies-while-building
title: One cluster is built, whichever write the provider dies after or never hears of
clauses: [PROVIDER-7]
labels: [upstream, faults]
axes: {fault: [Crash, LoseResponse], write: [1, 2, 3, 4]}
fakes: {approver: {}}
steps:
  - fault: {role: provisioner, do: $(fault), nth: $(write)}
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - holds: {kind: MemberCluster, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/long-name
title: A claim with a long, dotted name gets a cluster whose name can join
clauses: [PROVIDER-13]
labels: [upstream]
fakes: {approver: {}}
steps:
  - given: {fixture: asked, with: {name: $('a.' + 'b'.repeat(202))}}
  - clause: PROVIDER-4
    eventually: {kind: MemberCluster, count: 1}
  - name: name-can-join
    never: {kind: MemberCluster, where: "object.metadata.name.size() > 50 || object.metadata.name.contains('.')"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/not-ours
title: A claim of another provider's class, or of none that exists, is left alone
clauses: [PROVIDER-14]
axes: {class: [another, missing]}
fakes: {approver: {}}
steps:
  - create: {fixture: class, with: {name: another}, object: {spec: {provisionerName: another.example.com}}}
  - create: {fixture: classed-claim, with: {name: theirs, class: $(class)}, as: claim}
  - given: {fixture: untouched}
  - never: {kind: MemberCluster}
  # This shows that the provider is alive.
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/out-of-time
title: An error after maxProvisionDuration fails the claim
clauses: [PROVIDER-15]
labels: [faults, timer]
fakes: {approver: {}}
steps:
  - given: {fixture: half-built, with: {spec: {maxProvisionDuration: 2s}}}
  - never: {of: claim, match: {status: {conditions: [{type: Completed, status: "True"}]}}, after: 2s}
  # The restart drops the request that was held up, and the next meets an error.
  - {fault: {role: provisioner, do: ServerError, kind: MemberCluster, verb: create}, optional: true}
  - restart: provisioner
  - eventually: {of: claim, match: {status: {conditions: [{type: Completed, status: "False", reason: Failed}]}}, count: 1}
  - given: {fixture: no-cluster}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/asked-with-in
title: Labels that the provider can deliver are delivered when they are asked for with In
clauses: [PROVIDER-19]
fakes: {approver: {}}
steps:
  - given:
      fixture: asked
      with:
        terms: >-
          $(settings.satisfiableTerms.map(term, {'matchLabelExpressions':
          term.?matchLabels.orValue({}).map(key, {'key': key, 'operator': 'In', 'values': [term.matchLabels[key]]}) + term.?matchLabelExpressions.orValue([])}))
  - given: {fixture: fulfilled, with: {clause: PROVIDER-19}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/same-name-again
title: A later claim of the same name gets another cluster, unless the first only needs repair
clauses: [PROVIDER-12]
labels: [upstream]
axes: {first: [eligible, silent]}
builds: 2
fakes: {approver: {}, member-agent: {join: Manual}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - tell: {role: member-agent, do: Join, with: {cluster: $(saved.cluster.metadata.name)}}
  - given: {fixture: ends}
  - clause: PROVIDER-9
    eventually: {kind: ClusterClaim, count: 0}
  - if: $(first == 'silent')
    tell: {role: member-agent, do: GoSilent, with: {cluster: $(saved.cluster.metadata.name), age: 1h}}
  - create: {fixture: classed-claim, as: claim}
  - if: $(first == 'eligible')
    eventually: {of: claim, match: {status: {conditions: [{type: Completed, status: "True"}]}}, where: object.status.provisionedClusterName != saved.cluster.metadata.name, count: 1}
  - if: $(first == 'silent')
    clause: PROVIDER-4
    eventually: {of: claim, match: {status: {conditions: [{type: Accepted, status: "True"}]}}, count: 1}
  - holds: {kind: MemberCluster, count: "$(first == 'eligible' ? 2 : 1)"}
