# yaml-language-server: $schema=../../../schemas/scenario.json
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/parallelism
title: A Job runs as many Pods as it may
clauses: [JOB-1, JOB-10]
axes: {parallelism: [1, 2, 3], completions: [1, 2, 4]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {parallelism: $(parallelism), completions: $(completions)}, as: job}
  # The controller gathers the changes of Pods for a second. Once ready is reported, it has looked at them.
  - eventually: {of: job, count: 1, match: {status: {ready: "$(math.least(parallelism, completions))"}}, after: 2s}
  - holds: {kind: Pod, count: "$(math.least(parallelism, completions))"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/completions
title: A Job ends with its last completion
clauses: [JOB-2, JOB-10]
axes: {parallelism: [1, 2], completions: [1, 2, 3]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {image: "task:succeeds", parallelism: $(parallelism), completions: $(completions)}, as: job}
  - eventually: {of: job, count: 1, match: {status: {succeeded: $(completions), conditions: [{type: Complete, status: "True"}]}}, after: 4s}
  - holds: {kind: Pod, count: $(completions)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/work-queue
title: A Job without completions ends with its first Pods
clauses: [JOB-2]
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {completions: null}, as: job}
  - {eventually: {kind: Pod, count: 1, as: pod}, clause: JOB-1}
  - patch: {of: job, merge: {spec: {parallelism: 2}}}
  # A Pod that succeeded before the other had been made would rightly be the only one.
  - {eventually: {kind: Pod, count: 2, after: 2s}, clause: JOB-1}
  - tell: {role: kubelet, do: succeed, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {of: job, count: 1, match: {status: {succeeded: 1, active: 1}}, after: 2s}
  - tell: {role: kubelet, do: succeed, with: {pod: "task:runs"}}
  - eventually: {of: job, count: 1, match: {status: {succeeded: 2, conditions: [{type: Complete, status: "True"}]}}, after: 2s}
  - holds: {kind: Pod, count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/retry
title: A Job outlives one failed Pod
clauses: [JOB-3]
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {backoffLimit: 1}, as: job}
  - {eventually: {kind: Pod, count: 1, as: pod}, clause: JOB-1}
  - tell: {role: kubelet, do: fail, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {kind: Pod, count: 1, where: object.metadata.uid != saved.pod.metadata.uid, as: second, after: 2s}
  - tell: {role: kubelet, do: succeed, with: {pod: $(saved.second.metadata.name)}}
  - eventually: {of: job, count: 1, match: {status: {failed: 1, succeeded: 1, conditions: [{type: Complete, status: "True"}]}}, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/backoff-limit
title: A Job whose Pods all fail gives up
clauses: [JOB-4]
axes: {limit: [0, 1, 2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {image: "task:fails", backoffLimit: $(limit)}, as: job}
  - eventually: {of: job, count: 1, match: {status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}}, after: 4s}
  - holds: {kind: Pod, count: $(limit + 1)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/failure-stops-pods
title: A Job that gives up deletes the Pods that still run
clauses: [JOB-4]
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {completions: 3, backoffLimit: 0}, as: job}
  - {eventually: {kind: Pod, count: 1, as: pod}, clause: JOB-1}
  - patch: {of: job, merge: {spec: {parallelism: 3}}}
  - {eventually: {kind: Pod, count: 3, after: 2s}, clause: JOB-9}
  - tell: {role: kubelet, do: fail, with: {pod: $(saved.pod.metadata.name)}}
  - eventually: {of: job, count: 1, match: {status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}}, after: 3s}
  - eventually: {kind: Pod, count: 0, where: object.metadata.uid != saved.pod.metadata.uid, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/created-suspended
title: A suspended Job waits until it is resumed
clauses: [JOB-5, JOB-7]
axes: {parallelism: [1, 2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {suspend: true, parallelism: $(parallelism), completions: 2}, as: job}
  - eventually: {of: job, count: 1, match: {status: {conditions: [{type: Suspended, status: "True"}]}}}
  - holds: {kind: Pod, count: 0}
  - patch: {of: job, merge: {spec: {suspend: false}}}
  - clause: JOB-7
    eventually: {of: job, count: 1, match: {status: {ready: $(parallelism), conditions: [{type: Suspended, status: "False"}]}}, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/suspend
title: A running Job is suspended and resumed
clauses: [JOB-6, JOB-7]
axes: {parallelism: [1, 2]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {parallelism: $(parallelism), completions: 2}, as: job}
  - {eventually: {of: job, count: 1, match: {status: {ready: $(parallelism)}}, after: 2s}, clause: JOB-1}
  - patch: {of: job, merge: {spec: {suspend: true}}}
  - eventually: {kind: Pod, count: 0, after: 2s}
  - eventually: {of: job, count: 1, match: {status: {active: null, conditions: [{type: Suspended, status: "True"}]}}, after: 2s}
  - patch: {of: job, merge: {spec: {suspend: false}}}
  - clause: JOB-7
    eventually: {of: job, count: 1, match: {status: {ready: $(parallelism), conditions: [{type: Suspended, status: "False"}]}}, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/indexed
title: An Indexed Job runs each index once
clauses: [JOB-8]
axes: {parallelism: [2, 3]}
fakes: {kubelet: {}}
steps:
  - create:
      fixture: job
      with: {image: "task:succeeds", parallelism: $(parallelism), completions: 3}
      object: {spec: {completionMode: Indexed}}
      as: job
  - eventually: {of: job, count: 1, match: {status: {completedIndexes: 0-2, conditions: [{type: Complete, status: "True"}]}}, after: 3s}
  - eventually: {kind: Pod, count: 1, match: {metadata: {annotations: {batch.kubernetes.io/job-completion-index: "0"}}}}
  - eventually: {kind: Pod, count: 1, match: {metadata: {annotations: {batch.kubernetes.io/job-completion-index: "1"}}}}
  - eventually: {kind: Pod, count: 1, match: {metadata: {annotations: {batch.kubernetes.io/job-completion-index: "2"}}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: workloads/change-parallelism
title: A running Job's parallelism is changed
clauses: [JOB-9]
axes: {to: [0, 1, 3]}
fakes: {kubelet: {}}
steps:
  - create: {fixture: job, with: {parallelism: 2, completions: 4}, as: job}
  - {eventually: {of: job, count: 1, match: {status: {ready: 2}}, after: 2s}, clause: JOB-1}
  - patch: {of: job, merge: {spec: {parallelism: $(to)}}}
  - eventually: {of: job, count: 1, match: {status: {ready: $(to)}}, after: 2s}
  - eventually: {kind: Pod, count: $(to), after: 2s}
