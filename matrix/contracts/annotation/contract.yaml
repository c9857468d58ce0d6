apiVersion: fleetproof/v1
kind: Contract
name: annotation
version: "2"
title: Annotation-based placement (KubeFleet FEP-0001)
concurrent: true
borrows: claim

kinds:
  - {apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}
  - {apiVersion: v1, kind: ServiceAccount, resource: serviceaccounts, namespaced: true}
  - {apiVersion: apps/v1, kind: ReplicaSet, resource: replicasets, namespaced: true}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, resource: clusterroles}
  - {apiVersion: late.fleetproof.dev/v1, kind: Trinket, resource: trinkets, namespaced: true, transient: true}
  - {apiVersion: v1, kind: Namespace, resource: namespaces}
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: PlacementPolicy, resource: placementpolicies, namespaced: true}
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: ClusterPlacementPolicy, resource: clusterplacementpolicies}
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: ClusterClaim, resource: clusterclaims, optional: true, occupies: true}
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement, resource: clusterresourceplacements, optional: true}
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ResourcePlacement, resource: resourceplacements, namespaced: true, optional: true}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, resource: memberclusters, occupies: true, heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, resource: internalmemberclusters, namespaced: true, heartbeats: *heartbeats}
  - {apiVersion: v1, kind: Event, resource: events, namespaced: true}
  - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, resource: customresourcedefinitions}

roles:
  - name: schema
  - name: annotator
    reads: [ConfigMap, PlacementPolicy, ClusterPlacementPolicy]
    ownership: ANNOTATOR-1
    staysUp: ANNOTATOR-2
    sameEnd: ANNOTATOR-16
    writes:
      PlacementPolicy: &policy
        - create
        - delete
        - spec
        - metadata.+
        - metadata.ownerReferences
        - metadata.labels.placement.kubefleet.dev/parent-api-group
        - metadata.labels.placement.kubefleet.dev/parent-kind
        - metadata.labels.placement.kubefleet.dev/parent-name
      ClusterPlacementPolicy: *policy
      Event: [create, "*"]
  # In KubeFleet this is the controller that also invites member clusters.
  - name: aliaser
    reads: [MemberCluster]
    writes:
      MemberCluster: [status, metadata.+]
      InternalMemberCluster: [create]
      Namespace: [create]
  - name: alias-webhook
  # These owe nothing here. Their fakes carry one policy on to a cluster.
  - {name: issuer, reads: [ClusterClaim]}
  - {name: provisioner}
  - {name: member-agent, cluster: member}

clauses:
  - {id: BOUNDS-1, role: schema, level: MUST, source: API, text: "A selector's count is 1 to 999 as an integer or a string, or All, and minCount is not above it."}
  - {id: BOUNDS-2, role: schema, level: SHOULD, source: SPIKE.md, text: "maxUnavailable and maxSurge are not negative, not above 100% and not longer than nine digits."}

  - {id: ANNOTATOR-1, role: &role annotator, level: MUST, source: API, text: "The annotator writes only generated policies and events, and leaves the labels, annotations and owners that others added."}
  - {id: ANNOTATOR-2, role: *role, level: MUST, source: fleetproof, text: The annotator neither exits nor panics.}
  - {id: ANNOTATOR-3, role: *role, level: MUST, source: FEP-0001, text: "An annotated object gets exactly one policy of its own scope, which selects it, is owned by it and is labelled with it."}
  - {id: ANNOTATOR-4, role: *role, level: MUST, source: FEP-0001, text: "The policy has one cluster selector for each of the annotation's, in order, with shorthands expanded and a count of 1 by default."}
  - {id: ANNOTATOR-5, role: *role, level: MUST, source: FEP-0001, text: "A value past the limits, or with a bad label or count, gets a warning and no policy."}
  - {id: ANNOTATOR-6, role: *role, level: SHOULD, source: SPIKE.md, text: "A malformed value gets a warning and no policy, and blanks around its parts are ignored."}
  - {id: ANNOTATOR-7, role: *role, level: MUST, source: FEP-0001, text: "A new valid value updates the same policy, and an invalid one leaves it as it was."}
  - {id: ANNOTATOR-8, role: *role, level: MUST, source: FEP-0001, text: Nothing is written when nothing relevant has changed.}
  - {id: ANNOTATOR-9, role: *role, level: MUST, source: FEP-0001, text: "The policy is deleted with the annotation, the object or its kind, without relying on garbage collection."}
  - {id: ANNOTATOR-10, role: *role, level: MUST, source: FEP-0001, text: "A policy that is deleted, edited or stripped of one marker is restored."}
  - {id: ANNOTATOR-11, role: *role, level: MUST, source: FEP-0001, text: "An object that is made again gets a policy of the same name, with one reference to its new UID."}
  - {id: ANNOTATOR-12, role: *role, level: MUST, source: FEP-0001, text: "A policy with neither marker is never touched. It draws a warning, and the generated one follows once it has gone."}
  - {id: ANNOTATOR-13, role: *role, level: MUST, source: FEP-0001, text: "Objects whose names differ only at the end, in punctuation or in kind get policies of their own."}
  - {id: ANNOTATOR-14, role: *role, level: MUST, source: FEP-0001, text: "An object in a skipped namespace, or that another controller owns, has no policy."}
  - {id: ANNOTATOR-15, role: *role, level: MUST, source: FEP-0001, text: "Creating, updating and deleting a policy each record one event on the object."}
  - {id: ANNOTATOR-16, role: *role, level: SHOULD, source: SPIKE.md, text: "What changed while the annotator was down or its watch was broken is caught up with, and no fault changes the end state."}
  - {id: ANNOTATOR-17, role: *role, level: SHOULD, source: SPIKE.md, text: A delete never hits a policy that has replaced the generated one.}

  - {id: ALIAS-1, role: aliaser, level: MUST, source: API, text: "A cluster without an alias gets its own name as one, also after the label is removed."}
  - {id: ALIAS-2, role: aliaser, level: MUST, source: API, text: "An alias that is present, even an empty one, is never changed."}
  - {id: ALIAS-3, role: alias-webhook, level: MUST, source: API, text: Taking an alias that another cluster has succeeds with a warning that names that cluster.}
  - {id: ALIAS-4, role: alias-webhook, level: MUST, source: API, text: Only admins and listed users may change an alias.}

invariants:
  - name: foreign-policy-stays
    clause: ANNOTATOR-12
    expected: a policy that bears neither marker is not written
    kind: PlacementPolicy
    when: oldObject != null
    rule: has(oldObject.metadata.ownerReferences) || 'placement.kubefleet.dev/parent-name' in oldObject.metadata.?labels.orValue({})
  - name: alias-stays
    clause: ALIAS-2
    expected: an alias that is present is not changed
    kind: MemberCluster
    when: oldObject != null && 'kubefleet.dev/cluster-alias' in oldObject.metadata.?labels.orValue({})
    rule: object.metadata.?labels[?'kubefleet.dev/cluster-alias'] == oldObject.metadata.?labels[?'kubefleet.dev/cluster-alias']

settings:
  eventReasons: {created: PlacementPolicyCreated, updated: PlacementPolicyUpdated, deleted: PlacementPolicyDeleted}
  conflictRetryPeriod: 65s
  discoveryPeriod: 35s
  aliasAdmin: alias-admin

setup:
  - object: {kind: Namespace, metadata: {name: fleetproof-annotated}}
  - object:
      kind: ClusterRole
      metadata: {name: fleetproof-cluster-editor}
      rules: [{apiGroups: [cluster.kubernetes-fleet.io], resources: [memberclusters], verbs: [get, patch]}]
  - object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: fleetproof-cluster-editor}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetproof-cluster-editor}
      subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: fleetproof-cluster-editors}]

fixtures:
  source:
    with: {kind: ConfigMap, ns: fleetproof-annotated, name: null, value: env=prod}
    object:
      kind: $(kind)
      metadata: {namespace: $(ns), name: "$(name != null ? name : cell)", annotations: {kubefleet.dev/cluster-selectors: $(value)}}
  # An annotated ConfigMap and its policy, saved as source and policy.
  placed:
    with: {value: env=prod, clause: ANNOTATOR-3}
    steps:
      - create: {fixture: source, with: {value: $(value)}, as: source}
      - clause: $(clause)
        eventually: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [{name: $(cell)}]}}, count: 1, as: policy}
  annotate:
    with: {value: null}
    steps:
      - patch: {of: source, merge: {metadata: {annotations: {kubefleet.dev/cluster-selectors: $(value)}}}}
  # The saved source has had a warning. With rest, the annotator has also finished with its cause.
  warned:
    with: {rest: false}
    steps:
      - eventually: {kind: Event, match: {type: Warning, involvedObject: {uid: $(saved.source.metadata.uid)}}, count: 1, orMore: true}
      - {if: $(rest), settle: {}}
  # Someone else's policy, at the name of the saved one, saved as foreign.
  squat:
    steps:
      - create: {fixture: policy, with: {ns: fleetproof-annotated, name: $(saved.policy.metadata.name)}, as: foreign}
  refused:
    with: {value: null}
    steps:
      - create: {fixture: source, with: {value: $(value)}, as: source}
      - never: {kind: PlacementPolicy, match: {spec: {resourceSelectors: [name: $(cell)]}}}
      - given: {fixture: warned}
  # The name at which the saved source's policy goes is known, as policy, and the source no longer asks for it.
  unplaced:
    steps:
      - given: {fixture: placed}
      - given: {fixture: annotate}
      - {clause: ANNOTATOR-9, eventually: {of: policy, count: 0}}
  # The saved source has had one Normal event for a reason, which names its policy.
  announced:
    with: {reason: null}
    steps:
      - eventually: &announcement
          kind: Event
          match: {type: Normal, reason: $(reason), involvedObject: {uid: $(saved.source.metadata.uid)}}
          where: object.message.contains(saved.policy.metadata.name) && object.?count.orValue(1) <= 1
          count: 1
      - holds: *announcement
  # The saved owner becomes an owner of the saved policy too.
  co-own:
    steps:
      - patch:
          of: policy
          merge:
            metadata:
              ownerReferences: "$(saved.policy.metadata.ownerReferences + [{'apiVersion': 'v1', 'kind': 'ConfigMap', 'name': saved.owner.metadata.name, 'uid': saved.owner.metadata.uid}])"

# Each is one bug that the tap gives the subject. fleetproof mutate checks that the cell catches it, for that clause.
mutants:
  - name: claims-control
    clause: ANNOTATOR-3
    cell: annotation/generated/source=ConfigMap
    change:
      kind: PlacementPolicy
      when: has(object.metadata.ownerReferences)
      merge: {metadata: {ownerReferences: "$(object.metadata.ownerReferences.map(o, {'apiVersion': o.apiVersion, 'kind': o.kind, 'name': o.name, 'uid': o.uid, 'controller': true}))"}}
  - name: wrong-shorthand
    clause: ANNOTATOR-4
    cell: annotation/selectors/value=region
    change:
      kind: ConfigMap
      verb: read
      when: object.metadata.?annotations[?'kubefleet.dev/cluster-selectors'].hasValue()
      merge: {metadata: {annotations: {kubefleet.dev/cluster-selectors: "$(object.metadata.annotations['kubefleet.dev/cluster-selectors'].replace('region=', 'zone='))"}}}
  - name: clamps-the-count
    clause: ANNOTATOR-5
    cell: annotation/refused/value=count-1000
    change:
      kind: ConfigMap
      verb: read
      when: object.metadata.?annotations[?'kubefleet.dev/cluster-selectors'].hasValue()
      merge: {metadata: {annotations: {kubefleet.dev/cluster-selectors: "$(object.metadata.annotations['kubefleet.dev/cluster-selectors'].replace('1000', '999'))"}}}
  - name: does-nothing
    clause: ANNOTATOR-5
    cell: annotation/refused/value=count-1000
    drop: {}
  - name: guesses
    clause: ANNOTATOR-6
    cell: annotation/malformed/value=doubled-semicolon
    change:
      kind: ConfigMap
      verb: read
      when: object.metadata.?annotations[?'kubefleet.dev/cluster-selectors'].hasValue()
      merge: {metadata: {annotations: {kubefleet.dev/cluster-selectors: "$(object.metadata.annotations['kubefleet.dev/cluster-selectors'].replace(';;', ';'))"}}}
  - name: keeps-the-good-part
    clause: ANNOTATOR-7
    cell: annotation/turns-invalid
    change:
      kind: ConfigMap
      verb: read
      when: object.metadata.?annotations[?'kubefleet.dev/cluster-selectors'].hasValue()
      merge: {metadata: {annotations: {kubefleet.dev/cluster-selectors: "$(object.metadata.annotations['kubefleet.dev/cluster-selectors'].replace(',count=0', ''))"}}}
  - name: leaves-it-to-the-collector
    clause: ANNOTATOR-9
    cell: annotation/removed/what=object
    drop: {kind: PlacementPolicy, verb: delete}
  - name: never-repairs
    clause: ANNOTATOR-10
    cell: annotation/repaired/damage=field-added
    change: {kind: PlacementPolicy, verb: read, merge: {spec: {tolerations: null}}}
  - name: goes-by-the-name
    clause: ANNOTATOR-12
    cell: annotation/disowned
    change:
      kind: PlacementPolicy
      verb: read
      merge: {metadata: {ownerReferences: "$(object.spec.resourceSelectors.map(s, {'apiVersion': 'v1', 'kind': s.kind, 'name': s.name, 'uid': '1'}))"}}
  - name: cuts-the-name
    clause: ANNOTATOR-13
    cell: annotation/like-names/pair=longest
    change:
      kind: ConfigMap
      verb: read
      when: size(object.metadata.name) > 200
      merge: {metadata: {name: "$(object.metadata.name.substring(0, size(object.metadata.name) - 1))x"}}
  - name: blind-to-owners
    clause: ANNOTATOR-14
    cell: annotation/owned-replica-set
    change: {kind: ReplicaSet, verb: read, merge: {metadata: {ownerReferences: null}}}
  - name: no-events
    clause: ANNOTATOR-15
    cell: annotation/events
    drop: {kind: Event, verb: create}
  - name: does-nothing
    clause: ALIAS-1
    cell: annotation/alias-seeded
    drop: {}
  - name: reverts
    clause: ALIAS-2
    cell: annotation/alias-kept/alias=named,when=preset
    change:
      kind: MemberCluster
      verb: read
      when: has(object.metadata.labels)
      merge: {metadata: {labels: {kubefleet.dev/cluster-alias: null}}}
  - name: sees-no-holder
    clause: ALIAS-3
    cell: annotation/alias-duplicate/by=create
    hide: {kind: MemberCluster}
