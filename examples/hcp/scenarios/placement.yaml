apiVersion: fleetproof/v1
kind: Scenario
id: hcp/places
title: A new placement gets an intent, and its observed field is left alone
clauses: [PLACE-3, PLACE-1, PLACE-2]
steps:
  - create: {fixture: management-cluster}
  - given: {fixture: goes-to}
  - {clause: PLACE-1, holds: {of: new, match: {status: {managementCluster: null}}, count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/passes-over
title: A fuller cluster that is not eligible is passed over
clauses: [PLACE-3]
axes:
  fuller: {unschedulable: {policy: Unschedulable}, not-ready: {ready: "False"}, unknown: {ready: Unknown}, unreported: {ready: null}}
steps:
  - create: {fixture: management-cluster, with: $(fuller)}
  - create: {fixture: management-cluster, with: {name: stamp-2}}
  - create: {fixture: placement, with: {name: old, intent: stamp-1}}
  - given: {fixture: goes-to, with: {want: stamp-2}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/packs
title: The fullest eligible cluster is chosen
clauses: [PLACE-4]
steps:
  - create: {fixture: management-cluster}
  - create: {fixture: management-cluster, with: {name: stamp-2}}
  - create: {fixture: placement, with: {name: a, intent: stamp-1}}
  - create: {fixture: placement, with: {name: b, intent: stamp-2}}
  - create: {fixture: placement, with: {name: c, intent: stamp-2}}
  - given: {fixture: goes-to, with: {want: stamp-2}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/ties
title: Of equals, the lowest name as text is chosen
clauses: [PLACE-4]
axes: {first: [stamp-2, stamp-10]}
steps:
  - create: {fixture: management-cluster, with: {name: $(first)}}
  - create: {fixture: management-cluster, with: {name: "$(first == 'stamp-2' ? 'stamp-10' : 'stamp-2')"}}
  - given: {fixture: goes-to, with: {want: stamp-10}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/waits
title: With no eligible cluster, nothing is written until there is one
clauses: [PLACE-5]
steps:
  - create: {fixture: management-cluster, with: {policy: Unschedulable}, as: stamp}
  - create: {fixture: placement, as: new}
  - holds: {of: new, match: {metadata: {resourceVersion: $(saved.new.metadata.resourceVersion)}}, count: 1}
  - patch: {of: stamp, merge: {spec: {schedulingPolicy: Schedulable}}}
  - eventually: {of: new, match: {spec: {managementCluster: stamp-1}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/backfills
title: An observed placement is copied to the intent, wherever it is
clauses: [PLACE-6]
axes: {observed: [stamp-2, unknown]}
steps:
  - create: {fixture: management-cluster}
  - create: {fixture: management-cluster, with: {name: stamp-2, policy: Unschedulable}}
  - create: {fixture: placement, with: {observed: $(observed)}, as: new}
  - eventually: {of: new, match: {spec: {managementCluster: $(observed)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/counts-once
title: A placement counts by its intent, or else by where it is observed
clauses: [PLACE-7]
axes:
  other: {observed-only: {name: other, observed: stamp-2}, both: {name: other, intent: stamp-2, observed: stamp-1}}
steps:
  - create: {fixture: management-cluster}
  - create: {fixture: management-cluster, with: {name: stamp-2}}
  # The placer meets both at once, and "new" sorts first, so it has not backfilled the other yet.
  - fault: {role: hcp-placer, do: Partition}
  - create: {fixture: placement, with: $(other)}
  - create: {fixture: placement, as: new}
  - restart: hcp-placer
  - eventually: {of: new, match: {spec: {managementCluster: stamp-2}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/never-moves
title: An intent stays when eligibility and counts change, and across a restart
clauses: [PLACE-8]
steps:
  - create: {fixture: management-cluster, as: stamp}
  - clause: PLACE-3
    given: {fixture: goes-to}
  - create: {fixture: management-cluster, with: {name: stamp-2}}
  - create: {fixture: placement, with: {name: a, intent: stamp-2}}
  - create: {fixture: placement, with: {name: b, intent: stamp-2}}
  - patch: {of: stamp, merge: {spec: {schedulingPolicy: Unschedulable}}}
  - restart: hcp-placer
  - holds: {of: new, match: {spec: {managementCluster: stamp-1}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/conflicts
title: A write that meets a concurrent edit is decided again
clauses: [PLACE-8, PLACE-1]
axes:
  edit: {a-label: {metadata: {labels: {team: a}}}, an-intent: {spec: {managementCluster: stamp-2}}}
steps:
  - create: {fixture: management-cluster}
  - fault: {name: write, role: hcp-placer, do: Pause, kind: Placement}
  - create: {fixture: placement, as: new}
  - clause: PLACE-3
    await: write
  - patch: {of: new, merge: $(edit)}
  - lift: write
  - {clause: PLACE-1, holds: {of: new, match: $(edit), count: 1}}
  - clause: PLACE-3
    eventually: {of: new, where: "object.spec.?managementCluster.hasValue()", count: 1}
