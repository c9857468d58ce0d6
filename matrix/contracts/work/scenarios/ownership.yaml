apiVersion: fleetproof/v1
kind: Scenario
id: work/adopted-once-alike
title: Under IfNoDiff, an object is adopted once either side is edited to match
clauses: [APPLIER-9]
axes: {side: [member, hub]}
steps:
  - create: {fixture: existing, with: {data: {value: member}}, as: object}
  - create: {fixture: work, with: {strategy: {whenToTakeOver: IfNoDiff}}, as: work}
  - clause: APPLIER-12
    eventually: {of: work, match: {status: {manifestConditions: [diffDetails: {observedDiffs: [path: /data/value]}]}}, count: 1}
  - if: $(side == 'member')
    patch: {of: object, merge: {data: {value: hub}}}
  - if: $(side == 'hub')
    patch: {of: work, merge: {spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: member}}]}}}}
  - given: {fixture: concludes}
  - eventually: {of: object, match: {metadata: {ownerReferences: [{kind: AppliedWork, name: $(cell)}]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/never-taken-over
title: An object that was never taken over survives its manifest and its Work
clauses: [APPLIER-10]
axes: {takeOver: [Never, IfNoDiff], removed: [manifest, work]}
steps:
  - create: {fixture: existing, with: {data: {value: member}}, as: object}
  - create: {fixture: work, with: {strategy: {whenToTakeOver: $(takeOver)}}, as: work}
  - clause: APPLIER-4
    given: {fixture: concludes, with: {status: "False"}}
  - given: {fixture: remove, with: {what: $(removed)}}
  - holds: {of: object, match: {metadata: {resourceVersion: $(saved.object.metadata.resourceVersion)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/two-works
title: Of two Works that list one object, the first keeps it
clauses: [APPLIER-16]
axes: {coOwnership: [false, true]}
steps:
  - given: {fixture: applied, with: {strategy: {allowCoOwnership: $(coOwnership)}}}
  - create: {fixture: work, with: {suffix: -second, strategy: {allowCoOwnership: $(coOwnership)}, manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: second}}]}, as: work}
  - given: {fixture: concludes, with: {status: "False"}}
  - never: {of: object, match: {data: {value: second}}}
  - holds: {of: object, match: {data: {value: hub}, metadata: {ownerReferences: [name: $(cell)]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/cleanup
title: What the Work alone owns goes with its manifest or the Work, and what it shares stays
clauses: [APPLIER-17]
axes: {removed: [manifest, work], state: [applied, co-owned, drifted]}
steps:
  - if: $(state != 'drifted')
    given: {fixture: applied, with: {strategy: {allowCoOwnership: true}}}
  - if: $(state == 'drifted')
    given: {fixture: drifted}
  - if: $(state == 'co-owned')
    given: {fixture: co-own}
  - given: {fixture: remove, with: {what: $(removed)}}
  - name: object-goes
    if: $(state != 'co-owned')
    eventually: {of: object, count: 0}
  - name: object-stays
    if: $(state == 'co-owned')
    eventually: {of: object, match: {metadata: {deletionTimestamp: null, ownerReferences: [kind: ConfigMap]}}, count: 1}
