apiVersion: fleetproof/v1
kind: Scenario
id: placement/ties
title: Among equal clusters, the names that sort last are picked
clauses: [PLACEMENT-5]
axes:
  scope: [cluster, namespace]
  count: {none: [], one: ["9"], two: ["10", "9"]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: ["9", "1", "10"]}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: $(size(count))}, clusters: $(count)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/spread-before-affinity
title: An even spread counts for more than a preference
clauses: [PLACEMENT-5]
cellLabels: {"scope=cluster,when=DoNotSchedule": [core]}
axes: {scope: [cluster, namespace], when: [DoNotSchedule, ScheduleAnyway]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {zones: {a: east, b: east, c: west}, labels: {a: {env: prod}, b: {env: prod}}}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: 2, spread: {maxSkew: 2, when: $(when)}, preferred: [{weight: 100, labels: {env: prod}}]}, clusters: [b, c]}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/shortfall
title: PickN serves the candidates that there are, and fills the gap when it can
clauses: [PLACEMENT-6]
cellLabels: {"scope=cluster,by=relabel": [core]}
axes: {scope: [cluster, namespace], by: [join, relabel, property]}
let:
  large: {kubernetes-fleet.io/node-count: "5"}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {a: {env: prod}, c: {env: prod}}, properties: {a: $(large), b: $(large)}}}
  - given:
      fixture: placed
      with: {scope: $(scope), policy: {count: 2, terms: [{labels: {env: prod}, properties: [{name: kubernetes-fleet.io/node-count, operator: Gt, values: ["3"]}]}]}, clusters: [a], full: false}
  - if: $(by == 'join')
    given: {fixture: fleet, with: {members: [d], labels: {d: {env: prod}}, properties: {d: $(large)}}}
  - if: $(by == 'relabel')
    patch: {kind: MemberCluster, name: $(cell)-b, merge: {metadata: {labels: {env: prod}}}}
  - if: $(by == 'property')
    tell: {role: fleet, do: ReportProperties, with: {cluster: $(cell)-c, properties: $(large)}}
  - given: {fixture: picks, with: {clusters: "$(['a', {'join': 'd', 'relabel': 'b', 'property': 'c'}[by]])"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/preferred
title: Weights add up, and exclude no cluster
clauses: [PLACEMENT-10]
cellLabels: {"scope=cluster,case=sum": [core]}
axes:
  scope: [cluster, namespace]
  case:
    one: {preferred: [{weight: 1, labels: {gpu: "yes"}}], want: [a]}
    sum: {preferred: [{weight: 30, labels: {gpu: "yes"}}, {weight: 30, labels: {env: prod}}, {weight: 59, labels: {env: test}}], want: [a]}
    heavier: {preferred: [{weight: 99, labels: {env: test}}, {weight: 100, labels: {env: prod}}], want: [a]}
    negative: {preferred: [{weight: -1, labels: {env: dev}}], want: [b]}
    cancelled: {preferred: [{weight: 50, labels: {gpu: "yes"}}, {weight: -50, labels: {env: prod}}], want: [c]}
    all-unwelcome: {preferred: [{weight: -100, labels: {env: prod}}, {weight: -100, labels: {env: test}}], want: [a, b, c]}
only: "scope == 'cluster' || size(case.want) == 3"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {a: {env: prod, gpu: "yes"}, b: {env: test}, c: {env: dev}}}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: $(size(case.want)), preferred: $(case.preferred)}, clusters: $(case.want)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/sorter
title: A sorter's weight scales between the least and the greatest value
clauses: [PLACEMENT-11]
cellLabels: {"scope=cluster,case=descending": [core]}
axes:
  scope: [cluster, namespace]
  case:
    descending: {preferred: [{weight: 100, order: Descending}], want: [a, b]}
    ascending: {sizes: {a: "10", b: "35", c: "110"}, preferred: [{weight: 100, order: Ascending}], want: [a]}
    negative: {sizes: {a: "10", b: "35", c: "110"}, preferred: [{weight: -100, order: Descending}], want: [a]}
    # b scores a quarter of the sorter's weight, and a all of it.
    just-outweighed: {preferred: [{weight: 100, order: Descending}, {weight: 76, labels: {env: test}}], want: [b]}
    just-not-outweighed: {preferred: [{weight: 100, order: Descending}, {weight: 74, labels: {env: test}}], want: [a]}
    only-where-labelled: {preferred: [{weight: 100, order: Descending, labels: {env: test}}], want: [b]}
    units: {sizes: {a: 1Gi, b: 900Mi, c: 100M}, preferred: [{weight: 100, order: Descending}], want: [a]}
    not-reported: {sizes: {a: "1", b: "2"}, preferred: [{weight: 100, order: Ascending}], want: [a]}
    all-alike: {sizes: {a: "5", b: "5", c: "5"}, preferred: [{weight: 100, order: Descending}], want: [c]}
only: "scope == 'cluster' || size(case.want) == 2"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {labels: {b: {env: test}}, sizes: "$(case.?sizes.orValue({'a': '110', 'b': '35', 'c': '10'}))"}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: $(size(case.want)), preferred: $(case.preferred)}, clusters: $(case.want)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/strict-spread
title: DoNotSchedule misses N before it passes maxSkew
clauses: [PLACEMENT-12]
cellLabels: {"scope=cluster,case=one-short": [core]}
axes:
  scope: [cluster, namespace]
  case:
    even: {zones: {a: west, b: east, c: east}, count: 2, maxSkew: 1, want: [a, c]}
    one-short: {zones: {a: west, b: east, c: east, d: east}, count: 4, maxSkew: 1, want: [a, c, d]}
    wider: {zones: {a: west, b: east, c: east, d: east}, count: 4, maxSkew: 2, want: [a, b, c, d]}
    three-zones: {zones: {a: north, b: west, c: east, d: east}, count: 3, maxSkew: 1, want: [a, b, d]}
    without-the-key: {zones: {a: "", b: "", c: east}, count: 3, maxSkew: 1, want: [a, b, c]}
    one-zone: {zones: {a: east, b: east, c: east}, count: 3, maxSkew: 1, want: [a, b, c]}
only: "scope == 'cluster' || case.count == 2"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: "$(case.zones.map(k, k).sort())", zones: $(case.zones)}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: $(case.count), spread: {maxSkew: $(case.maxSkew)}}, clusters: $(case.want), full: $(size(case.want) == case.count)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/loose-spread
title: ScheduleAnyway reaches N as evenly as it can
clauses: [PLACEMENT-13]
cellLabels: {"scope=cluster,case=even": [core]}
axes:
  scope: [cluster, namespace]
  case:
    even: {zones: {a: west, b: east, c: east}, want: [a, c]}
    uneven: {zones: {a: west, b: east, c: east, d: east}, want: [a, b, c, d]}
    three-zones: {zones: {a: north, b: west, c: east, d: east}, want: [a, b, d]}
only: "scope == 'cluster' || size(case.want) == 2"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: "$(case.zones.map(k, k).sort())", zones: $(case.zones)}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: $(size(case.want)), spread: {when: ScheduleAnyway}}, clusters: $(case.want)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/spread-to-new-zones
title: A placement that grows goes to the zones that it is not in
clauses: [PLACEMENT-13]
axes:
  scope: [cluster, namespace]
  zones: {one: {c: west}, two: {c: west, d: north}}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b, z], zones: {a: east, b: east, z: east}, taints: {z: [{key: busy, effect: NoSchedule}]}}}
  - given: {fixture: placed, with: {scope: $(scope), policy: {count: 2, spread: {when: ScheduleAnyway}}, clusters: [a, b]}}
  - patch: {kind: MemberCluster, name: $(cell)-z, merge: {spec: {taints: null}}}
  - given: {fixture: fleet, with: {members: "$(zones.map(k, k).sort())", zones: $(zones)}}
  - patch: {of: placement, merge: {spec: {policy: {numberOfClusters: 3}}}}
  - {name: emptiest-zone-is-picked, given: {fixture: picks, with: {clusters: "$(['a', 'b', size(zones) == 1 ? 'c' : 'd'])"}}}
