apiVersion: fleetproof/v1
kind: Scenario
id: placement/override
title: An override changes its object on just the clusters that it matches
clauses: [PLACEMENT-37]
cellLabels: {"target=object,wrap=plain,case=some": [core]}
axes:
  target:
    object: {via: object, scope: cluster}
    namespace: {via: namespace, scope: cluster}
    namespaced-placement: {via: object, scope: namespace}
  wrap: [plain, envelope]
  case:
    all: {rules: [{tier: gold}], want: {a: gold, b: gold}}
    some: {rules: [{to: {env: prod}, tier: gold}], want: {a: gold, b: ""}}
    no-selector: {rules: [{selector: null, tier: gold}], want: {a: "", b: ""}}
    second-term:
      rules: [{selector: {clusterSelectorTerms: [{labelSelector: {matchLabels: {env: dev}}}, {labelSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}]}, tier: gold}]
      want: {a: "", b: gold}
    omitted: {rules: [{to: {env: prod}, omit: true}], want: {a: omitted, b: ""}}
only: "wrap == 'plain' ? target.scope == 'cluster' || case.want.a != case.want.b : case.want.a != '' && case.want.b == ''"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], labels: {a: {env: prod, example.com/region: east}, b: {env: test}}}}
  - given: {fixture: app, with: {wrap: $(wrap)}}
  - create: {fixture: override, with: {via: $(target.via), scope: $(target.scope), rules: $(case.rules)}}
  - settle: {}
  - create: {fixture: placement, with: {scope: $(target.scope)}, as: placement}
  - given: {fixture: reports, with: {count: 2}}
  - given: {fixture: tiers, with: {want: $(case.want)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/operations
title: A patch adds, replaces and removes, under any valid path
clauses: [PLACEMENT-37]
axes:
  case:
    replace: {patch: [{op: replace, path: /data/value, value: v9}], manifest: "m.?data.orValue({}) == {'value': 'v9'}"}
    remove: {patch: [{op: remove, path: /data}], manifest: "m.kind == 'ConfigMap' && !has(m.data)"}
    escaped-path: {patch: [{op: add, path: /metadata/annotations/example.com~1owner, value: a}], manifest: "'example.com/owner' in m.metadata.?annotations.orValue({})"}
    not-a-string: {patch: [{op: add, path: /immutable, value: true}], manifest: "m.?immutable.orValue(false)"}
    markup: {patch: [{op: add, path: /data/page, value: "<a href=\"x\">&ü</a>"}], manifest: "m.?data.?page.orValue('') == '<a href=\"x\">&ü</a>'"}
    in-order: {patch: [{op: add, path: /data/value, value: v8}, {op: replace, path: /data/value, value: v9}], manifest: "m.?data.orValue({}) == {'value': 'v9'}"}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {clusters: [a]}}}
  - create: {fixture: override, with: {rules: [{patch: $(case.patch)}]}}
  - given: {fixture: carried, with: {manifest: $(case.manifest)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/override-cluster-scoped
title: A ClusterResourceOverride changes a cluster-scoped object, as it is or in an envelope
clauses: [PLACEMENT-37]
axes: {wrap: [plain, envelope]}
let:
  role: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $(cell)}}
  selector: {group: rbac.authorization.k8s.io, version: v1, kind: ClusterRole, name: $(cell)}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {if: $(wrap == 'plain'), create: {object: $(role)}}
  - {if: $(wrap == 'envelope'), create: {object: {kind: ClusterResourceEnvelope, metadata: {name: $(cell)}, data: {role.yaml: $(role)}}}}
  - create: {fixture: override, with: {via: named}, object: {spec: {clusterResourceSelectors: [$(selector)]}}}
  - settle: {}
  - create:
      fixture: placement
      with: {selectors: "$([wrap == 'plain' ? selector : {'group': 'placement.kubernetes-fleet.io', 'version': 'v1beta1', 'kind': 'ClusterResourceEnvelope', 'name': cell}])"}
  - given: {fixture: carried, with: {manifest: "m.metadata.?labels.?tier.orValue('') == 'gold'"}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/override-names
title: An override works under any name that the API admits
clauses: [PLACEMENT-37]
axes:
  via: [object, namespace]
  name: {dotted: .example.com, long: "$('-x'.repeat(27))"}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {clusters: [a]}}}
  - create: {fixture: override, with: {via: $(via), suffix: $(name)}}
  - {name: override-applies, given: {fixture: tiers, with: {want: {a: gold}}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/unbound-override
title: An override that names no placement applies at the next rollout
clauses: [PLACEMENT-37]
axes: {scope: [cluster, namespace], via: [object, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), clusters: [a]}}}
  - create: {fixture: override, with: {via: $(via), bound: false}}
  - settle: {}
  - given: {fixture: edit}
  - given: {fixture: tiers, with: {want: {a: gold}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/rule-order
title: Later rules win, and variables expand for each cluster
clauses: [PLACEMENT-38]
cellLabels: {"target=object,case=later-wins": [core]}
axes:
  target:
    object: {via: object, scope: cluster}
    namespace: {via: namespace, scope: cluster}
    namespaced-placement: {via: object, scope: namespace}
  case:
    later-wins: {rules: [{tier: silver}, {to: {env: prod}, tier: gold}], want: {a: gold, b: silver}}
    general-last: {rules: [{to: {env: prod}, tier: gold}, {tier: silver}], want: {a: silver, b: silver}}
    omitted-last: {rules: [{tier: gold}, {to: {env: test}, omit: true}], want: {a: gold, b: omitted}}
    name: {rules: [{tier: "on-${MEMBER-CLUSTER-NAME}"}], want: {a: on-CELL-a, b: on-CELL-b}}
    labels:
      rules: [{tier: "${MEMBER-CLUSTER-LABEL-KEY-env}"}, {to: {env: prod}, tier: "${MEMBER-CLUSTER-LABEL-KEY-env}.${MEMBER-CLUSTER-LABEL-KEY-example.com/region}"}]
      want: {a: prod.east, b: test}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], labels: {a: {env: prod, example.com/region: east}, b: {env: test}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(target.scope), clusters: [a, b]}}}
  - create: {fixture: override, with: {via: $(target.via), scope: $(target.scope), rules: $(case.rules)}}
  - given: {fixture: tiers, with: {want: "$(case.want.transformMap(k, v, v.replace('CELL', cell)))"}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/narrower-wins
title: A ResourceOverride beats a ClusterResourceOverride
clauses: [PLACEMENT-38]
axes: {first: [object, namespace], wrap: [plain, envelope]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], labels: {a: {env: prod}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {wrap: $(wrap), clusters: [a, b]}}}
  - {if: $(first == 'object'), create: &narrow {fixture: override, with: {suffix: -a, rules: [{to: {env: prod}, tier: gold}]}}}
  - create: {fixture: override, with: {via: namespace, suffix: -z, rules: [{tier: silver}]}}
  - {if: $(first == 'namespace'), create: *narrow}
  - given: {fixture: tiers, with: {want: {a: gold, b: silver}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/bad-patch
title: A patch that cannot be applied is reported, and leaves that cluster's Works alone
clauses: [PLACEMENT-39]
cellLabels: {"scope=cluster,fault=missing-path,wrap=plain": [core]}
axes:
  scope: [cluster, namespace]
  fault:
    missing-path: [{to: {env: test}, patch: [{op: replace, path: /spec/replicas, value: 3}]}, {tier: gold}]
    missing-label: [{tier: "${MEMBER-CLUSTER-LABEL-KEY-tier}"}]
  wrap: [plain, envelope]
only: "wrap == 'plain' || scope == 'cluster'"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], labels: {a: {env: prod, tier: gold}, b: {env: test}}}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), wrap: $(wrap), budget: {maxUnavailable: 100%}, clusters: [a, b]}}}
  - {name: breaks, create: {fixture: override, with: {scope: $(scope), rules: $(fault)}, as: override}}
  - given: {fixture: reports, with: {condition: Overridden, status: "False", count: 1}}
  - {clause: PLACEMENT-37, given: {fixture: tiers, with: {want: {a: gold}}}}
  - given: {fixture: edit, with: {wrap: $(wrap)}}
  - noWrites: {kind: Work, namespace: fleet-member-$(cell)-b, since: breaks}
  - given: {fixture: reoverride, with: {rules: [{tier: silver}]}}
  - {clause: PLACEMENT-40, given: {fixture: tiers, with: {want: {a: silver, b: silver}}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/override-follows
title: A placement follows its override through an edit and a deletion
clauses: [PLACEMENT-40, PLACEMENT-21]
labels: [rolling-update]
cellLabels: {"target=object": [core]}
axes:
  target:
    object: {via: object, scope: cluster}
    namespace: {via: namespace, scope: cluster}
    namespaced-placement: {via: object, scope: namespace}
sweepFrom: change
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b], labels: {a: {env: prod}}}}
  # The period is short, for the reason given at the fixture short-period.
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(target.scope), budget: {unavailablePeriodSeconds: 1}, clusters: [a, b]}}}
  - {name: change, create: {fixture: override, with: {via: $(target.via), scope: $(target.scope)}, as: override}}
  - given: {fixture: tiers, with: {want: {a: gold, b: gold}, after: $(settings.recheckPeriod)}}
  - converge: {}
  - given: {fixture: reoverride, with: {rules: [{to: {env: prod}, tier: silver}]}}
  - given: {fixture: tiers, with: {want: {a: silver, b: ""}, after: $(settings.recheckPeriod)}}
  - converge: {}
  - delete: {of: override}
  - {name: deletion-is-followed, given: {fixture: tiers, with: {want: {a: "", b: ""}, after: $(settings.recheckPeriod)}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/other-placement
title: An override leaves alone another placement of the same object
clauses: [PLACEMENT-40]
axes: {scope: [cluster, namespace], other: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a]}, clusters: [a]}}}
  # In another scope it can have the same name.
  - create: {fixture: placement, with: {scope: $(other), suffix: "$(scope == other ? '-other' : '')", policy: {names: [b]}}}
  - converge: {}
  - {name: overrides, create: {fixture: override, with: {scope: $(scope)}}}
  - given: {fixture: tiers, with: {want: {a: gold}}}
  - noWrites: {kind: Work, namespace: fleet-member-$(cell)-b, since: overrides}
  - given: {fixture: edit}
  - given: {fixture: serves, with: {count: 2}}
  - given: {fixture: tiers, with: {want: {a: gold, b: ""}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/bad-override
title: An override that makes an object fail stops within the budget
clauses: [PLACEMENT-24, PLACEMENT-40, PLACEMENT-21]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope)}}}
  - create: {fixture: override, with: {scope: $(scope), rules: [{patch: [{op: replace, path: /metadata/annotations/fleetproof.dev~1answer, value: Fail}]}]}, as: override}
  - given: {fixture: reports, with: {condition: RolloutStarted, status: "False", count: 2}}
  - settle: {}
  - given: {fixture: carried, with: {manifest: "m.metadata.?annotations[?'fleetproof.dev/answer'].orValue('') == 'Fail'", count: 1}}
  - delete: {of: override}
  - {clause: PLACEMENT-40, given: {fixture: reports}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/override-recreated
title: An override that is deleted and made again while a rollout waits reaches every cluster
clauses: [PLACEMENT-40]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), clusters: [a, b]}}}
  - create: {fixture: override, with: {scope: $(scope)}, as: override}
  - given: {fixture: tiers, with: {want: {a: gold, b: gold}}}
  - converge: {}
  - {copies: 2, tell: {role: fleet, do: Stall, with: {cluster: "$(cell)-$(['a', 'b'][copy - 1])"}}}
  - delete: {of: override}
  - eventually: {of: override, count: 0}
  - settle: {}
  - create: {fixture: override, with: {scope: $(scope), rules: [{tier: silver}]}}
  - settle: {}
  - {copies: 2, tell: {role: fleet, do: Recover, with: {cluster: "$(cell)-$(['a', 'b'][copy - 1])"}}}
  - {name: new-override-arrives, given: {fixture: carried, with: {manifest: "m.metadata.?labels.?tier.orValue('') == 'silver'", count: 2}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/override-deleted-restart
title: A restart does not spend the budget of a rollout that removes an override
clauses: [PLACEMENT-21, PLACEMENT-40]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - {clause: PLACEMENT-3, given: {fixture: placed}}
  - create: {fixture: override, as: override}
  - {clause: PLACEMENT-40, given: {fixture: tiers, with: {want: {a: gold, b: gold, c: gold}}}}
  - converge: {}
  - {copies: 3, tell: {role: fleet, do: Stall, with: {cluster: "$(cell)-$(['a', 'b', 'c'][copy - 1])"}}}
  - delete: {of: override}
  - {clause: PLACEMENT-40, given: &waiting {fixture: carried, with: {manifest: "m.metadata.?labels.?tier.orValue('') == 'gold'", count: 2}}}
  - settle: {}
  - restart: placement-controller
  - settle: {}
  - {name: others-still-wait, given: *waiting}
