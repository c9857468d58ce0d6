apiVersion: fleetproof/v1
kind: Scenario
id: rollout/edited-meanwhile
title: A run places the content of its initialization, and the next run the newest
clauses: [ROLLOUT-10]
labels: [timer]
cellLabels: {"scope=cluster": [upgrade]}
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}}}
  - create: {fixture: run, with: {scope: $(scope), state: Initialize}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: says, with: {condition: Initialized}}}
  - given: {fixture: edit, with: {value: v3}}
  - settle: {}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {name: first-version-arrives, given: {fixture: reaches, with: {clusters: [a]}}}
  - {clause: ROLLOUT-5, given: {fixture: says}}
  - create: {fixture: run, with: {scope: $(scope), suffix: -next}}
  - {name: newest-arrives, given: {fixture: reaches, with: {clusters: [a], value: v3}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/rollback
title: A run that names an older snapshot takes the clusters back to it
clauses: [ROLLOUT-10]
labels: [timer]
cellLabels: {"scope=cluster,from=good": [core, upgrade]}
axes: {scope: [cluster, namespace], from: {good: Healthy, bad: Fail}}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, live: true, answer: $(from)}}
  - eventually: {of: placement, where: has(object.status.observedResourceIndex), count: 1, as: before}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: [a]}}}
  - {if: $(from == 'Healthy'), clause: ROLLOUT-5, given: {fixture: says}}
  - {if: $(from == 'Fail'), delete: {of: run}}
  - {if: $(from == 'Fail'), clause: ROLLOUT-21, eventually: {of: run, count: 0}}
  - settle: {}
  - create: {fixture: run, with: {scope: $(scope), suffix: -back, index: $(saved.before.status.observedResourceIndex)}, as: back}
  - {name: older-version-arrives, given: {fixture: reaches, with: {clusters: [a], value: v1}}}
  - given: {fixture: says, with: {of: back}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/observed-index
title: A placement reports an index only while all its clusters have it
clauses: [ROLLOUT-11]
labels: [upgrade, timer]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), live: true, stages: [{name: one}, {name: two, before: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope), name: before-two}}}
  - {name: no-index, eventually: {of: placement, where: "object.status.?observedResourceIndex.orValue('') == ''", count: 1}}
  - eventually: {of: run, count: 1, as: started}
  - given: {fixture: approve, with: {scope: $(scope), name: before-two}}
  - {clause: ROLLOUT-7, given: {fixture: reaches, with: {clusters: [a, b]}}}
  - {name: new-index, eventually: {of: placement, match: {status: {observedResourceIndex: $(saved.started.status.resourceSnapshotIndexUsed)}}, count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/override
title: A run applies the overrides of its initialization
clauses: [ROLLOUT-18]
labels: [timer]
cellLabels: {"target=object,then=edited": [core]}
axes:
  target: {object: {scope: cluster, via: object}, namespace: {scope: cluster, via: namespace}, namespaced: {scope: namespace, via: object}}
  then: [kept, edited]
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(target.scope), members: {a: one, b: two}, stages: [{name: all, of: [one, two], concurrency: 2}]}}
  - create: {fixture: override, with: {scope: $(target.scope), via: $(target.via), rules: [{to: {stage: one}, tier: gold}]}, as: override}
  - settle: {}
  - create: {fixture: run, with: {scope: $(target.scope), state: Initialize}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: says, with: {condition: Initialized}}}
  - {if: $(then == 'edited'), given: {fixture: reoverride, with: {rules: [{tier: silver}]}}}
  - {if: $(then == 'edited'), settle: {}}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: [a, b]}}}
  - {name: override-applies, given: {fixture: tiers, with: {want: {a: gold, b: ""}}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/override-alone
title: A run carries an override to clusters that have its content already, a stage at a time
clauses: [ROLLOUT-18, ROLLOUT-5]
labels: [upgrade, timer]
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged}
  - create: {fixture: run, as: run}
  - {clause: ROLLOUT-5, given: {fixture: says}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - create: {fixture: override}
  - {clause: ROLLOUT-3, noWrites: {kind: Work}}
  - create: {fixture: run, with: {suffix: -next}}
  - {name: override-applies, given: {fixture: tiers, with: {want: {a: gold}}}}
  - {name: next-stage-waits, clause: ROLLOUT-5, never: {kind: Work, namespace: fleet-member-$(cell)-b, where: object.metadata.generation > 1, after: $(settings.pollPeriod)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/changed-meanwhile
title: A run fails when its placement is no longer what it planned for
clauses: [ROLLOUT-13]
labels: [timer]
cellLabels: {"scope=cluster,change=fewer": [core]}
axes:
  scope: [cluster, namespace]
  change:
    fewer: {policy: {count: 2}, merge: {numberOfClusters: 1}}
    more: {policy: {count: 2}, merge: {numberOfClusters: 3}}
    toleration: {policy: {}, merge: {tolerations: [{key: busy, operator: Exists}]}}
    names: {policy: {names: [a, b]}, merge: {clusterNames: [elsewhere]}}
only: scope == 'cluster' || has(change.merge.numberOfClusters)
# In a cluster-scoped run, the first stage has ended by then.
let:
  gate: "$(scope == 'cluster' ? 'two' : 'one')"
  stages: "$(['one', 'two'].map(name, {'name': dyn(name), 'before': dyn(name == gate ? [{'type': 'Approval'}] : [])}))"
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), policy: $(change.policy), stages: $(stages)}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope), name: before-$(gate)}}}
  - patch: {of: placement, merge: {spec: {policy: $(change.merge)}}}
  - settle: {}
  - given: {fixture: approve, with: {scope: $(scope), name: before-$(gate)}}
  - {name: run-fails, given: {fixture: says, with: {status: "False"}}}
  - {name: nothing-starts, holds: {kind: Work, count: "$(gate == 'one' ? 0 : 1)"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/fleet-changed-meanwhile
title: A run fails when the apply strategy or the clusters of a stage change
clauses: [ROLLOUT-14]
labels: [timer]
cellLabels: {"scope=cluster,change=apply-strategy": [core]}
axes: {scope: [cluster, namespace], change: [apply-strategy, relabel, join]}
only: scope == 'cluster' || change == 'relabel'
# In a cluster-scoped run, the first stage has ended by then.
let:
  gate: "$(scope == 'cluster' ? 'two' : 'one')"
  stages: "$(['one', 'two'].map(name, {'name': dyn(name), 'before': dyn(name == gate ? [{'type': 'Approval'}] : [])}))"
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: $(stages)}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope), name: before-$(gate)}}}
  - {if: $(change == 'apply-strategy'), patch: {of: placement, merge: {spec: {strategy: {applyStrategy: {type: ServerSideApply}}}}}}
  - {if: $(change == 'relabel'), patch: {kind: MemberCluster, name: $(cell)-b, merge: {metadata: {labels: {stage: one}}}}}
  - {if: $(change == 'join'), given: {fixture: fleet, with: {members: [c], labels: {c: {stage: two}}}}}
  - settle: {}
  - given: {fixture: approve, with: {scope: $(scope), name: before-$(gate)}}
  - {name: run-fails, given: {fixture: says, with: {status: "False"}}}
  - {name: nothing-starts, holds: {kind: Work, count: "$(gate == 'one' ? 0 : 1)"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/strategy-changed-meanwhile
title: A run keeps the strategy that it was initialized with
clauses: [ROLLOUT-15]
labels: [timer]
cellLabels: {"scope=cluster,strategy=edited": [core], "scope=cluster": [upgrade]}
axes: {scope: [cluster, namespace], strategy: [edited, deleted]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope), state: Initialize}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: says, with: {condition: Initialized}}}
  - {if: $(strategy == 'edited'), patch: {of: strategy, merge: {spec: {stages: [{name: all, labelSelector: {}}]}}}}
  - {if: $(strategy == 'deleted'), delete: {of: strategy}}
  - settle: {}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {name: still-asks, given: {fixture: asks, with: {scope: $(scope)}}}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - given: {fixture: reaches, with: {clusters: [a]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/scaled
title: A run serves the number of clusters that the placement has come to ask for
clauses: [ROLLOUT-12, ROLLOUT-5]
labels: [timer]
cellLabels: {"scope=cluster,to=three": [upgrade]}
axes: {scope: [cluster, namespace], to: {none: [], one: [c], three: [a, b, c]}}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one, c: one}, policy: {count: 2}, picked: [b, c], live: true, stages: [{name: one, concurrency: 100%}]}}
  - patch: {of: placement, merge: {spec: {policy: {numberOfClusters: $(size(to))}}}}
  - {clause: ROLLOUT-3, noWrites: {kind: Work}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: $(to)}}}
  - {name: others-are-removed, given: {fixture: holders, with: {clusters: $(to), after: $(settings.pollPeriod)}}}
  - {name: run-succeeds, given: {fixture: says}}
