apiVersion: fleetproof/v1
kind: Scenario
id: placement/update
title: A new version reaches every cluster within the budget
clauses: [PLACEMENT-26, PLACEMENT-21]
labels: [rolling-update]
cellLabels: {"scope=cluster,policy=all,budget=default,wrap=plain": [core]}
axes:
  scope: [cluster, namespace]
  policy: {all: {}, three: {count: 3}, fixed: {names: [a, b, c]}}
  # The period is short, for the reason given at the fixture short-period.
  budget:
    default: {unavailablePeriodSeconds: 1}
    two: {unavailablePeriodSeconds: 1, maxUnavailable: 2}
    everything: {unavailablePeriodSeconds: 1, maxUnavailable: 100%, maxSurge: 0}
  wrap: [plain, envelope]
only: "wrap == 'plain' ? scope == 'cluster' || !has(budget.maxUnavailable) : policy == {}"
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(policy), budget: $(budget), wrap: $(wrap)}}}
  - {name: change, given: {fixture: edit, with: {wrap: $(wrap)}}}
  - given: {fixture: serves, with: {after: $(settings.recheckPeriod)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/fifty
title: A fleet of fifty is updated a tenth at a time
clauses: [PLACEMENT-26, PLACEMENT-21]
labels: [large]
needs: {alone: true}
let:
  members: $(lists.range(50).map(n, 'm' + string(10 + n)))
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: $(members)}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {budget: {maxUnavailable: 10%}, clusters: $(members)}}}
  - given: {fixture: edit}
  - given: {fixture: serves, with: {count: 50}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/bad-version
title: A bad version stops within the budget, and a good one ends the rollout
clauses: [PLACEMENT-24, PLACEMENT-25, PLACEMENT-21]
labels: [rolling-update]
cellLabels:
  "scope=cluster,answer=Stall,budget=default,wrap=plain": [core]
  "scope=cluster,answer=Unavailable,budget=default,wrap=plain": [core]
axes:
  scope: [cluster, namespace]
  answer: [Fail, Unavailable, Stall]
  # A percentage is rounded up.
  budget: {default: {spec: null, reached: 1}, 34-percent: {spec: {maxUnavailable: 34%}, reached: 2}}
  wrap: [plain, envelope]
only: "wrap == 'plain' ? scope == 'cluster' || budget.reached == 1 : scope == 'namespace' && budget.reached == 2"
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: $(budget.spec), wrap: $(wrap)}}}
  - {name: change, given: {fixture: edit, with: {wrap: $(wrap), answer: $(answer)}}}
  - given: {fixture: serves, with: {count: $(budget.reached)}}
  - given: {fixture: reports, with: {condition: RolloutStarted, status: "False", count: $(3 - budget.reached)}}
  - settle: {}
  - {name: rest-keep-their-content, given: {fixture: serves, with: {value: v1, count: $(3 - budget.reached)}}}
  - given: {fixture: short-period}
  - given: {fixture: edit, with: {wrap: $(wrap), value: v3}}
  - {name: good-version-arrives, clause: PLACEMENT-25, given: {fixture: serves, with: {value: v3, after: $(settings.recheckPeriod)}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/second-bad-version
title: A second bad version goes only to the clusters that have the first
clauses: [PLACEMENT-24, PLACEMENT-21]
axes: {scope: [cluster, namespace], answer: [Fail, Stall]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope)}}}
  - given: {fixture: edit, with: {answer: Fail}}
  - given: {fixture: serves, with: {count: 1}}
  - settle: {}
  - given: {fixture: edit, with: {value: v3, answer: $(answer)}}
  - {clause: PLACEMENT-25, given: {fixture: serves, with: {value: v3, count: 1}}}
  - settle: {}
  - given: {fixture: serves, with: {value: v1, count: 2}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/bad-start
title: A good version ends a placement that never became ready
clauses: [PLACEMENT-25]
cellLabels: {"scope=cluster,answer=Fail": [core]}
axes: {scope: [cluster, namespace], answer: [Fail, Unavailable, Stall]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), answer: $(answer), clusters: [a, b]}}}
  - given: {fixture: edit}
  - given: {fixture: serves, with: {count: 2}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/broken-member
title: A member that is already unready has spent its share of the budget
clauses: [PLACEMENT-21, PLACEMENT-26]
labels: [rolling-update]
axes: {scope: [cluster, namespace], trouble: [Fail, TurnUnavailable]}
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 1}}}}
  - {name: change, tell: {role: fleet, do: $(trouble), with: {cluster: $(cell)-b}}}
  - settle: {}
  - given: {fixture: edit}
  - settle: {}
  - given: {fixture: carried, with: {manifest: "m.?data.?value.orValue('') == 'v1'", clusters: [a, c], count: 2}}
  - given: {fixture: short-period}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-b}}
  - {clause: PLACEMENT-26, given: {fixture: serves, with: {after: $(settings.recheckPeriod)}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/no-room
title: With maxUnavailable 0 a new version waits
clauses: [PLACEMENT-26, PLACEMENT-21]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 0}, clusters: [a, b]}}}
  - given: {fixture: edit}
  - {clause: PLACEMENT-24, given: {fixture: reports, with: {condition: RolloutStarted, status: "False", count: 2}}}
  - settle: {}
  - {clause: PLACEMENT-21, given: {fixture: serves, with: {value: v1, count: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/budget-raised
title: Raising maxUnavailable lets a stuck rollout go on
clauses: [PLACEMENT-45]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 1, unavailablePeriodSeconds: 3600}}}}
  - given: {fixture: edit, with: {answer: Unavailable}}
  - {clause: PLACEMENT-24, given: {fixture: serves, with: {count: 1}}}
  - settle: {}
  - patch: {of: placement, merge: {spec: {strategy: {rollingUpdate: {maxUnavailable: 3}}}}}
  - {name: raised-budget-is-used, given: {fixture: serves}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/move
title: A placement moves to other clusters within both budgets
clauses: [PLACEMENT-26, PLACEMENT-21, PLACEMENT-22]
labels: [rolling-update]
cellLabels: {"scope=cluster,policy=fixed,budget=no-surge": [core]}
axes:
  scope: [cluster, namespace]
  policy:
    two: {from: {count: 2, terms: [{labels: {env: old}}]}, to: {count: 2, terms: [{labels: {env: new}}]}}
    fixed: {from: {names: [a, b]}, to: {names: [c, d]}}
    all: {from: {terms: [{labels: {env: old}}]}, to: {terms: [{labels: {env: new}}]}}
  budget: {surge-only: {maxUnavailable: 0, maxSurge: 1}, no-surge: {maxUnavailable: 1, maxSurge: 0}}
only: "scope == 'cluster' || has(policy.to.count)"
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b, c, d], labels: {a: {env: old}, b: {env: old}, c: {env: new}, d: {env: new}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(policy.from), budget: $(budget), clusters: [a, b]}}}
  # The new members answer only once the subject is at rest. Otherwise luck decides whether it ever sees an unanswered Work.
  - {copies: 2, tell: {role: fleet, do: Stall, with: &new {cluster: "$(cell)-$(['c', 'd'][copy - 1])"}}}
  - {name: change, given: {fixture: repolicy, with: {policy: $(policy.to)}}}
  - settle: {}
  - {copies: 2, tell: {role: fleet, do: Recover, with: *new}}
  - {name: move-ends, given: {fixture: picks, with: {clusters: [c, d], after: $(settings.recheckPeriod)}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/swap
title: A placement swaps one cluster for another within both budgets
clauses: [PLACEMENT-26, PLACEMENT-21, PLACEMENT-22]
labels: [rolling-update]
axes:
  scope: [cluster, namespace]
  policy:
    two: {from: {count: 2, terms: [{labels: {old: "yes"}}]}, to: {count: 2, terms: [{labels: {new: "yes"}}]}}
    fixed: {from: {names: [a, b]}, to: {names: [b, c]}}
  budget: {surge-only: {maxUnavailable: 0, maxSurge: 1}, no-surge: {maxUnavailable: 1, maxSurge: 0}}
only: "has(policy.to.count) == (scope == 'cluster')"
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {a: {old: "yes"}, b: {old: "yes", new: "yes"}, c: {new: "yes"}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(policy.from), budget: $(budget), clusters: [a, b]}}}
  - {name: change, given: {fixture: repolicy, with: {policy: $(policy.to)}}}
  - {name: swap-ends, given: {fixture: picks, with: {clusters: [b, c], after: $(settings.recheckPeriod)}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/stalled-move
title: A move waits for new clusters that do not answer
clauses: [PLACEMENT-22, PLACEMENT-21, PLACEMENT-26]
labels: [rolling-update]
cellLabels: {"scope=namespace": [core]}
axes: {scope: [cluster, namespace]}
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b, c, d]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, budget: {maxUnavailable: 0, maxSurge: 1}, clusters: [a, b]}}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-c}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-d}}
  - {name: change, given: {fixture: repolicy, with: {policy: {names: [c, d]}, period: 60}}}
  - {clause: PLACEMENT-26, eventually: {kind: Work, count: 3, orMore: true}}
  - settle: {}
  # This makes the controller look again, now that it knows that a Work is unanswered.
  - given: {fixture: edit}
  - settle: {}
  - {name: surge-is-kept, eventually: {kind: Work, count: 3}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-c}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-d}}
  - patch: {of: placement, merge: {spec: {strategy: {rollingUpdate: {maxUnavailable: 1, unavailablePeriodSeconds: 1}}}}}
  - given: {fixture: edit, with: {value: v3}}
  - {clause: PLACEMENT-26, given: {fixture: picks, with: {clusters: [c, d], after: $(settings.recheckPeriod)}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/prompt-move
title: A move does not wait for the period that is meant for untrackable Works
clauses: [PLACEMENT-45]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a]}, budget: {maxUnavailable: 1, maxSurge: 0}, clusters: [a]}}}
  # The old Work and binding go only once the subject is at rest. Otherwise a pass that was already queued may make up for a missed event.
  - {clause: PLACEMENT-7, eventually: {kind: Work, count: 1, as: work}}
  - patch: {of: work, merge: {metadata: {finalizers: [example.com/clean-up]}}}
  - if: &bindings $(settings.makesBindings)
    clause: PLACEMENT-7
    eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourceBinding", count: 1, as: binding}
  - if: *bindings
    patch: {of: binding, merge: {metadata: {finalizers: "$(saved.binding.metadata.?finalizers.orValue([]) + ['example.com/clean-up'])"}}}
  - given: {fixture: repolicy, with: {policy: {names: [b]}, period: 3600}}
  - settle: {}
  - patch: {of: work, merge: &released {metadata: {finalizers: null}}}
  - {if: *bindings, patch: {of: binding, merge: *released}}
  - {name: move-goes-on, given: {fixture: picks, with: {clusters: [b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/prompt-restart
title: A rollout does not wait for that period if a member answers while the controller restarts
clauses: [PLACEMENT-45]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {budget: {maxUnavailable: 1, unavailablePeriodSeconds: 3600}, clusters: [a, b]}}}
  - fault: {name: work, role: placement-controller, do: Pause, kind: Work, verb: update}
  - given: {fixture: edit}
  - {clause: PLACEMENT-26, await: work}
  - settle: {}
  # The subject dies before it can note in the binding that the Work is unanswered.
  - {if: &bindings $(settings.makesBindings), fault: {name: unanswered, role: placement-controller, do: Pause, kind: ClusterResourceBinding, verb: status}}
  - lift: work
  - {if: *bindings, otherwise: error, await: unanswered}
  - name: member-answers
    otherwise: error
    eventually: {kind: Work, match: {status: {conditions: [{type: Available, observedGeneration: 2}]}}, count: 1, orMore: true}
  # Putting a finalizer back then delays that binding until the rest of the subject has looked. Otherwise luck decides which looks first.
  - {if: *bindings, patch: {kind: ClusterResourceBinding, name: $(saved.unanswered.name), merge: {metadata: {finalizers: null}}}}
  - {if: *bindings, fault: {name: finalizer, role: placement-controller, do: Pause, kind: ClusterResourceBinding, verb: update}, optional: true}
  - restart: placement-controller
  - {if: *bindings, lift: unanswered}
  - settle: {}
  - {if: *bindings, lift: finalizer}
  - {name: rollout-goes-on, given: {fixture: serves, with: {count: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/off-a-failed-cluster
title: A placement moves off a cluster on which it has failed
clauses: [PLACEMENT-25]
axes:
  scope: [cluster, namespace]
  budget: {default: null, surge-only: {maxUnavailable: 0, maxSurge: 1}}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a]}, budget: $(budget), clusters: [a]}}}
  - tell: {role: fleet, do: Fail, with: {cluster: $(cell)-a}}
  - settle: {}
  - given: {fixture: repolicy, with: {policy: {names: [b]}, period: 60}}
  - {name: failed-cluster-is-left, given: {fixture: picks, with: {clusters: [b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/untrackable
title: An untrackable version waits out its period on each cluster
clauses: [PLACEMENT-23]
cellLabels: {"scope=namespace": [core]}
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 1, unavailablePeriodSeconds: 3}, clusters: [a, b]}}}
  - given: {fixture: edit, with: {answer: Untrackable}}
  - given: {fixture: serves, with: {count: 2, after: 4s}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/long-period
title: A long period holds back an untrackable version, and no other
clauses: [PLACEMENT-23]
cellLabels: {"scope=cluster,answer=Untrackable": [core]}
axes: {scope: [cluster, namespace], answer: [Untrackable, Healthy]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 1, unavailablePeriodSeconds: 3600}, clusters: [a, b]}}}
  - given: {fixture: edit, with: {answer: $(answer)}}
  - settle: {}
  - given: {fixture: serves, with: {count: "$(answer == 'Healthy' ? 2 : 1)"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/apply-strategy
title: A new apply strategy reaches every Work, whatever the budget
clauses: [PLACEMENT-27]
cellLabels: {"scope=cluster,to=server-side,wrap=plain": [core]}
axes:
  scope: [cluster, namespace]
  to: {server-side: {type: ServerSideApply, serverSideApplyConfig: {force: true}}, report-diff: {type: ReportDiff}, if-not-drifted: {whenToApply: IfNotDrifted}}
  wrap: [plain, envelope]
only: wrap == 'plain' || has(to.whenToApply)
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), budget: {maxUnavailable: 0}, wrap: $(wrap), clusters: [a, b]}}}
  - patch: {of: placement, merge: {spec: {strategy: {applyStrategy: $(to)}}}}
  - eventually: {kind: Work, match: {spec: {applyStrategy: $(to)}}, count: "$(wrap == 'plain' ? 2 : 4)"}
  - given: {fixture: serves, with: {value: v1, count: 2}}
  - {clause: PLACEMENT-28, given: {fixture: reports, with: {condition: "$(to.?type.orValue('') == 'ReportDiff' ? 'DiffReported' : 'Available')", count: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/strategy-while-stuck
title: A new apply strategy does not let a bad version spread
clauses: [PLACEMENT-24, PLACEMENT-27]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope)}}}
  - given: {fixture: edit, with: {answer: Fail}}
  - given: {fixture: serves, with: {count: 1}}
  - settle: {}
  # Members that are slow to answer keep the moment open in which no Work is at its generation.
  - {copies: 3, tell: {role: fleet, do: Stall, with: {cluster: "$(cell)-$(['a', 'b', 'c'][copy - 1])"}}}
  - patch: {of: placement, merge: {spec: {strategy: {applyStrategy: {whenToApply: IfNotDrifted}}}}}
  - {clause: PLACEMENT-27, eventually: {kind: Work, match: {spec: {applyStrategy: {whenToApply: IfNotDrifted}}}, count: 3}}
  - settle: {}
  - {name: bad-version-stays-put, given: {fixture: serves, with: {value: v1, count: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/under-report-diff
title: A rollout under ReportDiff goes by DiffReported
clauses: [PLACEMENT-26, PLACEMENT-21, PLACEMENT-28]
axes: {scope: [cluster, namespace], answer: [Healthy, Fail]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), strategy: {applyStrategy: {type: ReportDiff}}, clusters: [a, b]}}}
  - given: {fixture: edit, with: {answer: $(answer)}}
  - settle: {}
  - given: {fixture: serves, with: {count: "$(answer == 'Healthy' ? 2 : 1)"}}
  - {clause: PLACEMENT-28, given: {fixture: reports, with: {condition: DiffReported, count: "$(answer == 'Healthy' ? 2 : 0)"}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/delayed-snapshots
title: Changes that a subject collects for a while all arrive in the end
clauses: [PLACEMENT-34, PLACEMENT-26, PLACEMENT-21]
labels: [delayed, timer]
axes: {scope: [cluster, namespace]}
needs: {timer: snapshotDelay}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope)}}}
  - given: {fixture: edit}
  - given: {fixture: edit, with: {value: v3}}
  - create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: extra}}}
  - given: {fixture: serves, with: {value: v3, after: $(settings.snapshotDelay)}}
  - given: {fixture: carried, with: {manifest: m.metadata.name == 'extra', count: 3, after: $(settings.snapshotDelay)}}
  - delete: {kind: ConfigMap, namespace: $(cell), name: extra}
  - given: {fixture: carried, with: {manifest: m.metadata.name == 'extra', count: 0, after: $(settings.snapshotDelay)}}
  - converge: {}
