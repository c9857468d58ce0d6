apiVersion: fleetproof/v1
kind: Scenario
id: annotation/foreign-policy
title: Someone else's policy at the generated name is never touched
clauses: [ANNOTATOR-12]
steps:
  - given: {fixture: unplaced}
  - given: {fixture: squat}
  - given: {fixture: annotate, with: {value: env=prod}}
  - given: {fixture: warned}
  - given: {fixture: annotate}
  - holds: {of: foreign, match: {metadata: {resourceVersion: $(saved.foreign.metadata.resourceVersion)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/disowned
title: A policy that is stripped of both markers at once is someone else's
clauses: [ANNOTATOR-12]
steps:
  - given: {fixture: placed}
  - patch: {of: policy, merge: {metadata: &bare {labels: null, ownerReferences: null}}}
  - holds: {of: policy, match: {metadata: *bare}, count: 1}
  - given: {fixture: annotate}
  - holds: {of: policy, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/conflict-ends
title: The generated policy follows, unprompted, once the foreign one has gone
clauses: [ANNOTATOR-12]
labels: [timer]
needs: {timer: conflictRetryPeriod}
steps:
  - given: {fixture: unplaced}
  - given: {fixture: squat}
  - given: {fixture: annotate, with: {value: env=prod}}
  # A pass that is still under way would find the name free, with no need of a watch or a timer.
  - given: {fixture: warned, with: {rest: true}}
  - delete: {of: foreign}
  - eventually: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}, count: 1, after: $(settings.conflictRetryPeriod)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/skipped-namespace
title: Nothing in a skipped namespace gets a policy, nor does that namespace
clauses: [ANNOTATOR-14]
axes: {place: [default, kube-system, kube, fleet]}
let:
  made: $(place in ['kube', 'fleet'])
  name: "$(made ? place + '-' + cell : place)"
steps:
  - if: $(made)
    create: {fixture: source, with: {kind: Namespace, name: $(name)}}
  - create: {fixture: source, with: {ns: $(name), name: $(cell)-skipped}}
  # This shows that the annotator is alive.
  - create: {fixture: source}
  - never: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)-skipped]}}}
  - never: {kind: ClusterPlacementPolicy, match: {spec: {resourceSelectors: [name: $(name)]}}}
  - clause: ANNOTATOR-3
    eventually: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/owned-replica-set
title: A ReplicaSet has a policy only while it has no owner
clauses: [ANNOTATOR-14]
steps:
  - create: {fixture: source, with: {name: $(cell)-owner, value: null}, as: owner}
  - create:
      fixture: source
      with: {kind: ReplicaSet}
      object:
        spec: {replicas: 0, selector: {matchLabels: {app: idle}}, template: {metadata: {labels: {app: idle}}, spec: {containers: [{name: idle, image: none}]}}}
      as: source
  - clause: ANNOTATOR-3
    eventually: {kind: PlacementPolicy, match: &own {spec: {resourceSelectors: [name: $(cell)]}}, count: 1}
  - patch: {of: source, merge: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: $(cell)-owner, uid: $(saved.owner.metadata.uid)}]}}}
  - eventually: {kind: PlacementPolicy, match: *own, count: 0}
  - patch: {of: source, merge: {metadata: {ownerReferences: null}}}
  - eventually: {kind: PlacementPolicy, match: *own, count: 1}
