apiVersion: fleetproof/v1
kind: Contract
name: rollout
version: "1"
title: Staged updates, eviction, drain and status gauges (KubeFleet's placement API)
concurrent: true
borrows: placement

# Teardown deletes in this order. The kinds from ClusterResourcePlacement on are as in the placement contract.
kinds:
  - {apiVersion: &api placement.kubernetes-fleet.io/v1beta1, kind: ClusterStagedUpdateRun, resource: clusterstagedupdateruns, heartbeats: &polls [lastTransitionTime, message]}
  - {apiVersion: *api, kind: StagedUpdateRun, resource: stagedupdateruns, namespaced: true, heartbeats: *polls}
  - {apiVersion: *api, kind: ClusterApprovalRequest, resource: clusterapprovalrequests}
  - {apiVersion: *api, kind: ApprovalRequest, resource: approvalrequests, namespaced: true}
  - {apiVersion: *api, kind: ClusterStagedUpdateStrategy, resource: clusterstagedupdatestrategies}
  - {apiVersion: *api, kind: StagedUpdateStrategy, resource: stagedupdatestrategies, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourcePlacementEviction, resource: clusterresourceplacementevictions}
  - {apiVersion: *api, kind: ClusterResourcePlacementDisruptionBudget, resource: clusterresourceplacementdisruptionbudgets}
  - {apiVersion: *api, kind: ClusterResourcePlacement, resource: clusterresourceplacements, heartbeats: [message]}
  - {apiVersion: *api, kind: ResourcePlacement, resource: resourceplacements, namespaced: true, heartbeats: [message]}
  - {apiVersion: *api, kind: ClusterResourceOverride, resource: clusterresourceoverrides}
  - {apiVersion: *api, kind: ResourceOverride, resource: resourceoverrides, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceBinding, resource: clusterresourcebindings, optional: true, heartbeats: &retries [lastTransitionTime]}
  - {apiVersion: *api, kind: ResourceBinding, resource: resourcebindings, namespaced: true, optional: true, heartbeats: *retries}
  - {apiVersion: *api, kind: ClusterSchedulingPolicySnapshot, resource: clusterschedulingpolicysnapshots, heartbeats: [targetClusters]}
  - {apiVersion: *api, kind: SchedulingPolicySnapshot, resource: schedulingpolicysnapshots, namespaced: true, heartbeats: [targetClusters]}
  - {apiVersion: *api, kind: ClusterResourceSnapshot, resource: clusterresourcesnapshots}
  - {apiVersion: *api, kind: ResourceSnapshot, resource: resourcesnapshots, namespaced: true}
  - {apiVersion: *api, kind: Work, resource: works, namespaced: true, occupies: true, heartbeats: [observationTime, lastTransitionTime, message]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, resource: memberclusters, occupies: true, heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, resource: internalmemberclusters, namespaced: true, heartbeats: *heartbeats}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, resource: rolebindings, namespaced: true}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, resource: roles, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceEnvelope, resource: clusterresourceenvelopes}
  - {apiVersion: *api, kind: ResourceEnvelope, resource: resourceenvelopes, namespaced: true}
  - {apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}
  - {apiVersion: v1, kind: Namespace, resource: namespaces}

roles:
  - name: schema
  # It also schedules placements and writes their Works. The placement contract has the clauses for that.
  - name: rollout-controller
    reads: [ClusterStagedUpdateRun, StagedUpdateRun, ClusterResourcePlacementEviction, ClusterResourcePlacement, ResourcePlacement, MemberCluster, Work, ConfigMap]
    ownership: ROLLOUT-1
    staysUp: ROLLOUT-2
    writes:
      ClusterStagedUpdateRun: &runs [status, metadata.finalizers.+, metadata.annotations.+]
      StagedUpdateRun: *runs
      ClusterApprovalRequest: &requests [create, delete, status.conditions.ApprovalAccepted]
      ApprovalRequest: *requests
      ClusterResourcePlacementEviction: [status]
      ClusterResourcePlacement: &reports [status, metadata.finalizers.+]
      ResourcePlacement: *reports
      ClusterResourceOverride: [metadata.finalizers.+]
      ResourceOverride: [metadata.finalizers.+]
      ClusterResourceBinding: &anything [create, delete, "*"]
      ResourceBinding: *anything
      ClusterSchedulingPolicySnapshot: *anything
      SchedulingPolicySnapshot: *anything
      ClusterResourceSnapshot: *anything
      ResourceSnapshot: *anything
      Work: [create, delete, metadata.labels, metadata.annotations, metadata.finalizers]
  - name: drainer
    command: true
    ownership: DRAIN-1
    writes:
      MemberCluster: [spec.taints]
      ClusterResourcePlacementEviction: [create]
  - name: hub
    writes:
      MemberCluster: [status, metadata.finalizers.+, metadata.labels.+]
      InternalMemberCluster: [create]
      Namespace: [create]
      Role: [create]
      RoleBinding: [create]
  - {name: fleet, messagesPerCell: true}
  - {name: stage-approver, messagesPerCell: true}
  # It answers each eviction of a drain. It blocks all but those whose placement's name ends as its option says.
  - name: evictor
    fake:
      options: {executes: -none}
      reactors:
        - kind: ClusterResourcePlacementEviction
          patch:
            conditions:
              - {type: Valid, status: "True", observedGeneration: 1, reason: Valid}
              - {type: Executed, status: "$(object.spec.placementName.endsWith(options.executes) ? 'True' : 'False')", observedGeneration: 1, reason: Decided}

clauses:
  - {id: STAGING-1, role: schema, level: MUST, source: API, text: "A strategy has at most 31 well-named stages, each with a positive maxConcurrency, at most an Approval before it, and at most two valid tasks after it."}
  - {id: STAGING-2, role: schema, level: MUST, source: API, text: "A run has a name of at most 63 characters, and starts in the state Initialize. Only its state can change, and neither back to Initialize nor from there to Stop."}
  - {id: STAGING-3, role: schema, level: MUST, source: API, text: A placement cannot leave the strategy External.}
  - {id: STAGING-4, role: schema, level: MUST, source: API, text: "An approval request and an eviction keep their targets, and a disruption budget has one limit."}
  - {id: STAGING-5, role: schema, level: SHOULD, source: SPIKE.md, text: The delete stage takes at most one Approval and no other task.}
  - {id: ROLLOUT-1, role: &role rollout-controller, level: MUST, source: API, text: "Of what users make, the controller writes only the status and its own finalizers and annotations. It approves nothing itself."}
  - {id: ROLLOUT-2, role: *role, level: MUST, source: fleetproof, text: The controller neither exits nor panics.}
  - {id: ROLLOUT-3, role: *role, level: MUST, source: API, text: "Under the strategy External, clusters are scheduled, but Works are created, changed and removed only by a run in the state Run."}
  - {id: ROLLOUT-4, role: *role, level: MUST, source: docs, text: "A run is not initialized, and changes nothing, unless its placement is External, its strategy and snapshot exist, and each picked cluster is in one stage."}
  - {id: ROLLOUT-5, role: *role, level: MUST, source: API, text: "A run takes its strategy's stages in order, and their clusters by the number under sortingLabelKey and then by name, until it succeeds."}
  - {id: ROLLOUT-6, role: *role, level: MUST, source: API, text: "At most maxConcurrency clusters of a stage are started and unfinished. A failing one keeps its place, and holds back the later stages."}
  - {id: ROLLOUT-7, role: *role, level: MUST, source: API, text: "A stage waits for the approval before it, and the next stage for the approval after it."}
  - {id: ROLLOUT-8, role: *role, level: MUST, source: API, text: "The next stage starts once a stage's TimedWait is over, and no sooner."}
  - {id: ROLLOUT-9, role: *role, level: SHOULD, source: SPIKE.md, text: "A stage without clusters is passed, tasks and all."}
  - {id: ROLLOUT-10, role: *role, level: MUST, source: API, text: "A run places the snapshot that it names, even an older one, or else the content at its initialization."}
  - {id: ROLLOUT-11, role: *role, level: MUST, source: API, text: "A placement's observedResourceIndex is that of all its clusters, and empty while they differ."}
  - {id: ROLLOUT-12, role: *role, level: MUST, source: docs, text: "A run removes the Works of clusters that are no longer picked, after all its other stages."}
  - {id: ROLLOUT-13, role: *role, level: MUST, source: API, text: "When the policy or the number of clusters changes, an unfinished run fails and starts nothing more."}
  - {id: ROLLOUT-14, role: *role, level: SHOULD, source: SPIKE.md, text: "When the apply strategy or the clusters of a stage change, an unfinished run fails and starts nothing more."}
  - {id: ROLLOUT-15, role: *role, level: MUST, source: API, text: A change to the strategy object does not affect a run that is initialized.}
  - {id: ROLLOUT-16, role: *role, level: MUST, source: API, text: "A stopped run lets its started clusters finish, and starts no other until it is resumed."}
  - {id: ROLLOUT-17, role: *role, level: MUST, source: API, text: "A run reports a cluster, a stage or itself as succeeded only when the Works show it."}
  - {id: ROLLOUT-18, role: *role, level: MUST, source: API, text: A run applies the overrides as they were at its initialization.}
  - {id: ROLLOUT-19, role: *role, level: MUST, source: API, text: An approval that has been accepted cannot be taken back.}
  - {id: ROLLOUT-20, role: *role, level: SHOULD, source: SPIKE.md, text: "An approval counts only if it is current, and was given for that run and stage."}
  - {id: ROLLOUT-21, role: *role, level: SHOULD, source: SPIKE.md, text: "Deleting a run removes its approval requests, and leaves the Works as they are."}
  - {id: ROLLOUT-22, role: *role, level: SHOULD, source: SPIKE.md, text: Runs of one name in different namespaces or scopes do not affect each other.}
  - {id: ROLLOUT-23, role: *role, level: SHOULD, source: SPIKE.md, text: A TimedWait that is over stays so when the run is stopped and resumed.}
  - {id: ROLLOUT-24, role: *role, level: SHOULD, source: SPIKE.md, text: "Where the delete stage has an Approval, nothing is removed until it is given, across a stop, a resume and a crash."}
  - {id: ROLLOUT-25, role: *role, level: SHOULD, source: SPIKE.md, text: "With nothing to remove, the delete stage asks for no approval."}
  - {id: EVICTION-1, role: *role, level: MUST, source: docs, text: "An eviction is invalid, and removes nothing, if its placement is missing, is being deleted, is PickFixed or has not picked the cluster."}
  - {id: EVICTION-2, role: *role, level: MUST, source: API, text: "A valid eviction that no budget blocks removes the Works of that placement from that cluster, and is Executed."}
  - {id: EVICTION-3, role: *role, level: MUST, source: API, text: "Evictions leave as many clusters available as the disruption budget asks for, even when they race each other or a rollout."}
  - {id: EVICTION-4, role: *role, level: MUST, source: API, text: "An eviction that has been answered is not tried again, nor is its answer changed."}
  - {id: EVICTION-5, role: *role, level: SHOULD, source: SPIKE.md, text: "A cluster that has failed, or that only reports differences, is evicted whatever the budget."}
  - {id: EVICTION-6, role: *role, level: MUST, source: API, text: A budget with maxUnavailable or a percentage blocks the evictions of a PickAll placement.}
  - {id: EVICTION-7, role: *role, level: SHOULD, source: SPIKE.md, text: An eviction from a cluster that has yet to get its Works is not executed.}
  - {id: EVICTION-8, role: *role, level: SHOULD, source: SPIKE.md, text: An eviction that is invalid because nothing is left to evict has the message that a drain knows for that.}
  - {id: GAUGE-1, role: *role, level: SHOULD, source: SPIKE.md, text: "The status gauge of a run or a placement holds its condition's transition time, across reconciles and restarts."}
  - {id: GAUGE-2, role: *role, level: SHOULD, source: SPIKE.md, text: "The series of a run, a placement or an eviction go when it does."}
  - {id: DRAIN-1, role: drainer, level: MUST, source: docs, text: "A drain cordons the cluster, then evicts each ClusterResourcePlacement that is on it, and changes nothing else."}
  - {id: DRAIN-2, role: drainer, level: MUST, source: docs, text: "A drain reports success if its evictions are valid and executed, and not if one is blocked."}
  - {id: DRAIN-3, role: drainer, level: SHOULD, source: SPIKE.md, text: "A drain reports no success for an eviction that is invalid, or whose conditions are missing or Unknown."}
  - {id: DRAIN-4, role: drainer, level: SHOULD, source: SPIKE.md, text: An eviction that is invalid because nothing is left to evict counts as drained.}
  - {id: DRAIN-5, role: drainer, level: SHOULD, source: SPIKE.md, text: A drain that did not succeed ends with an exit code other than 0.}
  - {id: DRAIN-6, role: drainer, level: SHOULD, source: SPIKE.md, text: A drain waits for an eviction's answer for as long as its timeout allows.}
  - {id: DRAIN-7, role: drainer, level: SHOULD, source: SPIKE.md, text: A drain reports no success while a ResourcePlacement is still on the cluster.}

settings:
  # How long the subject may take to notice that a cluster has finished or a request is approved, and that a failed cluster has recovered.
  pollPeriod: 15s
  retryPeriod: 60s
  # A TimedWait that is long enough to stop and resume a run in.
  stageWait: 15s
  # Where a strategy lists the tasks of the delete stage, and what follows the run's name in that of their request.
  deleteGateField: deleteStage.beforeStageTasks
  deleteGateRequest: before-delete-stage
  # Regular expressions for what a drain prints only if it has succeeded, and only if it has not.
  drainSuccess: was successful
  drainFailure: was not successful

# The definitions up to turns are about the Work that is written. The others are about the run that is written.
let:
  cluster: object.metadata.namespace.replace('fleet-member-', '')
  placed: object.metadata.?labels[?'kubernetes-fleet.io/parent-CRP'].orValue('')
  home: object.metadata.?labels[?'kubernetes-fleet.io/parent-placement-namespace'].orValue('')
  placement: >-
    (objects.ClusterResourcePlacement + objects.ResourcePlacement).filter(p,
    p.metadata.name == placed && p.metadata.?namespace.orValue('') == home && !has(p.metadata.deletionTimestamp))
  works: >-
    objects.Work.filter(w, w.metadata.?labels[?'kubernetes-fleet.io/parent-CRP'].orValue('') == placed &&
    w.metadata.?labels[?'kubernetes-fleet.io/parent-placement-namespace'].orValue('') == home && !has(w.metadata.deletionTimestamp))
  # The clusters whose Works are all done, each with their index.
  ready: >-
    works.filter(w, works.all(other, other.metadata.namespace != w.metadata.namespace || other.?status.?conditions.orValue([]).exists(c,
    c.type in ['Available', 'DiffReported'] && c.status == 'True' && c.?observedGeneration.orValue(0) == other.metadata.generation))).map(w,
    [w.metadata.namespace.replace('fleet-member-', ''), w.metadata.labels[?'kubernetes-fleet.io/parent-resource-snapshot-index'].orValue('')])
  leaves: "!objects.MemberCluster.exists(m, m.metadata.name == cluster && !has(m.metadata.deletionTimestamp))"
  evicted: >-
    home == '' && objects.ClusterResourcePlacementEviction.exists(e, e.spec.placementName == placed && e.spec.clusterName == cluster &&
    !e.?status.?conditions.orValue([]).exists(c, c.status == 'False'))
  # Whether it takes a run to make this write.
  staged: >-
    (deletes ? !leaves && !evicted : change == 'created' || (change == 'updated' && object.spec != oldObject.spec)) &&
    placement.exists(p, p.spec.?strategy.?type.orValue('') == 'External')
  openRuns: >-
    (objects.ClusterStagedUpdateRun + objects.StagedUpdateRun).filter(r, r.spec.placementName == placed && r.metadata.?namespace.orValue('') == home &&
    !r.?status.?conditions.orValue([]).exists(c, c.type == 'Succeeded' || (c.type == 'Initialized' && c.status == 'False')))
  approved: >-
    (objects.ClusterApprovalRequest + objects.ApprovalRequest).filter(a, a.metadata.?namespace.orValue('') == home &&
    a.?status.?conditions.orValue([]).exists(c, c.status == 'True' && c.type in ['Approved', 'ApprovalAccepted'])).map(a, a.metadata.name)
  # Each open run's stages. What its status says can be relied on, since other invariants check that.
  plans: >-
    openRuns.filter(r, r.?status.stagedUpdateStrategySnapshot.hasValue()).map(r, {
      'name': r.metadata.name,
      'removes': r.status.?deletionStageStatus.clusters.orValue([]).exists(c, c.clusterName == cluster),
      'gated': ['beforeStageTaskStatus', 'afterStageTaskStatus'].exists(side, r.status.?deletionStageStatus[?side].orValue([]).exists(t, t.type == 'Approval')),
      'stages': r.status.?stagesStatus.orValue([]).transformList(i, s, cel.bind(spec, r.status.stagedUpdateStrategySnapshot.stages[i], {
        'clusters': s.clusters.map(c, c.clusterName),
        'unfinished': s.clusters.filter(c, !c.?conditions.orValue([]).exists(d, d.type == 'Succeeded' && d.status == 'True') &&
          !([c.clusterName, r.status.?resourceSnapshotIndexUsed.orValue('')] in ready)).map(c, c.clusterName),
        'slots': cel.bind(most, spec.?maxConcurrency.orValue(1), type(most) == string ? math.greatest(1, int(most.replace('%', '')) * size(s.clusters) / 100) : most),
        'mayStart': !spec.?beforeStageTasks.orValue([]).exists(t, t.type == 'Approval') || r.metadata.name + '-before-' + spec.name in approved,
        'mayEnd': !spec.?afterStageTasks.orValue([]).exists(t, t.type == 'Approval') || r.metadata.name + '-after-' + spec.name in approved}))})
  # For each run that has the cluster in a stage, that stage and those before it.
  turns: >-
    plans.map(p, p.stages.transformList(i, s, cluster in s.clusters, {'stage': s, 'earlier': p.stages.slice(0, i)})).flatten()
  # The least number of clusters that the disruption budget asks for.
  needed: >-
    math.greatest([0] + objects.ClusterResourcePlacementDisruptionBudget.filter(b, b.metadata.name == placed).map(b,
    cel.bind(target, placement[0].spec.?policy.numberOfClusters.orValue(0), cel.bind(limit, b.spec.?maxUnavailable.orValue(b.spec.?minAvailable.orValue(0)),
    cel.bind(count, type(limit) == string ? (int(limit.replace('%', '')) * target + 99) / 100 : limit, has(b.spec.maxUnavailable) ? target - count : count)))))
  evictsAvailable: >-
    deletes && evicted && !leaves && size(placement) > 0 &&
    oldObject.?status.?conditions.orValue([]).exists(c, c.type == 'Available' && c.status == 'True' && c.?observedGeneration.orValue(0) == oldObject.metadata.generation)
  runStages: object.?status.stagesStatus.orValue([])
  runWorks: >-
    objects.Work.filter(w, w.metadata.?labels[?'kubernetes-fleet.io/parent-CRP'].orValue('') == object.spec.placementName &&
    w.metadata.?labels[?'kubernetes-fleet.io/parent-placement-namespace'].orValue('') == object.metadata.?namespace.orValue(''))
  # The clusters that this write reports as updated for the first time.
  newlyUpdated: >-
    cel.bind(done, [object, oldObject].map(r, r.?status.stagesStatus.orValue([]).map(s, s.clusters.filter(c,
    c.?conditions.orValue([]).exists(d, d.type == 'Succeeded' && d.status == 'True')).map(c, c.clusterName)).flatten()), done[0].filter(name, !(name in done[1])))
  # The stages with clusters that this write reports as ended for the first time, by their index.
  newlyEnded: >-
    cel.bind(done, [object, oldObject].map(r, r.?status.stagesStatus.orValue([]).transformList(i, s, size(s.clusters) > 0 &&
    s.?conditions.orValue([]).exists(c, c.type == 'Succeeded' && c.status == 'True'), i)), done[0].filter(i, !(i in done[1])))
  # The conditions that this write makes True.
  turnsTrue: >-
    cel.bind(held, [object, oldObject].map(r, r.?status.conditions.orValue([]).filter(c, c.status == 'True').map(c, c.type)), held[0].filter(name, !(name in held[1])))

invariants:
  - name: only-in-a-run
    clause: ROLLOUT-3
    expected: the Works of an External placement change only while a run is in the state Run
    kind: Work
    when: staged
    lags: [ClusterStagedUpdateRun, StagedUpdateRun]
    rule: openRuns.exists(r, r.spec.state == 'Run')
  - name: stages-in-order
    clause: ROLLOUT-5
    expected: a cluster is updated only in its stage, after every cluster of the earlier stages has finished
    kind: Work
    when: staged && size(plans) > 0 && !plans.exists(p, p.removes)
    lags: [Work]
    rule: turns.exists(t, t.earlier.all(s, size(s.unfinished) == 0))
  - name: within-concurrency
    clause: ROLLOUT-6
    expected: a cluster is updated only when fewer than maxConcurrency of those before it in its stage are unfinished
    kind: Work
    when: staged && size(turns) > 0
    lags: [Work]
    rule: >-
      turns.exists(t, size(t.stage.clusters.transformList(i, name, name in t.stage.unfinished && t.stage.clusters.slice(i + 1, size(t.stage.clusters)).exists(later, later == cluster), name)) < t.stage.slots)
  - name: gates-are-passed
    clause: ROLLOUT-7
    expected: a cluster is updated only after the approvals before its stage have been given
    kind: Work
    when: staged && size(turns) > 0
    lags: [ClusterApprovalRequest, ApprovalRequest]
    rule: turns.exists(t, t.stage.mayStart && t.earlier.all(s, size(s.clusters) == 0 || (s.mayStart && s.mayEnd)))
  - name: removals-come-last
    clause: ROLLOUT-12
    expected: a cluster loses its Works only after every stage has finished and been approved
    kind: Work
    when: staged && plans.exists(p, p.removes)
    lags: [Work]
    rule: plans.exists(p, p.removes && p.stages.all(s, size(s.unfinished) == 0 && (size(s.clusters) == 0 || s.mayEnd)))
  - name: removals-are-approved
    clause: ROLLOUT-24
    expected: a cluster loses its Works only after the delete stage has been approved
    kind: Work
    when: staged && plans.exists(p, p.removes && p.gated)
    lags: [ClusterApprovalRequest, ApprovalRequest]
    rule: plans.exists(p, p.removes && (!p.gated || p.name + '-' + settings.deleteGateRequest in approved))
  - &plan
    name: plan-is-the-strategy
    clause: ROLLOUT-5
    expected: a run is initialized with the stages of its strategy
    kind: ClusterStagedUpdateRun
    when: "'Initialized' in turnsTrue"
    lags: [ClusterStagedUpdateStrategy, StagedUpdateStrategy]
    rule: >-
      (objects.ClusterStagedUpdateStrategy + objects.StagedUpdateStrategy).exists(s, s.metadata.name == object.spec.stagedRolloutStrategyName &&
      s.metadata.?namespace.orValue('') == object.metadata.?namespace.orValue('') && s.spec.stages.map(stage, stage.name) == runStages.map(stage, stage.stageName) &&
      cel.bind(outline, [s.spec.stages, object.status.?stagedUpdateStrategySnapshot.stages.orValue([])].map(stages, stages.map(stage, [stage.?maxConcurrency.orValue(1),
      stage.?beforeStageTasks.orValue([]).map(t, t.type), stage.?afterStageTasks.orValue([]).map(t, t.type)])), outline[0] == outline[1]))
  - {<<: *plan, name: namespaced-plan-is-the-strategy, kind: StagedUpdateRun}
  - &updated
    name: updates-happened
    clause: ROLLOUT-17
    expected: a cluster is reported as updated only when all its Works have the run's version, and are Available or DiffReported
    kind: ClusterStagedUpdateRun
    when: size(newlyUpdated) > 0
    lags: [Work]
    rule: >-
      newlyUpdated.all(name, cel.bind(own, runWorks.filter(w, w.metadata.namespace == 'fleet-member-' + name), size(own) > 0 && own.all(w,
      w.metadata.labels[?'kubernetes-fleet.io/parent-resource-snapshot-index'].orValue('') == object.status.?resourceSnapshotIndexUsed.orValue('') &&
      w.?status.?conditions.orValue([]).exists(c, c.type in ['Available', 'DiffReported'] && c.status == 'True' && c.?observedGeneration.orValue(0) == w.metadata.generation))))
  - {<<: *updated, name: namespaced-updates-happened, kind: StagedUpdateRun}
  - &ended
    name: stages-end-whole
    clause: ROLLOUT-17
    expected: a stage succeeds only when each of its clusters has, and the approval after it has been given
    kind: ClusterStagedUpdateRun
    when: size(newlyEnded) > 0
    lags: [ClusterApprovalRequest, ApprovalRequest]
    rule: >-
      newlyEnded.all(i, runStages[i].clusters.all(c, c.?conditions.orValue([]).exists(d, d.type == 'Succeeded' && d.status == 'True')) &&
      (!object.status.stagedUpdateStrategySnapshot.stages[i].?afterStageTasks.orValue([]).exists(t, t.type == 'Approval') ||
      (objects.ClusterApprovalRequest + objects.ApprovalRequest).exists(a, a.metadata.name == object.metadata.name + '-after-' + runStages[i].stageName &&
      a.metadata.?namespace.orValue('') == object.metadata.?namespace.orValue('') &&
      a.?status.?conditions.orValue([]).exists(c, c.status == 'True' && c.type in ['Approved', 'ApprovalAccepted']))))
  - {<<: *ended, name: namespaced-stages-end-whole, kind: StagedUpdateRun}
  - &success
    name: success-is-earned
    clause: ROLLOUT-17
    expected: a run succeeds only when each of its stages has, and the clusters that it removes have no Works
    kind: ClusterStagedUpdateRun
    when: "'Succeeded' in turnsTrue"
    rule: >-
      runStages.all(s, size(s.clusters) == 0 || s.?conditions.orValue([]).exists(c, c.type == 'Succeeded' && c.status == 'True')) &&
      object.status.?deletionStageStatus.clusters.orValue([]).all(c, !runWorks.exists(w, w.metadata.namespace == 'fleet-member-' + c.clusterName))
  - {<<: *success, name: namespaced-success-is-earned, kind: StagedUpdateRun}
  - &accepted
    name: accepts-only-approvals
    clause: ROLLOUT-20
    expected: a request is accepted only when it is Approved at its generation
    kind: ClusterApprovalRequest
    when: "'ApprovalAccepted' in turnsTrue"
    rule: object.status.conditions.exists(c, c.type == 'Approved' && c.status == 'True' && c.?observedGeneration.orValue(0) == object.metadata.generation)
  - {<<: *accepted, name: namespaced-accepts-only-approvals, kind: ApprovalRequest}
  # A controller knows what it has removed, so only what members say may lag.
  - name: evictions-leave-enough
    clause: EVICTION-3
    expected: an eviction leaves Works on as many clusters as the disruption budget asks for
    kind: Work
    when: evictsAvailable
    lags: [ClusterResourcePlacementDisruptionBudget]
    rule: size(works.map(w, w.metadata.namespace).distinct().filter(name, name != object.metadata.namespace)) >= needed
  - name: evictions-leave-enough-available
    clause: EVICTION-3
    expected: an eviction leaves as many clusters available as the disruption budget asks for
    kind: Work
    when: evictsAvailable
    lags: [Work, ClusterResourcePlacementDisruptionBudget]
    rule: size(ready.map(pair, pair[0]).distinct().filter(name, name != cluster)) >= needed
  - name: answers-are-final
    clause: EVICTION-4
    expected: an eviction that is invalid, executed or blocked stays so
    kind: ClusterResourcePlacementEviction
    when: change != 'removed'
    rule: >-
      cel.bind(answers, [object, oldObject].map(e, e.?status.conditions.orValue([]).map(c, c.type + '=' + c.status).sort()),
      !answers[1].exists(answer, answer == 'Valid=False' || answer.startsWith('Executed=')) || answers[0] == answers[1])

# As in the placement contract, a cluster is named by its suffix, and a scope is cluster or namespace.
fixtures:
  # A stage has the members whose label stage is its name, or is in of. before and after are lists of tasks, and so is gate.
  strategy:
    with: {scope: cluster, home: "", stages: [{name: one}], gate: null}
    object:
      kind: "$(scope == 'cluster' ? 'Cluster' : '')StagedUpdateStrategy"
      metadata: {namespace: $(cell)$(home), name: $(cell)}
      spec: >-
        $(cel.bind(path, settings.deleteGateField.split('.'), {
          ?path[0]: gate == null ? optional.none() : optional.of(size(path) == 1 ? dyn(gate) : dyn({path[1]: gate})),
          'stages': dyn(stages.map(s, {
            'name': s.name, ?'maxConcurrency': s.?concurrency, ?'sortingLabelKey': s.?sortBy, ?'beforeStageTasks': s.?before, ?'afterStageTasks': s.?after,
            'labelSelector': dyn({'matchExpressions': [{'key': 'stage', 'operator': 'In', 'values': s.?of.orValue([s.name])}]})}))}))
  run:
    with: {scope: cluster, home: "", suffix: "", state: Run, index: null}
    object:
      kind: "$(scope == 'cluster' ? 'Cluster' : '')StagedUpdateRun"
      metadata: {namespace: $(cell)$(home), name: $(cell)$(suffix)}
      spec: {placementName: $(cell), stagedRolloutStrategyName: $(cell), resourceSnapshotIndex: $(index), state: $(state)}
  request:
    with: {scope: cluster, name: before-one, run: "", stage: one}
    object:
      kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest"
      metadata: {namespace: $(cell), name: $(cell)-$(name)}
      spec: {parentStageRollout: $(cell)$(run), targetStage: $(stage)}
  # An External placement, saved as placement, and its strategy. The app is at v2, which no cluster has. With live, the picked ones have v1.
  # members gives each one's stage. moved is the list of names that a PickFixed placement then gets.
  staged:
    with:
      scope: cluster
      members: {a: one, b: two}
      orders: {}
      stages: [{name: one}, {name: two}]
      gate: null
      policy: {}
      picked: null
      live: false
      moved: null
      apply: null
      wrap: plain
      answer: Healthy
    steps:
      - given:
          fixture: fleet
          with:
            members: $(members.map(name, name).sort())
            labels: "$(members.transformMap(name, stage, {'stage': stage, ?'order': orders[?name]}))"
      - given: {fixture: app, with: {wrap: $(wrap)}}
      - create:
          fixture: placement
          with: {scope: $(scope), policy: $(policy), strategy: {applyStrategy: $(apply)}}
          object: {spec: {strategy: {type: "$(live ? 'RollingUpdate' : 'External')"}}}
          as: placement
      - {name: is-scheduled, clause: ROLLOUT-3, given: {fixture: lists, with: {clusters: "$(picked == null ? members.map(name, name) : picked)"}}}
      - if: $(live)
        name: is-placed
        otherwise: error
        given: {fixture: reports, with: {condition: "$(apply == null ? 'Available' : 'DiffReported')", count: "$(size(picked == null ? members : picked))"}}
      - {if: $(live), patch: {of: placement, merge: {spec: {strategy: {type: External, rollingUpdate: null}}}}}
      - {if: $(live), settle: {}}
      - {if: $(moved != null), patch: {of: placement, merge: {spec: {policy: {clusterNames: "$(moved.map(name, cell + '-' + name))"}}}}}
      - given: {fixture: edit, with: {wrap: $(wrap), answer: $(answer)}}
      - create: {fixture: strategy, with: {scope: $(scope), stages: $(stages), gate: $(gate)}, as: strategy}
      - settle: {}
  # Just these clusters come to have a version of the app.
  reaches:
    with: {clusters: [], value: v2}
    steps:
      - given: {fixture: carried, with: {manifest: &version "m.?data.?value.orValue('') == '$(value)'", clusters: $(clusters), count: $(size(clusters)), after: $(settings.pollPeriod)}}
      - given: {fixture: carried, with: {manifest: *version, count: $(size(clusters))}}
  # No more than so many have it, though the subject looks at the run again.
  goes-no-further:
    with: {count: 0, value: v2}
    steps:
      - holds: {kind: Work, where: "object.spec.?workload.?manifests.orValue([]).exists(m, m.?data.?value.orValue('') == '$(value)')", count: $(count), after: $(settings.pollPeriod)}
  # A saved run comes to have a condition.
  says:
    with: {of: run, condition: Succeeded, status: "True", after: null}
    steps:
      - eventually: {of: $(of), match: {status: {conditions: [{type: $(condition), status: $(status)}]}}, current: true, count: 1, after: "$(after == null ? settings.pollPeriod : after)"}
  # A request appears, and is saved as request.
  asks:
    with: {scope: cluster, name: before-one, home: ""}
    steps:
      - eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ApprovalRequest", namespace: $(cell)$(home), name: $(cell)-$(name), count: 1, as: request, after: $(settings.pollPeriod)}
  approve:
    with: {scope: cluster, name: before-one, home: ""}
    steps:
      - tell: {role: stage-approver, do: Approve, with: {namespace: "$(scope == 'cluster' ? '' : cell + home)", name: $(cell)-$(name)}}
  # The saved run gets another state, and is seen to have noticed.
  becomes:
    with: {state: Stop}
    steps:
      - patch: {of: run, merge: {spec: {state: $(state)}}}
      - eventually: {of: run, where: "object.?status.conditions.orValue([]).exists(c, c.type == 'Progressing' && c.observedGeneration == object.metadata.generation)", count: 1}
  eviction:
    with: {cluster: a, suffix: ""}
    object:
      kind: ClusterResourcePlacementEviction
      metadata: {name: $(cell)-$(cluster)$(suffix)}
      spec: {placementName: $(cell), clusterName: $(cell)-$(cluster)}
  disruption-budget:
    with: {spec: {}}
    object: {kind: ClusterResourcePlacementDisruptionBudget, metadata: {name: $(cell)}, spec: $(spec)}
  # The app is on a, b and c. They are cordoned, so that an evicted one is not picked again.
  evictable:
    with: {policy: {}, budget: null, apply: null, wrap: plain}
    steps:
      - given: {fixture: fleet}
      - given: {fixture: app, with: {wrap: $(wrap)}}
      - {if: $(budget != null), create: {fixture: disruption-budget, with: {spec: $(budget)}, as: budget}}
      - create: {fixture: placement, with: {policy: $(policy), strategy: {applyStrategy: $(apply)}}, as: placement}
      - {name: is-placed, otherwise: error, given: {fixture: reports, with: {condition: "$(apply == null ? 'Available' : 'DiffReported')"}}}
      - copies: 3
        patch: {kind: MemberCluster, name: "$(cell)-$(['a', 'b', 'c'][copy - 1])", merge: {spec: {taints: [{key: cordon-key, value: cordon-value, effect: NoSchedule}]}}}
      - settle: {}
  # An eviction is made, and is found valid.
  evict:
    with: {cluster: a, suffix: "", executed: true}
    steps:
      - create: {fixture: eviction, with: {cluster: $(cluster), suffix: $(suffix)}, as: eviction}
      - eventually: {of: eviction, match: {status: {conditions: [{type: Valid, status: "True"}, {type: Executed, status: "$(executed ? 'True' : 'False')"}]}}, count: 1}
  # With no hub running, steps leave what one would for a placement on a cluster.
  recorded:
    with: {scope: cluster, suffix: "", cluster: a}
    steps:
      - create: {fixture: placement, with: {scope: $(scope), suffix: $(suffix)}, as: placement}
      - patch: {of: placement, status: {placementStatuses: [{clusterName: $(cell)-$(cluster)}]}}
      - create:
          object:
            kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourceBinding"
            metadata: {namespace: $(cell), name: $(cell)$(suffix), labels: {kubernetes-fleet.io/parent-CRP: $(cell)$(suffix)}}
            spec:
              state: Bound
              resourceSnapshotName: $(cell)$(suffix)-0-snapshot
              schedulingPolicySnapshotName: $(cell)$(suffix)-0
              targetCluster: $(cell)-$(cluster)
              clusterDecision: {clusterName: $(cell)-$(cluster), selected: true, reason: picked}
          as: binding
  # The saved placement has left its cluster.
  unrecorded:
    steps:
      - delete: {of: binding}
      - patch: {of: placement, status: {placementStatuses: null}}
  # A drain of a runs as drain, and has made the saved eviction. Its first read of that waits until the fault reading is lifted.
  draining:
    with: {timeout: 20s}
    steps:
      - fault: {name: making, role: drainer, do: Pause, kind: ClusterResourcePlacementEviction, verb: create}
      - run: {role: drainer, args: ["--cluster-name=$(cell)-a", "--timeout=$(timeout)"], background: drain}
      - {name: starts-to-evict, clause: DRAIN-1, await: making}
      - {name: has-cordoned, clause: DRAIN-1, eventually: {kind: MemberCluster, name: $(cell)-a, match: {spec: {taints: [{key: cordon-key, value: cordon-value, effect: NoSchedule}]}}, count: 1}}
      - {fault: {name: reading, role: drainer, do: Pause, kind: ClusterResourcePlacementEviction, verb: read}, optional: true}
      - lift: making
      - {name: eviction-is-made, clause: DRAIN-1, eventually: {kind: ClusterResourcePlacementEviction, match: {spec: {clusterName: $(cell)-a}}, count: 1, as: eviction}}

# Each is one bug that the tap gives the subject. fleetproof mutate checks that the cell catches it, for that clause.
mutants:
  - name: labels-the-run
    clause: ROLLOUT-1
    cell: rollout/update/scope=cluster,policy=all,live=true,form=plain
    change: {kind: ClusterStagedUpdateRun, verb: update, merge: {metadata: {labels: {seen: "true"}}}}
  - name: runs-unasked
    clause: ROLLOUT-3
    cell: rollout/no-run/scope=cluster,live=true,run=Initialize
    change: &running {kind: ClusterStagedUpdateRun, verb: read, merge: {spec: {state: Run}}}
  - name: stages-everything
    clause: ROLLOUT-4
    cell: rollout/not-initialized/scope=cluster,fault=no-stage
    change: {kind: ClusterStagedUpdateStrategy, verb: read, merge: {spec: {stages: [{name: one, labelSelector: {}, maxConcurrency: 1}]}}}
  - name: sorts-by-name
    clause: ROLLOUT-5
    cell: rollout/order/scope=cluster,case=numbers
    change: {kind: ClusterStagedUpdateStrategy, verb: read, merge: {spec: {stages: "$(object.spec.stages.map(s, s.transformMap(k, v, k != 'sortingLabelKey', v)))"}}}
  - name: all-at-once
    clause: ROLLOUT-6
    cell: rollout/concurrency/scope=cluster,most=two,answer=Stall
    change:
      kind: ClusterStagedUpdateRun
      verb: read
      when: object.?status.stagedUpdateStrategySnapshot.hasValue()
      merge: {status: {stagedUpdateStrategySnapshot: {stages: "$(object.status.stagedUpdateStrategySnapshot.stages.map(s, s.transformMap(k, v, k == 'maxConcurrency' ? 9 : v)))"}}}
  - name: does-not-wait
    clause: ROLLOUT-7
    cell: rollout/approval/scope=cluster,gate=before-first
    change: &approving {kind: ClusterApprovalRequest, verb: read, merge: {status: {conditions: [{type: ApprovalAccepted, status: "True", reason: Assumed}]}}}
  - name: hours-are-seconds
    clause: ROLLOUT-8
    cell: rollout/long-wait/scope=cluster,tasks=alone
    change:
      kind: ClusterStagedUpdateRun
      verb: read
      when: object.?status.stagedUpdateStrategySnapshot.hasValue()
      merge: {status: {stagedUpdateStrategySnapshot: {stages: "$(object.status.stagedUpdateStrategySnapshot.stages.map(s, s.transformMap(k, v, k == 'afterStageTasks' ? dyn([{'type': 'TimedWait', 'waitTime': '0s'}]) : v)))"}}}
  - name: stays-at-the-empty-stage
    clause: ROLLOUT-9
    cell: rollout/empty-stage/scope=cluster,place=first
    drop: {kind: ClusterStagedUpdateRun, verb: status, when: "object.status.?stagesStatus[?0].conditions.hasValue()"}
  - name: always-the-newest
    clause: ROLLOUT-10
    cell: rollout/rollback/scope=cluster,from=good
    change: {kind: ClusterStagedUpdateRun, verb: read, merge: {spec: {resourceSnapshotIndex: null}}}
  - name: keeps-the-old-index
    clause: ROLLOUT-11
    cell: rollout/observed-index/scope=cluster
    change: {kind: ClusterResourcePlacement, verb: status, merge: {status: {observedResourceIndex: "0"}}}
  - name: removes-early
    clause: ROLLOUT-12
    cell: rollout/moved/scope=cluster
    change: *approving
  - name: misses-a-resize
    clause: ROLLOUT-13
    cell: rollout/changed-meanwhile/scope=cluster,change=fewer
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {numberOfClusters: 2}}}}
  - name: misses-a-new-strategy
    clause: ROLLOUT-14
    cell: rollout/fleet-changed-meanwhile/scope=cluster,change=apply-strategy
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {applyStrategy: null}}}}
  - name: drops-the-gate
    clause: ROLLOUT-15
    cell: rollout/strategy-changed-meanwhile/scope=cluster,strategy=edited
    change:
      kind: ClusterStagedUpdateRun
      verb: read
      when: object.spec.state == 'Run'
      merge: {status: {stagedUpdateStrategySnapshot: {stages: "$(object.status.stagedUpdateStrategySnapshot.stages.map(s, s.transformMap(k, v, k != 'beforeStageTasks', v)))"}}}
  - name: does-not-stop
    clause: ROLLOUT-16
    cell: rollout/stop/scope=cluster,next=cluster
    change: *running
  - name: hears-no-failure
    clause: ROLLOUT-17
    cell: rollout/concurrency/scope=cluster,most=one,answer=Unavailable
    change: &trusting {kind: Work, verb: read, when: "object.?status.conditions.hasValue()", merge: {status: {conditions: [{type: Applied, status: "True", observedGeneration: 1}, {type: Available, status: "True", observedGeneration: 1}]}}}
  - name: overrides-nothing
    clause: ROLLOUT-18
    cell: rollout/override/target=object,then=edited
    hide: {kind: ResourceOverride}
  - name: asks-each-time
    clause: ROLLOUT-19
    cell: rollout/approval-taken-back/scope=cluster
    change:
      verb: read
      when: has(object.status) && (has(object.status.stagesStatus) || has(object.spec.targetStage))
      merge:
        status: >-
          $(object.status.transformMap(k, v, k == 'conditions' ? v.filter(c, c.type != 'ApprovalAccepted') : k != 'stagesStatus' ? v :
          v.map(s, s.transformMap(field, tasks, field == 'beforeStageTaskStatus' ? tasks.map(t, t.transformMap(f, value, f != 'conditions', value)) : tasks))))
  - name: takes-any-generation
    clause: ROLLOUT-20
    cell: rollout/no-approval/scope=cluster,answer=stale
    change: {kind: ClusterApprovalRequest, verb: read, merge: {metadata: {generation: 0}}}
  - name: leaves-its-requests
    clause: ROLLOUT-21
    cell: rollout/deleted-run/scope=cluster
    drop: {kind: ClusterApprovalRequest, verb: delete}
  - name: one-run-a-name
    clause: ROLLOUT-22
    cell: rollout/same-names/other=namespace,is=deleted
    hide: {kind: StagedUpdateRun, when: "object.metadata.namespace.endsWith('-two')"}
  - name: waits-again
    clause: ROLLOUT-23
    cell: rollout/wait-stays-over/scope=cluster
    change:
      kind: ClusterStagedUpdateRun
      verb: read
      when: object.metadata.generation > 2
      merge:
        status:
          stagesStatus: "$(object.status.stagesStatus.map(s, s.transformMap(k, v, k.endsWith('TaskStatus') ? v.map(t, t.transformMap(f, value, f != 'conditions', value)) : v)))"
          stagedUpdateStrategySnapshot:
            stages: "$(object.status.stagedUpdateStrategySnapshot.stages.map(s, s.transformMap(k, v, k == 'afterStageTasks' ? dyn([{'type': 'TimedWait', 'waitTime': '1h'}, v[1]]) : v)))"
  - name: removes-unasked
    clause: ROLLOUT-24
    cell: rollout/delete-gate/scope=cluster,meanwhile=nothing
    change: *approving
  - name: stays-at-the-gate
    clause: ROLLOUT-25
    cell: rollout/nothing-to-remove/scope=cluster
    drop: {kind: ClusterStagedUpdateRun, verb: status, when: "object.status.?deletionStageStatus.conditions.hasValue()"}
  - name: evicts-the-fixed
    clause: EVICTION-1
    cell: rollout/invalid-eviction/why=fixed
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {placementType: PickAll, clusterNames: null}}}}
  - name: leaves-the-works
    clause: EVICTION-2
    cell: rollout/eviction/policy=all,wrap=plain,strategy=RollingUpdate
    drop: {kind: Work, verb: delete}
  - name: one-too-many
    clause: EVICTION-3
    cell: rollout/disruption-budget/budget=min-2-of-all
    change: &lenient {kind: ClusterResourcePlacementDisruptionBudget, verb: read, merge: {spec: {maxUnavailable: null, minAvailable: 1}}}
  - name: tries-again
    clause: EVICTION-4
    cell: rollout/eviction-is-final/room=budget-lowered
    change: {kind: ClusterResourcePlacementEviction, verb: read, when: "has(object.metadata.annotations) && object.status.conditions.exists(c, c.status == 'False')", merge: {status: null}}
  - name: guards-the-failed
    clause: EVICTION-5
    cell: rollout/evicting-the-unavailable/cluster=Fail
    change: *trusting
  - name: makes-up-a-number
    clause: EVICTION-6
    cell: rollout/budget-without-a-number/budget=max-2
    change: *lenient
  - name: says-executed
    clause: EVICTION-7
    cell: rollout/nothing-to-evict-yet
    change:
      kind: ClusterResourcePlacementEviction
      verb: status
      merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'status' ? 'True' : v)))"}}
  - name: gives-no-message
    clause: EVICTION-8
    cell: rollout/invalid-eviction/why=no-placement
    change:
      kind: ClusterResourcePlacementEviction
      verb: status
      merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'message' ? '' : v)))"}}
  - name: another-time
    clause: GAUGE-1
    cell: rollout/run-gauge/scope=cluster,after=reconcile
    change:
      kind: ClusterStagedUpdateRun
      verb: read
      when: object.?status.conditions.hasValue()
      merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'lastTransitionTime' ? string(timestamp(v) + duration('1s')) : v)))"}}
  - name: keeps-a-series
    clause: GAUGE-2
    cell: rollout/series-go
    hide: {kind: ClusterStagedUpdateRun, when: has(object.metadata.deletionTimestamp)}
  - name: does-not-cordon
    clause: DRAIN-1
    cell: rollout/drain-cordons/taints=another
    drop: {kind: MemberCluster}
  - name: takes-blocked-for-done
    clause: DRAIN-2
    cell: rollout/drain-confirmed/executed=False
    change: &hopeful {kind: ClusterResourcePlacementEviction, verb: read, merge: {status: {conditions: [{type: Valid, status: "True"}, {type: Executed, status: "True"}]}}}
  - name: takes-unknown-for-done
    clause: DRAIN-3
    cell: rollout/drain-unconfirmed/valid=True,executed=Unknown
    change: *hopeful
  - name: reads-no-message
    clause: DRAIN-4
    cell: rollout/drain-nothing-left/gone=placement
    change: {kind: ClusterResourcePlacementEviction, verb: read, merge: {status: {conditions: [{type: Valid, status: "False", observedGeneration: 1}]}}}
  - name: exits-with-0
    clause: DRAIN-5
    cell: rollout/drain-exit-code
    change: *hopeful
  - name: gives-up-at-once
    clause: DRAIN-6
    cell: rollout/drain-slow-answer
    change: {kind: ClusterResourcePlacementEviction, verb: read, when: "!has(object.status)", merge: {status: {conditions: [{type: Executed, status: "False"}]}}}
  - name: misses-namespaces
    clause: DRAIN-7
    cell: rollout/drain-namespaced
    hide: {kind: ResourcePlacement}
