apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/pending-timeout
title: An approved claim that no provider takes expires
clauses: [CLASSES-6]
labels: [timer]
steps:
  - given: {fixture: approved, with: {spec: {pendingClaimTTL: 2s}}}
  - eventually: {of: claim, match: {status: {conditions: [{type: Expired, status: "True", reason: PendingTimeout}]}}, count: 1, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/still-pending
title: An approved claim does not expire while it has time left
clauses: [CLASSES-6]
steps:
  - given: {fixture: approved, with: {spec: {pendingClaimTTL: 1h}}}
  - never: {of: claim, match: {status: {conditions: [{type: Expired, status: "True"}]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/not-pending
title: A claim that is not approved, or has been taken, does not expire as pending
clauses: [CLASSES-6]
labels: [timer]
axes: {claim: [unapproved, accepted, held]}
steps:
  - given: {fixture: issued, with: {spec: {pendingClaimTTL: 1s}}}
  - if: $(claim == 'held')
    patch: {of: claim, merge: {metadata: {finalizers: [kubefleet.dev/fulfiller]}}}
  - if: $(claim == 'accepted')
    given: {fixture: becomes, with: {state: Accepted}}
  - if: $(claim != 'unapproved')
    patch: {of: claim, conditions: [{type: Approved, status: "True", reason: Approved, lastTransitionTime: "2020-01-01T00:00:00Z"}]}
  - never: {of: claim, match: {status: {conditions: [{type: Expired, status: "True"}]}}, after: "$(claim == 'unapproved' ? '1500ms' : '0s')"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/join-timeout
title: A fulfilled claim whose cluster is missing or has not joined expires
clauses: [CLASSES-7]
labels: [timer]
axes: {cluster: [missing, unjoined]}
breaks: [completed-names-its-cluster]
steps:
  - given: {fixture: approved, with: {spec: {joinTimeout: 2s}}}
  - if: $(cluster == 'unjoined')
    create: {fixture: cluster, with: {name: built}}
  - given: {fixture: becomes, with: {state: Fulfilled}}
  - eventually: {of: claim, match: {status: {conditions: [{type: Expired, status: "True", reason: JoinTimeout}]}}, count: 1, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/joined-but-useless
title: A fulfilled claim whose cluster joins and does not count expires as NotMatching
clauses: [CLASSES-8]
labels: [timer]
axes:
  cluster: {elsewhere: {name: built, region: westus}, tainted: {name: built, taints: [{key: busy, effect: NoSchedule}]}}
breaks: [completed-names-its-cluster]
fakes: {member-agent: {}}
steps:
  - given: {fixture: approved, with: {spec: {joinTimeout: 2s}}}
  - given: {fixture: member, with: $(cluster)}
  - settle: {}
  - given: {fixture: becomes, with: {state: Fulfilled}}
  - eventually: {of: claim, match: {status: {conditions: [{type: Expired, status: "True", reason: NotMatching}]}}, count: 1, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/held
title: A terminal claim is held, however old, unless it can be retried
clauses: [CLASSES-9]
axes: {onFailure: [Hold, Retry], state: [Failed, PendingTimeout, JoinTimeout, NotMatching, Denied]}
only: onFailure == 'Hold' || state in ['NotMatching', 'Denied']
steps:
  - given: {fixture: approved, with: {spec: {onFailure: $(onFailure), retryAfter: 1s}}}
  - given: {fixture: becomes, with: {state: $(state), long: true}}
  - holds: {of: claim, count: 1}
  - holds: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/retried
title: Under Retry, a claim that failed or timed out is issued again after retryAfter, and no sooner
clauses: [CLASSES-10]
axes: {state: [Failed, PendingTimeout, JoinTimeout]}
steps:
  - given: {fixture: approved, with: {spec: {onFailure: Retry, retryAfter: 1h}}}
  - given: {fixture: becomes, with: {state: $(state)}}
  - holds: {of: claim, count: 1}
  - patch: {of: class, merge: {spec: {retryAfter: 1s}}}
  - eventually: {kind: ClusterClaim, where: object.metadata.uid != saved.claim.metadata.uid, count: 1, after: 1s}
  - eventually: {of: claim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/terminal-withdrawn
title: A terminal claim goes once its selector is satisfied or its policy has gone
clauses: [CLASSES-16]
axes: {because: [satisfied, policy-deleted]}
fakes: {member-agent: {}}
steps:
  - given: {fixture: approved}
  - given: {fixture: becomes, with: {state: Failed}}
  - if: $(because == 'satisfied')
    given: {fixture: member}
  - if: $(because == 'policy-deleted')
    delete: {of: policy}
  - eventually: {kind: ClusterClaim, count: 0}
