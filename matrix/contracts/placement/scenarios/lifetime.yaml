apiVersion: fleetproof/v1
kind: Scenario
id: placement/deleted
title: Deleting a placement removes all that it made, whatever the budget
clauses: [PLACEMENT-41]
cellLabels: {"scope=cluster,state=settled,wrap=plain": [core]}
axes: {scope: [cluster, namespace], state: [settled, stuck, just-made], wrap: [plain, envelope]}
only: wrap == 'plain' || state == 'settled'
let:
  prefix: "$(scope == 'cluster' ? 'Cluster' : '')"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - given: {fixture: app, with: {wrap: $(wrap)}}
  - create: {fixture: placement, with: {scope: $(scope), budget: {maxUnavailable: "$(state == 'stuck' ? 1 : 0)"}}, as: placement}
  - {if: $(state == 'just-made'), clause: PLACEMENT-3, eventually: {kind: Work, count: 1, orMore: true}}
  - {if: $(state != 'just-made'), clause: PLACEMENT-3, given: {fixture: picks, with: {clusters: [a, b]}}}
  - {if: $(state == 'stuck'), given: {fixture: edit, with: {answer: Stall}}}
  - {if: $(state == 'stuck'), clause: PLACEMENT-24, given: {fixture: serves, with: {count: 1}}}
  - delete: {of: placement}
  - eventually: {of: placement, count: 0}
  - {name: works-go, eventually: {kind: Work, count: 0}}
  - eventually: {kind: $(prefix)SchedulingPolicySnapshot, count: 0}
  - eventually: {kind: $(prefix)ResourceSnapshot, count: 0}
  - {if: $(settings.makesBindings), eventually: {kind: $(prefix)ResourceBinding, count: 0}}
  - holds: {kind: "$(wrap == 'plain' ? 'ConfigMap' : 'ResourceEnvelope')", name: app, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/made-again
title: A placement that is made again under its name starts afresh
clauses: [PLACEMENT-41, PLACEMENT-3]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-7, given: {fixture: placed, with: {scope: $(scope), policy: {names: [a, b]}, clusters: [a, b]}}}
  - delete: {of: placement}
  - eventually: {of: placement, count: 0}
  - given: {fixture: edit}
  - create: {fixture: placement, with: {scope: $(scope), policy: {count: 1}}, as: placement}
  - {clause: PLACEMENT-3, given: {fixture: picks, with: {clusters: [b]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/history
title: Only the newest snapshots remain
clauses: [PLACEMENT-43]
cellLabels: {"scope=cluster,of=resource,limit=one": [core]}
axes:
  scope: [cluster, namespace]
  of: [resource, policy]
  # The last version is far enough past the default limit that pruning at random would have to hit the oldest of ten, seven times running.
  limit: {one: {kept: 1, last: 2}, default: {kept: 10, last: 16}}
let:
  kind: "$(scope == 'cluster' ? 'Cluster' : '')$(of == 'resource' ? 'Resource' : 'SchedulingPolicy')Snapshot"
  index: int(object.metadata.labels['kubernetes-fleet.io/$(of)-index'])
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope)}, object: {spec: {revisionHistoryLimit: $(limit.kept)}}, as: placement}
  - {clause: PLACEMENT-3, given: {fixture: lists}}
  - {copies: $(limit.last), given: {fixture: next-snapshot, with: {kind: $(kind), of: $(of), index: $(copy), kept: $(limit.kept)}}}
  - eventually: {kind: $(kind), count: $(limit.kept)}
  - eventually: {kind: $(kind), match: {metadata: {labels: {kubernetes-fleet.io/is-latest-snapshot: "true"}}}, count: 1, as: latest}
  - eventually: {of: latest, where: $(index) == $(limit.last), count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/short-history
title: Clusters that wait on a version whose snapshot has gone keep it
clauses: [PLACEMENT-43, PLACEMENT-24]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet}
  - given: {fixture: app}
  - create: {fixture: placement, with: {scope: $(scope)}, object: {spec: {revisionHistoryLimit: 1}}, as: placement}
  - {clause: PLACEMENT-3, given: {fixture: picks, with: {clusters: [a, b, c]}}}
  - given: {fixture: edit, with: {answer: Fail}}
  - settle: {}
  - {clause: PLACEMENT-24, given: {fixture: serves, with: {value: v1, count: 2}}}
  - given: {fixture: edit, with: {value: v3}}
  - {clause: PLACEMENT-25, given: {fixture: serves, with: {value: v3}}}
  - converge: {}
  - eventually: {kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourceSnapshot", count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/same-name
title: A placement is not disturbed by another of its name
clauses: [PLACEMENT-44]
axes:
  pair: {two-namespaces: [namespace, namespace], cluster-first: [cluster, namespace], namespace-first: [namespace, cluster]}
  other: [edited, deleted]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: "$(pair[0])", clusters: [a]}}}
  - {clause: PLACEMENT-3, eventually: {kind: Work, count: 1, as: work}}
  - {name: other-begins, given: {fixture: app, with: {home: -two}}}
  - create: {fixture: placement, with: {scope: "$(pair[1])", home: -two}, as: other}
  - given: {fixture: serves, with: {value: v1, count: 2}}
  - converge: {}
  - {if: $(other == 'edited'), given: {fixture: edit, with: {home: -two}}}
  - {if: $(other == 'deleted'), delete: {of: other}}
  - noWrites: {of: work, since: other-begins}
  - given: {fixture: edit, with: {value: v3}}
  - given: {fixture: serves, with: {value: v3, count: 1}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/same-override-name
title: An override is not disturbed by another of its name
clauses: [PLACEMENT-44]
cellLabels: {"other=created": [core]}
axes: {other: [created, edited, deleted]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: namespace, clusters: [a]}}}
  - create: {fixture: override, with: {scope: namespace}}
  - {clause: PLACEMENT-37, given: {fixture: tiers, with: {want: {a: gold}}}}
  - given: {fixture: app, with: {home: -two}}
  - create: {fixture: placement, with: {scope: namespace, home: -two}}
  - create: {fixture: override, with: {scope: namespace, home: -two, rules: [{tier: silver}]}, as: override}
  - {name: other-applies, given: {fixture: tiers, with: {home: -two, want: {a: silver}}}}
  - {if: $(other == 'edited'), given: {fixture: reoverride, with: {rules: [{tier: bronze}]}}}
  - {if: $(other == 'deleted'), delete: {of: override}}
  - settle: {}
  - given: {fixture: edit}
  - given: {fixture: serves, with: {count: 1}}
  - {name: own-still-applies, given: {fixture: tiers, with: {want: {a: gold}}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/on-members
title: A namespace is placed, overridden, updated and deleted on two real clusters
clauses: [PLACEMENT-41, PLACEMENT-3, PLACEMENT-37, PLACEMENT-26, PLACEMENT-42]
labels: [real-members]
axes: {deletion: [Delete, Abandon]}
needs: {real: [member-agent, work-applier], alone: true, garbageCollection: [member-1, member-2]}
fakes: {hub: {}}
steps:
  - copies: 2
    create:
      object:
        kind: MemberCluster
        metadata: {name: member-$(copy), labels: {fleet: $(cell), number: n$(copy)}}
        spec: {identity: {kind: ServiceAccount, namespace: fleet-system, name: agent}}
  - given: {fixture: app}
  # An applier need not track the availability of these kinds.
  - create: {fixture: placement, with: {budget: {maxUnavailable: 1, unavailablePeriodSeconds: 1}, strategy: {deleteStrategy: {propagationPolicy: $(deletion)}}}, as: placement}
  - {cluster: member-1, clause: PLACEMENT-3, eventually: {kind: ConfigMap, name: app, match: {data: {value: v1}}, count: 1, after: 10s}}
  - {cluster: member-2, clause: PLACEMENT-3, eventually: {kind: ConfigMap, name: app, match: {data: {value: v1}}, count: 1, after: 10s}}
  - converge: {}
  - create: {fixture: override, with: {rules: [{to: {number: n2}, tier: "${MEMBER-CLUSTER-NAME}"}]}}
  - {cluster: member-2, clause: PLACEMENT-37, eventually: {kind: ConfigMap, name: app, match: {metadata: {labels: {tier: member-2}}}, count: 1, after: $(settings.recheckPeriod)}}
  - given: {fixture: edit}
  - {cluster: member-1, clause: PLACEMENT-26, eventually: {kind: ConfigMap, name: app, match: {metadata: {labels: null}, data: {value: v2}}, count: 1, after: $(settings.recheckPeriod)}}
  - {cluster: member-2, clause: PLACEMENT-26, eventually: {kind: ConfigMap, name: app, match: {metadata: {labels: {tier: member-2}}, data: {value: v2}}, count: 1, after: $(settings.recheckPeriod)}}
  - converge: {}
  - delete: {of: placement}
  - eventually: {of: placement, count: 0}
  - {if: $(deletion == 'Delete'), cluster: member-1, eventually: {kind: ConfigMap, name: app, count: 0, after: 10s}}
  - {if: $(deletion == 'Delete'), cluster: member-2, eventually: {kind: ConfigMap, name: app, count: 0, after: 10s}}
  - {if: $(deletion == 'Abandon'), cluster: member-1, name: kept-on-member-1, clause: PLACEMENT-42, holds: {kind: ConfigMap, name: app, count: 1, after: 3s}}
  - {if: $(deletion == 'Abandon'), cluster: member-2, name: kept-on-member-2, clause: PLACEMENT-42, holds: {kind: ConfigMap, name: app, count: 1, after: 3s}}
