apiVersion: fleetproof/v1
kind: Scenario
id: work/placement
title: A placement's strategy reaches its Work, and a drift and a diff reach its status
clauses: [PLACER-1, PLACER-2]
labels: [placement]
# The hub invites the member itself.
needs: {real: [work-applier], alone: true, withoutSetup: true}
steps:
  - create: {object: {kind: MemberCluster, metadata: {name: member-1}, spec: {identity: {kind: ServiceAccount, namespace: fleet-system, name: agent}}}}
  - {cluster: hub, create: {object: {kind: Namespace, metadata: {name: $(cell)}}}}
  - {cluster: hub, create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: settings}, data: {value: hub}}}}
  - create:
      object:
        kind: ClusterResourcePlacement
        metadata: {name: $(cell)}
        spec:
          resourceSelectors: [{group: "", version: v1, kind: Namespace, name: $(cell)}]
          policy: {placementType: PickAll}
      as: placement
  - eventually: {kind: Work, match: {status: {conditions: [{type: Applied, status: "True"}]}}, count: 1, as: work, after: 10s}
  - clause: APPLIER-3
    eventually: {kind: ConfigMap, name: settings, count: 1, as: object}

  - patch: {of: placement, merge: {spec: {strategy: {applyStrategy: {whenToApply: IfNotDrifted}}}}}
  - name: strategy-reaches-work
    eventually: {of: work, match: {spec: {applyStrategy: {whenToApply: IfNotDrifted}}}, count: 1}
  - clause: APPLIER-3
    given: {fixture: concludes}
  - patch: {of: object, merge: {data: {value: member}}}
  - name: drift-reaches-placement
    clause: PLACER-2
    eventually:
      of: placement
      match: {status: {placementStatuses: [driftedPlacements: [{name: settings, observedDrifts: [&edit {path: /data/value, valueInHub: hub, valueInMember: member}]}]]}}
      count: 1

  - patch: {of: placement, merge: {spec: {strategy: {applyStrategy: {type: ReportDiff}}}}}
  - name: type-reaches-work
    eventually: {of: work, match: {spec: {applyStrategy: {type: ReportDiff}}}, count: 1}
  - name: diff-reaches-placement
    clause: PLACER-2
    eventually: {of: placement, match: {status: {placementStatuses: [diffedPlacements: [{name: settings, observedDiffs: [*edit]}]]}}, count: 1}
