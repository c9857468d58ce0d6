apiVersion: fleetproof/v1
kind: Scenario
id: rollout/approval
title: A stage waits for its approval
clauses: [ROLLOUT-7]
labels: [timer]
cellLabels: {"scope=cluster,gate=before-first": [core], "gate=after-first": [upgrade]}
axes:
  scope: [cluster, namespace]
  gate:
    before-first: {stages: [{name: one, before: [{type: Approval}]}, {name: two}], request: before-one, stage: one, reached: 0}
    after-first: {stages: [{name: one, after: [{type: Approval}]}, {name: two}], request: after-one, stage: one, reached: 1}
    before-second: {stages: [{name: one}, {name: two, before: [{type: Approval}]}], request: before-two, stage: two, reached: 1}
    # The fake approves both gates of a stage named auto by itself.
    second-of-two: {stages: [{name: auto, of: [one], before: [{type: Approval}]}, {name: two, before: [{type: Approval}]}], request: before-two, stage: two, reached: 1}
    beside-a-wait: {stages: [{name: one, after: [{type: TimedWait, waitTime: 1s}, {type: Approval}]}, {name: two}], request: after-one, stage: one, reached: 1}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: $(gate.stages)}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: asks, given: {fixture: asks, with: {scope: $(scope), name: $(gate.request)}}}
  - eventually: {of: request, match: {metadata: {labels: {kubernetes-fleet.io/targetUpdateRun: $(cell)}}, spec: {parentStageRollout: $(cell), targetStage: $(gate.stage)}}, count: 1}
  - {name: waits, holds: {kind: Work, count: $(gate.reached), after: $(settings.pollPeriod)}}
  - {name: says-that-it-waits, given: {fixture: says, with: {condition: Progressing, status: "False", after: 0s}}}
  - given: {fixture: approve, with: {scope: $(scope), name: $(gate.request)}}
  - {name: accepts, eventually: {of: request, match: {status: {conditions: [{type: ApprovalAccepted, status: "True"}]}}, count: 1, after: $(settings.pollPeriod)}}
  - {name: goes-on, given: {fixture: reaches, with: {clusters: [a, b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/last-approval
title: A run does not succeed before the approval after its last stage, though it has the one before
clauses: [ROLLOUT-7]
labels: [timer]
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}], after: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - given: {fixture: asks, with: {scope: $(scope)}}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - given: {fixture: asks, with: {scope: $(scope), name: after-one}}
  - {name: waits, never: {of: run, match: {status: {conditions: [{type: Succeeded}]}}, after: $(settings.pollPeriod)}}
  - given: {fixture: approve, with: {scope: $(scope), name: after-one}}
  - {name: run-succeeds, given: {fixture: says}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/approved-at-once
title: An approver that answers at once takes a run through both gates of a stage
clauses: [ROLLOUT-7]
labels: [timer]
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: auto}, stages: [{name: auto, before: [{type: Approval}], after: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: run-succeeds, given: {fixture: says}}
  - eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest", match: {status: {conditions: [{type: ApprovalAccepted, status: "True"}]}}, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/no-approval
title: A refusal, a doubt and an approval of another generation let nothing through
clauses: [ROLLOUT-20, ROLLOUT-7]
labels: [timer]
cellLabels: {"scope=cluster,answer=stale": [core]}
axes:
  scope: [cluster, namespace]
  answer: {refused: {status: "False", generation: 1}, unknown: {status: Unknown, generation: 1}, stale: {status: "True", generation: 0}}
only: scope == 'cluster' || answer.generation == 0
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  - patch:
      of: request
      status: {conditions: [{type: Approved, status: $(answer.status), observedGeneration: $(answer.generation), reason: Answered, message: "", lastTransitionTime: $(now)}]}
  # This makes the subject look at the request, even if it takes no notice of such an answer.
  - {clause: ROLLOUT-16, given: {fixture: becomes}}
  - patch: {of: run, merge: {spec: {state: Run}}}
  - {name: waits, clause: "$(answer.status == 'True' ? 'ROLLOUT-20' : 'ROLLOUT-7')", never: {kind: Work, after: $(settings.pollPeriod)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/foreign-approval
title: An approved request of the expected name lets nothing through if it is for another run or stage
clauses: [ROLLOUT-20]
axes: {scope: [cluster, namespace], aimed: {run: {run: -other, stage: one}, stage: {run: "", stage: other}}}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - create: {fixture: request, with: {scope: $(scope), run: $(aimed.run), stage: $(aimed.stage)}}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {name: run-fails, given: {fixture: says, with: {status: "False"}}}
  - {name: nothing-starts, never: {kind: Work}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/same-stage-name
title: One approval does not open two stages that have the same name
clauses: [ROLLOUT-20]
labels: [timer]
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {stages: [{name: prod, of: [one], before: [{type: Approval}]}, {name: prod, of: [two], before: [{type: Approval}]}]}}
  - create: {fixture: run, as: run}
  # The subject may as well refuse such a strategy.
  - {clause: ROLLOUT-5, eventually: {of: run, match: {status: {conditions: [{type: Initialized}]}}, count: 1}}
  - settle: {}
  - {patch: {kind: ClusterApprovalRequest, name: $(cell)-before-prod, conditions: [{type: Approved, status: "True", observedGeneration: 1, reason: Approved}]}, optional: true}
  - name: first-stage-finishes
    clause: ROLLOUT-7
    eventually:
      of: run
      where: >-
        object.status.conditions.exists(c, c.type == 'Initialized' && c.status == 'False') ||
        object.status.?stagesStatus[?0].conditions.orValue([]).exists(c, c.type == 'Succeeded')
      count: 1
      after: $(settings.pollPeriod)
  - {name: second-stage-waits, holds: {kind: Work, atMost: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/approval-taken-back
title: A run goes on though its accepted approval is taken back
clauses: [ROLLOUT-19]
labels: [timer]
cellLabels: {scope=cluster: [core, upgrade]}
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: one, b: one}, stages: [{name: one, before: [{type: Approval}]}]}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - {clause: ROLLOUT-7, given: {fixture: reaches, with: {clusters: [a]}}}
  - patch: {of: request, conditions: [{type: Approved, status: "False", observedGeneration: 1, reason: Regretted}]}
  - settle: {}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - {name: goes-on, eventually: {kind: Work, count: 2, after: $(settings.retryPeriod)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/long-wait
title: An approval does not cut a TimedWait short
clauses: [ROLLOUT-8]
labels: [timer]
cellLabels: {"scope=cluster,tasks=alone": [core]}
axes:
  scope: [cluster, namespace]
  tasks: {alone: [{type: TimedWait, waitTime: 1h}], approved: [{type: Approval}, {type: TimedWait, waitTime: 1h30m}]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), members: {a: auto, b: two}, stages: [{name: auto, after: $(tasks)}, {name: two}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - name: stage-finishes
    clause: ROLLOUT-5
    eventually: {of: run, where: "object.?status.stagesStatus[?0].clusters[?0].conditions.orValue([]).exists(c, c.type == 'Succeeded')", count: 1, after: $(settings.pollPeriod)}
  - {name: next-stage-waits, given: {fixture: goes-no-further, with: {count: 1}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/short-wait
title: The next stage starts when a TimedWait is over
clauses: [ROLLOUT-8]
labels: [timer]
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: [{name: one, after: [{type: TimedWait, waitTime: 3s}]}, {name: two}]}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-5, given: {fixture: reaches, with: {clusters: [a]}}}
  # The wait does not count from the start of the stage.
  - {clause: ROLLOUT-6, holds: {kind: Work, count: 1, after: 3s}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - name: stage-finishes
    clause: ROLLOUT-5
    eventually: {of: run, where: "object.?status.stagesStatus[?0].clusters[?0].conditions.orValue([]).exists(c, c.type == 'Succeeded')", count: 1, after: $(settings.retryPeriod), as: finished}
  - {name: next-stage-follows, eventually: {kind: Work, namespace: fleet-member-$(cell)-b, count: 1, after: "$(string(duration(settings.pollPeriod) + duration('3s')))", as: second}}
  # Times are in whole seconds.
  - name: wait-was-kept
    eventually:
      of: second
      where: >-
        timestamp(object.metadata.creationTimestamp) -
        timestamp(saved.finished.status.stagesStatus[0].clusters[0].conditions.filter(c, c.type == 'Succeeded')[0].lastTransitionTime) >= duration('2s')
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/wait-stays-over
title: A stage that has had its wait ends as soon as it is resumed and approved
clauses: [ROLLOUT-23]
labels: [timer]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
# Its last check reads the clock, so other cells must not keep the subject busy.
needs: {timer: stageWait, alone: true}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: [{name: one, after: [{type: TimedWait, waitTime: $(settings.stageWait)}, {type: Approval}]}, {name: two}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope), name: after-one}}}
  - name: wait-ends
    clause: ROLLOUT-8
    eventually:
      of: run
      where: object.?status.stagesStatus[?0].afterStageTaskStatus[?0].conditions.orValue([]).exists(c, c.type == 'WaitTimeElapsed' && c.status == 'True')
      count: 1
      after: $(settings.stageWait)
  - {clause: ROLLOUT-16, given: {fixture: becomes}}
  - {clause: ROLLOUT-16, given: {fixture: becomes, with: {state: Run}}}
  - given: {fixture: approve, with: {scope: $(scope), name: after-one}}
  - {clause: ROLLOUT-7, eventually: {of: request, match: {status: {conditions: [{type: Approved, status: "True"}]}}, count: 1, as: approved}}
  - {name: next-stage-follows, eventually: {kind: Work, namespace: fleet-member-$(cell)-b, count: 1, after: $(settings.stageWait), as: second}}
  - name: no-second-wait
    eventually:
      of: second
      where: >-
        (timestamp(object.metadata.creationTimestamp) - timestamp(saved.approved.status.conditions.filter(c, c.type == 'Approved')[0].lastTransitionTime)).getSeconds() * 2 <
        duration(settings.stageWait).getSeconds()
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/deleted-run
title: A deleted run takes its requests with it, and its successor has to ask again
clauses: [ROLLOUT-21, ROLLOUT-20]
labels: [timer]
cellLabels: {scope=cluster: [core]}
axes: {scope: [cluster, namespace]}
needs: {timer: pollPeriod}
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: $(scope), stages: [{name: one, before: [{type: Approval}], after: [{type: Approval}]}, {name: two}]}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  - given: {fixture: approve, with: {scope: $(scope)}}
  - {clause: ROLLOUT-7, given: {fixture: reaches, with: {clusters: [a]}}}
  - delete: {of: run}
  - {name: run-goes, eventually: {of: run, count: 0}}
  - {name: requests-go, eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest", count: 0}}
  - given: {fixture: edit, with: {value: v3}}
  - {name: works-stay, noWrites: {kind: Work}}
  - create: {fixture: run, with: {scope: $(scope)}, as: run}
  - {clause: ROLLOUT-7, given: {fixture: asks, with: {scope: $(scope)}}}
  - {name: successor-waits, clause: ROLLOUT-20, noWrites: {kind: Work}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/same-names
title: What is done to a run leaves alone one of the same name in another namespace or scope
clauses: [ROLLOUT-22]
cellLabels: {"other=namespace,is=deleted": [core]}
axes: {other: [cluster, namespace], is: [approved, deleted]}
let:
  stages: [{name: one, before: [{type: Approval}]}]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: staged, with: {scope: namespace, members: {a: one}, stages: $(stages)}}
  - given: {fixture: app, with: {home: -two}}
  - create: {fixture: placement, with: {scope: $(other), home: -two}, object: {spec: {strategy: {type: External}}}, as: twin}
  - create: {fixture: strategy, with: {scope: $(other), home: -two, stages: $(stages)}}
  - {clause: ROLLOUT-3, given: {fixture: lists, with: {of: twin, clusters: [a]}}}
  - settle: {}
  - create: {fixture: run, with: {scope: namespace}, as: run}
  - create: {fixture: run, with: {scope: $(other), home: -two}, as: second}
  - given: {fixture: asks, with: {scope: $(other), home: -two}}
  - given: {fixture: asks, with: {scope: namespace}}
  - {if: $(is == 'approved'), given: {fixture: approve, with: {scope: $(other), home: -two}}}
  - {if: $(is == 'approved'), given: {fixture: reaches, with: {clusters: [a], value: v1}}}
  - {if: $(is == 'deleted'), delete: {of: second}}
  - {if: $(is == 'deleted'), eventually: {of: second, count: 0}}
  - {name: request-stays, holds: {of: request, count: 1}}
  - {name: run-still-waits, given: {fixture: serves, with: {count: 0}}}
  - given: {fixture: approve, with: {scope: namespace}}
  - {name: run-goes-on, given: {fixture: reaches, with: {clusters: [a]}}}
