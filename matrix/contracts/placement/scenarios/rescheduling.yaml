apiVersion: fleetproof/v1
kind: Scenario
id: placement/sticky
title: A picked cluster keeps the placement, and gets its next version
clauses: [PLACEMENT-15]
cellLabels: {"scope=cluster,pick=PickAll,change=taint": [core]}
axes:
  scope: [cluster, namespace]
  pick: [PickAll, PickN]
  change: [labels, property, taint, health, silence, better-cluster]
only: "(pick == 'PickAll') == (scope == 'cluster') && (change != 'better-cluster' || pick == 'PickN')"
let:
  terms: [{labels: {env: prod}, properties: [{name: kubernetes-fleet.io/node-count, operator: Ge, values: ["3"]}]}]
  large: {kubernetes-fleet.io/node-count: "5"}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a], labels: {a: {env: prod}}, properties: {a: $(large)}}}
  - clause: PLACEMENT-8
    given: {fixture: placed, with: {scope: $(scope), policy: "$(pick == 'PickAll' ? {'terms': terms} : {'terms': terms, 'count': 1, 'preferred': [{'weight': 100, 'labels': {'gpu': 'yes'}}]})", clusters: [a]}}
  - if: $(change == 'labels')
    patch: {kind: MemberCluster, name: $(cell)-a, merge: {metadata: {labels: {env: test}}}}
  - if: $(change == 'taint')
    patch: {kind: MemberCluster, name: $(cell)-a, merge: {spec: {taints: [{key: busy, effect: NoSchedule}]}}}
  - if: $(change == 'property')
    tell: {role: fleet, do: ReportProperties, with: {cluster: $(cell)-a, properties: {kubernetes-fleet.io/node-count: "1"}}}
  - if: $(change in ['health', 'silence'])
    tell: {role: fleet, do: "$(change == 'health' ? 'TurnUnhealthy' : 'GoSilent')", with: {cluster: $(cell)-a, age: 1h}}
  - if: $(pick == 'PickN')
    given: {fixture: fleet, with: {members: [b], labels: {b: {env: prod, gpu: "yes"}}, properties: {b: $(large)}}}
  - settle: {}
  - given: {fixture: edit}
  - given: {fixture: serves, with: {count: 1}}
  - given: {fixture: picks, with: {clusters: [a]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/fixed-stays
title: A named cluster in trouble stays listed when another named cluster joins
clauses: [PLACEMENT-15]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, clusters: [a], full: false}}}
  - tell: {role: fleet, do: TurnUnhealthy, with: {cluster: $(cell)-a, age: 1h}}
  - given: {fixture: fleet, with: {members: [b]}}
  - given: {fixture: holders, with: {clusters: [a, b]}}
  - {name: holder-is-listed, given: {fixture: picks, with: {clusters: [a, b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/quiet
title: Irrelevant changes leave the Works alone
clauses: [PLACEMENT-16]
cellLabels: {"scope=cluster,policy=all": [core]}
axes:
  scope: [cluster, namespace]
  policy: {all: {terms: [{labels: {env: prod}}]}, two: {count: 2, terms: [{labels: {env: prod}}]}, fixed: {names: [a, b]}}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {a: {env: prod}, b: {env: prod}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(policy), clusters: [a, b]}}}
  - {name: changes, patch: {kind: MemberCluster, name: $(cell)-a, merge: {metadata: {labels: {owner: team-a}}}}}
  - tell: {role: fleet, do: ReportProperties, with: {cluster: $(cell)-b, properties: {kubernetes-fleet.io/node-count: "7"}}}
  - patch: {of: placement, merge: {metadata: {annotations: {example.com/note: touched}}, spec: {revisionHistoryLimit: 5}}}
  - create: {object: {kind: Namespace, metadata: {name: $(cell)-other}}}
  - noWrites: {kind: Work, since: changes}
  - given: {fixture: picks, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/many-rejected
title: A fleet with more rejected clusters than a snapshot lists is as quiet
clauses: [PLACEMENT-16]
labels: [large]
needs: {alone: true}
let:
  members: $(lists.range(24).map(n, 'm' + string(10 + n)))
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: $(members), labels: {m32: {env: prod}, m33: {env: prod}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {policy: {terms: [{labels: {env: prod}}]}, clusters: [m32, m33]}}}
  - {name: changes, patch: {kind: MemberCluster, name: $(cell)-m33, merge: {metadata: {labels: {env: test}}}}}
  - patch: {kind: MemberCluster, name: $(cell)-m10, merge: {metadata: {labels: {env: test}}}}
  - noWrites: {kind: Work, since: changes}
  - noWrites: {of: placement, since: changes}
  - given: {fixture: picks, with: {clusters: [m32, m33]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/restart
title: A restart changes no pick and no Work
clauses: [PLACEMENT-16]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], zones: {a: east, b: west}}}
  - {clause: PLACEMENT-5, given: {fixture: placed, with: {scope: $(scope), wrap: envelope, policy: {count: 2, spread: {}}, clusters: [a, b]}}}
  - create: {fixture: override, with: {scope: $(scope), rules: [{tier: "${MEMBER-CLUSTER-NAME}"}]}}
  - given: {fixture: fleet, with: {members: [c], zones: {c: north}}}
  - converge: {}
  - {name: restarts, restart: placement-controller}
  - noWrites: {kind: Work, since: restarts}
  - given: {fixture: edit, with: {wrap: envelope}}
  - {clause: PLACEMENT-34, given: {fixture: serves, with: {count: 2}}}
  - given: {fixture: picks, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/resize
title: A change of N keeps the best picks, and makes no policy snapshot
clauses: [PLACEMENT-17]
cellLabels: {"scope=cluster,to=one,fleet=same": [core]}
axes:
  scope: [cluster, namespace]
  to: {zero: [], one: [a], three: [a, b, c]}
  fleet: [same, reranked]
only: "scope == 'cluster' || fleet == 'reranked'"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {sizes: {a: "30", b: "20", c: "10"}}}
  - {clause: PLACEMENT-11, given: {fixture: placed, with: {scope: $(scope), policy: {count: 2, preferred: [{weight: 100, order: Descending}]}, clusters: [a, b]}}}
  - if: $(fleet == 'reranked')
    tell: {role: fleet, do: ReportProperties, with: {cluster: $(cell)-a, properties: "$({cell + '.example.com/size': '1'})"}}
  - settle: {}
  - patch: {of: placement, merge: {spec: {policy: {numberOfClusters: $(size(to))}, strategy: {rollingUpdate: {unavailablePeriodSeconds: 1}}}}}
  - given: {fixture: picks, with: {clusters: $(to), after: $(settings.recheckPeriod)}}
  - eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')SchedulingPolicySnapshot", count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/new-policy
title: A new policy is decided afresh, and those picked again keep their Works
clauses: [PLACEMENT-18]
cellLabels: {"scope=cluster,edit=narrower": [core]}
axes:
  scope: [cluster, namespace]
  edit:
    narrower: {from: {}, before: [a, b, c], to: {terms: [{labels: {env: prod}}]}, after: [a, b]}
    elsewhere: {from: {terms: [{labels: {env: prod}}]}, before: [a, b], to: {terms: [{labels: {gpu: "yes"}}]}, after: [b, c]}
    other-preference: {from: {count: 2}, before: [b, c], to: {count: 2, preferred: [{weight: 1, labels: {env: prod}}]}, after: [a, b]}
    with-fewer: {from: {count: 3}, before: [a, b, c], to: {count: 1, terms: [{labels: {env: prod}}]}, after: [b]}
    spread: {from: {count: 2}, before: [b, c], to: {count: 2, spread: {}}, after: [b, c]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {a: {env: prod}, b: {env: prod, gpu: "yes"}, c: {gpu: "yes"}}, zones: {a: east, b: east, c: west}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(edit.from), clusters: $(edit.before)}}}
  # As in placement/respread, so that the outcome does not depend on a race.
  - if: $(settings.makesBindings && has(edit.to.spread))
    fault: {name: late, role: placement-controller, do: Pause, kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourceBinding", verb: update, nth: 3}
    optional: true
  - given: {fixture: repolicy, with: {policy: $(edit.to)}}
  - if: $(settings.makesBindings && has(edit.to.spread))
    settle: {}
  - if: $(settings.makesBindings && has(edit.to.spread))
    lift: late
  - given: {fixture: picks, with: {clusters: $(edit.after), after: $(settings.recheckPeriod)}}
  - eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')SchedulingPolicySnapshot", count: 2}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/respread
title: Clusters that a spread picks again, one at a time, keep their Works meanwhile
clauses: [PLACEMENT-18]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], zones: {a: east, b: west}}}
  - {clause: PLACEMENT-5, given: {fixture: placed, with: {policy: {count: 2}, clusters: [a, b]}}}
  # Two updates bring both bindings under the new policy. A third can only undo a change of mind, and is made to come late.
  - {if: $(settings.makesBindings), fault: {name: late, role: placement-controller, do: Pause, kind: ClusterResourceBinding, verb: update, nth: 3}, optional: true}
  - given: {fixture: repolicy, with: {policy: {count: 2, spread: {}}}}
  - {name: works-are-kept, holds: {kind: Work, count: 2, after: $(settings.recheckPeriod)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/leaving
title: A cluster that has left is dropped, and replaced under PickN
clauses: [PLACEMENT-19]
cellLabels: {"scope=cluster,policy=two,overridden=false": [core]}
axes:
  scope: [cluster, namespace]
  policy: {all: {}, two: {count: 2}, fixed: {names: [b, c]}}
  overridden: [false, true]
only: "!overridden || has(policy.count)"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), policy: $(policy), clusters: "$(policy == {} ? ['a', 'b', 'c'] : ['b', 'c'])"}}}
  - if: $(overridden)
    create: {fixture: override, with: {scope: $(scope)}}
  - converge: {}
  - delete: {kind: MemberCluster, name: $(cell)-c}
  - eventually: {kind: MemberCluster, name: $(cell)-c, count: 0, after: $(settings.recheckPeriod)}
  - given: {fixture: picks, with: {clusters: "$(has(policy.names) ? ['b'] : ['a', 'b'])", full: $(!has(policy.names))}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/rejoining
title: A cluster that leaves and comes back under its name is served again
clauses: [PLACEMENT-19, PLACEMENT-3]
axes:
  scope: [cluster, namespace]
  budget: {default: null, none-unavailable: {maxUnavailable: 0}}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, budget: $(budget), clusters: [a, b]}}}
  - delete: {kind: MemberCluster, name: $(cell)-b}
  - eventually: {kind: MemberCluster, name: $(cell)-b, count: 0, after: $(settings.recheckPeriod)}
  - given: {fixture: lists, with: {clusters: [a], full: false}}
  - eventually: {kind: Namespace, name: fleet-member-$(cell)-b, count: 0, after: $(settings.recheckPeriod)}
  - given: {fixture: fleet, with: {members: [b]}}
  - {name: served-again, clause: PLACEMENT-3, given: {fixture: picks, with: {clusters: [a, b]}}}
