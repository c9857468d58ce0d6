apiVersion: fleetproof/v1
kind: Scenario
id: claim/real-loop
title: A claim brings up a real cluster, whose agent joins it, and the claim is withdrawn
clauses: [ISSUER-9, HUB-4, AGENT-3, ISSUER-4]
labels: [real-clusters]
needs: {newClusters: true}
fakes: {provisioner: {factory: true}}
steps:
  # The join is held up, so that an issuer that withdraws too soon cannot race it.
  - fault: {name: invitation, role: hub, do: Pause, kind: InternalMemberCluster, verb: create}
  - given: {fixture: claimed}
  - clause: HUB-3
    await: invitation
  - {name: held-until-eligible, clause: ISSUER-4, holds: {of: claim, count: 1}}
  - given: {fixture: completed}
  - lift: invitation
  - clause: AGENT-3
    eventually:
      kind: InternalMemberCluster
      match: &joined {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}, {type: Healthy, status: "True"}]}]}}
      count: 1
      # An agent that started before its InternalMemberCluster was made may be waiting to look again.
      after: 5s
  - clause: HUB-4
    eventually: {kind: MemberCluster, match: *joined, count: 1, as: cluster}
  - eventually: {kind: ClusterClaim, count: 0}

  # Then the member goes down, while its agent can still reach the hub.
  - tell: {role: provisioner, do: Hold}
  - patch: {of: cluster, merge: {spec: {heartbeatPeriodSeconds: 1}}}
  - cluster: $(saved.cluster.metadata.name)
    fault: {name: outage, role: member-agent, do: Partition}
  - name: outage-is-reported
    clause: AGENT-3
    eventually:
      kind: InternalMemberCluster
      match: {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Healthy, status: "False"}]}]}}
      count: 1
      as: channel
      after: 2s
  # Backdating the outage stands in for waiting out heartbeatTimeout.
  - patch:
      of: channel
      status:
        agentStatus:
          - type: MemberAgent
            lastReceivedHeartbeat: $(now)
            conditions: >-
              $(saved.channel.status.agentStatus.filter(a, a.type == 'MemberAgent')[0].conditions.map(c,
              c.transformMap(key, value, key == 'lastTransitionTime' ? '2020-01-01T00:00:00Z' : value)))
  # No time has really passed, so no timer is due. Any change to the cluster has the issuer weigh it again.
  - settle: {}
  - patch: {of: cluster, merge: {metadata: {labels: {example.com/touched: "true"}}}}
  - name: outage-brings-a-claim
    clause: ISSUER-4
    eventually: {kind: ClusterClaim, count: 1}
  - lift: outage
  - name: recovery-withdraws-it
    eventually: {kind: ClusterClaim, where: "!has(object.metadata.deletionTimestamp)", count: 0, after: 2s}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/real-cluster-withdrawn
title: A claim that is withdrawn before the join takes its real cluster with it
clauses: [ISSUER-19]
labels: [real-clusters]
needs: {newClusters: true}
fakes: {provisioner: {factory: true}}
steps:
  # An issuer that withdraws too soon could otherwise beat each claim's completion, and have clusters built without end.
  - {fault: {name: withdrawal, role: issuer, do: Pause, kind: ClusterClaim, verb: delete}, optional: true}
  - given: {fixture: claimed}
  - given: {fixture: completed}
  - lift: withdrawal
  - delete: {of: policy}
  - name: no-orphan
    eventually: {kind: ClusterClaim, count: 0}
  - clause: PROVISIONER-9
    eventually: {kind: MemberCluster, where: "!has(object.metadata.deletionTimestamp)", count: 0}
