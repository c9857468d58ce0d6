apiVersion: fleetproof/v1
kind: Scenario
id: claim/scale
title: Each of many policies gets its claim and loses it, in a fleet of as many heartbeating clusters
clauses: [ISSUER-3, ISSUER-9]
labels: [scale]
measures: [issue, withdrawal]
axes:
  size: [100, 1000]
needs: {atLeast: {claimsPerFleet: $(size)}}
fakes: {member-agent: {}}
steps:
  - create: {fixture: cluster, with: {name: member-$(copy), region: unassigned}}
    copies: $(size)
  - name: all-joined
    clause: AGENT-3
    eventually:
      kind: MemberCluster
      match: {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}]}]}}
      count: $(size)
  - create: {fixture: policy, with: {name: app-$(copy), region: region-$(copy)}}
    copies: $(size)
  - name: all-issued
    eventually: {kind: ClusterClaim, count: $(size)}
  # A new cluster would move the marker of every claim, and that would be most of what is measured.
  - patch: {kind: MemberCluster, name: member-$(copy), merge: {metadata: {labels: {region: region-$(copy)}}}}
    copies: $(size)
  - name: all-withdrawn
    clause: ISSUER-9
    eventually: {kind: ClusterClaim, count: 0}
