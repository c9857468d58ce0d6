apiVersion: fleetproof/v1
kind: Scenario
id: annotation/count-bounds
title: A selector's counts are bounded as integers and as strings
clauses: [BOUNDS-1]
labels: [bounds]
axes:
  selector:
    integer-1: {ok: true, is: {count: 1}}
    integer-999: {ok: true, is: {count: 999}}
    integer-0: {ok: false, is: {count: 0}}
    integer-negative: {ok: false, is: {count: -1}}
    integer-1000: {ok: false, is: {count: 1000}}
    string-999: {ok: true, is: {count: "999"}}
    string-0: {ok: false, is: {count: "0"}}
    string-01: {ok: false, is: {count: "01"}}
    string-1000: {ok: false, is: {count: "1000"}}
    all: {ok: true, is: {count: All}}
    all-lower-case: {ok: false, is: {count: all}}
    min-0: {ok: true, is: {minCount: 0}}
    min-at-count: {ok: true, is: {count: "3", minCount: 3}}
    min-999-of-all: {ok: true, is: {count: All, minCount: 999}}
    min-negative: {ok: false, is: {minCount: -1}}
    min-1000-of-all: {ok: false, is: {count: All, minCount: 1000}}
    min-above-integer: {ok: false, is: {count: 2, minCount: 3}}
    min-above-string: {ok: false, is: {count: "2", minCount: 3}}
    min-above-default: {ok: false, is: {minCount: 2}}
let:
  field: "$(has(selector.is.minCount) ? 'minCount' : 'count')"
  outOfRange: 'spec\.clusterSelectors\[0\]\.$(field): (Too long|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  # A rule that compares two fields may report either, or what holds them.
  aboveCount: 'spec\.clusterSelectors(\[0\](\.count|\.minCount)?)?: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bminCount\b'
  refusal: "$(selector.is.?minCount.orValue(0) > 0 && selector.is.minCount <= 999 ? aboveCount : outOfRange)"
steps:
  - name: count-is-bounded
    create: {fixture: policy, with: {ns: fleetproof-annotated, name: $(cell), selectors: [$(selector.is)]}}
    expect: "$(selector.ok ? 'Accepted' : 'Rejected')"
    saying: "$(selector.ok ? '' : refusal)"
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/rollout-bounds
title: A rolling update's bounds are bounded as integers and as strings
clauses: [BOUNDS-2]
labels: [bounds]
axes:
  kind: [ClusterResourcePlacement, ResourcePlacement]
  field: [maxUnavailable, maxSurge]
  value:
    integer-0: {ok: true, is: 0}
    integer-negative: {ok: false, is: -1}
    percent-100: {ok: true, is: 100%}
    percent-101: {ok: false, is: 101%}
    string-negative: {ok: false, is: "-1"}
    nine-digits: {ok: true, is: "999999999"}
    ten-digits: {ok: false, is: "9999999999"}
let:
  refusal: 'rollingUpdate\.$(field): (Too long|Invalid value|Forbidden)|(<nil>|spec|strategy|rollingUpdate): (Invalid value|Forbidden).*\b$(field)\b'
steps:
  - name: rollout-is-bounded
    create:
      object:
        kind: $(kind)
        metadata: {namespace: fleetproof-annotated, name: $(cell)}
        spec: {resourceSelectors: [{group: "", version: v1, kind: ConfigMap, name: any}], strategy: {rollingUpdate: {$(field): $(value.is)}}}
    expect: "$(value.ok ? 'Accepted' : 'Rejected')"
    saying: "$(value.ok ? '' : refusal)"
