apiVersion: fleetproof/v1
kind: Scenario
id: work/edit-reverted
title: Under Always, an edit is reverted and another field stays
clauses: [APPLIER-6]
axes:
  strategy: {client: {type: ClientSideApply}, server-forced: {type: ServerSideApply, serverSideApplyConfig: {force: true}}}
steps:
  - given: {fixture: applied, with: {strategy: $(strategy)}}
  - patch: {of: object, merge: {data: {value: member, more: kept}}}
  - eventually: {of: object, match: {data: {value: hub, more: kept}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/drift-reported
title: Under IfNotDrifted, an edit stays, and keeps the time at which it was first seen
clauses: [APPLIER-7]
steps:
  - given: {fixture: drifted}
  # Times have whole seconds.
  - holds: {of: object, match: {data: {value: member}}, count: 1, after: 1s}
  - patch: {of: object, merge: {data: {value: again}}}
  - eventually:
      of: work
      match:
        status:
          manifestConditions:
            - driftDetails:
                firstDriftedObservedTime: $(saved.work.status.manifestConditions[0].driftDetails.firstDriftedObservedTime)
                observedDrifts: [{valueInMember: again}]
      where: object.status.manifestConditions[0].driftDetails.observationTime > saved.work.status.manifestConditions[0].driftDetails.observationTime
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/label-drift
title: An edit to a label that the manifest sets is a drift, whatever its key
clauses: [APPLIER-7]
axes: {key: {plain: team, recommended: app.kubernetes.io/name}}
steps:
  - given:
      fixture: applied
      with:
        strategy: {whenToApply: IfNotDrifted}
        manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell), labels: {$(key): hub}}}]
  - patch: {of: object, merge: {metadata: {labels: {$(key): member}}}}
  - name: label-edit-stays
    holds: {of: object, match: {metadata: {labels: {$(key): member}}}, count: 1}
  - eventually: {of: work, match: {status: {manifestConditions: [driftDetails: {observedDrifts: [valueInMember: member]}]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/drift-clears
title: A drift's report goes once its cause has
clauses: [APPLIER-8]
axes: {by: [undoing, new-manifest, always, deleting]}
steps:
  - given: {fixture: drifted}
  - if: $(by == 'undoing')
    patch: {of: object, merge: {data: {value: hub}}}
  - if: $(by == 'new-manifest')
    patch: {of: work, merge: {spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: new}}]}}}}
  - if: $(by == 'always')
    patch: {of: work, merge: {spec: {applyStrategy: {whenToApply: Always}}}}
  - if: $(by == 'deleting')
    delete: {of: object}
  - eventually: {of: work, match: {status: {conditions: [{type: Applied, status: "True"}], manifestConditions: [driftDetails: null]}}, count: 1}
  - eventually: {kind: ConfigMap, name: $(cell), match: {data: {value: "$(by == 'new-manifest' ? 'new' : 'hub')"}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/secret-differs
title: A Secret's difference is reported without either value
clauses: [APPLIER-18]
axes:
  strategy: {report: {type: ReportDiff, whenToTakeOver: Never}, report-full: {type: ReportDiff, whenToTakeOver: Never, comparisonOption: FullComparison}, takeover: {whenToTakeOver: IfNoDiff}}
steps:
  - create: {object: {kind: Secret, metadata: {namespace: fleetproof-apps, name: $(cell)}, type: Opaque, stringData: {password: only-on-the-member, more: also-on-the-member}}}
  - create:
      fixture: work
      with:
        strategy: $(strategy)
        manifests: [{apiVersion: v1, kind: Secret, metadata: {namespace: fleetproof-apps, name: $(cell)}, type: Opaque, data: {password: b25seS1vbi10aGUtaHVi}}]
      as: work
  # An invariant looks for the values.
  - clause: APPLIER-12
    eventually: {of: work, where: "object.?status.?manifestConditions[?0].?diffDetails.?observedDiffs.orValue([]).exists(d, d.path == '/data/password')", count: 1}
