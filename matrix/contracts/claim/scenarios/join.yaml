apiVersion: fleetproof/v1
kind: Scenario
id: claim/hub-invites
title: A registered cluster is asked to join, at its heartbeat period
clauses: [HUB-3, HUB-1, HUB-2]
labels: [join]
steps:
  - create: {fixture: cluster, object: {spec: {heartbeatPeriodSeconds: 30}}, as: cluster}
  - eventually: {kind: InternalMemberCluster, name: east-1, match: {spec: {state: Join, heartbeatPeriodSeconds: 30}}, count: 1}
  - patch: {of: cluster, merge: {spec: {heartbeatPeriodSeconds: 45}}}
  - eventually: {kind: InternalMemberCluster, name: east-1, match: {spec: {state: Join, heartbeatPeriodSeconds: 45}}, count: 1}
  - clause: HUB-1
    holds: {of: cluster, match: {metadata: {labels: {region: eastus}}, spec: {heartbeatPeriodSeconds: 45}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/hub-follows-agent
title: A cluster is Joined only once its agent says so
clauses: [HUB-4]
labels: [join]
fakes: {member-agent: {join: Manual}}
steps:
  - create: {fixture: cluster, as: cluster}
  - never: {of: cluster, match: &joined {status: {conditions: [{type: Joined, status: "True"}]}}}
  - tell: {role: member-agent, do: Join, with: {cluster: east-1}}
  - eventually: {of: cluster, match: *joined, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/hub-relays-reports
title: Properties and resources reach the MemberCluster
clauses: [HUB-4]
labels: [join]
fakes: {member-agent: {}}
steps:
  - given: {fixture: reporting-member, with: {testsHub: true}}
  - eventually:
      kind: MemberCluster
      match:
        status:
          properties: {kubernetes-fleet.io/node-count: {value: "10"}}
          resourceUsage: {capacity: {cpu: "8"}, allocatable: {cpu: 7500m}, available: {memory: 4Gi}}
      # The agent reports after the cluster is registered, so a much earlier time is not the one that it gave. Clocks may differ.
      where: timestamp(object.status.properties['kubernetes-fleet.io/node-count'].observationTime) >= timestamp(object.metadata.creationTimestamp) - duration('1h')
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/hub-asks-to-leave
title: Deleting a joined cluster asks its agent to leave
clauses: [HUB-5]
labels: [join]
fakes: {member-agent: {}}
steps:
  - given: {fixture: member, with: {testsHub: true}}
  - tell: {role: member-agent, do: GoSilent, with: {cluster: east-1}}
  - delete: {kind: MemberCluster, name: east-1}
  - eventually: {kind: InternalMemberCluster, match: {spec: {state: Leave}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/agent-joins
title: An agent that is asked to join reports that it has
clauses: [AGENT-3, AGENT-1, AGENT-2]
labels: [join]
fakes: {hub: {}}
steps:
  - create: {fixture: cluster, with: {name: member-1}}
  - eventually:
      kind: InternalMemberCluster
      match:
        spec: {state: Join}
        status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}, {type: Healthy, status: "True"}]}]}
      where: object.status.agentStatus.exists(agent, agent.type == 'MemberAgent' && has(agent.lastReceivedHeartbeat))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/agent-heartbeats
title: An agent sends a heartbeat each period
clauses: [AGENT-4]
labels: [join, timer]
fakes: {hub: {}}
steps:
  - create: {fixture: cluster, with: {name: member-1}, object: {spec: {heartbeatPeriodSeconds: 1}}}
  - clause: AGENT-3
    eventually: {kind: InternalMemberCluster, match: {status: {agentStatus: [{type: MemberAgent}]}}, count: 1, as: first}
  - eventually:
      kind: InternalMemberCluster
      where: >-
        object.status.agentStatus.exists(agent, saved.first.status.agentStatus.exists(earlier, agent.type == 'MemberAgent' &&
        earlier.type == 'MemberAgent' && agent.?lastReceivedHeartbeat.orValue('') > earlier.?lastReceivedHeartbeat.orValue('')))
      count: 1
      as: second
      after: 1s
  # An agent may write twice as it joins, across the turn of a second, so one later heartbeat shows no timer.
  - name: heartbeats-go-on
    eventually:
      kind: InternalMemberCluster
      where: >-
        object.status.agentStatus.exists(agent, saved.second.status.agentStatus.exists(earlier, agent.type == 'MemberAgent' &&
        earlier.type == 'MemberAgent' && timestamp(agent.?lastReceivedHeartbeat.orValue(earlier.lastReceivedHeartbeat)) >
        timestamp(earlier.lastReceivedHeartbeat) + duration('1s')))
      count: 1
      after: 2s
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/agent-leaves
title: An agent that is asked to leave reports that it has
clauses: [AGENT-5]
labels: [join]
steps:
  # The scenario plays the hub, which would otherwise remove the answer as soon as it came.
  - create: {object: {kind: Namespace, metadata: {name: &namespace fleet-member-member-1}}}
  - create: {object: {kind: InternalMemberCluster, metadata: {namespace: *namespace, name: member-1}, spec: {state: Join}}, as: channel}
  - clause: AGENT-3
    eventually: {of: channel, match: {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}]}]}}, count: 1}
  - patch: {of: channel, merge: {spec: {state: Leave}}}
  - eventually: {of: channel, match: {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "False"}]}]}}, count: 1}
