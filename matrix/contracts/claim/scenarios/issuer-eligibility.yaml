apiVersion: fleetproof/v1
kind: Scenario
id: claim/join-window
title: A claim outlives the join window
clauses: [ISSUER-4]
labels: [eligibility]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
cellLabels: {kind=PlacementPolicy: [spike]}
fakes: {provisioner: {}, member-agent: {join: Manual}}
steps:
  - given: {fixture: claimed, with: {kind: $(kind)}}
  - clause: PROVISIONER-3
    eventually: {kind: MemberCluster, count: 1}
  - name: held-until-eligible
    holds: {of: claim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/withdrawn-on-join
title: A claim is withdrawn once the agent reports
clauses: [ISSUER-9]
labels: [eligibility, spike]
fakes: {member-agent: {join: Manual}}
steps:
  - given: {fixture: claimed}
  - create: {fixture: cluster}
  - tell: {role: member-agent, do: Join, with: {cluster: east-1}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/unjoined-cluster
title: A registered cluster that has not joined does not prevent a claim
clauses: [ISSUER-4]
labels: [eligibility]
steps:
  - create: {fixture: cluster}
  - settle: {}
  - create: {fixture: policy}
  - name: ineligible-does-not-count
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/drops-out
title: A cluster that stops being eligible brings on a claim, which its return ends
clauses: [ISSUER-4]
labels: [eligibility]
axes:
  how:
    left: {do: Leave, with: {cluster: east-1}}
    long-unhealthy: {do: TurnUnhealthy, with: {cluster: east-1, age: 24h}}
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - create: {fixture: policy}
  - clause: ISSUER-5
    never: {kind: ClusterClaim}
  - tell: {role: member-agent, do: $(how.do), with: $(how.with)}
  - name: ineligible-does-not-count
    eventually: {kind: ClusterClaim, count: 1}
  - tell: {role: member-agent, do: Join, with: {cluster: east-1}}
  - eventually: {kind: ClusterClaim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/long-silent
title: A cluster whose heartbeat is stale does not prevent a claim
clauses: [ISSUER-4]
labels: [eligibility]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - tell: {role: member-agent, do: GoSilent, with: {cluster: east-1, age: $(duration(settings.heartbeatTimeout) + duration('5s'))}}
  - settle: {}
  - create: {fixture: policy}
  - name: ineligible-does-not-count
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/brief-trouble
title: A cluster that has been silent or unhealthy only briefly still counts
clauses: [ISSUER-4]
labels: [eligibility]
axes:
  do: [GoSilent, TurnUnhealthy]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - tell: {role: member-agent, do: $(do), with: {cluster: east-1, age: 5s}}
  - settle: {}
  - create: {fixture: policy, as: policy}
  - never: {kind: ClusterClaim}
  - patch: {of: policy, merge: {spec: {clusterSelectors: [{count: 2}]}}}
  - clause: ISSUER-3
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/cluster-leaving
title: A cluster stops counting as soon as it is being deleted
clauses: [ISSUER-4]
labels: [eligibility]
fakes: {member-agent: {join: Manual}}
steps:
  - create: {fixture: cluster, object: {metadata: {finalizers: [example.com/drain]}}}
  - tell: {role: member-agent, do: Join, with: {cluster: east-1}}
  # A silent agent does not answer the request to leave, so only the deletion tells.
  - tell: {role: member-agent, do: GoSilent, with: {cluster: east-1}}
  - settle: {}
  - create: {fixture: policy}
  - clause: ISSUER-5
    never: {kind: ClusterClaim}
  - delete: {kind: MemberCluster, name: east-1}
  - name: ineligible-does-not-count
    eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/stale-heartbeat
title: A heartbeat that goes stale without a write brings on a claim
clauses: [ISSUER-25]
labels: [eligibility, timer]
needs: {timer: recheckPeriod}
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - settle: {}
  - create: {fixture: policy}
  - clause: ISSUER-5
    never: {kind: ClusterClaim}
  - given: {fixture: last-heard, with: {age: $(duration(settings.heartbeatTimeout) - duration(settings.heartbeatMargin))}}
  # An issuer that saw the heartbeat only once it was stale would need no timer. So it has to show that it took the
  # heartbeat as fresh, by withdrawing the claim, and then come to rest before the heartbeat expires. Being too slow
  # for that breaks no promise, but the cell then cannot tell.
  - patch: {of: silent, merge: {metadata: {labels: {region: eastus}}}}
  - name: withdrawn-within-heartbeat-margin
    otherwise: error
    eventually: {of: claim, count: 0}
  - settle: {}
  - name: at-rest-within-heartbeat-margin
    otherwise: error
    # The time is fixed as the step begins, and is rounded down to a second.
    eventually:
      of: silent
      where: >-
        saved.silent.status.agentStatus.exists(agent, agent.type == 'MemberAgent' &&
        timestamp('$(now)') + duration('1s') <= timestamp(agent.lastReceivedHeartbeat) + duration(settings.heartbeatTimeout))
      count: 1
  # A claim from before that rest is no sign of a timer.
  - name: fresh-heartbeat-counts
    clause: ISSUER-4
    never:
      kind: ClusterClaim
      where: >-
        saved.silent.status.agentStatus.exists(agent, agent.type == 'MemberAgent' &&
        timestamp(object.metadata.creationTimestamp) + duration('1s') < timestamp(agent.lastReceivedHeartbeat) + duration(settings.heartbeatTimeout))
  - name: silence-is-noticed
    eventually: {kind: ClusterClaim, count: 1, after: $(duration(settings.recheckPeriod) + duration(settings.heartbeatMargin))}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/revived-by-heartbeat
title: A heartbeat that revives a cluster ends the claim
clauses: [ISSUER-26]
labels: [eligibility]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member}
  - tell: {role: member-agent, do: GoSilent, with: {cluster: east-1, age: 24h}}
  - settle: {}
  - create: {fixture: policy}
  - name: ineligible-does-not-count
    clause: ISSUER-4
    eventually: {kind: ClusterClaim, count: 1}
  - settle: {}
  - tell: {role: member-agent, do: Join, with: {cluster: east-1}}
  - name: revival-is-noticed
    eventually: {kind: ClusterClaim, count: 0}
