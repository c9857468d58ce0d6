apiVersion: fleetproof/v1
kind: Scenario
id: annotation/selectors
title: The annotation's selectors become the policy's
clauses: ["$(value.?clause.orValue('ANNOTATOR-4'))"]
labels: [grammar]
axes:
  value:
    one-label: {text: env=prod, want: [{count: 1, terms: [matchLabels: {env: prod}]}]}
    two-selectors:
      text: env=staging,count=All;env=canary,tier=gold,count=2
      want: [{count: All, terms: [matchLabels: {env: staging}]}, {count: 2, terms: [matchLabels: {env: canary, tier: gold}]}]
    region: {text: region=eastus, want: [terms: [matchLabels: {topology.kubernetes.io/region: eastus, region: null}]]}
    alias: {text: alias=east, want: [terms: [matchLabels: {kubefleet.dev/cluster-alias: east, alias: null}]]}
    count-first: {text: "count=3,env=prod", want: [{count: 3, terms: [matchLabels: {env: prod, count: null}]}]}
    count-alone: {text: count=All, want: [{count: All, terms: null}]}
    largest-count: {text: count=999, want: [{count: 999, minCount: null}]}
    ten-selectors:
      text: $(lists.range(10).map(n, 'env=e' + string(n)).join(';'))
      want: "$(lists.range(10).map(n, {'terms': [{'matchLabels': {'env': 'e' + string(n)}}]}))"
    ten-keys:
      text: $(lists.range(10).map(n, 'k' + string(n) + '=v').join(',') + ',count=2')
      want: [{count: 2, terms: [matchLabels: {k0: v, k9: v}]}]
    longest-value: {text: $('env=' + 'a'.repeat(63)), want: [terms: [matchLabels: {env: $('a'.repeat(63))}]]}
    blanks: {clause: ANNOTATOR-6, text: " env = prod , count = 2 ; tier = gold ", want: [{count: 2, terms: [matchLabels: {env: prod}]}, terms: [matchLabels: {tier: gold}]]}
steps:
  - given: {fixture: placed, with: {value: $(value.text), clause: "$(value.?clause.orValue('ANNOTATOR-3'))"}}
  - holds: {of: policy, match: {spec: {clusterSelectors: $(value.want)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/refused
title: A value past the limits, or with a bad label or count, gets a warning and no policy
clauses: [ANNOTATOR-5]
labels: [grammar]
axes:
  value:
    eleven-selectors: $(lists.range(11).map(n, 'env=e' + string(n)).join(';'))
    eleven-keys: $(lists.range(11).map(n, 'k' + string(n) + '=v').join(','))
    bad-key: env!=x
    long-value: $('env=' + 'a'.repeat(64))
    blank-in-value: env=a b
    second-equals: env=a=b
    empty-value: env=
    repeated-key: env=a,env=b
    repeated-label: env=a,env=a
    shorthand-and-long-form: region=a,topology.kubernetes.io/region=a
    count-twice: count=1,count=1
    count-zero: count=0
    count-1000: count=1000
    count-overflow: count=18446744073709551617
    second-selector: env=prod;count=0
steps:
  - given: {fixture: refused, with: {value: $(value)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/malformed
title: A malformed value gets a warning and no policy
clauses: [ANNOTATOR-6]
labels: [grammar]
axes:
  value:
    empty: ""
    blank: " "
    leading-semicolon: ;env=a
    trailing-semicolon: env=a;
    doubled-semicolon: env=a;;env=b
    leading-comma: ",env=a"
    trailing-comma: env=a,
    doubled-comma: env=a,,tier=b
    no-equals: env
    empty-key: =a
    count-empty: count=
    count-lower-case: count=all
    count-upper-case: count=ALL
    count-plus: count=+1
    count-negative: count=-1
    count-fraction: count=1.5
    count-exponent: count=1e2
    count-word: count=two
steps:
  - given: {fixture: refused, with: {value: $(value)}}
