apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-resolves
title: A claim has the class that its policy names, or else the only default
clauses: [CLASSES-3, CLASSES-14, CLASSES-2]
axes: {named: {nothing: null, other: other}}
steps:
  - create: {fixture: class, with: {default: true}}
  - create: {fixture: class, with: {name: other}}
  - create: {fixture: policy, object: {spec: {clusterProviderClassName: $(named)}}}
  - eventually: {kind: ClusterClaim, match: {spec: {clusterProviderClassName: "$(named != null ? named : 'standard')"}}, count: 1, as: claim}
  - clause: CLASSES-14
    eventually:
      of: claim
      where: >-
        ['policy', 'placement-policy'].exists(stem, object.metadata.?labels[?('placement.kubefleet.dev/' + stem + '-name')] == optional.of('app') &&
        object.metadata.labels[?('placement.kubefleet.dev/' + stem + '-namespace')] == optional.of('team-a'))
      count: 1
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/no-class
title: Without a class to use, there is no claim until one appears
clauses: [CLASSES-3]
axes: {why: [named-is-missing, no-default, two-defaults]}
steps:
  - create: {fixture: class, with: {name: first, default: $(why != 'no-default')}, as: first}
  - create: {fixture: class, with: {name: second, default: $(why == 'two-defaults')}}
  - settle: {}
  - create: {fixture: policy, object: {spec: {clusterProviderClassName: "$(why == 'named-is-missing' ? 'standard' : null)"}}, as: policy}
  - never: {kind: ClusterClaim}
  - eventually: {of: policy, match: {status: {conditions: [{type: Scheduled, status: "False"}]}}, count: 1}
  - if: $(why != 'two-defaults')
    create: {fixture: class, with: {default: true}}
  - if: $(why == 'two-defaults')
    delete: {of: first}
  - eventually: {kind: ClusterClaim, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/vocabulary
title: A selector gets a claim only if the vocabulary admits all of it
clauses: [CLASSES-4]
axes:
  terms:
    none: {ok: true, are: null}
    listed-region: {ok: true, are: [matchLabels: {region: eastus}]}
    made-up-region: {ok: false, are: [matchLabels: {region: atlantis}]}
    any-value: {ok: true, are: [matchLabels: {tier: anything}]}
    unlisted-key: {ok: false, are: [matchLabels: {region: eastus, colour: blue}]}
    one-bad-term: {ok: false, are: [matchLabels: {region: eastus}, matchLabels: {region: atlantis}]}
    in-listed: {ok: true, are: [matchLabelExpressions: [{key: region, operator: In, values: [eastus, westus]}]]}
    in-partly-listed: {ok: false, are: [matchLabelExpressions: [{key: region, operator: In, values: [eastus, atlantis]}]]}
    not-in: {ok: false, are: [matchLabelExpressions: [{key: region, operator: NotIn, values: [eastus]}]]}
    at-the-max: {ok: true, are: [matchClusterPropertyExpressions: [{key: &nodes kubernetes-fleet.io/node-count, operator: Ge, values: ["10"]}]]}
    above-the-max: {ok: false, are: [matchClusterPropertyExpressions: [{key: *nodes, operator: Gt, values: ["10"]}]]}
    at-the-min: {ok: true, are: [matchClusterPropertyExpressions: [{key: *nodes, operator: Eq, values: ["3"]}]]}
    below-the-min: {ok: false, are: [matchClusterPropertyExpressions: [{key: *nodes, operator: Lt, values: ["3"]}]]}
    not-equal: {ok: false, are: [matchClusterPropertyExpressions: [{key: *nodes, operator: Ne, values: ["5"]}]]}
    unparsable-bound: {ok: false, are: [matchClusterPropertyExpressions: [{key: example.com/size, operator: Ge, values: ["1"]}]]}
steps:
  - create:
      fixture: class
      with: {default: true}
      object:
        spec:
          selectorVocabulary:
            labelKeys: [{key: region, values: [eastus, westus]}, key: tier]
            propertyKeys: [{key: *nodes, min: "3", max: "10"}, {key: example.com/size, max: large}]
  - create: {fixture: policy, with: {selectors: [terms: $(terms.are)]}, as: policy}
  - eventually: {of: policy, match: {status: {conditions: [{type: Scheduled, status: "False"}]}}, count: 1}
  - if: $(terms.ok)
    eventually: {kind: ClusterClaim, count: 1}
  - if: $(!terms.ok)
    never: {kind: ClusterClaim}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/approval
title: The claims of an Automatic class are approved, and no others
clauses: [CLASSES-5]
axes: {approval: [Automatic, Manual]}
steps:
  - given: {fixture: issued, with: {spec: {approval: $(approval)}}}
  - if: $(approval == 'Automatic')
    eventually: {of: claim, match: {status: {conditions: [{type: Approved, status: "True", reason: AutomaticallyApproved}]}}, count: 1}
  - if: $(approval == 'Manual')
    never: {of: claim, match: {status: {conditions: [type: Approved]}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/denial-stands
title: Automatic approval does not overwrite a denial
clauses: [CLASSES-1]
fakes: {approver: {mode: Deny}}
steps:
  - given: {fixture: issued}
  - eventually: {of: claim, match: &denied {status: {conditions: [{type: Approved, status: "False"}]}}, count: 1}
  - patch: {of: class, merge: {spec: {approval: Automatic}}}
  - holds: {of: claim, match: *denied, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-changes
title: A claim outlives its class or its vocabulary, and is replaced for another class
clauses: [CLASSES-13]
axes: {change: [deleted, narrowed, another]}
steps:
  - create: {fixture: class, with: {name: other}}
  - given: {fixture: issued}
  - if: $(change == 'deleted')
    delete: {of: class}
  - if: $(change == 'narrowed')
    patch: {of: class, merge: {spec: {selectorVocabulary: null}}}
  - if: $(change != 'another')
    holds: {of: claim, count: 1}
  - patch: {of: policy, merge: {spec: {clusterProviderClassName: other}}}
  - eventually: {kind: ClusterClaim, match: {spec: {clusterProviderClassName: other}}, count: 1}
  - eventually: {of: claim, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/fleet-limit
title: The fleet's limit counts the claims that may lead to a cluster
clauses: [CLASSES-11]
needs: {settings: {claimsPerFleet: 1}}
axes: {first: [unapproved, automatic, Accepted, Fulfilled, Denied, Failed, JoinTimeout]}
breaks: [completed-names-its-cluster]
steps:
  - if: $(first in ['unapproved', 'automatic'])
    given: {fixture: issued, with: {spec: {approval: "$(first == 'automatic' ? 'Automatic' : 'Manual')"}}}
  - if: $(!(first in ['unapproved', 'automatic']))
    given: {fixture: approved}
  - if: $(!(first in ['unapproved', 'automatic']))
    given: {fixture: becomes, with: {state: $(first)}}
  - create: {fixture: policy, with: {name: web, region: westus}}
  - if: $(first in ['automatic', 'Accepted', 'Fulfilled'])
    holds: {kind: ClusterClaim, count: 1}
  - if: $(first in ['automatic', 'Accepted', 'Fulfilled'])
    delete: {of: policy}
  - eventually: {kind: ClusterClaim, match: {spec: {placementPolicyRef: {name: web}}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/dead-provider
title: A claim whose provider has overrun its deadline does not block the fleet
clauses: [CLASSES-15]
needs: {settings: {claimsPerFleet: 1}}
steps:
  - given: {fixture: approved}
  - given: {fixture: becomes, with: {state: Accepted, long: true}}
  - create: {fixture: policy, with: {name: web, region: westus}}
  - eventually: {kind: ClusterClaim, match: {spec: {placementPolicyRef: {name: web}}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/policy-limit
title: A policy has no more claims than its own limit or the fleet's
clauses: [CLASSES-12]
axes: {own: {unset: null, two: 2, ten: 10}}
needs: {settings: {claimsPerFleet: 3}}
let: {most: "$(own == null ? 1 : own < 3 ? own : 3)"}
steps:
  - create: {fixture: class, with: {default: true}}
  - create:
      fixture: policy
      with: {selectors: "$(['a', 'b', 'c', 'd'].map(region, {'terms': [{'matchLabels': {'region': region}}]}))"}
      object: {spec: {maxConcurrentClusterClaims: $(own)}}
  - given: {fixture: claims, with: {count: $(most), clause: CLASSES-3}}
  - holds: {kind: ClusterClaim, count: $(most)}
