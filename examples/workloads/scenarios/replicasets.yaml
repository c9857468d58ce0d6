# yaml-language-server: $schema=../../../schemas/scenario.json
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/replicas
title: A ReplicaSet gets its Pods
clauses: [RS-1, RS-4, RS-8]
axes: {replicas: [1, 3]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: $(replicas)}, as: set}
  - eventually: {kind: Pod, count: $(replicas)}
  - {eventually: {of: set, count: 1, current: true, match: {status: {replicas: $(replicas), readyReplicas: $(replicas)}}}, clause: RS-8}
  - patch: {of: set, merge: {spec: {replicas: $(replicas + 1)}}}
  - eventually: {kind: Pod, count: $(replicas + 1)}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/scale-down
title: A ReplicaSet sheds Pods
clauses: [RS-2]
axes: {to: [0, 1]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 3}, as: set}
  - {eventually: {of: set, count: 1, match: {status: {readyReplicas: 3}}}, clause: RS-1}
  - patch: {of: set, merge: {spec: {replicas: $(to)}}}
  - eventually: {kind: Pod, count: $(to)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/pod-deleted
title: A deleted Pod is replaced
clauses: [RS-3]
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 1}}
  - {eventually: {kind: Pod, count: 1, match: {status: {phase: Running}}, as: pod}, clause: RS-1}
  - delete: {of: pod}
  - eventually: {kind: Pod, count: 1, where: object.metadata.uid != saved.pod.metadata.uid}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/pod-failed
title: A failed Pod is replaced
clauses: [RS-3]
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 1}}
  - {eventually: {kind: Pod, count: 1, match: {status: {phase: Running}}, as: pod}, clause: RS-1}
  - tell: {role: kubelet, do: fail, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {kind: Pod, count: 1, match: {status: {phase: Running}}, where: object.metadata.uid != saved.pod.metadata.uid}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/pod-unready
title: An unready Pod is reported, and kept
clauses: [RS-8, RS-3]
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 1}, as: set}
  - {eventually: {kind: Pod, count: 1, as: pod}, clause: RS-1}
  - patch: {of: set, merge: {spec: {replicas: 3}}}
  - eventually: {of: set, count: 1, match: {status: {replicas: 3, readyReplicas: 3}}}
  - tell: {role: kubelet, do: hold, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {of: set, count: 1, match: {status: {replicas: 3, readyReplicas: 2}}}
  - {holds: {kind: Pod, count: 3}, clause: RS-3}
  - tell: {role: kubelet, do: release, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {of: set, count: 1, match: {status: {replicas: 3, readyReplicas: 3}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/adopt-pod
title: A ReplicaSet adopts a Pod that was there first
clauses: [RS-5]
axes: {replicas: [1, 2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: pod, as: stray}
  - settle: {}
  - create: {fixture: replicaset, with: {replicas: $(replicas)}, as: set}
  - eventually: {of: stray, count: 1, match: {metadata: {ownerReferences: [{uid: $(saved.set.metadata.uid), controller: true}]}}}
  - eventually: {kind: Pod, count: $(replicas)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/adopt-surplus
title: A Pod that joins a full ReplicaSet makes one too many
clauses: [RS-5, RS-2]
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, as: set}
  - {eventually: {of: set, count: 1, match: {status: {readyReplicas: 2}}}, clause: RS-1}
  - create: {fixture: pod}
  - eventually: {kind: Pod, count: 0, match: {metadata: {ownerReferences: null}}}
  - {eventually: {kind: Pod, count: 2}, clause: RS-2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/release-pod
title: A Pod is taken out of its ReplicaSet
clauses: [RS-6]
axes:
  label: {changed: {app: other}, removed: {app: null}}
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 1}}
  - {eventually: {kind: Pod, count: 1, match: {status: {phase: Running}}, as: pod}, clause: RS-1}
  - patch: {of: pod, merge: {metadata: {labels: $(label)}}}
  - eventually: {of: pod, count: 1, match: {metadata: {ownerReferences: null, deletionTimestamp: null}}}
  - eventually: {kind: Pod, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/foreign-pod
title: A ReplicaSet leaves another's Pod alone
clauses: [RS-7]
axes: {differs: [label, controller]}
fakes: {kubelet: {}}
steps:
  - if: $(differs == 'label')
    create: {fixture: pod, with: {app: other}, as: stray}
  - if: $(differs == 'controller')
    create:
      fixture: pod
      object: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: other, uid: other, controller: true}]}}
      as: stray
  - name: created
    create: {fixture: replicaset}
  - eventually: {kind: Pod, count: 2, match: {metadata: {labels: {version: v1}}}}
  - noWrites: {of: stray, since: created}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/deletion-cost
title: The cheapest Pod goes first
clauses: [RS-9]
axes:
  cost: {low: {value: "-100", left: 0}, high: {value: "100", left: 1}}
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, with: {replicas: 1}, as: set}
  - {eventually: {kind: Pod, count: 1, as: pod}, clause: RS-1}
  - patch: {of: pod, merge: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: $(cost.value)}}}}
  - patch: {of: set, merge: {spec: {replicas: 3}}}
  - {eventually: {of: set, count: 1, match: {status: {readyReplicas: 3}}}, clause: RS-1}
  - patch: {of: set, merge: {spec: {replicas: 1}}}
  - {eventually: {kind: Pod, count: 1}, clause: RS-2}
  - holds: {of: pod, count: $(cost.left)}
