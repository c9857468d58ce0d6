# yaml-language-server: $schema=../../../schemas/scenario.json
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/rolling-update
title: A rolling update keeps within its limits
clauses: [DEPLOY-2, DEPLOY-3, DEPLOY-4]
axes:
  replicas: [1, 3]
  limits:
    surge: {surge: 1, unavailable: 0}
    unavailable: {surge: 0, unavailable: 1}
    both: {surge: 1, unavailable: 1}
    default: {surge: 25%, unavailable: 25%}
    percent: {surge: 50%, unavailable: 50%}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: $(replicas), surge: $(limits.surge), unavailable: $(limits.unavailable)}}
  - given: {fixture: update}
  - given: {fixture: split, with: {old: 0, new: $(replicas), version: v2}}
  - given: {fixture: rolled-out, with: {replicas: $(replicas)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/stall
title: A rollout whose Pods never get ready stops at its limits
clauses: [DEPLOY-5, DEPLOY-3, DEPLOY-4]
axes:
  limits:
    surge: {surge: 1, unavailable: 0, old: 3, new: 1}
    unavailable: {surge: 0, unavailable: 1, old: 2, new: 1}
    both: {surge: 1, unavailable: 1, old: 2, new: 2}
    default: {surge: 25%, unavailable: 25%, old: 3, new: 1}
    percent: {surge: 50%, unavailable: 50%, old: 2, new: 3}
    all-at-once: {surge: 100%, unavailable: 0, old: 3, new: 3}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: 3, surge: $(limits.surge), unavailable: $(limits.unavailable)}}
  - given: {fixture: update, with: {version: broken}}
  - given: {fixture: split, with: {old: $(limits.old), new: $(limits.new)}}
  - holds: {of: first, count: 1, match: {spec: {replicas: $(limits.old)}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/stall-released
title: A stalled rollout goes on once its one unready Pod is ready
clauses: [DEPLOY-5]
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - tell: {role: kubelet, do: hold, with: {pod: "app:v2"}}
  - given: {fixture: update}
  - eventually: {kind: Pod, count: 1, match: {metadata: {labels: {version: v2}}}, as: pod}
  - tell: {role: kubelet, do: hold, with: {pod: $(saved.pod.metadata.name)}}
  - tell: {role: kubelet, do: release, with: {pod: "app:v2"}}
  - holds: {of: first, count: 1, match: {spec: {replicas: 2}}}
  - tell: {role: kubelet, do: release, with: {pod: $(saved.pod.metadata.name)}}
  - given: {fixture: rolled-out}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/deadline
title: A stalled rollout is reported when its deadline passes
clauses: [DEPLOY-6]
# The timer's silence would count against the cells beside it.
needs: {alone: true}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: 1, spec: {progressDeadlineSeconds: 1}}}
  - given: {fixture: update, with: {version: broken}}
  - eventually: {of: web, count: 1, current: true, match: {status: {replicas: 2, updatedReplicas: 1}}}
  - name: deadline-reported
    eventually:
      of: web
      count: 1
      match: {status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
      after: 3s
  - given: {fixture: split, with: {old: 1, new: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/deadline-after-crash
title: The deadline holds when the controller crashes as the rollout begins
clauses: [DEPLOY-6]
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: 1, spec: {progressDeadlineSeconds: 1}}}
  - settle: {}
  # Pause the write that would record the start of the rollout, so that the crash surely comes first.
  - fault: {name: start, role: deployment-controller, do: Pause, kind: Deployment, verb: status}
  - given: {fixture: update, with: {version: broken}}
  - await: start
  - restart: deployment-controller
  - name: deadline-reported
    eventually:
      of: web
      count: 1
      match: {status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
      after: 3s
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/pause
title: A paused Deployment collects changes for one rollout
clauses: [DEPLOY-7]
axes: {edits: [1, 2]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - patch: {of: web, merge: {spec: {paused: true}}}
  - given: {fixture: update}
  - {given: {fixture: update, with: {version: v3}}, if: $(edits == 2)}
  - holds: {kind: ReplicaSet, count: 1}
  - patch: {of: web, merge: {spec: {paused: false}}}
  - given: {fixture: rolled-out, with: {version: v$(edits + 1)}}
  - holds: {kind: ReplicaSet, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/rollback
title: A Deployment goes back to its first template
clauses: [DEPLOY-9]
axes: {from: [v2, broken]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - given: {fixture: update, with: {version: $(from)}}
  - {given: {fixture: rolled-out}, if: $(from == 'v2')}
  - {given: {fixture: split, with: {old: 2, new: 1}}, if: $(from == 'broken')}
  - given: {fixture: update, with: {version: v1}}
  - eventually: {of: first, count: 1, match: {metadata: {annotations: {deployment.kubernetes.io/revision: "3"}}}}
  - given: {fixture: split, with: {old: 2, new: 0, version: $(from)}}
  - holds: {kind: ReplicaSet, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/rollover
title: A third template takes over from a stalled rollout
clauses: [DEPLOY-14, DEPLOY-3, DEPLOY-4]
axes:
  limits:
    surge: {surge: 1, unavailable: 0, old: 2}
    unavailable: {surge: 0, unavailable: 1, old: 1}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {surge: $(limits.surge), unavailable: $(limits.unavailable)}}
  - given: {fixture: update, with: {version: broken}}
  - given: {fixture: split, with: {old: $(limits.old), new: 1}}
  - settle: {}
  - given: {fixture: update, with: {version: v3}}
  - given: {fixture: rolled-out, with: {version: v3}}
  - given: {fixture: split, with: {old: 0, new: 0}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/scale-in-rollout
title: A stalled rollout is scaled up
clauses: [DEPLOY-10, DEPLOY-3]
axes:
  sizes:
    even: {from: 2, surge: 2, unavailable: 0, before: [2, 2], to: 4, after: [3, 3]}
    double: {from: 2, surge: 1, unavailable: 0, before: [2, 1], to: 5, after: [4, 2]}
    # The figures of the documentation's example.
    uneven: {from: 10, surge: 3, unavailable: 2, before: [8, 5], to: 15, after: [11, 7]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: $(sizes.from), surge: $(sizes.surge), unavailable: $(sizes.unavailable)}}
  - given: {fixture: update, with: {version: broken}}
  - given: {fixture: split, with: {old: "$(sizes.before[0])", new: "$(sizes.before[1])"}}
  - settle: {}
  - patch: {of: web, merge: {spec: {replicas: $(sizes.to)}}}
  - given: {fixture: split, with: {old: "$(sizes.after[0])", new: "$(sizes.after[1])"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/recreate
title: Recreate replaces all Pods
clauses: [DEPLOY-12, DEPLOY-2]
axes: {replicas: [1, 3]}
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: $(replicas), spec: {strategy: {type: Recreate, rollingUpdate: null}}}}
  - given: {fixture: update}
  - given: {fixture: rolled-out, with: {replicas: $(replicas)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/recreate-waits
title: Recreate waits for a Pod that is slow to stop
clauses: [DEPLOY-12]
fakes: {kubelet: {}}
steps:
  # Only a Pod that has a node waits for its kubelet when it is deleted.
  - given: {fixture: deployed, with: {replicas: 1, spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {spec: {nodeName: node-1}}}}}
  - tell: {role: kubelet, do: hold, with: {pod: "app:v1"}}
  - given: {fixture: update}
  - eventually: {kind: Pod, count: 1, where: has(object.metadata.deletionTimestamp)}
  - never: {kind: Pod, match: {metadata: {labels: {version: v2}}}}
  - tell: {role: kubelet, do: release, with: {pod: "app:v1"}}
  - given: {fixture: rolled-out, with: {replicas: 1}}
