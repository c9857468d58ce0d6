apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-rules
title: A class outside its bounds is refused
clauses: [LAYER-1]
axes:
  spec:
    no-provider: {provisionerName: ""}
    unknown-approval: {approval: Sometimes}
    unknown-on-failure: {onFailure: Shrug}
    zero-ttl: {pendingClaimTTL: 0s}
    negative-retry: {retryAfter: -1m}
    repeated-key: {selectorVocabulary: {labelKeys: [key: region, key: region]}}
let:
  field: $(spec.map(key, key)[0])
  violations: {provisionerName: Required value|Too short, approval: Unsupported value, onFailure: Unsupported value, selectorVocabulary: Duplicate value}
  violation: "$(violations[?field].orValue('Invalid value'))"
steps:
  - create: {fixture: class, object: {spec: $(spec)}}
    expect: Rejected
    saying: 'spec\.$(field)(\.labelKeys(\[1\])?)?: ($(violation)|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  - {name: otherwise-valid, create: {fixture: class}, expect: Accepted}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-defaults
title: A class stores its two choices' defaults, and keeps its provider
clauses: [LAYER-1]
steps:
  - {create: {fixture: class, as: class}, expect: Accepted}
  - holds: {of: class, match: {spec: {approval: Manual, onFailure: Hold, pendingClaimTTL: null}}, count: 1}
  - patch: {of: class, merge: {spec: {provisionerName: another.example.com}}}
    expect: Rejected
    saying: 'spec\.provisionerName: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bprovisionerName\b'
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-name-once
title: A claim's class can be set late, and then neither changed nor removed
clauses: [LAYER-2]
axes: {to: {another: another, nothing: null}}
steps:
  - create: {fixture: claim, as: claim}
  - {patch: {of: claim, merge: {spec: {clusterProviderClassName: standard}}}, expect: Accepted}
  - patch: {of: claim, merge: {spec: {clusterProviderClassName: $(to)}}}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|spec(\.clusterProviderClassName)?): (Invalid value|Forbidden)'
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/status-reasons
title: Completed=True and Expired=True need reasons of their own
clauses: [LAYER-3]
axes: {condition: [Completed, Expired]}
steps:
  - create: {fixture: classed-claim, as: claim}
  - patch: {of: claim, status: {provisionedClusterName: built}, conditions: [{type: $(condition), status: "True", reason: Whim}]}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|status(\.conditions(\[\d+\](\.reason)?)?)?): (Invalid value|Forbidden)'
  - name: otherwise-valid
    patch: {of: claim, status: {provisionedClusterName: built}, conditions: [{type: $(condition), status: "True", reason: "$(condition == 'Completed' ? 'Fulfilled' : 'JoinTimeout')"}]}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/status-is-final
title: Fulfilled, Failed and Expired cannot be taken back
clauses: [LAYER-3]
axes: {state: [Fulfilled, Failed, JoinTimeout], by: {dropping-conditions: {conditions: null}, doubting: null}}
steps:
  - create: {fixture: classed-claim, as: claim}
  - given: {fixture: becomes, with: {state: $(state)}}
  - if: $(by != null)
    patch: {of: claim, status: $(by)}
    expect: Rejected
    saying: &final 'is invalid: \[?(<nil>|status(\.conditions(\[\d+\](\.status)?)?)?): (Invalid value|Forbidden)'
  - if: $(by == null)
    patch: {of: claim, conditions: [{type: "$(state == 'JoinTimeout' ? 'Expired' : 'Completed')", status: Unknown, reason: Unsure}]}
    expect: Rejected
    saying: *final
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/cluster-name-is-final
title: A fulfilled claim cannot be pointed at another cluster
clauses: [LAYER-4]
steps:
  - create: {fixture: classed-claim, as: claim}
  - given: {fixture: becomes, with: {state: Fulfilled}}
  - patch: {of: claim, status: {provisionedClusterName: another}}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|status(\.provisionedClusterName)?): (Invalid value|Forbidden)'
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/claims-at-once
title: A policy's maxConcurrentClusterClaims is 1 to 10
clauses: [LAYER-5]
axes: {most: [0, 1, 10, 11]}
let:
  refusal: 'spec\.maxConcurrentClusterClaims: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bmaxConcurrentClusterClaims\b'
steps:
  - create: {fixture: policy, object: {spec: {maxConcurrentClusterClaims: $(most)}}}
    expect: "$(most in [1, 10] ? 'Accepted' : 'Rejected')"
    saying: "$(most in [1, 10] ? '' : refusal)"
