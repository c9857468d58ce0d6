apiVersion: fleetproof/v1
kind: Scenario
id: copies/unmet
title: A copy that nobody makes, after which the subject is restarted
clauses: [COPY-2]
steps:
  - given: {fixture: copied, with: {text: goodbye}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/copy
title: The text is copied
clauses: [COPY-2]
axes: {name: [first, second]}
steps:
  - given: {fixture: copied, with: {name: $(name)}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/namespaces
title: The subject sees the namespaces that every cluster has
clauses: [COPY-2]
steps:
  - given: {fixture: copied, with: {errand: list-namespaces, text: default kube-node-lease kube-public kube-system}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/account
title: An object of an unlisted kind is not there from an earlier cell
clauses: [COPY-2]
axes: {name: [first, second]}
steps:
  - given: {fixture: copied, with: {name: $(name), errand: make-account}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/source-deleted
title: The copy goes by its owner reference
clauses: [COPY-3]
steps:
  - given: {fixture: copied}
  - delete: {kind: ConfigMap, name: first}
  - eventually: {kind: Secret, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/bound-pod
title: A Pod that has a node is deleted
clauses: [COPY-2]
steps:
  - create: {object: {kind: Pod, metadata: {namespace: default, name: first}, spec: {nodeName: node, containers: [{name: main, image: none}]}}}
  - given: {fixture: copied, with: {errand: delete-pod}}
  - eventually: {kind: Pod, count: 0}
---
apiVersion: fleetproof/v1
kind: Scenario
id: copies/rollout
title: A Deployment becomes ready
clauses: [COPY-2]
steps:
  - given: {fixture: copied, with: {errand: deploy}}
  - eventually: {kind: Deployment, match: {status: {readyReplicas: 1}}, count: 1}
