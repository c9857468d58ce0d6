# A saying names the field and the sort of violation, because each schema words its rules differently. A rule may
# also sit above its field, and then its message has to name the field. A rule that can only sit above has to be
# the first error, because the API server adds an error at the root (<nil>) whenever it skips the rules.
apiVersion: fleetproof/v1
kind: Scenario
id: claim/reference-required
title: A claim needs a whole policy reference
clauses: [SCHEMA-1]
axes:
  without:
    reference: null
    name: {name: null}
    kind: {kind: null}
    apiVersion: {apiVersion: null}
cellLabels: {without=reference: [spike]}
let:
  field: "$(without == null ? 'placementPolicyRef' : without.map(key, key)[0])"
steps:
  - create: {fixture: claim, object: {spec: {placementPolicyRef: $(without)}}}
    expect: Rejected
    saying: 'spec\.(placementPolicyRef\.)?$(field): (Required value|Invalid value)|(<nil>|spec|placementPolicyRef): (Invalid value|Forbidden).*\b$(field)\b'
  - create: {fixture: claim, object: {spec: {placementPolicyRef: {apiGroup: null, namespace: null}}}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/reference-immutable
title: A claim's policy reference cannot change
clauses: [SCHEMA-2]
axes:
  edit:
    name: {name: other}
    namespace: {namespace: team-b}
    no-namespace: {namespace: null}
    kind: {kind: ClusterPlacementPolicy}
cellLabels: {edit=name: [spike]}
steps:
  - create: {fixture: claim, as: claim}
  - patch: {of: claim, merge: {spec: {placementPolicyRef: $(edit)}}}
    expect: Rejected
    saying: 'spec\.placementPolicyRef(\.\w+)?: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bplacementPolicyRef\b'
  - patch: {of: claim, merge: {metadata: {labels: {example.com/team: blue}}}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/terms-immutable
title: A claim's terms cannot be edited or reordered
clauses: [SCHEMA-3]
axes:
  edit:
    reorder: [{matchLabels: {region: westus}}, {matchLabels: {region: eastus}}]
    value: [{matchLabels: {region: north}}, {matchLabels: {region: westus}}]
    append: [{matchLabels: {region: eastus}}, {matchLabels: {region: westus}}, {}]
    shorten: [{matchLabels: {region: eastus}}]
    empty: []
cellLabels: {edit=reorder: [spike]}
steps:
  - create: {fixture: claim, with: {terms: &terms [{matchLabels: {region: eastus}}, {matchLabels: {region: westus}}]}, as: claim}
  - patch: {of: claim, merge: {spec: {clusterSelectorTerms: $(edit)}}}
    expect: Rejected
    saying: 'spec\.clusterSelectorTerms(\[\d+\])?: (Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bclusterSelectorTerms\b'
  - patch: {of: claim, merge: {spec: {clusterSelectorTerms: *terms}}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/terms-presence
title: A claim's terms cannot be removed or added
clauses: [SCHEMA-4]
labels: [spike]
axes:
  change:
    remove: {from: [{matchLabels: {region: eastus}}], to: null}
    add: {from: null, to: [{matchLabels: {region: eastus}}]}
steps:
  - create: {fixture: claim, with: {terms: $(change.from)}, as: claim}
  - name: terms-are-fixed
    patch: {of: claim, merge: {spec: {clusterSelectorTerms: $(change.to)}}}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|spec(\.clusterSelectorTerms)?): (Invalid value|Forbidden)'
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/completed-needs-name
title: Completed=True needs a cluster name, and is then final
clauses: [SCHEMA-5]
axes:
  name: {absent: null, empty: ""}
cellLabels: {name=absent: [spike]}
steps:
  - create: {fixture: claim, as: claim}
  - name: completed-is-guarded
    patch:
      of: claim
      status:
        provisionedClusterName: $(name)
        conditions: [{type: Completed, status: "True", reason: Fulfilled, message: "", lastTransitionTime: $(now)}]
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|status(\.provisionedClusterName|\.conditions(\[\d+\])?)?): (Required value|Too short|Invalid value|Forbidden)'
  - given: {fixture: answer, with: {cluster: east-1}}
  - name: completed-is-guarded
    patch: {of: claim, status: {conditions: [{type: Completed, status: Unknown, reason: Unsure, message: "", lastTransitionTime: $(now)}]}}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|status(\.conditions(\[\d+\](\.status)?)?)?): (Invalid value|Forbidden)'
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/completed-is-final
title: Completed=True cannot be taken back
clauses: [SCHEMA-5]
axes:
  change:
    to-false: {conditions: [{type: Completed, status: "False", reason: Failed, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}
    no-conditions: {conditions: null}
    other-cluster: {provisionedClusterName: east-2}
let:
  field: $(change.map(key, key)[0])
steps:
  - create: {fixture: claim, as: claim}
  - given: {fixture: answer, with: {cluster: east-1}}
  - name: completed-is-guarded
    patch: {of: claim, status: $(change)}
    expect: Rejected
    saying: 'is invalid: \[?(<nil>|status(\.$(field)(\[\d+\](\.status)?)?)?): (Invalid value|Forbidden)'
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/terms-optional
title: A claim may have no terms, an empty one or many
clauses: [SCHEMA-6]
axes:
  terms:
    none: null
    empty-term: [{}]
    fifty: "$(lists.range(50).map(i, {'matchLabels': {'zone': string(i)}}))"
cellLabels: {terms=none: [spike]}
steps:
  - create: {fixture: claim, with: {terms: $(terms)}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/operator-values
title: An operator takes the right number of values
clauses: [SCHEMA-7]
axes:
  operator:
    In: {name: In, good: [a, b], bad: null}
    NotIn: {name: NotIn, good: [a], bad: []}
    Exists: {name: Exists, good: null, bad: [a]}
    DoesNotExist: {name: DoesNotExist, good: [], bad: [a]}
    Gt: {name: Gt, good: ["1"], bad: ["1", "2"]}
    Ge: {name: Ge, good: ["1"], bad: null}
    Lt: {name: Lt, good: ["1"], bad: []}
    Le: {name: Le, good: ["1"], bad: ["1", "2"]}
    Eq: {name: Eq, good: ["1"], bad: null}
    Ne: {name: Ne, good: ["1"], bad: ["1", "2"]}
cellLabels: {operator=In: [spike]}
steps:
  - create: {fixture: claim, with: {terms: [{matchClusterPropertyExpressions: &bad [{key: size, operator: $(operator.name), values: $(operator.bad)}]}]}}
    expect: Rejected
    saying: &miscounted 'matchClusterPropertyExpressions(\[0\](\.values)?)?: (Required value|Invalid value|Forbidden)|matchClusterPropertyExpressions\[0\]\.values: Too (many|few)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bvalues\b'
  - create: {fixture: claim, with: {terms: [{matchLabelExpressions: *bad}]}}
    expect: Rejected
    saying: 'matchLabelExpressions(\[0\](\.values)?)?: (Required value|Invalid value|Forbidden)|matchLabelExpressions\[0\]\.values: Too (many|few)|(<nil>|spec|\]): (Invalid value|Forbidden).*\bvalues\b'
  - create: {fixture: policy, with: {terms: [{matchClusterPropertyExpressions: *bad}]}}
    expect: Rejected
    saying: *miscounted
  - create: {fixture: claim, with: {terms: [{matchClusterPropertyExpressions: [{key: size, operator: $(operator.name), values: $(operator.good)}]}]}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/expression-shape
title: An expression needs a key and a known operator
clauses: [SCHEMA-7]
axes:
  fault:
    no-key: {operator: Exists}
    no-operator: {key: region}
    unknown-operator: {key: region, operator: Like, values: [east]}
let:
  field: "$(has(fault.key) ? 'operator' : 'key')"
  violation: "$(has(fault.values) ? 'Unsupported value' : 'Required value')"
steps:
  - create: {fixture: claim, with: {terms: [{matchLabelExpressions: [$(fault)]}]}}
    expect: Rejected
    saying: 'matchLabelExpressions\[0\]\.$(field): ($(violation)|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(field)\b'
  - create: {fixture: claim, with: {terms: [{matchLabelExpressions: [{key: region, operator: Exists}]}]}}
    expect: Accepted
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/generation-stays
title: Status and metadata writes leave a claim's generation at 1
clauses: [SCHEMA-8]
labels: [spike]
steps:
  - create: {fixture: claim, as: claim}
  - name: status-is-a-subresource
    patch: {of: claim, merge: {metadata: {labels: {example.com/team: blue}}, status: {provisionedClusterName: smuggled}}}
    expect: Accepted
  - holds: {of: claim, match: {metadata: {generation: 1}, status: null}, count: 1}
  - given: {fixture: answer, with: {cluster: east-1}}
  - holds: {of: claim, match: {metadata: {generation: 1}, status: {provisionedClusterName: east-1}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/status-is-shared
title: A claim's status takes the marker and a provisioner's own conditions
clauses: [SCHEMA-8]
steps:
  - create: {fixture: claim, as: claim}
  - patch:
      of: claim
      status: &status
        lastObservedMostRecentClusterCreationTimestamp: "2026-01-02T03:04:05Z"
        conditions:
          - {type: Completed, status: "False", reason: Failed, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
          - {type: example.com/Quoted, status: "True", reason: Priced, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
    expect: Accepted
  - holds: {of: claim, match: {status: *status}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: claim/term-size
title: Each part of a term has at most ten entries
clauses: [SCHEMA-9]
axes:
  part: [matchLabels, matchLabelExpressions, matchClusterPropertyExpressions]
  size:
    "10": {n: 10, verdict: Accepted}
    "11": {n: 11, verdict: Rejected}
let:
  refusal: 'spec\.clusterSelectorTerms\[0\]\.$(part): (Too many|Invalid value|Forbidden)|(<nil>|spec|\]): (Invalid value|Forbidden).*\b$(part)\b'
steps:
  - create:
      fixture: claim
      with:
        terms:
          - $(part): >-
              $(part == 'matchLabels' ? lists.range(size.n).transformMapEntry(i, n, {'k' + string(n): 'v'})
              : lists.range(size.n).map(n, {'key': 'k' + string(n), 'operator': 'Exists'}))
    expect: $(size.verdict)
    saying: "$(size.verdict == 'Rejected' ? refusal : '')"
