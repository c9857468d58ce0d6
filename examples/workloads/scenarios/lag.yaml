# yaml-language-server: $schema=../../../schemas/scenario.json
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/slow-delete
title: A rolling update keeps its Pods while a deletion is slow
clauses: [DEPLOY-4]
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed, with: {replicas: 3, surge: 0, unavailable: 1}}
  - fault: {name: slow, role: deployment-controller, do: Pause, kind: Pod, verb: delete}
  - given: {fixture: update}
  - await: slow
  # The old ReplicaSet still reports the Pod that it is deleting, and the new one's is ready.
  - eventually: {of: web, count: 1, match: {status: {availableReplicas: 4}}}
  - lift: slow
  - given: {fixture: rolled-out, with: {replicas: 3}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/rollover-unseen
title: Two updates keep within the surge while the cache of ReplicaSets lags
clauses: [DEPLOY-3]
fakes: {kubelet: {}}
steps:
  - given: {fixture: deployed}
  - fault: {name: lag, role: deployment-controller, do: HoldWatch, kind: ReplicaSet}
  - given: {fixture: update}
  - eventually: {kind: ReplicaSet, count: 2}
  - given: {fixture: update, with: {version: v3}}
  - settle: {}
  - lift: lag
  - given: {fixture: rolled-out, with: {version: v3}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/creation-unseen
title: A Job keeps within its parallelism when the answer to a creation is lost, and the cache of Pods lags
clauses: [JOB-10]
fakes: {kubelet: {}}
steps:
  - fault: {name: lag, role: job-controller, do: HoldWatch, kind: Pod}
  - fault: {name: lost, role: job-controller, do: LoseResponse, kind: Pod, verb: create}
  - create: {fixture: job, as: job}
  - await: lost
  - eventually: {of: job, count: 1, match: {status: {active: 1}}, after: 2s}
  - lift: lag
  - eventually: {kind: Pod, count: 1, after: 2s}
