apiVersion: fleetproof/v1
kind: Contract
name: placement
version: "1"
title: Scheduling, rolling updates, selection and overrides (KubeFleet's placement API)
concurrent: true

# Teardown deletes in this order.
kinds:
  - {apiVersion: &api placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement, resource: clusterresourceplacements}
  - {apiVersion: *api, kind: ResourcePlacement, resource: resourceplacements, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceOverride, resource: clusterresourceoverrides}
  - {apiVersion: *api, kind: ResourceOverride, resource: resourceoverrides, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceBinding, resource: clusterresourcebindings, optional: true}
  - {apiVersion: *api, kind: ResourceBinding, resource: resourcebindings, namespaced: true, optional: true}
  - {apiVersion: *api, kind: ClusterSchedulingPolicySnapshot, resource: clusterschedulingpolicysnapshots}
  - {apiVersion: *api, kind: SchedulingPolicySnapshot, resource: schedulingpolicysnapshots, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceSnapshot, resource: clusterresourcesnapshots}
  - {apiVersion: *api, kind: ResourceSnapshot, resource: resourcesnapshots, namespaced: true}
  - {apiVersion: *api, kind: Work, resource: works, namespaced: true, occupies: true, heartbeats: [observationTime, lastTransitionTime, message]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, resource: memberclusters, occupies: true, heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, resource: internalmemberclusters, namespaced: true, heartbeats: *heartbeats}
  - {apiVersion: *api, kind: AppliedWork, resource: appliedworks, clusters: [member-1, member-2]}
  - {apiVersion: *api, kind: ClusterResourceEnvelope, resource: clusterresourceenvelopes}
  - {apiVersion: *api, kind: ResourceEnvelope, resource: resourceenvelopes, namespaced: true}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, resource: clusterroles}
  - {apiVersion: apps/v1, kind: Deployment, resource: deployments, namespaced: true}
  - {apiVersion: apps/v1, kind: ReplicaSet, resource: replicasets, namespaced: true}
  - {apiVersion: v1, kind: Pod, resource: pods, namespaced: true}
  - {apiVersion: v1, kind: Service, resource: services, namespaced: true}
  - {apiVersion: v1, kind: Secret, resource: secrets, namespaced: true}
  - {apiVersion: v1, kind: ServiceAccount, resource: serviceaccounts, namespaced: true}
  - {apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true, clusters: &everywhere [hub, member-1, member-2]}
  - {apiVersion: v1, kind: Namespace, resource: namespaces, clusters: *everywhere}

roles:
  - name: placement-controller
    reads: [ClusterResourcePlacement, ResourcePlacement, MemberCluster, Work, ConfigMap]
    ownership: PLACEMENT-1
    staysUp: PLACEMENT-2
    writes:
      ClusterResourcePlacement: &reports [status, metadata.finalizers.+]
      ResourcePlacement: *reports
      ClusterResourceOverride: [metadata.finalizers.+]
      ResourceOverride: [metadata.finalizers.+]
      ClusterResourceBinding: &anything [create, delete, "*"]
      ResourceBinding: *anything
      ClusterSchedulingPolicySnapshot: *anything
      SchedulingPolicySnapshot: *anything
      ClusterResourceSnapshot: *anything
      ResourceSnapshot: *anything
      Work: [create, delete, metadata.labels, metadata.annotations, metadata.finalizers]
  # It invites members and passes on what they report. The claim contract has its clauses.
  - name: hub
    writes:
      MemberCluster: [status, metadata.finalizers.+, metadata.labels.+]
      InternalMemberCluster: [create]
      Namespace: [create]
  - name: fleet
    messagesPerCell: true
  # The two halves of the agent on a real member cluster. The claim and work contracts have their clauses.
  - {name: member-agent, cluster: members}
  - {name: work-applier, cluster: members}

clauses:
  - {id: PLACEMENT-1, role: &role placement-controller, level: MUST, source: API, text: "Of what users make, the controller writes only a placement's status and its own finalizers."}
  - {id: PLACEMENT-2, role: *role, level: MUST, source: fleetproof, text: The controller neither exits nor panics.}
  - {id: PLACEMENT-3, role: *role, level: MUST, source: API, text: "Under PickAll or no policy, each cluster that is or becomes eligible gets the resources, whatever valid name the placement has."}
  - {id: PLACEMENT-4, role: *role, level: SHOULD, source: SPIKE.md, text: "A cluster that has not joined, or has been silent or unhealthy for over 5 minutes, is not picked until it recovers."}
  - {id: PLACEMENT-5, role: *role, level: MUST, source: docs, text: "PickN picks N clusters by topology score, then affinity score, then the name that sorts last."}
  - {id: PLACEMENT-6, role: *role, level: MUST, source: docs, text: "With fewer than N candidates, those are served and Scheduled is False until another cluster qualifies."}
  - {id: PLACEMENT-7, role: *role, level: MUST, source: API, text: "Under PickFixed, exactly the named eligible clusters hold the resources, tainted or not. A missing one makes Scheduled False and blocks no other."}
  - {id: PLACEMENT-8, role: *role, level: MUST, source: API, text: A picked cluster meets at least one required term in full.}
  - {id: PLACEMENT-9, role: *role, level: MUST, source: API, text: "A property selector compares quantities, and matches only the clusters that report one that meets it."}
  - {id: PLACEMENT-10, role: *role, level: MUST, source: API, text: "The weights of the preferred terms that a cluster meets add up, and exclude no cluster."}
  - {id: PLACEMENT-11, role: *role, level: MUST, source: API, text: A property sorter scales its weight linearly between the least and the greatest value.}
  - {id: PLACEMENT-12, role: *role, level: MUST, source: API, text: "Under DoNotSchedule, no pick takes the skew past maxSkew, even if N is missed."}
  - {id: PLACEMENT-13, role: *role, level: MUST, source: API, text: "Under ScheduleAnyway, N is reached as evenly as possible."}
  - {id: PLACEMENT-14, role: *role, level: MUST, source: API, text: "PickAll and PickN skip a cluster until each of its taints is tolerated or removed."}
  - {id: PLACEMENT-15, role: *role, level: MUST, source: docs, text: "While the policy stands, a picked cluster keeps the placement, whatever changes about it or about other clusters."}
  - {id: PLACEMENT-16, role: *role, level: SHOULD, source: SPIKE.md, text: "When irrelevant things change or the controller restarts, no Work is rewritten, and the status lists each cluster once."}
  - {id: PLACEMENT-17, role: *role, level: MUST, source: docs, text: "A change of N alone makes no policy snapshot. Growing keeps every pick, and shrinking drops those that ranked lowest when picked."}
  - {id: PLACEMENT-18, role: *role, level: MUST, source: docs, text: "Any other change of policy is decided afresh, and a cluster that is picked again keeps its Works."}
  - {id: PLACEMENT-19, role: *role, level: MUST, source: docs, text: "A cluster whose MemberCluster has gone leaves the status, and PickN picks a replacement."}
  - {id: PLACEMENT-20, role: *role, level: SHOULD, source: SPIKE.md, text: "Unless it is PickFixed, a ResourcePlacement does not pick a cluster that lists its namespaces and lacks the placement's."}
  - {id: PLACEMENT-21, role: *role, level: MUST, source: API, text: "When a ready cluster's Works are changed or removed, at least the target less maxUnavailable clusters stay ready."}
  - {id: PLACEMENT-22, role: *role, level: MUST, source: API, text: "When a cluster gets its first Work, at most the target plus maxSurge clusters hold Works that have not reported a failure."}
  - {id: PLACEMENT-23, role: *role, level: MUST, source: API, text: "An untrackable Work counts as ready only after unavailablePeriodSeconds, and any other at once."}
  - {id: PLACEMENT-24, role: *role, level: MUST, source: docs, text: "A version that fails or goes unanswered reaches at most maxUnavailable clusters. The rest keep their content, with RolloutStarted False."}
  - {id: PLACEMENT-25, role: *role, level: SHOULD, source: SPIKE.md, text: "A good version reaches the clusters on which a bad one is stuck, though they have spent the budget."}
  - {id: PLACEMENT-26, role: *role, level: MUST, source: API, text: "With healthy members and room in the budgets, exactly the picked clusters end on the newest content."}
  - {id: PLACEMENT-27, role: *role, level: SHOULD, source: SPIKE.md, text: "A change of apply strategy reaches every Work at once, and changes no manifest."}
  - {id: PLACEMENT-28, role: *role, level: MUST, source: API, text: "A cluster is reported Applied, Available or DiffReported just when its Works hold the reported version and say so. The placement is when all its clusters are."}
  - {id: PLACEMENT-29, role: *role, level: MUST, source: API, text: "failedPlacements names the manifests that have failed, up to 100, and clears when they recover."}
  - {id: PLACEMENT-30, role: *role, level: MUST, source: API, text: "Selecting a namespace places it with all that is in it but the fleet's own kinds, or with as little as selectionScope says."}
  - {id: PLACEMENT-31, role: *role, level: SHOULD, source: SPIKE.md, text: "What each cluster makes for itself, such as Pods and the default ServiceAccount, is not placed. Nor is an object that is being deleted."}
  - {id: PLACEMENT-32, role: *role, level: MUST, source: API, text: "The union of the selectors is placed, and nothing else. A ResourcePlacement sees only its own namespace."}
  - {id: PLACEMENT-33, role: *role, level: MUST, source: docs, text: "Selecting a reserved namespace or a kind of the wrong scope makes Scheduled False, and places nothing new."}
  - {id: PLACEMENT-34, role: *role, level: MUST, source: docs, text: "When an object is created, edited, relabelled or deleted so that the selection changes, the resource index rises and the Works follow."}
  - {id: PLACEMENT-35, role: *role, level: SHOULD, source: SPIKE.md, text: "Manifests lack the hub's bookkeeping, and a change to that alone is no new version."}
  - {id: PLACEMENT-36, role: *role, level: MUST, source: docs, text: "Members get an envelope's contents in its place, for as long as it exists."}
  - {id: PLACEMENT-37, role: *role, level: MUST, source: API, text: "An override patches or omits the objects that it names, on just the clusters that its rules match."}
  - {id: PLACEMENT-38, role: *role, level: MUST, source: docs, text: "Later rules win, a ResourceOverride beats a ClusterResourceOverride, and variables expand for each cluster."}
  - {id: PLACEMENT-39, role: *role, level: MUST, source: docs, text: "A patch that cannot be applied makes that cluster's Overridden False, and its Works are not written."}
  - {id: PLACEMENT-40, role: *role, level: MUST, source: API, text: "When an override that names a placement is created, edited or deleted, that placement alone follows."}
  - {id: PLACEMENT-41, role: *role, level: MUST, source: docs, text: "Deleting a placement removes its Works, bindings and snapshots, whatever the budget. The objects on the hub stay."}
  - {id: PLACEMENT-42, role: *role, level: MUST, source: API, text: "Under the propagation policy Abandon, members keep the objects of a deleted placement."}
  - {id: PLACEMENT-43, role: *role, level: MUST, source: API, text: "The newest revisionHistoryLimit snapshots of each kind remain, their indexes only rise, and one is labelled the latest."}
  - {id: PLACEMENT-44, role: *role, level: SHOULD, source: SPIKE.md, text: Placements and overrides of one name in different namespaces or scopes do not affect each other.}

settings:
  # Whether the subject keeps a binding for each picked cluster.
  makesBindings: false
  # How long it may collect changes to the selected objects before it rolls them out.
  snapshotDelay: 1s
  # How long it may take to notice that a member's namespace has gone.
  leavePeriod: 2s

# In fixtures, a cluster is named by its suffix: a stands for $(cell)-a. A scope is cluster or namespace.
fixtures:
  member:
    with: {name: a, labels: {}, zone: "", taints: null}
    object:
      kind: MemberCluster
      metadata:
        name: $(cell)-$(name)
        # A topology key has the cell's name in it, because a spread counts every cluster that has the key.
        labels: "$((labels.map(k, [k, labels[k]]) + [['fleet', cell]] + (zone == '' ? [] : [[cell + '/zone', zone]])).transformMapEntry(i, pair, {pair[0]: pair[1]}))"
      spec: {identity: {kind: ServiceAccount, namespace: fleet-system, name: agent}, heartbeatPeriodSeconds: 240, taints: $(taints)}
  # Members join. The other parameters are by member. A size is a property that no other cell's clusters have.
  fleet:
    with: {members: [a, b, c], labels: {}, zones: {}, taints: {}, properties: {}, sizes: {}}
    steps:
      - copies: $(size(members))
        create:
          fixture: member
          with:
            name: $(members[copy - 1])
            labels: $(labels[?members[copy - 1]].orValue({}))
            zone: $(zones[?members[copy - 1]].orValue(''))
            taints: $(taints[?members[copy - 1]].orValue(null))
      - name: members-join
        otherwise: error
        eventually:
          kind: MemberCluster
          match: {status: {conditions: [{type: Joined, status: "True"}]}}
          where: "' $(members.join(' ')) '.contains(' ' + object.metadata.name.replace('$(cell)-', '') + ' ')"
          count: $(size(members))
      - if: $(size(properties) > 0)
        copies: $(size(properties))
        tell: {role: fleet, do: ReportProperties, with: "$(cel.bind(name, properties.map(k, k).sort()[copy - 1], {'cluster': cell + '-' + name, 'properties': properties[name]}))"}
      - if: $(size(sizes) > 0)
        copies: $(size(sizes))
        tell: {role: fleet, do: ReportProperties, with: "$(cel.bind(name, sizes.map(k, k).sort()[copy - 1], {'cluster': cell + '-' + name, 'properties': {cell + '.example.com/size': sizes[name]}}))"}
      - settle: {}
  # A namespace, and in it the ConfigMap app, as it is or in an envelope. answer is what members say of it.
  app:
    with: {wrap: plain, answer: Healthy, home: ""}
    steps:
      - create: {object: {kind: Namespace, metadata: {name: $(cell)$(home)}}}
      - if: $(wrap == 'plain')
        create:
          object: &app
            apiVersion: v1
            kind: ConfigMap
            metadata: {namespace: $(cell)$(home), name: app, annotations: {fleetproof.dev/answer: $(answer)}}
            data: {value: v1}
      - if: $(wrap == 'envelope')
        create: {object: {kind: ResourceEnvelope, metadata: {namespace: $(cell)$(home), name: app}, data: {app.yaml: *app}}}
  edit:
    with: {value: v2, wrap: plain, answer: Healthy, home: ""}
    steps:
      - if: $(wrap == 'plain')
        patch: {kind: ConfigMap, namespace: $(cell)$(home), name: app, merge: &edit {metadata: {annotations: {fleetproof.dev/answer: $(answer)}}, data: {value: $(value)}}}
      - if: $(wrap == 'envelope')
        patch: {kind: ResourceEnvelope, namespace: $(cell)$(home), name: app, merge: {data: {app.yaml: *edit}}}
  # policy is PickFixed with names, PickN with count, and otherwise PickAll. Every required term also asks for the cell's own members.
  placement:
    with: {scope: cluster, suffix: "", home: "", policy: {}, budget: null, strategy: {}, selectors: null}
    object:
      kind: "$(scope == 'cluster' ? 'Cluster' : '')ResourcePlacement"
      metadata: {namespace: $(cell)$(home), name: $(cell)$(suffix)}
      spec:
        resourceSelectors: >-
          $(selectors != null ? selectors : scope == 'cluster' ? [{'group': '', 'version': 'v1', 'kind': 'Namespace', 'name': cell + home}] :
          [{'group': '', 'version': 'v1', 'kind': 'ConfigMap'}, {'group': 'placement.kubernetes-fleet.io', 'version': 'v1beta1', 'kind': 'ResourceEnvelope'}])
        strategy:
          rollingUpdate: $(budget)
          applyStrategy: $(strategy.?applyStrategy.orValue(null))
          deleteStrategy: $(strategy.?deleteStrategy.orValue(null))
        policy: &policy
          placementType: "$(has(policy.names) ? 'PickFixed' : has(policy.count) ? 'PickN' : 'PickAll')"
          clusterNames: $(policy.?names.optMap(names, dyn(names.map(name, cell + '-' + name))).orValue(null))
          numberOfClusters: $(policy.?count.orValue(null))
          tolerations: $(policy.?tolerations.orValue(null))
          topologySpreadConstraints: >-
            $(policy.?spread.optMap(s, dyn([{'topologyKey': cell + '/zone', ?'maxSkew': s.?maxSkew, ?'whenUnsatisfiable': s.?when}])).orValue(null))
          affinity: >-
            $(has(policy.names) ? null : dyn({'clusterAffinity': {
              'requiredDuringSchedulingIgnoredDuringExecution': dyn({'clusterSelectorTerms': policy.?terms.orValue([{}]).map(t, {
                'labelSelector': {?'matchLabels': t.?labels, 'matchExpressions': [{'key': 'fleet', 'operator': 'In', 'values': [cell]}] + t.?expressions.orValue([])},
                ?'propertySelector': t.?properties.optMap(all, dyn({'matchExpressions': all}))})}),
              'preferredDuringSchedulingIgnoredDuringExecution': policy.?preferred.optMap(all, dyn(all.map(p, {'weight': p.weight, 'preference': {
                ?'labelSelector': p.?labels.optMap(labels, dyn({'matchLabels': labels})),
                ?'propertySorter': p.?order.optMap(order, dyn({'name': p.?by.orValue(cell + '.example.com/size'), 'sortOrder': order}))}}))).orValue(null)}}))
  # The saved placement gets another policy.
  repolicy:
    with: {policy: {}}
    steps:
      - patch: {of: placement, merge: {spec: {policy: *policy}}}
  # The status of a saved placement lists just these clusters. full is whether that is all that it asks for.
  lists:
    with: {clusters: [], full: true, of: placement, after: 0s}
    steps:
      - eventually:
          of: $(of)
          where: >-
            object.?status.?placementStatuses.orValue([]).filter(s, has(s.clusterName)).map(s, s.clusterName.replace('$(cell)-', '')).sort().join(' ') == '$(clusters.sort().join(' '))' &&
            object.?status.?conditions.orValue([]).exists(c, c.type.endsWith('Scheduled') && c.status == '$(full ? 'True' : 'False')' && c.observedGeneration == object.metadata.generation)
          count: 1
          after: $(after)
  # Just these clusters have Works.
  holders:
    with: {clusters: []}
    steps:
      - if: $(size(clusters) > 0)
        eventually: {kind: Work, where: "' $(clusters.join(' ')) '.contains(' ' + object.metadata.namespace.replace('fleet-member-$(cell)-', '') + ' ')", count: $(size(clusters)), orMore: true}
      - eventually: {kind: Work, where: "!' $(clusters.join(' ')) '.contains(' ' + object.metadata.namespace.replace('fleet-member-$(cell)-', '') + ' ')", count: 0}
  # The saved placement ends on just these clusters.
  picks:
    with: {clusters: [], full: true, after: 0s}
    steps:
      - given: {fixture: lists, with: {clusters: $(clusters), full: $(full), after: $(after)}}
      - given: {fixture: holders, with: {clusters: $(clusters)}}
      - converge: {}
      - given: {fixture: lists, with: {clusters: $(clusters), full: $(full)}}
  # The app is placed, saved as placement, and has settled on these clusters.
  placed:
    with: {scope: cluster, policy: {}, budget: null, strategy: {}, wrap: plain, answer: Healthy, clusters: [a, b, c], full: true}
    steps:
      - given: {fixture: app, with: {wrap: $(wrap), answer: $(answer)}}
      - create: {fixture: placement, with: {scope: $(scope), policy: $(policy), budget: $(budget), strategy: $(strategy)}, as: placement}
      - given: {fixture: picks, with: {clusters: $(clusters), full: $(full)}}
  # So many Works have a manifest m for which a condition is true. clusters, if given, narrows the Works that count.
  carried:
    with: {manifest: "true", count: 1, clusters: null, after: 0s}
    steps:
      - eventually:
          kind: Work
          where: >-
            $(clusters == null ? 'true' : "' " + clusters.join(' ') + " '.contains(' ' + object.metadata.namespace.replace('fleet-member-" + cell + "-', '') + ' ')") &&
            object.spec.?workload.?manifests.orValue([]).exists(m, $(manifest))
          count: $(count)
          after: $(after)
  # So many clusters have a version of the app.
  serves:
    with: {value: v2, count: 3, after: 0s}
    steps:
      - given: {fixture: carried, with: {manifest: "m.?data.?value.orValue('') == '$(value)'", count: $(count), after: $(after)}}
  # The saved placement reports a condition of so many clusters, at its generation.
  reports:
    with: {condition: Available, status: "True", count: 3}
    steps:
      - eventually:
          of: placement
          where: >-
            size(object.?status.?placementStatuses.orValue([]).filter(s, s.?conditions.orValue([]).exists(c,
            c.type == '$(condition)' && c.status == '$(status)' && c.observedGeneration == object.metadata.generation))) == $(count)
          count: 1
  # It names the app or, with via: namespace, its namespace. A rule is {to, tier}: the clusters with those labels get that label.
  # Without to it is for all clusters. omit deletes the object, patch replaces the operations, and selector is a clusterSelector as it is sent.
  override:
    with: {via: object, scope: cluster, suffix: "", home: "", bound: true, rules: [{tier: gold}]}
    object:
      kind: "$(via == 'object' ? '' : 'Cluster')ResourceOverride"
      metadata: {namespace: $(cell)$(home), name: $(cell)$(suffix)}
      spec:
        placement: "$(bound ? dyn({'name': cell, 'scope': scope == 'cluster' ? 'Cluster' : 'Namespaced'}) : null)"
        resourceSelectors: "$(via == 'object' ? dyn([{'group': '', 'version': 'v1', 'kind': 'ConfigMap', 'name': 'app'}]) : null)"
        clusterResourceSelectors: "$(via == 'namespace' ? dyn([{'group': '', 'version': 'v1', 'kind': 'Namespace', 'name': cell + home}]) : null)"
        policy: &rules
          overrideRules: >-
            $(rules.map(r, {
              'clusterSelector': has(r.selector) ? r.selector : dyn({'clusterSelectorTerms': has(r.to) ? [{'labelSelector': {'matchLabels': r.to}}] : []}),
              'overrideType': has(r.omit) ? 'Delete' : 'JSONPatch',
              'jsonPatchOverrides': has(r.omit) ? null : r.?patch.orValue([{'op': 'add', 'path': '/metadata/labels', 'value': {'tier': r.?tier.orValue('')}}])}))
  # The saved override gets other rules.
  reoverride:
    with: {rules: []}
    steps:
      - patch: {of: override, merge: {spec: {policy: *rules}}}
  # Each cluster has the app with the label tier as given. "" is no label, and omitted is no app.
  tiers:
    with: {want: {}, home: ""}
    steps:
      - copies: $(size(want))
        given:
          fixture: carried
          with:
            clusters: $([want.map(k, k).sort()[copy - 1]])
            count: "$(want[want.map(k, k).sort()[copy - 1]] == 'omitted' ? 0 : 1)"
            manifest: >-
              m.kind == 'ConfigMap' && m.metadata.name == 'app' && m.metadata.namespace == '$(cell)$(home)' &&
              '$(want[want.map(k, k).sort()[copy - 1]])' in ['omitted', m.metadata.?labels.?tier.orValue('')]
  # One Work has just these manifests. Each is a kind, and its name less the cell's.
  contents:
    with: {want: []}
    steps:
      - eventually:
          kind: Work
          where: object.spec.?workload.?manifests.orValue([]).map(m, (m.kind + ' ' + m.metadata.name.replace('$(cell)', '')).trim()).sort().join(', ') == '$(want.sort().join(', '))'
          count: 1
  # An object, moved to the cell's namespace.
  in-namespace:
    with: {of: {}}
    object: "$(of.transformMap(k, v, k != 'metadata' ? v : (v.map(f, [f, v[f]]) + [['namespace', cell]]).transformMapEntry(i, pair, {pair[0]: pair[1]})))"
