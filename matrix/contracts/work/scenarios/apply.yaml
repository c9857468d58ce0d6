apiVersion: fleetproof/v1
kind: Scenario
id: work/applies
title: A new Work's objects are made, owned and listed
clauses: [APPLIER-3, APPLIER-1, APPLIER-2]
axes: {apply: [ClientSideApply, ServerSideApply]}
steps:
  - given: {fixture: applied, with: {strategy: {type: $(apply)}}}
  - eventually: {kind: AppliedWork, name: $(cell), match: {status: {appliedResources: [{kind: ConfigMap, name: $(cell), uid: $(saved.object.metadata.uid)}]}}, count: 1, as: record}
  - eventually: {of: object, match: {data: {value: hub}, metadata: {ownerReferences: [{kind: AppliedWork, uid: $(saved.record.metadata.uid)}]}}, count: 1}
  - eventually: {of: work, match: {status: {conditions: [{type: Available, status: "True"}]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/one-blocked
title: A manifest that cannot be applied does not hold up the others
clauses: [APPLIER-13]
axes: {cause: [not-taken-over, repeated, generated-name, unserved-kind]}
let:
  good: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-good}, data: {value: hub}}
  bad:
    not-taken-over: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: hub}}
    repeated: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-good}, data: {value: other}}
    generated-name: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, generateName: $(cell)-}}
    unserved-kind: {apiVersion: absent.fleetproof.dev/v1, kind: Absentee, metadata: {namespace: fleetproof-apps, name: $(cell)}}
  last: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-last}, data: {value: hub}}
steps:
  - create: {fixture: existing}
  - create: {fixture: work, with: {strategy: {whenToTakeOver: Never}, manifests: [$(good), "$(bad[cause])", $(last)]}, as: work}
  - eventually:
      of: work
      match:
        status:
          conditions: [{type: Applied, status: "False"}]
          manifestConditions: [conditions: [&true {type: Applied, status: "True"}], conditions: [{type: Applied, status: "False"}], conditions: [*true]]
      count: 1
  - eventually: {kind: ConfigMap, match: {data: {value: hub}}, where: "has(object.metadata.ownerReferences)", count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/field-conflict
title: Server-side apply takes another manager's field only with force
clauses: [APPLIER-15]
steps:
  - create: {fixture: existing, with: {data: {value: member}}, as: object}
  - create: {fixture: work, with: {strategy: {type: ServerSideApply}}, as: work}
  - given: {fixture: concludes, with: {status: "False"}}
  - holds: {of: object, match: {data: {value: member}}, count: 1}
  - patch: {of: work, merge: {spec: {applyStrategy: {serverSideApplyConfig: {force: true}}}}}
  - given: {fixture: concludes}
  - eventually: {of: object, match: {data: {value: hub}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/namespace-last
title: A namespace that is listed after its contents is applied first
clauses: [APPLIER-19]
steps:
  - create:
      fixture: work
      with:
        manifests:
          - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: $(cell), name: content}}
          - {apiVersion: v1, kind: Namespace, metadata: {name: $(cell)}}
      as: work
  # An applier may say False while it prepares, but never that one manifest is done and the other has failed.
  - never:
      of: work
      match: {status: {manifestConditions: [conditions: [{type: Applied, status: "False"}], conditions: [{type: Applied, status: "True"}]]}}
  - given: {fixture: concludes}
  - eventually: {kind: ConfigMap, namespace: $(cell), count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/field-removed
title: A field that is removed from the manifest is removed from the object
clauses: [APPLIER-21]
axes: {apply: [ClientSideApply, ServerSideApply]}
let:
  manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: hub}}
steps:
  - given:
      fixture: applied
      with: {strategy: {type: $(apply)}, manifests: [{apiVersion: v1, kind: ConfigMap, metadata: $(manifest.metadata), data: {value: hub, more: old}}]}
  - patch: {of: work, merge: {spec: {workload: {manifests: [$(manifest)]}}}}
  - clause: APPLIER-3
    given: {fixture: concludes}
  - name: field-goes
    eventually: {of: object, match: {data: {value: hub, more: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/co-owner-stays
title: Applying a manifest leaves the object's other owner
clauses: [APPLIER-22]
axes: {apply: [ClientSideApply, ServerSideApply], kind: [ConfigMap, Gadget]}
let:
  manifest: {apiVersion: "$(kind == 'Gadget' ? 'work.fleetproof.dev/v1' : 'v1')", kind: $(kind), metadata: {namespace: fleetproof-apps, name: $(cell), labels: {round: one}}}
steps:
  - create: {fixture: work, with: {strategy: {type: $(apply), allowCoOwnership: true, serverSideApplyConfig: {force: true}}, manifests: [$(manifest)]}, as: work}
  - clause: APPLIER-3
    given: {fixture: concludes}
  - clause: APPLIER-3
    eventually: {kind: $(kind), name: $(cell), count: 1, as: object}
  - given: {fixture: co-own}
  - patch:
      of: work
      merge: {spec: {workload: {manifests: [{apiVersion: $(manifest.apiVersion), kind: $(kind), metadata: {namespace: fleetproof-apps, name: $(cell), labels: {round: two}}}]}}}
  - name: both-owners
    eventually: {of: object, match: {metadata: {labels: {round: two}}}, where: object.metadata.ownerReferences.size() == 2, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/own-fields-are-no-conflict
title: Server-side apply needs no force for the applier's own fields, though someone has added another
clauses: [APPLIER-15]
steps:
  - given: {fixture: applied, with: {strategy: {type: ServerSideApply}}}
  - patch: {of: object, merge: {data: {more: kept}}}
  - patch: {of: work, merge: {spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: new}}]}}}}
  - name: change-is-applied
    eventually: {of: object, match: {data: {value: new, more: kept}}, count: 1}
