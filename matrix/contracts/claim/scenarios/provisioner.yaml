apiVersion: fleetproof/v1
kind: Scenario
id: claim/fulfil
title: A claim gets one cluster that matches, and Completed=True
clauses: [PROVISIONER-3, PROVISIONER-4, PROVISIONER-5, PROVISIONER-2]
labels: [core]
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - given: {fixture: completed}
  - clause: PROVISIONER-4
    eventually: {kind: MemberCluster, name: $(saved.claim.status.provisionedClusterName), count: 1}
  - clause: PROVISIONER-5
    holds: {kind: MemberCluster, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/open-terms
title: Whatever the terms, Completed=True names a cluster that meets them
clauses: [PROVISIONER-4]
axes:
  terms:
    none: null
    in: [{matchLabelExpressions: [{key: topology.kubernetes.io/region, operator: In, values: [eastus, westus]}]}]
    not-in: [{matchLabelExpressions: [{key: tier, operator: Exists}, {key: tier, operator: NotIn, values: [bronze]}]}]
    alternatives: [{matchLabels: {tier: gold}, matchLabelExpressions: [{key: tier, operator: DoesNotExist}]}, {matchLabels: {tier: silver}}]
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {selectors: [{terms: $(terms)}]}}
  # A provisioner may give up on these. If it completes one, an invariant checks the cluster.
  - name: answered
    clause: PROVISIONER-3
    eventually:
      of: claim
      where: object.?status.?conditions.orValue([]).exists(c, c.type == 'Completed' && (c.status == 'True' || c.reason == 'Failed'))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/cannot-satisfy
title: A claim that cannot be satisfied fails, and is never completed
clauses: [PROVISIONER-6, PROVISIONER-4]
labels: [core]
builds: 0
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {terms: $(settings.unsatisfiableTerms)}}
  - clause: PROVISIONER-4
    never: {of: claim, match: {status: {conditions: [{type: Completed, status: "True"}]}}}
  - name: gives-up
    eventually: {of: claim, match: {status: {conditions: [{type: Completed, status: "False", reason: Failed}]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/squatted-name
title: A squatted name is not completion
clauses: [PROVISIONER-4]
labels: [spike]
fakes: {issuer: {}}
steps:
  # Pausing the create shows which name the provisioner has chosen, whatever its scheme.
  - fault: {name: registration, role: provisioner, do: Pause, kind: MemberCluster, verb: create}
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - clause: PROVISIONER-3
    await: registration
  - create: {fixture: cluster, with: {name: "$(saved.registration.name != '' ? saved.registration.name : 'squatter')", labels: {owner: stranger}}, as: squatter}
  - lift: registration
  - never:
      of: claim
      match: {status: {provisionedClusterName: $(saved.squatter.metadata.name), conditions: [{type: Completed, status: "True"}]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/cluster-per-claim
title: Each claim in a rotation gets a cluster of its own
clauses: [PROVISIONER-3, PROVISIONER-5]
builds: 2
fakes: {issuer: {}, member-agent: {}}
steps:
  - create: {fixture: policy, with: {terms: $(settings.satisfiableTerms), count: 2}}
  - eventually: {kind: MemberCluster, count: 2}
  - eventually: {kind: ClusterClaim, count: 0}
  - clause: PROVISIONER-5
    holds: {kind: MemberCluster, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/joinable-name
title: A claim with a long, dotted name gets a cluster whose name can join
clauses: [PROVISIONER-10]
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {name: $('a.' + 'b'.repeat(251)), terms: $(settings.satisfiableTerms)}}
  - clause: PROVISIONER-3
    eventually: {kind: MemberCluster, count: 1}
  - name: name-can-join
    never: {kind: MemberCluster, where: "object.metadata.name.size() > 50 || object.metadata.name.contains('.')"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/completion-stands
title: Later events change neither a completed claim nor what others put on it
clauses: [PROVISIONER-7, PROVISIONER-1]
labels: [core]
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - given: {fixture: completed}
  - patch: {of: claim, merge: {metadata: {annotations: {example.com/note: keep}}}}
  - holds:
      of: claim
      match: {status: {provisionedClusterName: $(saved.claim.status.provisionedClusterName), conditions: [{type: Completed, status: "True"}]}}
      count: 1
  - clause: PROVISIONER-1
    holds: {of: claim, match: {metadata: {annotations: {example.com/note: keep}}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/withdrawn-unjoined
title: A claim withdrawn before its cluster joins is let go
clauses: [PROVISIONER-9]
fakes: {issuer: {}}
steps:
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - given: {fixture: completed}
  - delete: {of: policy}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/register-under-fault
title: A provisioner that never hears that its cluster was registered builds no second one
clauses: [PROVISIONER-5, PROVISIONER-3]
labels: [faults]
axes:
  fault: [Crash, LoseResponse]
fakes: {issuer: {}}
steps:
  - fault: {name: trouble, role: provisioner, do: $(fault), kind: MemberCluster, verb: create}
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - clause: PROVISIONER-3
    await: trouble
  - given: {fixture: completed}
  - holds: {kind: MemberCluster, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/answer-meets-successor
title: A delayed answer does not land on a new claim of the same name
clauses: [PROVISIONER-8]
labels: [faults, core]
fakes: {issuer: {}}
steps:
  - fault: {name: answer, role: provisioner, do: Pause, kind: ClusterClaim, verb: status}
  - given: {fixture: claimed, with: {terms: $(settings.satisfiableTerms)}}
  - clause: PROVISIONER-3
    await: answer
  - patch: {of: claim, merge: {metadata: {finalizers: null}}}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{terms: $(settings.unsatisfiableTerms)}]}}}
  - clause: ISSUER-24
    eventually: {kind: ClusterClaim, name: $(saved.claim.metadata.name), where: object.metadata.uid != saved.claim.metadata.uid, count: 1, as: successor}
  - lift: answer
  - never: {of: successor, match: {status: {conditions: [{type: Completed, status: "True"}]}}}
