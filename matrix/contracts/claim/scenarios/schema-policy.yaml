apiVersion: fleetproof/v1
kind: Scenario
id: claim/policy-bounds
title: A policy's lists and choices stay within their bounds
clauses: [SCHEMA-10]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
  bound:
    most-selectors:
      at: clusterSelectors
      violation: Too many
      good: {clusterSelectors: "$(lists.range(10).map(i, {}))"}
      bad: {clusterSelectors: "$(lists.range(11).map(i, {}))"}
    fewest-selectors:
      at: clusterSelectors
      violation: Too few
      good: {clusterSelectors: null}
      bad: {clusterSelectors: []}
    most-terms:
      at: 'clusterSelectors\[0\]\.terms'
      violation: Too many
      good: {clusterSelectors: [{terms: [{}, {}, {}, {}, {}]}]}
      bad: {clusterSelectors: [{terms: [{}, {}, {}, {}, {}, {}]}]}
    when-unfulfilled:
      at: 'clusterSelectors\[0\]\.whenUnfulfilled'
      violation: Unsupported value
      good: {clusterSelectors: [{whenUnfulfilled: KeepSearching}]}
      bad: {clusterSelectors: [{whenUnfulfilled: Wait}]}
    most-resources:
      at: resourceSelectors
      violation: Too many
      good: {resourceSelectors: "$(lists.range(10).map(i, {'apiVersion': 'v1', 'kind': 'Secret'}))"}
      bad: {resourceSelectors: "$(lists.range(11).map(i, {'apiVersion': 'v1', 'kind': 'Secret'}))"}
    fewest-resources:
      at: resourceSelectors
      violation: Required value
      good: {}
      bad: {resourceSelectors: null}
    name-or-labels:
      at: 'resourceSelectors(\[0\])?|resourceSelectors\[0\]\.name|resourceSelectors\[0\]\.labelSelector'
      violation: Invalid value
      good: {resourceSelectors: [{apiVersion: v1, kind: Secret, name: "", labelSelector: {}}]}
      bad: {resourceSelectors: [{apiVersion: v1, kind: Secret, name: a, labelSelector: {}}]}
    most-tolerations:
      at: tolerations
      violation: Too many
      good: {tolerations: "$(lists.range(10).map(i, {'key': 'k', 'value': string(i)}))"}
      bad: {tolerations: "$(lists.range(11).map(i, {'key': 'k', 'value': string(i)}))"}
    history-limit:
      at: resourceRevisionHistoryLimit
      violation: Invalid value
      good: {resourceRevisionHistoryLimit: 20}
      bad: {resourceRevisionHistoryLimit: 21}
let:
  field: $(bound.at.substring(bound.at.lastIndexOf('.') + 1))
steps:
  - create: {fixture: policy, with: {kind: $(kind)}, object: {spec: $(bound.bad)}}
    expect: Rejected
    saying: 'spec\.($(bound.at)): ($(bound.violation)|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  - create: {fixture: policy, with: {kind: $(kind)}, object: {spec: $(bound.good)}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/count-bounds
title: count and minCount stay within their bounds
clauses: [SCHEMA-11]
axes:
  bound:
    lowest-text: {good: {count: "1"}, bad: {count: "0"}}
    highest-text: {good: {count: "999"}, bad: {count: "1000"}}
    leading-zero: {good: {count: "10"}, bad: {count: "01"}}
    all: {good: {count: All}, bad: {count: all}}
    lowest-minimum: {good: {minCount: 0}, bad: {minCount: -1}}
    highest-minimum: {good: {count: All, minCount: 999}, bad: {count: All, minCount: 1000}}
    minimum-to-integer: {good: {count: 3, minCount: 3}, bad: {count: 3, minCount: 4}}
    minimum-to-text: {good: {count: "3", minCount: 3}, bad: {count: "3", minCount: 4}}
    minimum-to-default: {good: {minCount: 1}, bad: {minCount: 2}}
let:
  field: "$(has(bound.bad.minCount) ? 'minCount' : 'count')"
  outOfRange: 'spec\.clusterSelectors\[0\]\.$(field): (Too long|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  # A rule that compares two fields may report either, or what holds them.
  aboveCount: 'spec\.clusterSelectors(\[0\](\.count|\.minCount)?)?: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bminCount\b'
  refusal: "$(bound.bad.?minCount.orValue(0) > 0 && bound.bad.minCount <= 999 ? aboveCount : outOfRange)"
steps:
  - create: {fixture: policy, with: {selectors: [$(bound.bad)]}}
    expect: Rejected
    saying: $(refusal)
  - create: {fixture: policy, with: {selectors: [$(bound.good)]}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/integer-count
title: An integer count outside 1 to 999 is refused
clauses: [SCHEMA-12]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
  count:
    zero: {good: 1, bad: 0}
    thousand: {good: 999, bad: 1000}
steps:
  - create: {fixture: policy, with: {kind: $(kind), name: good, count: $(count.good)}}
    expect: Accepted
  - name: count-is-bounded
    create: {fixture: policy, with: {kind: $(kind), count: $(count.bad)}}
    expect: Rejected
    saying: 'spec\.clusterSelectors\[0\]\.count: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bcount\b'
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/policy-defaults
title: A policy gets its documented defaults
clauses: [SCHEMA-13]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
steps:
  - create: {fixture: policy, with: {kind: $(kind)}, object: {spec: {tolerations: [{key: busy, value: very}], syncStrategy: {}}}, as: policy}
  - holds:
      of: policy
      count: 1
      match:
        spec:
          clusterSelectors: [{count: 1, minCount: null, whenUnfulfilled: AddClusterClaim}]
          tolerations: [{operator: Equal, effect: NoSchedule}]
          resourceRevisionHistoryLimit: 3
          syncStrategy:
            applyMethod: ClientSideApply
            whenOwnedByOthers: ReportError
            whenDrifted: ApplyAnyway
            whenAlreadyExists: ReportError
            whenPlacementDeleted: CleanUpResources
            whenNamespaceDoesNotExist: CreateNamespace
            comparisonOption: PartialComparison
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/toleration-rules
title: A toleration's key, operator, value and effect agree
clauses: [SCHEMA-14]
axes:
  rule:
    exists-has-no-value: {good: {key: busy, operator: Exists, value: ""}, bad: {key: busy, operator: Exists, value: very}, at: '(\[0\](\.operator|\.value)?)?', field: value}
    empty-key-needs-exists: {good: {key: "", operator: Exists, value: ""}, bad: {key: "", operator: Equal, value: ""}, at: '(\[0\](\.operator|\.key)?)?', field: key}
    operator: {good: {key: busy, operator: Equal}, bad: {key: busy, operator: In, value: ""}, at: '\[0\]\.operator', field: operator}
    effect: {good: {key: busy, effect: NoSchedule}, bad: {key: busy, effect: NoExecute}, at: '\[0\]\.effect', field: effect}
steps:
  - create: {fixture: policy, object: {spec: {tolerations: [$(rule.bad)]}}}
    expect: Rejected
    saying: 'spec\.tolerations$(rule.at): (Unsupported value|Invalid value|Forbidden)|(<nil>|spec|tolerations|\]): (Invalid value|Forbidden).*\b$(rule.field)\b'
  - create: {fixture: policy, object: {spec: {tolerations: [$(rule.good)]}}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/exists-toleration
title: An Exists toleration is accepted as clients send it, without empty strings
clauses: [SCHEMA-14]
axes:
  kind: [PlacementPolicy, ClusterPlacementPolicy]
  toleration:
    one-key: {key: busy, operator: Exists}
    every-key: {operator: Exists}
steps:
  - name: exists-is-accepted
    create: {fixture: policy, with: {kind: $(kind)}, object: {spec: {tolerations: [$(toleration)]}}}
    expect: Accepted
