apiVersion: fleetproof/v1
kind: Scenario
id: placement/namespace-scope
title: A selected namespace brings as much as its selectionScope says
clauses: [PLACEMENT-30]
cellLabels: {"case=only,made=before": [core]}
axes:
  case:
    whole: {scope: NamespaceWithResources, more: [], want: [ConfigMap app, ConfigMap other, Namespace, Secret key]}
    only: {scope: NamespaceOnly, more: [], want: [Namespace]}
    with-no-selector: {scope: NamespaceWithResourceSelectors, more: [], want: [Namespace]}
    with-a-name: {scope: NamespaceWithResourceSelectors, more: [{group: "", version: v1, kind: ConfigMap, name: app}], want: [ConfigMap app, Namespace]}
    with-a-kind: {scope: NamespaceWithResourceSelectors, more: [{group: "", version: v1, kind: Secret}], want: [Namespace, Secret key]}
    with-a-label: {scope: NamespaceWithResourceSelectors, more: [{group: "", version: v1, kind: ConfigMap, labelSelector: {matchLabels: {team: a}}}], want: [ConfigMap other, Namespace]}
  made: [before, after]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - if: $(made == 'after')
    create: &placement
      fixture: placement
      with: {selectors: "$([{'group': '', 'version': 'v1', 'kind': 'Namespace', 'name': cell, 'selectionScope': case.scope}] + case.more)"}
  - settle: {}
  - create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: other, labels: {team: a}}}}
  - create: {object: {kind: Secret, metadata: {namespace: $(cell), name: key}}}
  - create: {fixture: override, with: {scope: namespace}}
  - if: $(made == 'before')
    create: *placement
  - given: {fixture: contents, with: {want: $(case.want)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/namespaces-by-label
title: Namespaces that are selected by label come and go with it
clauses: [PLACEMENT-30, PLACEMENT-34]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - given: {fixture: app, with: {home: -two}}
  - patch: {kind: Namespace, name: $(cell), merge: {metadata: {labels: {team: $(cell)}}}}
  - create: {fixture: placement, with: {selectors: [{group: "", version: v1, kind: Namespace, labelSelector: {matchLabels: {team: $(cell)}}}]}}
  - given: {fixture: contents, with: {want: [ConfigMap app, Namespace]}}
  - patch: {kind: Namespace, name: $(cell)-two, merge: {metadata: {labels: {team: $(cell)}}}}
  - {clause: PLACEMENT-34, given: {fixture: contents, with: {want: [ConfigMap app, ConfigMap app, Namespace, Namespace -two]}}}
  - patch: {kind: Namespace, name: $(cell), merge: {metadata: {labels: {team: null}}}}
  - {clause: PLACEMENT-34, given: {fixture: contents, with: {want: [ConfigMap app, Namespace -two]}}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/local-objects
title: What each cluster makes for itself stays on the hub
clauses: [PLACEMENT-31]
cellLabels: {"scope=cluster,local=token": [core]}
axes:
  scope: [cluster, namespace]
  local:
    root-certificate: {apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt}}
    default-account: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
    token: {apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: token, annotations: {kubernetes.io/service-account.name: default}}}
    pod: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: &pod {containers: [{name: web, image: web}]}}
    owned-replica-set:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: 1f0e5c1e-0000-4000-8000-000000000000, controller: true}]}
      spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: *pod}}
    being-deleted: {apiVersion: v1, kind: Secret, metadata: {name: old, finalizers: [example.com/keep]}}
let:
  selectors: >-
    $([{'group': '', 'version': 'v1', 'kind': 'ConfigMap'}] +
    (local.kind == 'ConfigMap' ? [] : [{'group': local.apiVersion == 'v1' ? '' : 'apps', 'version': 'v1', 'kind': local.kind}]))
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  # A whole cluster has made some of them already.
  - {create: {fixture: in-namespace, with: {of: $(local)}}, optional: true}
  - if: $(has(local.metadata.finalizers))
    delete: {kind: Secret, namespace: $(cell), name: old}
  - settle: {}
  - create: {fixture: placement, with: {scope: $(scope), selectors: "$(scope == 'cluster' ? null : selectors)"}}
  - given: {fixture: contents, with: {want: "$(['ConfigMap app'] + (scope == 'cluster' ? ['Namespace'] : []))"}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/selectors
title: A ResourcePlacement places the union of its selectors, from its own namespace
clauses: [PLACEMENT-32]
cellLabels: {"case=label": [core]}
axes:
  case:
    name: {selectors: [{kind: ConfigMap, name: app}], want: [ConfigMap app]}
    label: {selectors: [{kind: ConfigMap, labelSelector: {matchLabels: {team: a}}}], want: [ConfigMap app.v2]}
    expression: {selectors: [{kind: ConfigMap, labelSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}], want: [ConfigMap app]}
    empty-label-selector: {selectors: [{kind: ConfigMap, labelSelector: {}}], want: [ConfigMap app, ConfigMap app.v2]}
    kind: {selectors: [{kind: Secret}], want: [Secret app]}
    two-kinds: {selectors: [{kind: Secret, name: app}, {kind: ConfigMap, name: app}], want: [ConfigMap app, Secret app]}
    one-is-missing: {selectors: [{kind: ConfigMap, name: nothing}, {kind: Secret, name: app}], want: [Secret app]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - given: {fixture: app, with: {home: -two}}
  - create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: app.v2, labels: {team: a}}}}
  - create: {object: {kind: Secret, metadata: {namespace: $(cell), name: app}, data: {key: c2VjcmV0}}}
  - create:
      fixture: placement
      with: {scope: namespace, selectors: "$(case.selectors.map(s, {'group': '', 'version': 'v1', 'kind': s.kind, ?'name': s.?name, ?'labelSelector': s.?labelSelector}))"}
  - given: {fixture: contents, with: {want: $(case.want)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/cluster-scoped
title: A ClusterResourcePlacement places cluster-scoped objects, alone or beside a namespace
clauses: [PLACEMENT-32]
axes: {by: [name, label], beside: [nothing, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - create: {object: {kind: ClusterRole, metadata: {name: "$(cell):view", labels: {team: $(cell)}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}}
  - create: {object: {kind: ClusterRole, metadata: {name: "$(cell):edit"}}}
  - create:
      fixture: placement
      with:
        selectors: >-
          $([{'group': 'rbac.authorization.k8s.io', 'version': 'v1', 'kind': 'ClusterRole',
          by == 'name' ? 'name' : 'labelSelector': by == 'name' ? dyn(cell + ':view') : {'matchLabels': {'team': cell}}}] +
          (beside == 'nothing' ? [] : [{'group': '', 'version': 'v1', 'kind': 'Namespace', 'name': cell}]))
  - given: {fixture: contents, with: {want: "$(['ClusterRole :view'] + (beside == 'nothing' ? [] : ['ConfigMap app', 'Namespace']))"}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/reserved
title: A reserved namespace is refused
clauses: [PLACEMENT-33]
axes:
  name: [default, kube-system, fleet-member]
  selectionScope: [NamespaceWithResources, NamespaceOnly, NamespaceWithResourceSelectors]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - create:
      fixture: placement
      with: {selectors: [{group: "", version: v1, kind: Namespace, name: "$(name == 'fleet-member' ? name + '-' + cell + '-a' : name)", selectionScope: $(selectionScope)}]}
      as: placement
  - {name: reserved-is-refused, given: {fixture: lists, with: {full: false}}}
  - never: {kind: Work}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/made-invalid
title: Selectors that become invalid leave the Works as they are, until they are mended
clauses: [PLACEMENT-33]
labels: [core]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {clusters: [a]}}}
  - name: breaks
    patch: {of: placement, merge: {spec: {resourceSelectors: [&own {group: "", version: v1, kind: Namespace, name: $(cell)}, {group: "", version: v1, kind: Namespace, name: default}]}}}
  - eventually: {of: placement, match: {status: {conditions: [{type: ClusterResourcePlacementScheduled, status: "False"}]}}, current: true, count: 1}
  - given: {fixture: edit}
  - noWrites: {kind: Work, since: breaks}
  - patch: {of: placement, merge: {spec: {resourceSelectors: [*own]}}}
  - given: {fixture: serves, with: {count: 1}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/selection-changes
title: The Works follow each change to the selection
clauses: [PLACEMENT-34]
cellLabels: {"scope=cluster,change=labelled-out": [core]}
axes:
  scope: [cluster, namespace]
  change: [created, edited, labelled-in, labelled-out, deleted, recreated, selector]
let:
  byLabel: {group: "", version: v1, kind: ConfigMap, labelSelector: {matchLabels: {team: a}}}
  first: "$(scope == 'cluster' ? [{'group': '', 'version': 'v1', 'kind': 'Namespace', 'name': cell, 'selectionScope': 'NamespaceWithResourceSelectors'}] : [])"
  want: >-
    $({'created': ['new', 'own'], 'edited': ['own'], 'labelled-in': ['app', 'own'], 'labelled-out': [], 'deleted': [], 'recreated': ['own'], 'selector': ['app', 'own']}[change]
    .map(name, 'ConfigMap ' + name) + (scope == 'cluster' ? ['Namespace'] : []))
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: own, labels: {team: a}}}, as: own}
  - settle: {}
  - create: {fixture: placement, with: {scope: $(scope), selectors: "$(first + [byLabel])"}, as: placement}
  - {clause: PLACEMENT-32, given: {fixture: picks, with: {clusters: [a]}}}
  - {if: $(change == 'created'), create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: new, labels: {team: a}}}}}
  - {if: $(change == 'edited'), patch: {of: own, merge: {data: {value: v2}}}}
  - {if: $(change == 'labelled-in'), patch: {kind: ConfigMap, namespace: $(cell), name: app, merge: {metadata: {labels: {team: a}}}}}
  - {if: $(change == 'labelled-out'), patch: {of: own, merge: {metadata: {labels: {team: b}}}}}
  - {if: "$(change in ['deleted', 'recreated'])", delete: {of: own}}
  - {if: $(change == 'recreated'), create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: own, labels: {team: a}}, data: {value: v2}}}}
  - {if: $(change == 'selector'), patch: {of: placement, merge: {spec: {resourceSelectors: "$(first + [{'group': '', 'version': 'v1', 'kind': 'ConfigMap'}])"}}}}
  - eventually: {of: placement, where: "int(object.?status.?observedResourceIndex.orValue('0')) > 0", count: 1}
  - given: {fixture: contents, with: {want: $(want)}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/bookkeeping
title: What only the hub's cluster knows of an object is not placed, and is no new version
clauses: [PLACEMENT-35]
cellLabels: {"scope=cluster,case=owned": [core]}
axes:
  scope: [cluster, namespace]
  case:
    owned:
      object: {apiVersion: v1, kind: Secret, metadata: {name: web, annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}}
      merge: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "{ }"}}}
    deployment:
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, annotations: {deployment.kubernetes.io/revision: "1"}}
        spec: {replicas: 0, paused: true, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}
      merge: {metadata: {annotations: {deployment.kubernetes.io/revision: "2"}}}
    load-balancer:
      object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
    headless:
      object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None}}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - create: {fixture: in-namespace, with: {of: $(case.object)}, as: web}
  - settle: {}
  - create:
      fixture: placement
      with: {scope: $(scope), selectors: "$(scope == 'cluster' ? null : dyn([{'group': case.object.apiVersion == 'v1' ? '' : 'apps', 'version': 'v1', 'kind': case.object.kind}]))"}
      as: placement
  - {clause: PLACEMENT-32, given: {fixture: picks, with: {clusters: [a]}}}
  - {clause: PLACEMENT-32, eventually: {kind: ConfigMap, name: app, count: 1, as: owner}}
  - {name: changes, patch: {of: web, merge: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: app, uid: $(saved.owner.metadata.uid)}]}}}}
  - {if: $(has(case.merge)), patch: {of: web, merge: $(case.merge)}}
  - {if: $(has(case.status)), patch: {of: web, status: $(case.status)}}
  - noWrites: {kind: Work, since: changes}
  - holds: {of: placement, match: {status: {observedResourceIndex: "0"}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/envelopes
title: Members get an envelope's contents for as long as it exists
clauses: [PLACEMENT-36]
cellLabels: {"scope=cluster,name=short": [core]}
axes:
  scope: [cluster, namespace]
  name: {short: extras, dotted: extras.example.com, long: "$('e'.repeat(64))"}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), clusters: [a]}}}
  - create:
      object:
        kind: ResourceEnvelope
        metadata: {namespace: $(cell), name: $(name)}
        data:
          quota.yaml: {apiVersion: v1, kind: ResourceQuota, metadata: {namespace: $(cell), name: quota}, spec: {hard: {pods: "1"}}}
          key.yaml: {apiVersion: v1, kind: Secret, metadata: {namespace: $(cell), name: key}}
      as: envelope
  - {name: contents-arrive, given: {fixture: contents, with: {want: [ResourceQuota quota, Secret key]}}}
  - patch: {of: envelope, merge: {data: {key.yaml: null}}}
  - given: {fixture: contents, with: {want: [ResourceQuota quota]}}
  - converge: {}
  - delete: {of: envelope}
  - given: {fixture: carried, with: {manifest: m.kind == 'ResourceQuota', count: 0}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/cluster-envelope
title: Members get the contents of a cluster-scoped envelope
clauses: [PLACEMENT-36]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - create:
      object: {kind: ClusterResourceEnvelope, metadata: {name: $(cell)}, data: {role.yaml: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $(cell)-view}}}}
      as: envelope
  - create: {fixture: placement, with: {selectors: [{group: placement.kubernetes-fleet.io, version: v1beta1, kind: ClusterResourceEnvelope, name: $(cell)}]}}
  - given: {fixture: contents, with: {want: [ClusterRole -view]}}
  - converge: {}
  - delete: {of: envelope}
  - given: {fixture: carried, with: {count: 0}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/large-selection
title: A selection that is too large for one object arrives whole, and shrinks again
clauses: [PLACEMENT-32, PLACEMENT-34]
labels: [large]
needs: {alone: true}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app}
  - {copies: 3, create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: part-$(copy)}, data: {filler: "$('x'.repeat(550000))"}}}}
  - settle: {}
  - create: {fixture: placement, as: placement}
  - given: {fixture: picks, with: {clusters: [a]}}
  - given: {fixture: carried, with: {manifest: m.metadata.name == 'part-3'}}
  - delete: {kind: ConfigMap, namespace: $(cell), name: part-1}
  - {clause: PLACEMENT-34, given: {fixture: carried, with: {manifest: m.metadata.name == 'part-1', count: 0}}}
  - converge: {}
