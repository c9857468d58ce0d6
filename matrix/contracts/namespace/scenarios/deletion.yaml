apiVersion: fleetproof/v1
kind: Scenario
id: namespace/built-in-objects
title: A deleted namespace is emptied and goes, and comes back empty
clauses: [NAMESPACE-3, NAMESPACE-2]
axes: {at: [hub, member-1, member-2]}
steps:
  - {cluster: $(at), given: {fixture: filled}}
  - {cluster: $(at), create: {fixture: content, with: {kind: Secret}}}
  - {cluster: $(at), create: {fixture: content, with: {kind: Role}}}
  - {cluster: $(at), given: {fixture: deleted}}
  - {clause: NAMESPACE-13, cluster: $(at), eventually: {kind: Namespace, match: {status: {phase: Terminating}}, count: 1}}
  - {cluster: $(at), given: {fixture: gone}}
  - {cluster: $(at), create: {fixture: namespace}}
  - {cluster: $(at), holds: {kind: ConfigMap, count: 0}}
  - {cluster: $(at), holds: {kind: Secret, count: 0}}
  - {cluster: $(at), holds: {kind: Role, count: 0}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/custom-resources
title: Custom resources go with their namespace, and those of another stay
clauses: [NAMESPACE-4]
axes: {at: [hub, member-1, member-2]}
steps:
  - {cluster: $(at), given: {fixture: filled, with: {kind: Widget}}}
  - {cluster: $(at), given: {fixture: filled, with: {kind: Widget, suffix: -other}}}
  - {cluster: $(at), given: {fixture: deleted}}
  - {cluster: $(at), given: {fixture: gone}}
  - {cluster: $(at), holds: {kind: Widget, namespace: $(cell), count: 0}}
  # This one would have gone with the CRD too.
  - {cluster: $(at), holds: {kind: Widget, namespace: $(cell)-other, count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/held-by-finalizer
title: An object's finalizer holds the namespace, which goes once that is removed
clauses: [NAMESPACE-5, NAMESPACE-6, NAMESPACE-1]
axes: {kind: [ConfigMap, Widget]}
steps:
  - create: {fixture: namespace}
  - create: {fixture: content, with: {kind: $(kind), finalizers: [example.com/hold]}, as: held}
  - given: {fixture: deleted}
  - given: {fixture: stuck}
  - clause: NAMESPACE-1
    holds: {of: held, match: {metadata: {finalizers: [example.com/hold]}}, where: has(object.metadata.deletionTimestamp), count: 1}
  - holds: {kind: Namespace, count: 1}
  - patch: {of: held, merge: {metadata: {finalizers: null}}}
  - clause: NAMESPACE-6
    given: {fixture: gone, with: {after: $(settings.recheckDelay)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/another-finalizer
title: Another entry in spec.finalizers stays, and keeps the namespace
clauses: [NAMESPACE-7]
steps:
  - create: {fixture: namespace, with: {finalizers: [kubernetes, example.com/audit]}, as: ns}
  - create: {fixture: content}
  - given: {fixture: deleted}
  - eventually: {of: ns, match: &rest {spec: {finalizers: [example.com/audit]}}, count: 1, after: $(settings.sweepDelay)}
  - holds: {of: ns, match: *rest, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/pods-first
title: Nothing else is deleted while a Pod remains
clauses: [NAMESPACE-12]
needs: {kubernetes: "1.33"}
steps:
  - given: {fixture: filled}
  - create: {fixture: content, with: {kind: ServiceAccount}}
  - create:
      fixture: content
      with: {kind: Pod, finalizers: [example.com/hold]}
      # The gate keeps it from being scheduled, so no image is pulled.
      object: {spec: {serviceAccountName: content, schedulingGates: [{name: example.com/never}], containers: [{name: idle, image: none}]}}
      as: pod
  - given: {fixture: deleted}
  - clause: NAMESPACE-3
    eventually: {of: pod, where: has(object.metadata.deletionTimestamp), count: 1, after: $(settings.sweepDelay)}
  - holds: {kind: ConfigMap, count: 1}
  - patch: {of: pod, merge: {metadata: {finalizers: null}}}
  - clause: NAMESPACE-6
    given: {fixture: gone, with: {after: $(settings.recheckDelay)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/takes-nothing-new
title: A Terminating namespace refuses a new object
clauses: [NAMESPACE-13]
steps:
  - given: {fixture: filled, with: {finalizers: [example.com/hold]}}
  - given: {fixture: deleted}
  - clause: NAMESPACE-5
    given: {fixture: stuck}
  - settle: {}
  - {create: {fixture: content, with: {kind: Secret}}, expect: Rejected, saying: being terminated}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/api-unavailable
title: An API that cannot be discovered holds the namespace until it is removed
clauses: [NAMESPACE-11]
# It would hold every other cell's namespace too.
needs: {alone: true}
steps:
  - given: {fixture: filled}
  - create:
      object:
        kind: APIService
        metadata: {name: v1.absent.fleetproof.dev}
        spec: {group: absent.fleetproof.dev, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: default, name: fleetproof-absent}}
      as: api
  - eventually: {of: api, match: {status: {conditions: [{type: Available, status: "False"}]}}, count: 1}
  - given: {fixture: deleted}
  - eventually: {kind: ConfigMap, count: 0, after: $(settings.sweepDelay)}
  - eventually: {kind: Namespace, match: {status: {conditions: [{type: NamespaceDeletionDiscoveryFailure, status: "True"}]}}, count: 1}
  - delete: {of: api}
  - given: {fixture: gone, with: {after: $(settings.recheckDelay)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: namespace/controller-was-down
title: A deletion that the controller never saw completes when it starts
clauses: [NAMESPACE-14]
labels: [faults]
steps:
  - given: {fixture: filled}
  - fault: {role: namespace-controller, do: Partition}
  - given: {fixture: deleted}
  - restart: namespace-controller
  - given: {fixture: gone}
