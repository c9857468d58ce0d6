apiVersion: fleetproof/v1
kind: Scenario
id: rollout/run-gauge
title: A run's gauge holds the time at which it began to wait
clauses: [GAUGE-1]
cellLabels: {"scope=cluster,after=reconcile": [core]}
axes: {scope: [cluster, namespace], after: [reconcile, restart]}
only: (scope == 'cluster') == (after == 'reconcile')
let:
  labels: {name: $(cell), namespace: "$(scope == 'cluster' ? '' : cell)", condition: Progressing, status: "False"}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  # A gauge that holds the time of a later reconcile differs only once a second has passed.
  - {clause: ROLLOUT-7, holds: {kind: Work, count: 0, after: 1s}}
  - {if: $(after == 'restart'), restart: rollout-controller}
  - {if: $(after == 'reconcile'), delete: {of: request}}
  - settle: {}
  - {clause: ROLLOUT-7, eventually: {of: run, match: {status: {conditions: [{type: Progressing, status: "False"}]}}, count: 1, as: waiting}}
  - {name: is-exported, eventually: {metric: &gauge fleet_workload_update_run_status_last_timestamp_seconds, match: {labels: $(labels)}, count: 1}}
  - name: holds-the-transition
    eventually:
      metric: *gauge
      match: {labels: $(labels)}
      where: int(object.value) == int(timestamp(saved.waiting.status.conditions.filter(c, c.type == 'Progressing')[0].lastTransitionTime))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/placement-gauge
title: A placement's gauge holds the time at which it became available, after a restart too
clauses: [GAUGE-1]
axes: {scope: [cluster, namespace]}
let:
  labels: {name: $(cell), namespace: "$(scope == 'cluster' ? '' : cell)", conditionType: Completed, status: "True"}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope)}, as: placement}
  - {otherwise: error, given: {fixture: reports, with: {count: 1}}}
  - {otherwise: error, holds: {kind: Work, count: 1, after: 1s}}
  - restart: rollout-controller
  - settle: {}
  - {otherwise: error, eventually: {of: placement, where: "object.status.conditions.exists(c, c.type.endsWith('Available') && c.status == 'True')", count: 1, as: settled}}
  - {name: is-exported, eventually: {metric: &gauge fleet_workload_placement_status_last_timestamp_seconds, match: {labels: $(labels)}, count: 1}}
  - name: holds-the-transition
    eventually:
      metric: *gauge
      match: {labels: $(labels)}
      where: int(object.value) == int(timestamp(saved.settled.status.conditions.filter(c, c.type.endsWith('Available'))[0].lastTransitionTime))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/series-go
title: The series of an eviction, a run and a placement go when they do
clauses: [GAUGE-2]
labels: [core]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {members: {a: one}}}
  - create: {fixture: run, with: {state: Initialize}, as: run}
  - create: {fixture: eviction, as: eviction}
  - eventually: {metric: &evictions fleet_workload_eviction_complete, match: &eviction {labels: {name: $(cell)-a}}, count: 1, orMore: true}
  - eventually: {metric: &runs fleet_workload_update_run_status_last_timestamp_seconds, match: &own {labels: {name: $(cell)}}, count: 1, orMore: true}
  - eventually: {metric: &placements fleet_workload_placement_status_last_timestamp_seconds, match: *own, count: 1, orMore: true}
  - delete: {of: eviction}
  - {name: eviction-goes, eventually: {metric: *evictions, match: *eviction, count: 0}}
  - delete: {of: run}
  - {name: run-goes, eventually: {metric: *runs, match: *own, count: 0}}
  - delete: {of: placement}
  - {name: placement-goes, eventually: {metric: *placements, match: *own, count: 0}}
