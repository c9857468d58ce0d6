apiVersion: fleetproof/v1
kind: Scenario
id: claim/cluster-bounds
title: A member cluster's spec stays within its bounds
clauses: [SCHEMA-15]
axes:
  bound:
    identity: {good: {identity: {namespace: null}}, bad: {identity: null}, at: identity, violation: Required value}
    shortest-period: {good: {heartbeatPeriodSeconds: 1}, bad: {heartbeatPeriodSeconds: 0}, at: heartbeatPeriodSeconds, violation: Invalid value}
    longest-period: {good: {heartbeatPeriodSeconds: 600}, bad: {heartbeatPeriodSeconds: 601}, at: heartbeatPeriodSeconds, violation: Invalid value}
    taint-effect: {good: {taints: [{key: busy, effect: NoSchedule}]}, bad: {taints: [{key: busy, effect: NoExecute}]}, at: 'taints\[0\]\.effect', violation: Unsupported value}
    most-taints:
      at: taints
      violation: Too many
      good: {taints: "$(lists.range(100).map(i, {'key': 'k' + string(i), 'effect': 'NoSchedule'}))"}
      bad: {taints: "$(lists.range(101).map(i, {'key': 'k' + string(i), 'effect': 'NoSchedule'}))"}
let:
  field: $(bound.at.substring(bound.at.lastIndexOf('.') + 1))
steps:
  - create: {fixture: cluster, object: {spec: $(bound.bad)}}
    expect: Rejected
    saying: 'spec\.$(bound.at): ($(bound.violation)|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  - create: {fixture: cluster, object: {spec: $(bound.good)}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/heartbeat-default
title: The heartbeat period defaults to 60 seconds on both kinds
clauses: [SCHEMA-15]
steps:
  - create: {fixture: cluster}
  - holds: {kind: MemberCluster, match: {spec: {heartbeatPeriodSeconds: 60}}, count: 1}
  - create: {object: {kind: InternalMemberCluster, metadata: {namespace: team-a, name: east-1}, spec: {state: Join}}}
  - holds: {kind: InternalMemberCluster, match: {spec: {heartbeatPeriodSeconds: 60}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/cluster-name
title: A member cluster whose name could never join is refused
clauses: [SCHEMA-16]
axes:
  name:
    51-characters: $('a'.repeat(51))
    55-characters: $('a'.repeat(55))
    64-characters: $('a'.repeat(64))
    dotted: east.example
steps:
  - create: {fixture: cluster, with: {name: $('b'.repeat(50))}}
    expect: Accepted
  - name: name-can-join
    create: {fixture: cluster, with: {name: $(name)}}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|metadata(\.name)?): (Too long|Invalid value|Forbidden)'
