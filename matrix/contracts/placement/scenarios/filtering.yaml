apiVersion: fleetproof/v1
kind: Scenario
id: placement/pick-all
title: PickAll serves each cluster, and one that joins later
clauses: [PLACEMENT-3, PLACEMENT-1, PLACEMENT-2]
labels: [core]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - given: {fixture: placed, with: {scope: $(scope), clusters: [a, b]}}
  - given: {fixture: fleet, with: {members: [c]}}
  - given: {fixture: picks, with: {clusters: [a, b, c]}}
  - given: {fixture: serves, with: {value: v1}}
  - if: $(settings.makesBindings)
    eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourceBinding", count: 3}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/no-policy
title: A placement without a policy serves every cluster
clauses: [PLACEMENT-3]
axes: {scope: [cluster, namespace]}
needs: {alone: true}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope)}, object: {spec: {policy: null}}, as: placement}
  - given: {fixture: picks, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/names
title: A placement works under any name that the API admits
clauses: [PLACEMENT-3]
axes:
  scope: [cluster, namespace]
  name: {dotted: .example.com, longest: "$('-x'.repeat(26))x", numbered: "-0"}
fakes: {hub: {}, fleet: {}}
steps:
  # The longest name of a cluster whose namespace is valid has 50 characters.
  - given: {fixture: fleet, with: {members: ["$('m'.repeat(39))"]}}
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope), suffix: $(name)}, as: placement}
  - {name: name-is-served, given: {fixture: picks, with: {clusters: ["$('m'.repeat(39))"]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/ineligible
title: A cluster in trouble is not picked until it recovers
clauses: [PLACEMENT-4]
cellLabels: {"scope=cluster,policy=all,trouble=GoSilent": [core]}
axes:
  scope: [cluster, namespace]
  policy: {all: {}, two: {count: 2}, fixed: {names: [a, b]}}
  trouble: [GoSilent, TurnUnhealthy, Leave]
only: "scope == 'cluster' || trouble == 'TurnUnhealthy'"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - tell: {role: fleet, do: $(trouble), with: {cluster: $(cell)-b, age: 6m}}
  - settle: {}
  - given: {fixture: placed, with: {scope: $(scope), policy: $(policy), clusters: [a], full: "$(policy == {})"}}
  - tell: {role: fleet, do: Join, with: {cluster: $(cell)-b}}
  - {name: recovered-is-picked, given: {fixture: picks, with: {clusters: [a, b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/brief-trouble
title: A cluster whose trouble is recent is still picked
clauses: [PLACEMENT-4]
axes:
  policy: {all: {}, one: {count: 1}, fixed: {names: [a]}}
  trouble: [GoSilent, TurnUnhealthy]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - tell: {role: fleet, do: $(trouble), with: {cluster: $(cell)-a, age: 1m}}
  - settle: {}
  - given: {fixture: placed, with: {policy: $(policy), clusters: [a]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/fixed
title: PickFixed follows its list
clauses: [PLACEMENT-7]
cellLabels: {"scope=cluster,edit=swap": [core]}
axes:
  scope: [cluster, namespace]
  edit: {add: [a, b, c], remove: [b], swap: [b, c], reorder: [b, a], empty: []}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {taints: {b: [{key: reserved, effect: NoSchedule}]}}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, clusters: [a, b]}}
  - given: {fixture: repolicy, with: {policy: {names: $(edit)}}}
  - {name: list-is-followed, given: {fixture: holders, with: {clusters: $(edit), after: $(settings.recheckPeriod)}}}
  - given: {fixture: picks, with: {clusters: $(edit)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/fixed-missing
title: A named cluster that does not exist blocks no other, and is served once it joins
clauses: [PLACEMENT-7]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [b]}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, clusters: [b], full: false}}
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: picks, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/required
title: Only clusters that meet a required term in full are picked
clauses: [PLACEMENT-8]
cellLabels: {"scope=cluster,pick=PickAll,case=label": [core]}
axes:
  scope: [cluster, namespace]
  pick: [PickAll, PickN]
  case:
    label: {terms: [{labels: {env: prod}}], want: [a, b]}
    two-labels: {terms: [{labels: {env: prod, topology.kubernetes.io/region: east}}], want: [a]}
    empty-value: {terms: [{labels: {canary: ""}}], want: [c]}
    not-in: {terms: [{expressions: [{key: topology.kubernetes.io/region, operator: NotIn, values: [east]}]}], want: [b, c]}
    absent: {terms: [{expressions: [{key: env, operator: DoesNotExist}]}], want: [c]}
    either-term: {terms: [{labels: {topology.kubernetes.io/region: west}}, {expressions: [{key: canary, operator: Exists}]}], want: [b, c]}
    label-and-property: {terms: [{labels: {env: prod}, properties: [&large {name: kubernetes-fleet.io/node-count, operator: Ge, values: ["5"]}]}], want: [b]}
    half-of-each: {terms: [{labels: {topology.kubernetes.io/region: east}, properties: [*large]}, {labels: {env: test}}], want: []}
only: "scope == 'cluster' || (pick == 'PickAll' && size(case.terms) == 2)"
fakes: {hub: {}, fleet: {}}
steps:
  - given:
      fixture: fleet
      with:
        labels: {a: {env: prod, topology.kubernetes.io/region: east}, b: {env: prod, topology.kubernetes.io/region: west}, c: {canary: ""}}
        properties: {a: {kubernetes-fleet.io/node-count: "3"}, b: {kubernetes-fleet.io/node-count: "5"}}
  - given:
      fixture: placed
      with:
        scope: $(scope)
        policy: "$(pick == 'PickAll' ? {'terms': case.terms} : {'terms': case.terms, 'count': 3})"
        clusters: $(case.want)
        full: $(pick == 'PickAll')
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/property
title: A property selector compares what clusters report
clauses: [PLACEMENT-9]
axes:
  property:
    node-count: kubernetes-fleet.io/node-count
    total-cpu: resources.kubernetes-fleet.io/total-cpu
    allocatable-memory: resources.kubernetes-fleet.io/allocatable-memory
    available-cpu: resources.kubernetes-fleet.io/available-cpu
  operator: [Gt, Ge, Eq, Ne, Lt, Le]
only: operator == 'Ge' || property.endsWith('count') || property.endsWith('total-cpu')
let:
  # As text, 9 would sort after 10.
  want: "$({'Gt': [], 'Ge': ['b'], 'Eq': ['b'], 'Ne': ['a'], 'Lt': ['a'], 'Le': ['a', 'b']}[operator])"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {properties: "$({'a': {property: '9'}, 'b': {property: '10'}})"}}
  - given: {fixture: placed, with: {policy: {terms: [{properties: [{name: $(property), operator: $(operator), values: ["10"]}]}]}, clusters: $(want)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/quantities
title: Quantities compare by value, whatever their units
clauses: [PLACEMENT-9]
cellLabels: {"scope=cluster,case=binary-units": [core]}
axes:
  scope: [cluster, namespace]
  case:
    millis: {name: resources.kubernetes-fleet.io/available-cpu, a: 1500m, b: "2", operator: Eq, value: "1.5"}
    binary-units: {name: resources.kubernetes-fleet.io/total-memory, a: 1Gi, b: 1G, operator: Gt, value: 1050M}
    dashed-resource: {name: resources.kubernetes-fleet.io/total-ephemeral-storage, a: 2Ti, b: 900Gi, operator: Ge, value: 1Ti}
    cost: {name: kubernetes.azure.com/per-cpu-core-cost, a: "0.045", b: "0.05", operator: Lt, value: "0.046"}
    zero: {name: kubernetes-fleet.io/node-count, a: "0", b: "1", operator: Le, value: "0"}
    one-is-no-quantity: {name: example.com/gpus, a: "8", b: unknown, operator: Ge, value: "1"}
only: "scope == 'cluster' || case.operator == 'Eq'"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], properties: "$({'a': {case.name: case.a}, 'b': {case.name: case.b}})"}}
  - name: only-the-match-is-picked
    given: {fixture: placed, with: {scope: $(scope), policy: {terms: [{properties: [{name: $(case.name), operator: $(case.operator), values: [$(case.value)]}]}]}, clusters: [a]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/taints
title: A cluster is picked only if each of its taints is tolerated
clauses: [PLACEMENT-14]
cellLabels: {"scope=cluster,pick=PickAll,case=one-of-two": [core]}
axes:
  scope: [cluster, namespace]
  pick: [PickAll, PickN]
  case:
    none: {tolerations: null, want: []}
    equal: {tolerations: [{key: gpu, operator: Equal, value: a100, effect: NoSchedule}], want: [a]}
    other-value: {tolerations: [{key: gpu, value: h100}], want: []}
    no-value: {tolerations: [{key: gpu}, {key: example.com/spot}], want: []}
    exists: {tolerations: [{key: gpu, operator: Exists}], want: [a]}
    one-of-two: {tolerations: [{key: example.com/spot, operator: Exists}], want: []}
    both: {tolerations: [{key: gpu, value: a100}, {key: example.com/spot}], want: [a, b]}
    every-key: {tolerations: [{operator: Exists}], want: [a, b]}
only: "(pick == 'PickAll') == (scope == 'cluster')"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], taints: {a: [&gpu {key: gpu, value: a100, effect: NoSchedule}], b: [*gpu, {key: example.com/spot, effect: NoSchedule}]}}}
  - given:
      fixture: placed
      with:
        scope: $(scope)
        policy: "$(pick == 'PickAll' ? {'tolerations': case.tolerations} : {'tolerations': case.tolerations, 'count': 2})"
        clusters: $(case.want)
        full: $(pick == 'PickAll' || size(case.want) == 2)
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/taint-lifted
title: Removing or tolerating a taint admits the cluster
clauses: [PLACEMENT-14]
axes: {scope: [cluster, namespace], policy: {all: {}, two: {count: 2}}, by: [removing, tolerating]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], taints: {b: [{key: busy, effect: NoSchedule}]}}}
  - given: {fixture: placed, with: {scope: $(scope), policy: $(policy), clusters: [a], full: "$(policy == {})"}}
  - if: $(by == 'removing')
    patch: {kind: MemberCluster, name: $(cell)-b, merge: {spec: {taints: null}}}
  - if: $(by == 'tolerating')
    patch: {of: placement, merge: {spec: {policy: {tolerations: [{key: busy, operator: Exists}]}}}}
  - given: {fixture: picks, with: {clusters: [a, b]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/has-namespace
title: A ResourcePlacement waits for its namespace on a cluster that lists them
clauses: [PLACEMENT-20]
cellLabels: {"scope=namespace,policy=all": [core]}
axes:
  scope: [cluster, namespace]
  policy: {all: {}, three: {count: 3}, fixed: {names: [a, b, c]}}
let:
  waits: $(scope == 'namespace' && !has(policy.names))
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - tell: {role: fleet, do: ReportNamespaces, with: {cluster: $(cell)-a, namespaces: [default, $(cell)]}}
  - tell: {role: fleet, do: ReportNamespaces, with: {cluster: $(cell)-b, namespaces: [default]}}
  - settle: {}
  - given: {fixture: placed, with: {scope: $(scope), policy: $(policy), clusters: "$(waits ? ['a', 'c'] : ['a', 'b', 'c'])", full: "$(!waits || policy == {})"}}
  - tell: {role: fleet, do: ReportNamespaces, with: {cluster: $(cell)-b, namespaces: [default, $(cell)]}}
  - given: {fixture: picks, with: {clusters: [a, b, c]}}
