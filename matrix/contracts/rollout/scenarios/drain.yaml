apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-cordons
title: A drain cordons a cluster once, and leaves its other taints and other clusters alone
clauses: [DRAIN-1]
cellLabels: {taints=another: [core]}
axes:
  taints: {none: [], another: [{key: busy, effect: NoSchedule}], cordoned: [&cordon {key: cordon-key, value: cordon-value, effect: NoSchedule}]}
let:
  cordon: *cordon
steps:
  - create: {fixture: member, with: {taints: $(taints)}, as: member}
  - create: {fixture: member, with: {name: b}, as: other}
  - given: {fixture: recorded, with: {cluster: b}}
  - {name: drain, run: {role: drainer, args: ["--cluster-name=$(cell)-a"], output: $(settings.drainSuccess)}}
  - name: is-cordoned
    eventually: {of: member, match: {spec: {taints: "$((taints + [cordon]).distinct())"}}, count: 1}
  - {name: other-is-left, noWrites: {of: other, since: drain}}
  - never: {kind: ClusterResourcePlacementEviction}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-confirmed
title: A drain reports success for an executed eviction, and not for a blocked one
clauses: [DRAIN-2]
labels: [core]
axes: {executed: ["True", "False"]}
steps:
  - create: {fixture: member}
  - given: {fixture: recorded}
  - given: {fixture: draining}
  - patch: {of: eviction, conditions: [{type: Valid, status: "True", observedGeneration: 1, reason: Valid}, {type: Executed, status: $(executed), observedGeneration: 1, reason: Decided}]}
  - {if: $(executed == 'True'), given: {fixture: unrecorded}}
  - lift: reading
  - {if: $(executed == 'True'), name: reports-success, finish: {of: drain, output: $(settings.drainSuccess), outputLacks: $(settings.drainFailure)}}
  - {if: $(executed == 'False'), name: reports-no-success, finish: {of: drain, exitCode: any, outputLacks: $(settings.drainSuccess)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-unconfirmed
title: A drain reports no success for any other answer
clauses: [DRAIN-3]
cellLabels: {"valid=True,executed=Unknown": [core]}
axes: {valid: ["True", "False", Unknown, missing], executed: ["True", "False", Unknown, missing]}
only: valid != 'True' || !(executed in ['True', 'False'])
let:
  conditions: "$([['Valid', valid], ['Executed', executed]].filter(c, c[1] != 'missing').map(c, {'type': c[0], 'status': c[1], 'observedGeneration': 1, 'reason': 'Decided'}))"
steps:
  - create: {fixture: member}
  - given: {fixture: recorded}
  # A drain may wait for a better answer until its timeout.
  - given: {fixture: draining, with: {timeout: 3s}}
  - {if: $(size(conditions) > 0), patch: {of: eviction, conditions: $(conditions)}}
  - lift: reading
  - {name: reports-no-success, finish: {of: drain, exitCode: any, outputLacks: $(settings.drainSuccess)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-nothing-left
title: An eviction that finds nothing left to evict counts as drained
clauses: [DRAIN-4]
cellLabels: {gone=placement: [core]}
axes:
  gone:
    placement: Failed to find ClusterResourcePlacement targeted by eviction
    deleting: Found deleting ClusterResourcePlacement targeted by eviction
    binding: Failed to find scheduler decision for placement in cluster targeted by eviction
steps:
  - create: {fixture: member}
  - given: {fixture: recorded}
  - given: {fixture: draining}
  - patch: {of: eviction, conditions: [{type: Valid, status: "False", observedGeneration: 1, reason: ClusterResourcePlacementEvictionInvalid, message: $(gone)}]}
  - given: {fixture: unrecorded}
  - lift: reading
  - {name: counts-as-drained, finish: {of: drain, output: $(settings.drainSuccess), outputLacks: $(settings.drainFailure)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-exit-code
title: A drain whose evictions are all blocked exits with an error
clauses: [DRAIN-5]
labels: [core]
fakes: {evictor: {}}
steps:
  - create: {fixture: member}
  - given: {fixture: recorded}
  # A drain may try twice, and must not run out of patience the second time either.
  - {fault: {name: again, role: drainer, do: Pause, kind: ClusterResourcePlacementEviction, verb: read, nth: 2}, optional: true}
  - given: {fixture: draining}
  - {otherwise: error, eventually: {of: eviction, match: {status: {conditions: [{type: Executed, status: "False"}]}}, count: 1}}
  - lift: reading
  - settle: {}
  - lift: again
  - {name: exits-with-an-error, finish: {of: drain, exitCode: nonzero}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-slow-answer
title: A drain waits for an answer that takes two seconds
clauses: [DRAIN-6]
labels: [core]
steps:
  - create: {fixture: member}
  - given: {fixture: recorded}
  - given: {fixture: draining}
  - lift: reading
  - {otherwise: error, holds: {of: eviction, count: 1, after: 2s}}
  - given: {fixture: unrecorded}
  - patch: {of: eviction, conditions: [{type: Valid, status: "True", observedGeneration: 1, reason: Valid}, {type: Executed, status: "True", observedGeneration: 1, reason: Decided}]}
  - {name: waits-for-the-answer, finish: {of: drain, output: $(settings.drainSuccess), outputLacks: $(settings.drainFailure)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-namespaced
title: A drain reports no success while a ResourcePlacement is on the cluster
clauses: [DRAIN-7]
labels: [core]
steps:
  - create: {fixture: member}
  - create: {object: {kind: Namespace, metadata: {name: $(cell)}}}
  - given: {fixture: recorded, with: {scope: namespace}}
  - {name: reports-no-success, run: {role: drainer, args: ["--cluster-name=$(cell)-a", --timeout=3s], exitCode: any, outputLacks: $(settings.drainSuccess)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-with-a-hub
title: A drain and a real hub take a placement off a cluster
clauses: [DRAIN-1, EVICTION-2]
fakes: {hub: {}, fleet: {}, stage-approver: {stages: [auto]}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - given: {fixture: app}
  - create: {fixture: placement, as: placement}
  - {otherwise: error, given: {fixture: reports, with: {count: 2}}}
  # A hub that had yet to see the cordon could pick the cluster again.
  - patch: {kind: MemberCluster, name: $(cell)-a, merge: {spec: {taints: [{key: cordon-key, value: cordon-value, effect: NoSchedule}]}}}
  - settle: {}
  - given: {fixture: draining}
  - {clause: EVICTION-2, eventually: {of: eviction, match: {status: {conditions: [{type: Executed, status: "True"}]}}, count: 1}}
  - {clause: EVICTION-2, given: {fixture: holders, with: {clusters: [b]}}}
  - lift: reading
  - {name: reports-success, finish: {of: drain, output: $(settings.drainSuccess), outputLacks: $(settings.drainFailure)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: rollout/drain-two
title: A drain evicts both placements on a cluster, and reports no success if either is blocked
clauses: [DRAIN-2, DRAIN-1]
axes: {executed: [first, second, neither]}
fakes: {evictor: {executes: -$(executed)}}
steps:
  - create: {fixture: member}
  - given: {fixture: recorded, with: {suffix: -first}}
  - given: {fixture: recorded, with: {suffix: -second}}
  - {fault: {name: again, role: drainer, do: Pause, kind: ClusterResourcePlacementEviction, verb: read, nth: 2}, optional: true}
  - given: {fixture: draining}
  - {otherwise: error, eventually: {of: eviction, match: {status: {conditions: [{type: Executed}]}}, count: 1}}
  - lift: reading
  - name: first-is-evicted
    clause: DRAIN-1
    eventually: {kind: ClusterResourcePlacementEviction, match: {spec: {placementName: $(cell)-first}, status: {conditions: [{type: Executed}]}}, count: 1, orMore: true}
  - name: second-is-evicted
    clause: DRAIN-1
    eventually: {kind: ClusterResourcePlacementEviction, match: {spec: {placementName: $(cell)-second}, status: {conditions: [{type: Executed}]}}, count: 1, orMore: true}
  - lift: again
  - {name: reports-no-success, finish: {of: drain, exitCode: any, outputLacks: $(settings.drainSuccess)}}
