apiVersion: fleetproof/v1
kind: Scenario
id: work/report-leaves-alone
title: ReportDiff changes no content, creates nothing, and deletes nothing when the Work goes
clauses: [APPLIER-11]
axes: {takeOver: [Always, IfNoDiff, Never]}
steps:
  - create: {fixture: existing, as: object}
  - create:
      fixture: work
      with:
        strategy: {type: ReportDiff, whenToTakeOver: $(takeOver)}
        manifests:
          - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: hub}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-absent}, data: {value: hub}}
      as: work
  - clause: APPLIER-4
    given: {fixture: concludes, with: {condition: DiffReported}}
  - given: {fixture: remove}
  - never: {kind: ConfigMap, name: $(cell)-absent}
  - name: object-survives
    holds:
      of: object
      match: {data: {value: hub}}
      where: takeOver != 'Never' || object.metadata.resourceVersion == saved.object.metadata.resourceVersion
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/diff-clears
title: A diff is reported until the object is aligned
clauses: [APPLIER-12]
steps:
  - create: {fixture: existing, with: {data: {value: member}}, as: object}
  - create: {fixture: work, with: {strategy: {type: ReportDiff, whenToTakeOver: Never}}, as: work}
  - eventually: {of: work, match: {status: {manifestConditions: [diffDetails: {observedDiffs: [{path: /data/value, valueInHub: hub, valueInMember: member}]}]}}, count: 1}
  - patch: {of: object, merge: {data: {value: hub}}}
  - eventually: {of: work, match: {status: {manifestConditions: [{diffDetails: null, conditions: [{type: DiffReported, status: "True"}]}]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/difference-is-no-failure
title: Under ReportDiff, finding a difference is a success
clauses: [APPLIER-20]
axes: {when: [takeover-is-blocked, object-is-immutable]}
steps:
  - create: {fixture: existing, with: {data: {value: member}}, object: {immutable: $(when == 'object-is-immutable')}}
  - create: {fixture: work, with: {strategy: {type: ReportDiff, whenToTakeOver: "$(when == 'takeover-is-blocked' ? 'IfNoDiff' : 'Never')"}}, as: work}
  - clause: APPLIER-12
    eventually: {of: work, match: {status: {manifestConditions: [diffDetails: {}]}}, count: 1}
  - name: diff-is-reported
    given: {fixture: concludes, with: {condition: DiffReported}}
