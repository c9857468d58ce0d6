apiVersion: fleetproof/v1
kind: Scenario
id: rollout/strategy-rules
title: A strategy with a faulty stage is rejected
clauses: [STAGING-1]
cellLabels: {"scope=cluster,stage=upper-case": [core]}
axes:
  scope: [cluster, namespace]
  stage:
    upper-case: {spec: {name: Prod}, field: name}
    hyphen: {spec: {name: pre-prod}, field: name}
    long-name: {spec: {name: "$('a'.repeat(64))"}, field: name}
    no-concurrency: {spec: {name: one, concurrency: 0}, field: maxConcurrency}
    no-percent: {spec: {name: one, concurrency: 0%}, field: maxConcurrency}
    101-percent: {spec: {name: one, concurrency: 101%}, field: maxConcurrency}
    wait-before: {spec: {name: one, before: [{type: TimedWait, waitTime: 1m}]}, field: beforeStageTasks}
    two-before: {spec: {name: one, before: [{type: Approval}, {type: Approval}]}, field: beforeStageTasks}
    three-after: {spec: {name: one, after: [{type: Approval}, {type: TimedWait, waitTime: 1m}, {type: Approval}]}, field: afterStageTasks}
    timed-approval: {spec: {name: one, after: [{type: Approval, waitTime: 1m}]}, field: afterStageTasks}
    untimed-wait: {spec: {name: one, after: [{type: TimedWait}]}, field: afterStageTasks}
    days: {spec: {name: one, after: [{type: TimedWait, waitTime: 1d}]}, field: afterStageTasks}
only: scope == 'cluster' || stage.field == 'beforeStageTasks'
steps:
  - {if: $(scope == 'namespace'), create: {object: {kind: Namespace, metadata: {name: $(cell)}}}}
  - create: {fixture: strategy, with: {scope: $(scope), stages: [$(stage.spec)]}}
    expect: Rejected
    saying: 'spec\.stages\[0\]\.$(stage.field)[^:]*: (Invalid value|Too long|Too many)'
  - {name: otherwise-valid, create: {fixture: strategy, with: {scope: $(scope)}}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/stage-limit
title: A strategy takes 31 stages, and no more
clauses: [STAGING-1]
steps:
  - create: {fixture: strategy, with: {stages: "$(lists.range(32).map(n, {'name': 's' + string(n)}))"}}
    expect: Rejected
    saying: 'spec\.stages: Too many'
  - {create: {fixture: strategy, with: {stages: "$(lists.range(31).map(n, {'name': 's' + string(n)}))"}}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/run-rules
title: Of a run's spec only the state can change, and not to every other
clauses: [STAGING-2]
cellLabels: {"scope=cluster,edit=back-from-run": [core]}
axes:
  scope: [cluster, namespace]
  edit:
    placement: {from: Run, merge: {placementName: other}, says: placementName}
    strategy: {from: Run, merge: {stagedRolloutStrategyName: other}, says: stagedRolloutStrategyName}
    index: {from: Run, merge: {resourceSnapshotIndex: "1"}, says: resourceSnapshotIndex}
    index-removed: {from: Run, merge: {resourceSnapshotIndex: null}, says: resourceSnapshotIndex}
    stop-unstarted: {from: Initialize, merge: {state: Stop}, says: state}
    back-from-run: {from: Run, merge: {state: Initialize}, says: state}
    back-from-stop: {from: Stop, merge: {state: Initialize}, says: state}
only: scope == 'cluster' || edit.from != 'Run'
steps:
  - {if: $(scope == 'namespace'), create: {object: {kind: Namespace, metadata: {name: $(cell)}}}}
  - create: {fixture: run, with: {scope: $(scope), state: $(edit.from), index: "0"}, as: run}
  - name: edit-is-rejected
    patch: {of: run, merge: {spec: $(edit.merge)}}
    expect: Rejected
    saying: 'spec[^:]*: (Invalid value|Forbidden).*\b$(edit.says)\b'
  - {name: state-can-change, patch: {of: run, merge: {spec: {state: "$(edit.from == 'Run' ? 'Stop' : 'Run')"}}}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/stays-external
title: A placement cannot leave the strategy External
clauses: [STAGING-3]
cellLabels: {"scope=cluster,by=type": [core]}
axes: {scope: [cluster, namespace], by: {type: {type: RollingUpdate}, removing-the-type: {type: null}, removing-the-strategy: null}}
steps:
  - {if: $(scope == 'namespace'), create: {object: {kind: Namespace, metadata: {name: $(cell)}}}}
  - create: {fixture: placement, with: {scope: $(scope)}, as: placement}
  - {patch: {of: placement, merge: {spec: {strategy: {type: External}}}}, expect: Accepted}
  - name: edit-is-rejected
    patch: {of: placement, merge: {spec: {strategy: $(by)}}}
    expect: Rejected
    saying: 'spec[^:]*: (Invalid value|Forbidden).*External'
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/targets-are-fixed
title: An approval request and an eviction cannot be pointed elsewhere
clauses: [STAGING-4]
cellLabels: {edit=eviction-cluster: [core]}
axes:
  edit:
    request-run: {of: request, spec: {parentStageRollout: other}}
    request-stage: {of: request, spec: {targetStage: other}}
    eviction-placement: {of: eviction, spec: {placementName: other}}
    eviction-cluster: {of: eviction, spec: {clusterName: other}}
steps:
  - create: {fixture: $(edit.of), as: made}
  - {patch: {of: made, merge: {spec: $(edit.spec)}}, expect: Rejected, saying: 'spec[^:]*: (Invalid value|Forbidden)'}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/one-limit
title: A disruption budget cannot have both limits
clauses: [STAGING-4]
steps:
  - create: {fixture: disruption-budget, with: {spec: {minAvailable: 1, maxUnavailable: 1}}}
    expect: Rejected
    saying: 'spec: (Invalid value|Forbidden)'
  - {create: {fixture: disruption-budget, with: {spec: {minAvailable: 1}}}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/delete-gate-rules
title: The delete stage takes one Approval and nothing else
clauses: [STAGING-5]
labels: [delete-gate]
cellLabels: {gate=wait: [core]}
axes:
  gate: {wait: [{type: TimedWait, waitTime: 1m}], two: [{type: Approval}, {type: Approval}], timed-approval: [{type: Approval, waitTime: 1m}]}
needs: {field: {kind: ClusterStagedUpdateStrategy, path: spec.deleteStage.beforeStageTasks}}
steps:
  - create: {fixture: strategy, object: {spec: {deleteStage: {beforeStageTasks: $(gate)}}}}
    expect: Rejected
    saying: 'spec\.deleteStage[^:]*: (Invalid value|Too many)'
  - {create: {fixture: strategy, object: {spec: {deleteStage: {beforeStageTasks: [{type: Approval}]}}}}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/new-run
title: A run has a short name, and does not start unless it says so
clauses: [STAGING-2]
axes: {scope: [cluster, namespace]}
steps:
  - {if: $(scope == 'namespace'), create: {object: {kind: Namespace, metadata: {name: $(cell)}}}}
  - create: {fixture: run, with: {scope: $(scope), suffix: "$('a'.repeat(64 - size(cell)))"}}
    expect: Rejected
    saying: 'Invalid value.*\bname\b.*63'
  - {create: {fixture: run, with: {scope: $(scope), suffix: "$('a'.repeat(63 - size(cell)))", state: null}, as: run}, expect: Accepted}
  - holds: {of: run, match: {spec: {state: Initialize}}, count: 1}
