apiVersion: fleetproof/v1
kind: Scenario
id: hcp/gate
title: Nothing is reserved or created until there is an intent
clauses: [CREATE-1, CREATE-2]
axes: {placement: [missing, without-intent]}
steps:
  - create: {fixture: management-cluster, with: {policy: Unschedulable}}
  - {if: $(placement != 'missing'), create: {fixture: placement}}
  - create: {fixture: hosted-cluster, as: hosted}
  - holds: {of: hosted, match: {status: null}, count: 1}
  - never: {kind: ServiceCluster}
  - {if: $(placement != 'missing'), delete: {kind: Placement, name: new}}
  - create: {fixture: placement, with: {intent: stamp-1}}
  - {clause: CREATE-2, eventually: {of: hosted, where: "object.?status.?pendingServiceID.hasValue()", count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/no-second-id
title: A cluster that has an id, or is being deleted, gets no pending id
clauses: [CREATE-2]
axes: {cluster: {created: {status: {serviceID: earlier}}, deleting: {metadata: {finalizers: [example.com/hold]}}}}
steps:
  - create: {fixture: management-cluster}
  - create: {fixture: hosted-cluster, object: $(cluster), as: hosted}
  - {if: $(has(cluster.metadata)), delete: {of: hosted}}
  - settle: {}
  - create: {fixture: placement, with: {intent: stamp-1}}
  - never: {of: hosted, where: "object.?status.?pendingServiceID.hasValue()"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/pins-the-shard
title: The request carries the pending id, and the shard of the cluster in the intent
clauses: [CREATE-3]
steps:
  - create: {fixture: management-cluster}
  - create: {fixture: management-cluster, with: {name: stamp-2, shard: shard-2}}
  - create: {fixture: placement, with: {intent: stamp-2, observed: stamp-1}}
  - create: {fixture: hosted-cluster, as: hosted}
  - eventually: {kind: ServiceCluster, match: {spec: {shard: shard-2}}, count: 1, as: request}
  - eventually: {of: hosted, match: {status: {pendingServiceID: $(saved.request.spec.id), serviceID: $(saved.request.spec.id)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: hcp/never-unpinned
title: No request is made until the shard is known
clauses: [CREATE-4]
axes: {stamp: [missing, without-shard]}
steps:
  - {if: $(stamp != 'missing'), create: {fixture: management-cluster, with: {shard: null}}}
  - create: {fixture: placement, with: {intent: stamp-1}}
  - create: {fixture: hosted-cluster}
  - never: {kind: ServiceCluster}
  - {if: $(stamp != 'missing'), delete: {kind: ManagementCluster, name: stamp-1}}
  - create: {fixture: management-cluster}
  - clause: CREATE-3
    eventually: {kind: ServiceCluster, match: {spec: {shard: shard-1}}, count: 1}
