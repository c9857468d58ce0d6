apiVersion: fleetproof/v1
kind: Scenario
id: rollout/no-run
title: An External placement is scheduled, and nothing reaches its clusters without a running run
clauses: [ROLLOUT-3]
labels: [timer]
cellLabels: {"scope=cluster,live=true,run=Initialize": [core]}
axes: {scope: [cluster, namespace], live: [false, true], run: [none, Initialize]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), live: $(live)}}
  - {if: $(run != 'none'), create: {fixture: run, with: {scope: $(scope), state: $(run)}, as: run}}
  - {if: $(run != 'none'), clause: ROLLOUT-5, given: {fixture: says, with: {condition: Initialized}}}
  - create: {fixture: override, with: {scope: $(scope)}}
  - given: {fixture: edit, with: {value: v3}}
  - {name: works-are-left, noWrites: {kind: Work}}
  - holds: {kind: Work, count: "$(live ? 2 : 0)", after: $(settings.pollPeriod)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/picks-wait
title: Clusters that join or are no longer picked wait for a run
clauses: [ROLLOUT-3]
labels: [upgrade]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one, c: one}, policy: {names: [a, b]}, picked: [a, b], live: true}}
  - patch: {of: placement, merge: {spec: {policy: {clusterNames: [$(cell)-b, $(cell)-c]}}}}
  - {name: works-are-left, noWrites: {kind: Work}}
  - given: {fixture: holders, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/not-initialized
title: A run that cannot be carried out says so, and changes nothing
clauses: [ROLLOUT-4]
cellLabels: {"scope=cluster,fault=no-stage": [core]}
axes:
  scope: [cluster, namespace]
  fault:
    no-placement: {run: {placementName: missing}}
    no-strategy: {run: {stagedRolloutStrategyName: missing}}
    no-snapshot: {run: {resourceSnapshotIndex: "7"}}
    no-number: {run: {resourceSnapshotIndex: latest}}
    no-stage: {stages: [{name: one}]}
    two-stages: {stages: [{name: one}, {name: two, of: [one, two]}]}
    no-order: {stages: [{name: one}, {name: two, sortBy: order}]}
only: scope == 'cluster' || fault.?run.orValue({}).exists(field, field != 'resourceSnapshotIndex') || size(fault.?stages.orValue([])) == 1
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: "$(fault.?stages.orValue([{'name': 'one'}, {'name': 'two'}]))"}}
  - create: {fixture: run, with: {scope: $(scope)}, object: {spec: "$(fault.?run.orValue({}))"}, as: run}
  - {name: is-refused, given: {fixture: says, with: {condition: Initialized, status: "False", after: 0s}}}
  - never: {kind: Work}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/not-external
title: A run does not take over a rolling update
clauses: [ROLLOUT-4]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: fleet, with: {members: [a], labels: {a: {stage: one}}}}
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope)}, as: placement}
  - create: {fixture: strategy, with: {scope: $(scope)}}
  - {otherwise: error, given: {fixture: reports, with: {count: 1}}}
  - settle: {}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: is-refused, given: {fixture: says, with: {condition: Initialized, status: "False", after: 0s}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/update
title: A run takes a version through its stages, and succeeds
clauses: [ROLLOUT-5, ROLLOUT-1, ROLLOUT-2, ROLLOUT-17]
labels: [timer]
cellLabels: {"scope=cluster,policy=all,live=true,form=plain": [core, upgrade], "scope=namespace,policy=all,live=true,form=envelope": [upgrade]}
axes:
  scope: [cluster, namespace]
  policy: {all: {}, two: {count: 2}, fixed: {names: [a, b]}}
  live: [false, true]
  form: {plain: {}, envelope: {wrap: envelope}, untrackable: {answer: Untrackable}, differences: {apply: {type: ReportDiff}}}
only: "form == {} ? live || policy == {} : live && policy == {} && (scope == 'cluster' || has(form.wrap))"
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given:
      fixture: staged
      with: {scope: $(scope), policy: $(policy), live: $(live), wrap: "$(form.?wrap.orValue('plain'))", answer: "$(form.?answer.orValue('Healthy'))", apply: "$(form.?apply.orValue(null))"}
  - create: {fixture: run, with: {scope: $(scope), state: Initialize}, as: run}
  - name: stages-are-planned
    eventually:
      of: run
      where: object.?status.stagesStatus.orValue([]).map(s, s.clusters.map(c, c.clusterName)) == [[cell + '-a'], [cell + '-b']]
      count: 1
  - patch: {of: run, merge: {spec: {state: Run}}}
  - given: {fixture: reaches, with: {clusters: [a, b]}}
  - {name: run-succeeds, given: {fixture: says}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/order
title: The clusters of a stage go by the number under a label, and then by name
clauses: [ROLLOUT-5]
labels: [timer]
cellLabels: {"scope=cluster,case=numbers": [core]}
axes:
  scope: [cluster, namespace]
  case:
    names: {orders: {}, want: [a, b, c]}
    # As text, 10 comes before 9.
    numbers: {orders: {a: "100", b: "10", c: "9"}, want: [c, b, a]}
    ties: {orders: {a: "2", b: "1", c: "1"}, want: [b, c, a]}
    leading-zeros: {orders: {a: "010", b: "009", c: "0"}, want: [c, b, a]}
only: scope == 'cluster' || case.orders.?a.orValue('') == '100'
let:
  stage: "$({'name': dyn('one'), ?'sortBy': case.orders == {} ? optional.none() : optional.of('order')})"
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one, c: one}, orders: $(case.orders), stages: [$(stage)]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  # The invariant within-concurrency holds the run to this order.
  - name: order-is-planned
    eventually:
      of: run
      where: object.?status.stagesStatus.orValue([]).map(s, s.clusters.map(c, c.clusterName.replace(cell + '-', '')).join(' ')) == ['$(case.want.join(' '))']
      count: 1
  - given: {fixture: reaches, with: {clusters: [a, b, c]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/concurrency
title: A version that no cluster finishes reaches maxConcurrency clusters
clauses: [ROLLOUT-6, ROLLOUT-17]
labels: [timer]
cellLabels: {"scope=cluster,most=two,answer=Stall": [core], "scope=cluster,most=one,answer=Unavailable": [core]}
axes:
  scope: [cluster, namespace]
  # A percentage is rounded down, but not to 0.
  most: {one: {spec: 1, reached: [a]}, two: {spec: 2, reached: [a, b]}, 1-percent: {spec: 1%, reached: [a]}, 99-percent: {spec: 99%, reached: [a, b]}, nine: {spec: 9, reached: [a, b, c]}}
  answer: [Stall, Fail, Unavailable]
only: "answer == 'Stall' ? scope == 'cluster' || most.spec == 2 : scope == 'cluster' && most.spec == 1"
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one, c: one, d: two}, stages: [{name: one, concurrency: $(most.spec)}, {name: two}], answer: $(answer)}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - given: {fixture: reaches, with: {clusters: $(most.reached)}}
  - {name: rest-wait, given: {fixture: goes-no-further, with: {count: $(size(most.reached))}}}
  - {name: no-success, clause: ROLLOUT-17, never: {of: run, match: {status: {conditions: [{type: Succeeded, status: "True"}]}}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/failing-cluster
title: A failing cluster keeps its place and holds back the next stage, until it recovers
clauses: [ROLLOUT-6]
labels: [timer]
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one, c: one, d: two}, stages: [{name: one, concurrency: 2}, {name: two}]}}
  - tell: {role: fleet, do: Fail, with: {cluster: $(cell)-a}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - given: {fixture: reaches, with: {clusters: [a, b, c]}}
  - {name: next-stage-waits, holds: {kind: Work, count: 3, after: $(settings.pollPeriod)}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - {name: next-stage-follows, eventually: {kind: Work, count: 4, after: $(settings.retryPeriod)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/empty-stage
title: A stage without clusters is passed, tasks and all
clauses: [ROLLOUT-9]
labels: [timer]
cellLabels: {"scope=cluster,place=first": [core]}
axes: {scope: [cluster, namespace], place: [first, last]}
let:
  empty: {name: none, before: [{type: Approval}], after: [{type: Approval}, {type: TimedWait, waitTime: 1h}]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: "$(place == 'first' ? [empty, {'name': 'one'}] : [{'name': 'one'}, empty])"}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: run-succeeds, given: {fixture: says}}
  - never: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/stop
title: A stopped run lets its cluster finish, and goes on when it is resumed
clauses: [ROLLOUT-16]
labels: [timer]
cellLabels: {"scope=cluster,next=cluster": [core], "next=cluster": [upgrade]}
axes: {scope: [cluster, namespace], next: {cluster: one, stage: two}}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: $(next)}}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: [a]}}}
  - clause: ROLLOUT-5
    eventually: {of: run, where: "object.?status.stagesStatus[?0].clusters[?0].conditions.orValue([]).exists(c, c.type == 'Started')", count: 1}
  - given: {fixture: becomes}
  - {name: is-stopping, given: {fixture: says, with: {condition: Progressing, status: Unknown, after: 0s}}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - {name: is-stopped, given: {fixture: says, with: {condition: Progressing, status: "False", after: $(settings.retryPeriod)}}}
  - {name: no-other-starts, holds: {kind: Work, count: 1, after: $(settings.pollPeriod)}}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {name: goes-on, given: {fixture: reaches, with: {clusters: [a, b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/restart
title: A controller that dies as it starts a cluster goes on from there
clauses: [ROLLOUT-5, ROLLOUT-7]
labels: [timer]
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {stages: [{name: one}, {name: two, before: [{type: Approval}]}]}}
  - fault: {name: death, role: rollout-controller, do: Crash, kind: Work, verb: create}
  - create: {fixture: run, as: run}
  - await: death
  - given: {fixture: asks, with: {name: before-two}}
  - restart: rollout-controller
  - {name: still-waits, clause: ROLLOUT-7, holds: {kind: Work, count: 1}}
  - given: {fixture: approve, with: {name: before-two}}
  - given: {fixture: reaches, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/unanswered
title: A cluster is not finished by an older answer, nor by that of another of its Works
clauses: [ROLLOUT-17]
labels: [timer]
axes:
  form: {plain: {}, envelope: {wrap: envelope}, differences: {apply: {type: ReportDiff}}}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {live: true, answer: Stall, wrap: "$(form.?wrap.orValue('plain'))", apply: "$(form.?apply.orValue(null))"}}
  - create: {fixture: run, as: run}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: [a]}}}
  - {name: next-stage-waits, given: {fixture: goes-no-further, with: {count: 1}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/approved-while-stopped
title: An approval starts nothing until a stopped run is resumed
clauses: [ROLLOUT-16]
labels: [timer]
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  - given: {fixture: becomes}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - {name: nothing-starts, given: {fixture: goes-no-further}}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {name: goes-on, given: {fixture: reaches, with: {clusters: [a]}}}
