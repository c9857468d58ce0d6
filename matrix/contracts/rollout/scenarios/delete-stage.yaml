apiVersion: fleetproof/v1
kind: Scenario
id: rollout/moved
title: A cluster that is no longer picked keeps its Works until every stage has ended
clauses: [ROLLOUT-12]
labels: [upgrade, timer]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one}, policy: {names: [a]}, picked: [a], live: true, moved: [b], stages: [{name: one, after: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope), name: after-one}}}
  - {name: both-hold-works, holds: {kind: Work, count: 2, after: $(settings.pollPeriod)}}
  - given: {fixture: approve, with: {scope: $(scope), name: after-one}}
  - {name: old-cluster-is-left, given: {fixture: holders, with: {clusters: [b], after: $(settings.pollPeriod)}}}
  - {name: run-succeeds, given: {fixture: says}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/delete-gate
title: Nothing is removed before the delete stage is approved
clauses: [ROLLOUT-24]
labels: [delete-gate, timer]
cellLabels: {"scope=cluster,meanwhile=nothing": [core]}
axes: {scope: [cluster, namespace], meanwhile: [nothing, stop, approved-while-stopped, crash]}
only: scope == 'cluster' || meanwhile != 'crash'
needs: {timer: pollPeriod, field: {kind: ClusterStagedUpdateStrategy, path: spec.$(settings.deleteGateField)}}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one}, policy: {names: [a, b]}, live: true, moved: [b], stages: [{name: one}], gate: [{type: Approval}]}}
  - if: $(meanwhile == 'crash')
    fault: {name: death, role: rollout-controller, do: Crash, kind: ClusterApprovalRequest, verb: create}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: asks, given: {fixture: asks, with: {scope: $(scope), name: $(settings.deleteGateRequest)}}}
  - eventually: {of: request, match: {spec: {parentStageRollout: $(cell), targetStage: kubernetes-fleet.io/deleteStage}}, count: 1}
  - {name: nothing-is-removed, holds: {kind: Work, count: 2, after: $(settings.pollPeriod)}}
  - name: says-that-it-waits
    eventually:
      of: run
      match: {status: {conditions: [{type: Progressing, status: "False"}], deletionStageStatus: {startTime: null, conditions: [{type: Progressing, status: "False"}]}}}
      count: 1
  - {if: $(meanwhile.contains('stop')), given: {fixture: becomes}}
  - {if: $(meanwhile == 'stop'), given: {fixture: becomes, with: {state: Run}}}
  - {if: $(meanwhile == 'stop'), name: still-waits, holds: {kind: Work, count: 2, after: $(settings.pollPeriod)}}
  - given: {fixture: approve, with: {scope: $(scope), name: $(settings.deleteGateRequest)}}
  - {if: $(meanwhile == 'approved-while-stopped'), name: stays-stopped, holds: {kind: Work, count: 2, after: $(settings.pollPeriod)}}
  - {if: $(meanwhile == 'approved-while-stopped'), patch: {of: run, merge: {spec: {state: Run}}}}
  - {name: old-cluster-is-left, given: {fixture: holders, with: {clusters: [b], after: $(settings.pollPeriod)}}}
  - {name: run-succeeds, given: {fixture: says}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/delete-gate-foreign
title: An approved request for another run removes nothing
clauses: [ROLLOUT-24]
labels: [delete-gate, timer]
needs: {timer: pollPeriod, field: {kind: ClusterStagedUpdateStrategy, path: spec.$(settings.deleteGateField)}}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {members: {a: one, b: one}, policy: {names: [a, b]}, live: true, moved: [b], stages: [{name: one}], gate: [{type: Approval}]}}
  - create: {fixture: request, with: {name: $(settings.deleteGateRequest), run: -other, stage: kubernetes-fleet.io/deleteStage}}
  - given: {fixture: approve, with: {name: $(settings.deleteGateRequest)}}
  - create: {fixture: run, as: run}
  - {name: run-fails, given: {fixture: says, with: {status: "False"}}}
  - {name: nothing-is-removed, holds: {kind: Work, count: 2}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/nothing-to-remove
title: With nothing to remove, the delete stage asks for no approval
clauses: [ROLLOUT-25]
labels: [delete-gate, timer]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
needs:
  timer: pollPeriod
  settings: {deleteGateField: deleteStage.beforeStageTasks}
  field: {kind: ClusterStagedUpdateStrategy, path: spec.$(settings.deleteGateField)}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one}], gate: [{type: Approval}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: run-succeeds, given: {fixture: says}}
  - never: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/removal-waits
title: Nothing is removed during the TimedWait after the last stage
clauses: [ROLLOUT-12]
labels: [timer]
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {members: {a: one, b: one}, policy: {names: [a, b]}, live: true, moved: [b], stages: [{name: one, after: [{type: TimedWait, waitTime: 1h}]}]}}
  - create: {fixture: run, as: run}
  - name: stage-finishes
    clause: ROLLOUT-5
    eventually: {of: run, where: "object.?status.stagesStatus[?0].clusters[?0].conditions.orValue([]).exists(c, c.type == 'Succeeded')", count: 1, after: $(settings.pollPeriod)}
  - {name: nothing-is-removed, holds: {kind: Work, count: 2, after: $(settings.pollPeriod)}}
