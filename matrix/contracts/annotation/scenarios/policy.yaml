apiVersion: fleetproof/v1
kind: Scenario
id: annotation/generated
title: An annotated object gets one policy of its own scope
clauses: [ANNOTATOR-3, ANNOTATOR-2]
axes:
  source:
    ConfigMap: {kind: ConfigMap, group: "", apiVersion: v1, policy: PlacementPolicy}
    ServiceAccount: {kind: ServiceAccount, group: "", apiVersion: v1, policy: PlacementPolicy}
    Namespace: {kind: Namespace, group: "", apiVersion: v1, policy: ClusterPlacementPolicy}
    ClusterRole: {kind: ClusterRole, group: rbac.authorization.k8s.io, apiVersion: rbac.authorization.k8s.io/v1, policy: ClusterPlacementPolicy}
steps:
  - create: {fixture: source, with: {kind: $(source.kind)}, as: source}
  - eventually:
      kind: $(source.policy)
      namespace: fleetproof-annotated
      match:
        metadata:
          labels:
            placement.kubefleet.dev/parent-api-group: $(source.group)
            placement.kubefleet.dev/parent-kind: $(source.kind)
            placement.kubefleet.dev/parent-name: $(cell)
          ownerReferences:
            - {apiVersion: $(source.apiVersion), kind: $(source.kind), name: $(cell), uid: $(saved.source.metadata.uid), controller: null, blockOwnerDeletion: null}
        spec:
          resourceSelectors:
            - {apiGroup: "$(source.group != '' ? source.group : null)", apiVersion: v1, kind: $(source.kind), name: $(cell), namespace: null, labelSelector: null}
          resourceRevisionHistoryLimit: 3
          tolerations: null
      where: object.spec.clusterSelectors.all(s, s.whenUnfulfilled != 'KeepSearching')
      count: 1
  - holds: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}, count: "$(source.policy == 'PlacementPolicy' ? 1 : 0)"}
  - holds: {kind: ClusterPlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}, count: "$(source.policy == 'PlacementPolicy' ? 0 : 1)"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/updated
title: A new value updates the same policy, and what others added stays
clauses: [ANNOTATOR-7, ANNOTATOR-1]
steps:
  - given: {fixture: placed}
  - create: {fixture: source, with: {name: $(cell)-owner, value: null}, as: owner}
  - given: {fixture: co-own}
  - patch: {of: policy, merge: {metadata: &added {labels: {team: a}, annotations: {example.com/note: keep}}}}
  - given: {fixture: annotate, with: {value: "env=test,count=2"}}
  - eventually: {of: policy, match: {spec: {clusterSelectors: [{count: 2, terms: [matchLabels: {env: test}]}]}}, count: 1}
  - clause: ANNOTATOR-1
    holds: {of: policy, match: {metadata: *added}, where: object.metadata.ownerReferences.size() == 2, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/turns-invalid
title: An invalid value leaves the policy as it was
clauses: [ANNOTATOR-7]
steps:
  - given: {fixture: placed}
  - given: {fixture: annotate, with: {value: "env=test,count=0"}}
  - holds: {of: policy, match: {spec: $(saved.policy.spec)}, count: 1}
  - clause: ANNOTATOR-5
    given: {fixture: warned}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/no-needless-write
title: The policy is not written when nothing relevant changes
clauses: [ANNOTATOR-8]
axes:
  change:
    content: {data: {other: value}}
    another-annotation: {metadata: {annotations: {example.com/note: new}}}
    same-meaning: {metadata: {annotations: {kubefleet.dev/cluster-selectors: "count=1,env=prod"}}}
steps:
  - given: {fixture: placed}
  - patch: {of: source, merge: $(change)}
  - holds: {of: policy, match: {metadata: {resourceVersion: $(saved.policy.metadata.resourceVersion)}}, count: 1}
  - never: {kind: Event, match: {reason: $(settings.eventReasons.updated), involvedObject: {name: $(cell)}}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/events
title: Creating, updating and deleting a policy each record one event
clauses: [ANNOTATOR-15]
steps:
  - given: {fixture: placed}
  - given: {fixture: announced, with: {reason: $(settings.eventReasons.created)}}
  - given: {fixture: annotate, with: {value: env=test}}
  - given: {fixture: announced, with: {reason: $(settings.eventReasons.updated)}}
  - given: {fixture: annotate}
  - given: {fixture: announced, with: {reason: $(settings.eventReasons.deleted)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/removed
title: The policy goes with the annotation or the object, though it has another owner
clauses: [ANNOTATOR-9]
axes: {what: [annotation, object]}
steps:
  - given: {fixture: placed}
  - create: {fixture: source, with: {name: $(cell)-owner, value: null}, as: owner}
  - given: {fixture: co-own}
  - if: $(what == 'annotation')
    given: {fixture: annotate}
  - if: $(what == 'object')
    delete: {of: source}
  - eventually: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/kind-removed
title: A custom resource's policy goes with its CRD
clauses: [ANNOTATOR-9]
labels: [timer]
needs: {timer: discoveryPeriod, alone: true}
steps:
  - create:
      object:
        kind: CustomResourceDefinition
        metadata: {name: trinkets.late.fleetproof.dev}
        spec:
          group: late.fleetproof.dev
          scope: Namespaced
          names: {kind: Trinket, plural: trinkets}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
      as: definition
  - create: {fixture: source, with: {kind: Trinket}}
  - clause: ANNOTATOR-3
    eventually: {kind: PlacementPolicy, count: 1, after: $(settings.discoveryPeriod)}
  - delete: {of: definition}
  - eventually: {kind: PlacementPolicy, count: 0, after: $(settings.discoveryPeriod)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/repaired
title: A policy that is deleted, edited or stripped of one marker is restored
clauses: [ANNOTATOR-10]
axes:
  damage:
    deleted: null
    selectors-edited: {spec: {clusterSelectors: [count: 5]}}
    resources-edited: {spec: {resourceSelectors: [{apiVersion: v1, kind: Secret, name: other}]}}
    field-added: {spec: {tolerations: [{key: busy, value: "yes"}]}}
    labels-stripped: {metadata: {labels: null}}
    owner-stripped: {metadata: {ownerReferences: null}}
steps:
  - given: {fixture: placed}
  - if: $(damage == null)
    delete: {of: policy}
  - if: $(damage != null)
    patch: {of: policy, merge: $(damage)}
  - eventually:
      kind: PlacementPolicy
      name: $(saved.policy.metadata.name)
      match: {metadata: {labels: $(saved.policy.metadata.labels), ownerReferences: $(saved.policy.metadata.ownerReferences)}}
      where: object.spec == saved.policy.spec
      count: 1
  - clause: ANNOTATOR-1
    holds: {of: source, match: {metadata: {resourceVersion: $(saved.source.metadata.resourceVersion)}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/recreated
title: An object that is made again gets a policy of the same name
clauses: [ANNOTATOR-11]
steps:
  - given: {fixture: placed}
  - delete: {of: source}
  - create: {fixture: source, as: successor}
  - eventually: {kind: PlacementPolicy, name: $(saved.policy.metadata.name), match: {metadata: {ownerReferences: [uid: $(saved.successor.metadata.uid)]}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: annotation/like-names
title: Objects with like names get policies of their own
clauses: [ANNOTATOR-13]
axes: {pair: [longest, punctuation, kinds]}
let:
  sources:
    longest: [{kind: ConfigMap, name: $(cell + 'a'.repeat(242) + 'x')}, {kind: ConfigMap, name: $(cell + 'a'.repeat(242) + 'y')}]
    punctuation: [{kind: ClusterRole, name: "$(cell):b"}, {kind: ClusterRole, name: $(cell)-b}]
    kinds: [{kind: ConfigMap, name: $(cell)}, {kind: ServiceAccount, name: $(cell)}]
steps:
  - create: {fixture: source, with: "$(sources[pair][0])"}
  - create: {fixture: source, with: "$(sources[pair][1])"}
  - eventually:
      kind: "$(pair == 'punctuation' ? 'ClusterPlacementPolicy' : 'PlacementPolicy')"
      where: object.spec.resourceSelectors[0].name.startsWith(cell)
      count: 2
