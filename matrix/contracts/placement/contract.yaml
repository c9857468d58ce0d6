apiVersion: fleetproof/v1
kind: Contract
name: placement
version: "1"
title: Scheduling, rolling updates, selection and overrides (KubeFleet's placement API)
concurrent: true

# Teardown deletes in this order. Messages and targetClusters name rejected clusters, so they change with other cells' members.
kinds:
  - {apiVersion: &api placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement, resource: clusterresourceplacements, heartbeats: [message]}
  - {apiVersion: *api, kind: ResourcePlacement, resource: resourceplacements, namespaced: true, heartbeats: [message]}
  - {apiVersion: *api, kind: ClusterResourceOverride, resource: clusterresourceoverrides}
  - {apiVersion: *api, kind: ResourceOverride, resource: resourceoverrides, namespaced: true}
  - {apiVersion: *api, kind: ClusterResourceBinding, resource: clusterresourcebindings, optional: true, heartbeats: &retries [lastTransitionTime]}
  - {apiVersion: *api, kind: ResourceBinding, resource: resourcebindings, namespaced: true, optional: true, heartbeats: *retries}
  - {apiVersion: *api, kind: ClusterSchedulingPolicySnapshot, resource: clusterschedulingpolicysnapshots, heartbeats: [targetClusters]}
  - {apiVersion: *api, kind: SchedulingPolicySnapshot, resource: schedulingpolicysnapshots, namespaced: true, heartbeats: [targetClusters]}
  - {apiVersion: *api, kind: ClusterResourceSnapshot, resource: clusterresourcesnapshots}
  - {apiVersion: *api, kind: ResourceSnapshot, resource: resourcesnapshots, namespaced: true}
  - {apiVersion: *api, kind: Work, resource: works, namespaced: true, occupies: true, heartbeats: [observationTime, lastTransitionTime, message]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, resource: memberclusters, occupies: true, heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]}
  - {apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, resource: internalmemberclusters, namespaced: true, heartbeats: *heartbeats}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, resource: rolebindings, namespaced: true}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, resource: roles, namespaced: true}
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
      Role: [create]
      RoleBinding: [create]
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
  - {id: PLACEMENT-25, role: *role, level: SHOULD, source: SPIKE.md, text: "A cluster on which a version is stuck gets the next one, or loses its Works if it is no longer picked, though it has spent the budget."}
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
  - {id: PLACEMENT-45, role: *role, level: SHOULD, source: SPIKE.md, text: "A rollout of trackable Works goes on as soon as the budgets allow, and does not wait for unavailablePeriodSeconds."}

settings:
  # Whether the subject keeps a binding for each picked cluster.
  makesBindings: false
  # How long it may collect changes to the selected objects before it rolls them out.
  snapshotDelay: 1s
  # How long it may wait to take a rollout's next step when unavailablePeriodSeconds is 1, or to notice that a member's namespace has gone.
  recheckPeriod: 2s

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
          where: "' $(members.join(' ')) '.contains(' ' + object.metadata.name.replace(cell + '-', '') + ' ')"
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
  # The saved placement gets another policy. A controller may take a rollout's next step on a timer of that period, so it is short.
  repolicy:
    with: {policy: {}, period: 1}
    steps:
      - patch: {of: placement, merge: {spec: {policy: *policy, strategy: {rollingUpdate: {unavailablePeriodSeconds: $(period)}}}}}
  # A controller that misses an event goes on when this period ends. That breaks only PLACEMENT-45, so swept cells make it short.
  short-period:
    steps:
      - patch: {of: placement, merge: {spec: {strategy: {rollingUpdate: {unavailablePeriodSeconds: 1}}}}}
  # The status of a saved placement lists just these clusters. full is whether that is all that it asks for.
  lists:
    with: {clusters: [], full: true, of: placement}
    steps:
      - eventually:
          of: $(of)
          where: >-
            object.?status.?placementStatuses.orValue([]).filter(s, has(s.clusterName)).map(s, s.clusterName.replace(cell + '-', '')).sort().join(' ') == '$(clusters.sort().join(' '))' &&
            object.?status.?conditions.orValue([]).exists(c, c.type.endsWith('Scheduled') && c.status == '$(full ? 'True' : 'False')' && c.observedGeneration == object.metadata.generation)
          count: 1
  # Just these clusters have Works.
  holders:
    with: {clusters: [], after: 0s}
    steps:
      - if: $(size(clusters) > 0)
        eventually:
          kind: Work
          where: "' $(clusters.join(' ')) '.contains(' ' + object.metadata.namespace.replace('fleet-member-' + cell + '-', '') + ' ')"
          count: $(size(clusters))
          orMore: true
          after: $(after)
      - eventually:
          kind: Work
          where: "!' $(clusters.join(' ')) '.contains(' ' + object.metadata.namespace.replace('fleet-member-' + cell + '-', '') + ' ')"
          count: 0
          after: $(after)
  # The saved placement ends on just these clusters.
  picks:
    with: {clusters: [], full: true, after: 0s}
    steps:
      - given: {fixture: lists, with: {clusters: $(clusters), full: $(full)}}
      - given: {fixture: holders, with: {clusters: $(clusters), after: $(after)}}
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
            $(clusters == null ? 'true' : "' " + clusters.join(' ') + " '.contains(' ' + object.metadata.namespace.replace('fleet-member-' + cell + '-', '') + ' ')") &&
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
    with: {want: {}, home: "", after: 0s}
    steps:
      - copies: $(size(want))
        given:
          fixture: carried
          with:
            clusters: $([want.map(k, k).sort()[copy - 1]])
            count: "$(want[want.map(k, k).sort()[copy - 1]] == 'omitted' ? 0 : 1)"
            after: $(after)
            manifest: >-
              m.kind == 'ConfigMap' && m.metadata.name == 'app' && m.metadata.namespace == cell + '$(home)' &&
              '$(want[want.map(k, k).sort()[copy - 1]])' in ['omitted', m.metadata.?labels.?tier.orValue('')]
  # One Work has just these manifests. Each is a kind, and its name less the cell's.
  contents:
    with: {want: []}
    steps:
      - eventually:
          kind: Work
          where: object.spec.?workload.?manifests.orValue([]).map(m, (m.kind + ' ' + m.metadata.name.replace(cell, '')).trim()).sort().join(', ') == '$(want.sort().join(', '))'
          count: 1
  # The app or the policy changes, so that it gets the snapshot with this index. Every second change goes back to an earlier version.
  # The newest are checked each time, since pruning in the wrong order can still end with the right ones.
  next-snapshot:
    with: {kind: "", of: resource, index: 1, kept: 10}
    steps:
      - {if: $(of == 'resource'), given: {fixture: edit, with: {value: v$(1 + index % 2)}}}
      - {if: $(of == 'policy'), given: {fixture: repolicy, with: {policy: {terms: [{labels: {env: v$(1 + index % 2)}}]}}}}
      - eventually: {kind: $(kind), match: {metadata: {labels: "$({'kubernetes-fleet.io/' + of + '-index': string(index)})"}}, count: 1}
      - name: newest-remain
        if: $(index >= kept)
        eventually: {kind: $(kind), where: "int(object.metadata.labels['kubernetes-fleet.io/$(of)-index']) > $(index - kept)", count: $(kept)}
  # An object, moved to the cell's namespace.
  in-namespace:
    with: {of: {}}
    object: "$(of.transformMap(k, v, k != 'metadata' ? v : (v.map(f, [f, v[f]]) + [['namespace', cell]]).transformMapEntry(i, pair, {pair[0]: pair[1]})))"

exploration:
  placement-controller:
    fakes: {hub: {}, fleet: {}}
    start:
      - given: {fixture: fleet, with: {labels: {a: {env: prod}, b: {env: prod}, c: {env: test}}}}
      - given: {fixture: app}
    moves:
      - weight: 6
        axes:
          scope: [cluster, namespace]
          policy: {all: {}, prod: {terms: [{labels: {env: prod}}]}, two: {count: 2}, fixed: {names: [a, d]}}
          budget:
            quarter: {unavailablePeriodSeconds: 1}
            two: {maxUnavailable: 2, unavailablePeriodSeconds: 1}
            no-surge: {maxUnavailable: 1, maxSurge: 0, unavailablePeriodSeconds: 1}
        # The type of a policy cannot change, so each type has a placement of its own.
        step:
          create: {fixture: placement, with: {scope: $(scope), suffix: "$(has(policy.names) ? '-fixed' : has(policy.count) ? '-n' : '')", policy: $(policy), budget: $(budget)}}
          optional: true
      - weight: 6
        axes: {value: [v2, v3, v4], answer: [Healthy, Fail, Stall]}
        step: {given: {fixture: edit, with: {value: $(value), answer: $(answer)}}}
      - weight: 3
        axes: {value: [v5, v6]}
        step: {given: {fixture: edit, with: {value: $(value)}}}
      - step: {create: {object: {kind: ResourceEnvelope, metadata: {namespace: $(cell), name: extra}, data: {key.yaml: {apiVersion: v1, kind: Secret, metadata: {namespace: $(cell), name: key}}}}}, optional: true}
      - step: {delete: {kind: ResourceEnvelope, namespace: $(cell), name: extra}, optional: true}
      - weight: 2
        axes: {kind: &placements [ClusterResourcePlacement, ResourcePlacement], count: [0, 1, 3]}
        step: {patch: {kind: $(kind), namespace: $(cell), name: $(cell)-n, merge: {spec: {policy: {numberOfClusters: $(count)}}}}, optional: true}
      - weight: 2
        axes: {kind: *placements, names: {one: [b], two: [b, c], three: [a, c, d]}}
        step: {patch: {kind: $(kind), namespace: $(cell), name: $(cell)-fixed, merge: {spec: {policy: {clusterNames: "$(names.map(name, cell + '-' + name))"}}}}, optional: true}
      - weight: 3
        axes: {kind: *placements, suffix: {all: "", n: -n}, env: [prod, test]}
        step:
          patch:
            kind: $(kind)
            namespace: $(cell)
            name: $(cell)$(suffix)
            merge: {spec: {policy: {affinity: {clusterAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {clusterSelectorTerms: [{labelSelector: {matchLabels: {fleet: $(cell), env: $(env)}}}]}}}}}}
          optional: true
      - axes: {kind: *placements, suffix: {all: "", n: -n, fixed: -fixed}}
        step: {delete: {kind: $(kind), namespace: $(cell), name: $(cell)$(suffix)}, optional: true}
      - weight: 3
        axes: {scope: [cluster, namespace], rules: {all: [{tier: gold}], prod: [{to: {env: prod}, omit: true}]}}
        step: {create: {fixture: override, with: {scope: $(scope), rules: $(rules)}}, optional: true}
      - axes: {tier: [silver, bronze]}
        step:
          patch:
            kind: ResourceOverride
            namespace: $(cell)
            name: $(cell)
            merge: {spec: {policy: {overrideRules: [{clusterSelector: {clusterSelectorTerms: []}, jsonPatchOverrides: [{op: add, path: /metadata/labels, value: {tier: $(tier)}}]}]}}}
          optional: true
      - step: {delete: {kind: ResourceOverride, namespace: $(cell), name: $(cell)}, optional: true}
      - weight: 4
        axes: {name: [a, b, c], do: [Fail, Stall, Recover]}
        step: {tell: {role: fleet, do: $(do), with: {cluster: $(cell)-$(name)}}, optional: true}
      - weight: 2
        axes: {name: [a, c], change: {prod: {metadata: {labels: {env: prod}}}, test: {metadata: {labels: {env: test}}}, taint: {spec: {taints: [{key: busy, effect: NoSchedule}]}}, untaint: {spec: {taints: null}}}}
        step: {patch: {kind: MemberCluster, name: $(cell)-$(name), merge: $(change)}, optional: true}
      - weight: 2
        axes: {env: [prod, test]}
        step: {create: {fixture: member, with: {name: d, labels: {env: $(env)}}}, optional: true}
      - axes: {name: [b, c]}
        step: {delete: {kind: MemberCluster, name: $(cell)-$(name)}, optional: true}

# Each is one bug that the tap gives the subject. fleetproof mutate checks that the cell catches it, for that clause.
mutants:
  - name: edits-the-spec
    clause: PLACEMENT-1
    cell: placement/pick-all/scope=cluster
    change: {kind: ClusterResourcePlacement, verb: update, merge: {spec: {revisionHistoryLimit: 3}}}
  - name: skips-a-newcomer
    clause: PLACEMENT-3
    cell: placement/pick-all/scope=cluster
    drop: {kind: Work, verb: create, when: "object.metadata.namespace.endsWith('-c')"}
  - name: hears-the-silent
    clause: PLACEMENT-4
    cell: placement/ineligible/scope=cluster,policy=all,trouble=GoSilent
    change: {kind: MemberCluster, verb: read, when: "object.?status.agentStatus.hasValue()", merge: {status: {agentStatus: "$(object.status.agentStatus.map(a, a.transformMap(k, v, k == 'lastReceivedHeartbeat' ? '2999-01-01T00:00:00Z' : v)))"}}}
  - name: affinity-first
    clause: PLACEMENT-5
    cell: placement/spread-before-affinity/scope=cluster,when=DoNotSchedule
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {topologySpreadConstraints: null}}}}
  - name: misses-a-label
    clause: PLACEMENT-6
    cell: placement/shortfall/scope=cluster,by=relabel
    change: {kind: MemberCluster, verb: read, when: "object.metadata.name.endsWith('-b')", merge: {metadata: {labels: {env: null}}}}
  - name: reads-one-name
    clause: PLACEMENT-7
    cell: placement/fixed/scope=cluster,edit=swap
    change: {kind: ClusterResourcePlacement, verb: read, when: "object.spec.policy.clusterNames.exists(name, name.endsWith('-c'))", merge: {spec: {policy: {clusterNames: "$(object.spec.policy.clusterNames.slice(0, 1))"}}}}
  - name: ignores-terms
    clause: PLACEMENT-8
    cell: placement/required/scope=cluster,pick=PickAll,case=label
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {affinity: null}}}}
  - name: ignores-properties
    clause: PLACEMENT-9
    cell: placement/quantities/scope=cluster,case=binary-units
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {affinity: null}}}}
  - name: ignores-weights
    clause: PLACEMENT-10
    cell: placement/preferred/scope=cluster,case=sum
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {affinity: {clusterAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null}}}}}}
  - name: ignores-the-sorter
    clause: PLACEMENT-11
    cell: placement/sorter/scope=cluster,case=descending
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {affinity: {clusterAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null}}}}}}
  - name: passes-the-skew
    clause: PLACEMENT-12
    cell: placement/strict-spread/scope=cluster,case=one-short
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {topologySpreadConstraints: null}}}}
  - name: does-not-spread
    clause: PLACEMENT-13
    cell: placement/loose-spread/scope=cluster,case=even
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {topologySpreadConstraints: null}}}}
  - name: tolerates-all
    clause: PLACEMENT-14
    cell: placement/taints/scope=cluster,pick=PickAll,case=one-of-two
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {tolerations: [{operator: Exists}]}}}}
  - name: evicts-on-a-taint
    clause: PLACEMENT-15
    cell: placement/sticky/scope=cluster,pick=PickAll,change=taint
    change: {kind: MemberCluster, verb: read, when: "has(object.spec.taints)", merge: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}}
  - name: rewrites-on-a-touch
    clause: PLACEMENT-16
    cell: placement/quiet/scope=cluster,policy=all
    change: {kind: ClusterResourcePlacement, verb: read, when: "has(object.metadata.annotations)", merge: {spec: {strategy: {applyStrategy: {whenToApply: IfNotDrifted}}}}}
  - name: drops-the-best
    clause: PLACEMENT-17
    cell: placement/resize/scope=cluster,to=one,fleet=same
    change: {kind: ClusterResourcePlacement, verb: read, when: "object.spec.policy.numberOfClusters == 1", merge: {spec: {policy: {affinity: {clusterAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null}}}}}}
  - name: keeps-the-old-picks
    clause: PLACEMENT-18
    cell: placement/new-policy/scope=cluster,edit=narrower
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {policy: {affinity: null}}}}
  - name: replaces-nobody
    clause: PLACEMENT-19
    cell: placement/leaving/scope=cluster,policy=two,overridden=false
    drop: {kind: Work, verb: create, when: "object.metadata.namespace.endsWith('-a')"}
  - name: assumes-the-namespace
    clause: PLACEMENT-20
    cell: placement/has-namespace/scope=namespace,policy=all
    change: {kind: MemberCluster, verb: read, when: "object.?status.conditions.hasValue()", merge: {status: {conditions: "$(object.status.conditions.filter(c, c.type != 'NamespaceCollectionSucceeded'))"}}}
  - name: all-at-once
    clause: PLACEMENT-21
    cell: placement/bad-version/scope=cluster,answer=Stall,budget=default,wrap=plain
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {rollingUpdate: {maxUnavailable: 100%}}}}}
  - name: surges
    clause: PLACEMENT-22
    cell: placement/move/scope=cluster,policy=fixed,budget=no-surge
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}}}}}
  - name: does-not-wait
    clause: PLACEMENT-23
    cell: placement/long-period/scope=cluster,answer=Untrackable
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {rollingUpdate: {unavailablePeriodSeconds: 0}}}}}
  - name: hears-no-failure
    clause: PLACEMENT-24
    cell: placement/bad-version/scope=cluster,answer=Unavailable,budget=default,wrap=plain
    change: {kind: Work, verb: read, when: "object.?status.conditions.hasValue()", merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'status' ? 'True' : v)))"}}}
  - name: leaves-the-failed
    clause: PLACEMENT-25
    cell: placement/bad-start/scope=cluster,answer=Fail
    drop: {kind: Work, verb: update}
  - name: skips-a-cluster
    clause: PLACEMENT-26
    cell: placement/update/scope=cluster,policy=all,budget=default,wrap=plain
    drop: {kind: Work, verb: update, when: "object.metadata.namespace.endsWith('-c')"}
  - name: keeps-the-strategy
    clause: PLACEMENT-27
    cell: placement/apply-strategy/scope=cluster,to=server-side,wrap=plain
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {applyStrategy: null}}}}
  - name: trusts-old-answers
    clause: PLACEMENT-28
    cell: placement/unanswered/scope=cluster,change=content
    change: {kind: Work, verb: read, when: "object.?status.conditions.hasValue()", merge: {status: {conditions: "$(object.status.conditions.map(c, c.transformMap(k, v, k == 'observedGeneration' ? object.metadata.generation : v)))"}}}
  - name: names-no-failure
    clause: PLACEMENT-29
    cell: placement/failures/scope=cluster,answer=Fail,wrap=plain
    change: {kind: Work, verb: read, when: "has(object.status)", merge: {status: {manifestConditions: null}}}
  - name: always-the-whole
    clause: PLACEMENT-30
    cell: placement/namespace-scope/case=only,made=before
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {resourceSelectors: "$(object.spec.resourceSelectors.map(s, s.transformMap(k, v, k == 'selectionScope' ? 'NamespaceWithResources' : v)))"}}}
  - name: places-tokens
    clause: PLACEMENT-31
    cell: placement/local-objects/scope=cluster,local=token
    change: {kind: Secret, verb: read, merge: {type: Opaque}}
  - name: ignores-labels
    clause: PLACEMENT-32
    cell: placement/selectors/case=label
    change: {kind: ResourcePlacement, verb: read, merge: {spec: {resourceSelectors: [{group: "", version: v1, kind: ConfigMap}]}}}
  - name: skips-the-invalid
    clause: PLACEMENT-33
    cell: placement/made-invalid
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {resourceSelectors: "$(object.spec.resourceSelectors.slice(0, 1))"}}}
  - name: misses-a-relabel
    clause: PLACEMENT-34
    cell: placement/selection-changes/scope=cluster,change=labelled-out
    hide: {kind: ConfigMap, when: "object.metadata.?labels.?team.orValue('') == 'b'"}
  - name: follows-owners
    clause: PLACEMENT-35
    cell: placement/bookkeeping/scope=cluster,case=owned
    change: {kind: Secret, verb: read, when: "has(object.metadata.ownerReferences)", merge: {metadata: {labels: {owned: "true"}}}}
  - name: opens-no-envelope
    clause: PLACEMENT-36
    cell: placement/envelopes/scope=cluster,name=short
    hide: {kind: ResourceEnvelope}
  - name: overrides-nothing
    clause: PLACEMENT-37
    cell: placement/override/target=object,wrap=plain,case=some
    hide: {kind: ResourceOverride}
  - name: first-rule-wins
    clause: PLACEMENT-38
    cell: placement/rule-order/target=object,case=later-wins
    change: {kind: ResourceOverride, verb: read, merge: {spec: {policy: {overrideRules: "$(object.spec.policy.overrideRules.sortBy(r, -size(r.clusterSelector.clusterSelectorTerms)))"}}}}
  - name: skips-a-bad-patch
    clause: PLACEMENT-39
    cell: placement/bad-patch/scope=cluster,fault=missing-path,wrap=plain
    change: {kind: ResourceOverride, verb: read, when: "size(object.spec.policy.overrideRules) == 2", merge: {spec: {policy: {overrideRules: "$(object.spec.policy.overrideRules.slice(1, 2))"}}}}
  - name: misses-an-edit
    clause: PLACEMENT-40
    cell: placement/override-follows/target=object
    hide: {kind: ResourceOverride, when: object.metadata.generation > 1}
  - name: leaves-the-works
    clause: PLACEMENT-41
    cell: placement/deleted/scope=cluster,state=settled,wrap=plain
    drop: {kind: Work, verb: delete}
  - name: never-abandons
    clause: PLACEMENT-42
    cell: placement/on-members/deletion=Abandon
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {strategy: {deleteStrategy: null}}}}
  - name: keeps-all-history
    clause: PLACEMENT-43
    cell: placement/history/scope=cluster,of=resource,limit=one
    change: {kind: ClusterResourcePlacement, verb: read, merge: {spec: {revisionHistoryLimit: 10}}}
  - name: one-override-a-name
    clause: PLACEMENT-44
    cell: placement/same-override-name/other=created
    hide: {kind: ResourceOverride, when: "object.metadata.namespace.endsWith('-two')"}
  - name: misses-a-raised-budget
    clause: PLACEMENT-45
    cell: placement/budget-raised/scope=cluster
    hide: {kind: ClusterResourcePlacement, when: object.spec.strategy.rollingUpdate.maxUnavailable == 3}
