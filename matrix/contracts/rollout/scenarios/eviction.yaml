apiVersion: fleetproof/v1
kind: Scenario
id: rollout/invalid-eviction
title: An eviction with nothing to act on is invalid
clauses: [EVICTION-1, EVICTION-8]
cellLabels: {why=fixed: [core], why=no-placement: [core]}
axes: {why: [no-placement, deleting, fixed, not-picked, no-cluster]}
let:
  messages:
    no-placement: Failed to find ClusterResourcePlacement targeted by eviction
    deleting: Found deleting ClusterResourcePlacement targeted by eviction
    not-picked: &undecided Failed to find scheduler decision for placement in cluster targeted by eviction
    no-cluster: *undecided
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {policy: "$(why == 'fixed' ? {'names': ['a', 'b', 'c']} : {})"}}
  - {if: $(why == 'not-picked'), given: {fixture: fleet, with: {members: [d], taints: {d: [{key: busy, effect: NoSchedule}]}}}}
  - {if: $(why == 'deleting'), patch: {of: placement, merge: {metadata: {finalizers: "$(saved.placement.metadata.?finalizers.orValue([]) + ['fleetproof.dev/hold'])"}}}}
  - {if: $(why == 'deleting'), delete: {of: placement}}
  - {if: $(why == 'deleting'), settle: {}}
  - create:
      fixture: eviction
      with: {cluster: "$(why in ['not-picked', 'no-cluster'] ? 'd' : 'a')"}
      object: {spec: {placementName: "$(cell)$(why == 'no-placement' ? '-other' : '')"}}
      as: eviction
  - {name: is-invalid, eventually: {of: eviction, match: {status: {conditions: [{type: Valid, status: "False"}]}}, count: 1}}
  - {name: is-not-executed, never: {of: eviction, match: {status: {conditions: [{type: Executed, status: "True"}]}}}}
  - {if: $(why != 'deleting'), name: works-stay, holds: {kind: Work, count: 3}}
  - name: says-what-is-left
    clause: EVICTION-8
    eventually:
      of: eviction
      where: "object.status.conditions.exists(c, c.type == 'Valid' && (why in messages ? c.message == messages[why] : !messages.exists(other, c.message == messages[other])))"
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/eviction
title: An eviction takes one placement off one cluster
clauses: [EVICTION-2]
cellLabels: {"policy=all,wrap=plain,strategy=RollingUpdate": [core], "policy=all,wrap=plain": [upgrade]}
axes: {policy: {all: {}, three: {count: 3}}, wrap: [plain, envelope], strategy: [RollingUpdate, External]}
only: wrap == 'plain' || (policy == {} && strategy == 'RollingUpdate')
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {policy: $(policy), wrap: $(wrap)}}
  - {if: $(strategy == 'External'), patch: {of: placement, merge: {spec: {strategy: {type: External, rollingUpdate: null}}}}}
  - {if: $(strategy == 'External'), settle: {}}
  - {name: is-executed, given: {fixture: evict}}
  - {name: works-go, given: {fixture: holders, with: {clusters: [b, c]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/eviction-replaced
title: PickN replaces an evicted cluster, and another placement stays on it
clauses: [EVICTION-2]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {policy: {count: 3}}}
  - given: {fixture: app, with: {home: -two}}
  - create: {fixture: placement, with: {suffix: -two, home: -two, policy: {names: [a]}}}
  - given: {fixture: fleet, with: {members: [d]}}
  - {otherwise: error, eventually: {kind: Work, namespace: fleet-member-$(cell)-a, count: 2}}
  - given: {fixture: evict}
  - {name: is-replaced, given: {fixture: lists, with: {clusters: [b, c, d]}}}
  - {name: other-stays, eventually: {kind: Work, namespace: fleet-member-$(cell)-a, match: {metadata: {labels: {kubernetes-fleet.io/parent-CRP: $(cell)-two}}}, count: 1}}
  - eventually: {kind: Work, namespace: fleet-member-$(cell)-a, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/disruption-budget
title: One eviction after another is executed until the budget is spent
clauses: [EVICTION-3, EVICTION-2]
cellLabels: {"budget=min-2-of-all": [core], "budget=min-1": [upgrade]}
axes:
  # Percentages are of the three that PickN asks for, rounded up.
  budget:
    min-2-of-all: {policy: {}, spec: {minAvailable: 2}, room: 1}
    min-3-of-all: {policy: {}, spec: {minAvailable: 3}, room: 0}
    min-9-of-all: {policy: {}, spec: {minAvailable: 9}, room: 0}
    min-1: {spec: {minAvailable: 1}, room: 2}
    min-34-percent: {spec: {minAvailable: 34%}, room: 1}
    min-100-percent: {spec: {minAvailable: 100%}, room: 0}
    max-0: {spec: {maxUnavailable: 0}, room: 0}
    max-0-percent: {spec: {maxUnavailable: 0%}, room: 0}
    max-1: {spec: {maxUnavailable: 1}, room: 1}
    max-34-percent: {spec: {maxUnavailable: 34%}, room: 2}
let:
  clusters: [a, b, c]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {policy: "$(budget.?policy.orValue({'count': 3}))", budget: $(budget.spec)}}
  - {if: $(budget.room > 0), copies: $(budget.room), clause: EVICTION-2, given: {fixture: evict, with: {cluster: "$(clusters[copy - 1])"}}}
  - {clause: EVICTION-2, given: {fixture: holders, with: {clusters: "$(clusters.slice(budget.room, 3))"}}}
  - settle: {}
  - {name: next-is-blocked, given: {fixture: evict, with: {cluster: "$(clusters[budget.room])", executed: false}}}
  - holds: {kind: Work, count: $(3 - budget.room)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/racing-evictions
title: Evictions that come at once share the budget, though the controller's cache lags
clauses: [EVICTION-3]
axes: {lagging: [Work, ClusterResourceBinding]}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {budget: {minAvailable: 2}}}
  - {fault: {name: lag, role: rollout-controller, do: HoldWatch, kind: $(lagging)}, optional: true}
  - {copies: 3, create: {fixture: eviction, with: {cluster: "$(['a', 'b', 'c'][copy - 1])"}}}
  - settle: {}
  - lift: lag
  - eventually: {kind: ClusterResourcePlacementEviction, match: {status: {conditions: [{type: Executed}]}}, count: 3}
  - {name: one-is-executed, eventually: {kind: ClusterResourcePlacementEviction, match: {status: {conditions: [{type: Executed, status: "True"}]}}, count: 1}}
  - eventually: {kind: Work, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/eviction-beside-trouble
title: A cluster that a rollout or a failure has made unavailable has spent the budget
clauses: [EVICTION-3]
axes: {trouble: [rollout, unseen-rollout, Fail, TurnUnavailable], budget: {min-2: {minAvailable: 2}, max-1: {maxUnavailable: 1}}}
only: trouble != 'unseen-rollout' || has(budget.minAvailable)
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {policy: {count: 3}, budget: $(budget)}}
  - {if: $(trouble == 'unseen-rollout'), fault: {name: lag, role: rollout-controller, do: HoldWatch, kind: Work}}
  - {if: $(trouble.endsWith('rollout')), given: {fixture: edit, with: {answer: Stall}}}
  - {if: $(!trouble.endsWith('rollout')), tell: {role: fleet, do: $(trouble), with: {cluster: $(cell)-b}}}
  - settle: {}
  - otherwise: error
    eventually: {kind: Work, where: "!object.status.conditions.exists(c, c.type == 'Available' && c.status == 'True' && c.observedGeneration == object.metadata.generation)", count: 1, as: troubled}
  - create: {fixture: eviction, object: {spec: {clusterName: "$(cell)-$(saved.troubled.metadata.namespace.endsWith('-a') ? 'b' : 'a')"}}, as: eviction}
  - {if: $(trouble == 'unseen-rollout'), settle: {}}
  - {if: $(trouble == 'unseen-rollout'), lift: lag}
  - {name: is-blocked, eventually: {of: eviction, match: {status: {conditions: [{type: Executed, status: "False"}]}}, count: 1}}
  - holds: {kind: Work, count: 3}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/eviction-is-final
title: A blocked eviction stays so when the budget gains room, and a new one is executed
clauses: [EVICTION-4]
cellLabels: {"room=budget-lowered": [core, upgrade]}
axes: {room: [budget-lowered, budget-deleted]}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {budget: {minAvailable: 3}}}
  - {clause: EVICTION-3, given: {fixture: evict, with: {executed: false}}}
  - {if: $(room == 'budget-lowered'), patch: {of: budget, merge: {spec: {minAvailable: 1}}}}
  - {if: $(room == 'budget-deleted'), delete: {of: budget}}
  - patch: {of: eviction, merge: {metadata: {annotations: {example.com/note: touched}}}}
  - {name: is-not-tried-again, holds: {kind: Work, count: 3}}
  - {clause: EVICTION-2, given: {fixture: evict, with: {suffix: -again}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/evicting-the-unavailable
title: A cluster that serves nothing is evicted whatever the budget
clauses: [EVICTION-5]
cellLabels: {cluster=Fail: [core]}
axes: {cluster: [Fail, TurnUnavailable, reports-differences]}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: evictable, with: {budget: {minAvailable: 3}, apply: "$(cluster == 'reports-differences' ? dyn({'type': 'ReportDiff'}) : null)"}}
  - {if: $(cluster != 'reports-differences'), tell: {role: fleet, do: $(cluster), with: {cluster: $(cell)-a}}}
  - settle: {}
  - {name: is-executed, given: {fixture: evict}}
  - given: {fixture: holders, with: {clusters: [b, c]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/budget-without-a-number
title: A budget that needs a number of clusters blocks the evictions of a PickAll placement
clauses: [EVICTION-6]
cellLabels: {budget=max-2: [core]}
axes: {budget: {max-2: {maxUnavailable: 2}, max-100-percent: {maxUnavailable: 100%}, min-1-percent: {minAvailable: 1%}}}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  # KubeFleet's webhook admits such a budget only before its placement exists, which is when this one is made.
  - given: {fixture: evictable, with: {budget: $(budget)}}
  - {name: is-blocked, given: {fixture: evict, with: {executed: false}}}
  - holds: {kind: Work, count: 3}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/nothing-to-evict-yet
title: An eviction from a cluster that waits for a run is not executed
clauses: [EVICTION-7]
labels: [core]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged}
  - {name: is-not-executed, given: {fixture: evict, with: {executed: false}}}
  - given: {fixture: lists, with: {clusters: [a, b]}}
