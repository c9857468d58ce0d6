# yaml-language-server: $schema=../../../schemas/scenario.json
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/deploy
title: A Deployment gets its ReplicaSet
clauses: [DEPLOY-1, DEPLOY-15]
axes: {replicas: [1, 3]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: deployment, with: {replicas: $(replicas)}, as: web}
  - eventually:
      kind: ReplicaSet
      count: 1
      match: {metadata: {ownerReferences: [{uid: $(saved.web.metadata.uid), controller: true}]}, spec: {replicas: $(replicas)}}
      where: >-
        [object.spec.selector.matchLabels, object.spec.template.metadata.labels].all(labels,
          object.metadata.name == saved.web.metadata.name + '-' + labels[?'pod-template-hash'].orValue(''))
  - clause: DEPLOY-15
    eventually:
      of: web
      count: 1
      match:
        status:
          availableReplicas: $(replicas)
          conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]
  - holds: {kind: ReplicaSet, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/scale
title: Scaling is no rollout
clauses: [DEPLOY-8]
axes: {to: [0, 1, 3], paused: [false, true]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - patch: {of: web, merge: {spec: {replicas: $(to), paused: $(paused)}}}
  - eventually: {of: first, count: 1, match: {metadata: {annotations: {deployment.kubernetes.io/revision: "1"}}, spec: {replicas: $(to)}}}
  - holds: {kind: ReplicaSet, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/history
title: The oldest ReplicaSets are deleted
clauses: [DEPLOY-11]
axes: {limit: [0, 1, 2]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: 1, spec: {revisionHistoryLimit: $(limit)}}}
  - given: {fixture: update}
  - given: {fixture: rolled-out, with: {replicas: 1}}
  - given: {fixture: update, with: {version: v3}}
  - given: {fixture: rolled-out, with: {version: v3, replicas: 1}}
  - eventually: {kind: ReplicaSet, count: $(limit + 1)}
  - holds: {of: first, count: "$(limit == 2 ? 1 : 0)"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/adopt-replicaset
title: A Deployment adopts a ReplicaSet, and keeps its Pods if they follow the template
clauses: [DEPLOY-13]
axes: {version: [v1, v2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: replicaset, as: first}
  - {eventually: {of: first, count: 1, match: {status: {availableReplicas: 2}}}, clause: RS-1}
  - settle: {}
  - create: {fixture: deployment, with: {version: $(version)}, as: web}
  - eventually: {of: first, count: 1, match: {metadata: {ownerReferences: [{uid: $(saved.web.metadata.uid), controller: true}]}}}
  - given: {fixture: rolled-out, with: {version: $(version)}}
  - holds: {kind: ReplicaSet, count: "$(version == 'v1' ? 1 : 2)"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/release-replicaset
title: A ReplicaSet is taken out of its Deployment
clauses: [DEPLOY-13]
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - patch: {of: first, merge: {metadata: {labels: {app: other}}}}
  - eventually: {of: first, count: 1, match: {metadata: {ownerReferences: null}, spec: {replicas: 2}}}
  - eventually: {kind: ReplicaSet, count: 1, match: {metadata: {ownerReferences: [{uid: $(saved.web.metadata.uid)}]}, spec: {replicas: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/unavailable
title: Available allows for maxUnavailable
clauses: [DEPLOY-15]
axes: {unavailable: [0, 1, 2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: deployment, with: {version: broken, unavailable: $(unavailable)}, as: web}
  - eventually:
      of: web
      count: 1
      match:
        status:
          updatedReplicas: 2
          unavailableReplicas: 2
          conditions: [{type: Available, status: "$(unavailable == 2 ? 'True' : 'False')"}]
  - never: {of: web, match: {status: {conditions: [{type: Progressing, reason: NewReplicaSetAvailable}]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/min-ready
title: A Pod that has only just become ready is not available
clauses: [DEPLOY-16]
fakes: {kubelet: {}}
steps:
  - create: {fixture: deployment, object: {spec: {minReadySeconds: 300}}, as: web}
  - eventually: {of: web, count: 1, match: {status: {readyReplicas: 2}}}
  - holds: {of: web, count: 1, match: {status: {availableReplicas: null}}}
