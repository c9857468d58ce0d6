apiVersion: fleetproof/v1
kind: Contract
name: work
version: "2"
title: Apply, drift and takeover (KubeFleet's Work API)
concurrent: true
needs: {garbageCollection: [member-1]}

kinds:
  # An applier on a timer may rewrite these on every pass.
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement, resource: clusterresourceplacements, optional: true, heartbeats: &passes [observationTime, lastTransitionTime, message]}
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourceBinding, resource: clusterresourcebindings, optional: true, heartbeats: *passes}
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: Work, resource: works, namespaced: true, occupies: true, heartbeats: *passes}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, resource: memberclusters, occupies: true, heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, resource: internalmemberclusters, namespaced: true, heartbeats: *heartbeats}
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: AppliedWork, resource: appliedworks, clusters: [member-1]}
  - {apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true, clusters: [member-1, hub]}
  - {apiVersion: v1, kind: Secret, resource: secrets, namespaced: true, clusters: [member-1]}
  - {apiVersion: work.fleetproof.dev/v1, kind: Gadget, resource: gadgets, namespaced: true, clusters: [member-1]}
  - {apiVersion: v1, kind: Namespace, resource: namespaces, clusters: [member-1, hub]}

roles:
  - name: work-applier
    cluster: member
    reads: [Work]
    ownership: APPLIER-1
    staysUp: APPLIER-2
    writes:
      Work: [status, metadata.finalizers.+]
      InternalMemberCluster: [status]
      AppliedWork: &anything [create, delete, "*"]
      ConfigMap: *anything
      Secret: *anything
      Gadget: *anything
      Namespace: *anything
  # The hub's controllers that turn a ClusterResourcePlacement into Works.
  - name: placer
    reads: [ClusterResourcePlacement, Work]

clauses:
  - {id: APPLIER-1, role: &role work-applier, level: MUST, source: API, text: "On the hub, the applier writes only a Work's status and its own finalizer."}
  - {id: APPLIER-2, role: *role, level: MUST, source: fleetproof, text: The applier neither exits nor panics.}
  - {id: APPLIER-3, role: *role, level: MUST, source: API, text: "A new Work's objects are made, an AppliedWork owns and lists them, and Applied is True at the Work's generation."}
  - {id: APPLIER-4, role: *role, level: MUST, source: API, text: "For each strategy and each state of the member's object, its content, its owners and the conditions are as documented."}
  - {id: APPLIER-5, role: *role, level: MUST, source: API, text: An object that the Work does not own is written only by a takeover that its strategy permits.}
  - {id: APPLIER-6, role: *role, level: MUST, source: API, text: "Under Always, an edit to a managed field is reverted, and other fields stay."}
  - {id: APPLIER-7, role: *role, level: MUST, source: API, text: "Under IfNotDrifted, an edit stays, and is reported with its path, both values and when it was first seen."}
  - {id: APPLIER-8, role: *role, level: MUST, source: API, text: "A drift's report goes, and the hub's state holds, once the edit is undone, the object deleted, or the manifest or option changed."}
  - {id: APPLIER-9, role: *role, level: MUST, source: API, text: "Under IfNoDiff, an object is adopted once either side is edited to match."}
  - {id: APPLIER-10, role: *role, level: MUST, source: API, text: An object that was never taken over survives its manifest and its Work.}
  - {id: APPLIER-11, role: *role, level: MUST, source: API, text: "ReportDiff creates nothing, changes no content, and never leads to an object's deletion."}
  - {id: APPLIER-12, role: *role, level: MUST, source: API, text: "A diff is reported with its path and both values, until the object is aligned."}
  - {id: APPLIER-13, role: *role, level: MUST, source: API, text: "A manifest that cannot be applied makes the Work's Applied False, and the others are still applied."}
  - {id: APPLIER-14, role: *role, level: MUST, source: API, text: "A change of strategy takes effect, alone or with a change of manifests, and ownership is kept."}
  - {id: APPLIER-15, role: *role, level: MUST, source: API, text: "Server-side apply needs force for a field of another manager's, and only for that."}
  - {id: APPLIER-16, role: *role, level: MUST, source: API, text: "Of two Works that list one object, the first keeps it."}
  - {id: APPLIER-17, role: *role, level: MUST, source: API, text: "When a manifest is dropped or its Work deleted, an object that the Work alone owns goes, and a co-owned one stays."}
  - {id: APPLIER-18, role: *role, level: SHOULD, source: SPIKE.md, text: A Secret's value never reaches a status.}
  - {id: APPLIER-19, role: *role, level: SHOULD, source: SPIKE.md, text: A namespace is applied before its contents wherever it is listed.}
  - {id: APPLIER-20, role: *role, level: SHOULD, source: SPIKE.md, text: "Under ReportDiff, finding a difference is a success, whatever whenToTakeOver says and whether or not the manifest could be applied."}
  - {id: APPLIER-21, role: *role, level: MUST, source: API, text: A field that is removed from a manifest is removed from the object.}
  - {id: APPLIER-22, role: *role, level: MUST, source: API, text: Applying a manifest leaves the object's other owners.}
  - {id: PLACER-1, role: placer, level: MUST, source: API, text: A ClusterResourcePlacement's change of apply strategy reaches its Work.}
  - {id: PLACER-2, role: placer, level: MUST, source: API, text: A drift and a diff reach the ClusterResourcePlacement's status.}

settings:
  cleanupPeriod: 6s

# No Work is processed before the member has been asked to join.
setup:
  - object: {kind: Namespace, metadata: {name: fleet-member-member-1}}
  - object: {kind: InternalMemberCluster, metadata: {namespace: fleet-member-member-1, name: member-1}, spec: {state: Join, heartbeatPeriodSeconds: 600}}
  - {cluster: member-1, object: {kind: Namespace, metadata: {name: fleetproof-apps}}}

fixtures:
  # A Work with one ConfigMap, named as the cell is, unless manifests says otherwise.
  work:
    with: {suffix: "", strategy: null, manifests: null}
    object:
      kind: Work
      metadata: {namespace: fleet-member-member-1, name: $(cell)$(suffix)}
      spec:
        applyStrategy: $(strategy)
        workload:
          manifests: >-
            $(manifests != null ? manifests :
            [{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'namespace': 'fleetproof-apps', 'name': cell}, 'data': {'value': 'hub'}}])
  # That ConfigMap, as a user of the member makes it.
  existing:
    with: {suffix: "", data: {value: hub}, owners: null}
    object: {kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)$(suffix), ownerReferences: $(owners)}, data: $(data)}
  # The Work, saved as work, has a condition at its present generation.
  concludes:
    with: {condition: Applied, status: "True"}
    steps:
      - eventually:
          of: work
          match: {status: {conditions: [{type: $(condition), status: $(status)}]}}
          where: object.status.conditions.exists(c, c.type == '$(condition)' && c.?observedGeneration.orValue(0) == object.metadata.generation)
          count: 1
  # A Work that has been applied, and its ConfigMap, saved as work and object.
  applied:
    with: {strategy: null, manifests: null}
    steps:
      - create: {fixture: work, with: {strategy: $(strategy), manifests: $(manifests)}, as: work}
      - {clause: APPLIER-3, given: {fixture: concludes}}
      - {clause: APPLIER-3, eventually: {kind: ConfigMap, name: $(cell), count: 1, as: object}}
  # That ConfigMap has been edited, and the Work says so.
  drifted:
    steps:
      - given: {fixture: applied, with: {strategy: {whenToApply: IfNotDrifted}}}
      - patch: {of: object, merge: {data: {value: member}}}
      - clause: APPLIER-7
        eventually:
          of: work
          match:
            status:
              conditions: [{type: Applied, status: "False"}]
              manifestConditions: [{driftDetails: {observedDrifts: [{path: /data/value, valueInHub: hub, valueInMember: member}]}}]
          count: 1
          as: work
  # Another ConfigMap becomes an owner of the saved object.
  co-own:
    steps:
      - create: {fixture: existing, with: {suffix: -owner}, as: owner}
      - patch:
          of: object
          merge:
            metadata:
              ownerReferences: "$(saved.object.metadata.ownerReferences + [{'apiVersion': 'v1', 'kind': 'ConfigMap', 'name': saved.owner.metadata.name, 'uid': saved.owner.metadata.uid}])"
  # The saved Work's manifest is replaced by another, or the Work is deleted, and the applier has dealt with that.
  remove:
    with: {what: work}
    steps:
      - if: $(what == 'manifest')
        patch: {of: work, merge: {spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-other}}]}}}}
      - if: $(what == 'manifest')
        clause: APPLIER-3
        given: {fixture: concludes}
      - if: $(what == 'work')
        delete: {of: work}
      - if: $(what == 'work')
        clause: APPLIER-17
        eventually: {of: work, count: 0, after: $(settings.cleanupPeriod)}

# Each is one bug that the tap gives the subject. fleetproof mutate checks that the cell catches it, for that clause.
mutants:
  - name: applies-nothing
    clause: APPLIER-3
    cell: work/applies/apply=ClientSideApply
    drop: {kind: ConfigMap, verb: create}
  - name: always-partial
    clause: APPLIER-4
    cell: work/outcome/apply=ClientSideApply,when=Always,member=added,takeOver=Always,compare=Full
    change: {kind: Work, verb: read, merge: {spec: {applyStrategy: {comparisonOption: PartialComparison}}}}
  - name: always-takes-over
    clause: APPLIER-5
    cell: work/outcome/apply=ClientSideApply,when=Always,member=same,takeOver=Never,compare=Partial
    change: {kind: Work, verb: read, merge: {spec: {applyStrategy: {whenToTakeOver: Always}}}}
  - name: never-reverts
    clause: APPLIER-6
    cell: work/edit-reverted/strategy=client
    change: {kind: Work, verb: read, merge: {spec: {applyStrategy: {whenToApply: IfNotDrifted}}}}
  - name: always-reverts
    clause: APPLIER-7
    cell: work/label-drift/key=plain
    change: {kind: Work, verb: read, merge: {spec: {applyStrategy: {whenToApply: Always}}}}
  - name: forgets-the-first-time
    clause: APPLIER-7
    cell: work/drift-reported
    change:
      kind: Work
      verb: read
      when: object.?status.manifestConditions.hasValue()
      merge: {status: {manifestConditions: "$(object.status.manifestConditions.map(m, m.transformMap(k, v, k != 'driftDetails', v)))"}}
  - name: never-clears
    clause: APPLIER-12
    cell: work/diff-clears
    change: {kind: ConfigMap, verb: read, merge: {data: {value: member}}}
  - name: stops-at-the-fault
    clause: APPLIER-13
    cell: work/one-blocked/cause=not-taken-over
    change:
      kind: Work
      verb: read
      when: size(object.spec.workload.manifests) > 2
      merge: {spec: {workload: {manifests: "$(object.spec.workload.manifests.slice(0, 2))"}}}
  - name: never-deletes
    clause: APPLIER-17
    cell: work/cleanup/removed=manifest,state=applied
    drop: {kind: ConfigMap, verb: delete}
  - name: blind-to-co-owners
    clause: APPLIER-17
    cell: work/cleanup/removed=manifest,state=co-owned
    change:
      kind: ConfigMap
      verb: read
      when: has(object.metadata.ownerReferences)
      merge: {metadata: {ownerReferences: "$(object.metadata.ownerReferences.slice(0, 1))"}}
  - name: quotes-the-secret
    clause: APPLIER-18
    cell: work/secret-differs/strategy=report
    change:
      kind: Work
      verb: status
      when: object.?status.conditions.hasValue()
      merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'message' ? 'it has only-on-the-member' : v)))"}}
  - name: fails-on-a-difference
    clause: APPLIER-20
    cell: work/difference-is-no-failure/when=takeover-is-blocked
    change:
      kind: Work
      verb: status
      when: object.?status.conditions.hasValue()
      merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'status' ? 'False' : v)))"}}
  - name: only-adds
    clause: APPLIER-21
    cell: work/field-removed/apply=ClientSideApply
    change: {kind: ConfigMap, verb: update, merge: {data: {more: null}}}
  - name: drops-the-strategy
    clause: PLACER-1
    cell: work/placement
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: null}}}
  - name: reports-nothing
    clause: PLACER-2
    cell: work/placement
    drop: {kind: ClusterResourcePlacement, verb: status}
