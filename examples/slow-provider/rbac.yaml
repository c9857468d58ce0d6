apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: slow-provider}
rules:
  - {apiGroups: [placement.kubefleet.dev], resources: [clusterclaims], verbs: [get, list, watch, patch]}
  - {apiGroups: [placement.kubefleet.dev], resources: [clusterclaims/status], verbs: [patch]}
  - {apiGroups: [placement.kubefleet.dev], resources: [clusterproviderclasses], verbs: [get]}
  - {apiGroups: [cluster.kubernetes-fleet.io], resources: [memberclusters], verbs: [get, list, create, delete]}
  - {apiGroups: [cloud.example.com], resources: [machines], verbs: [get, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: slow-provider}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slow-provider}
subjects: [{kind: ServiceAccount, namespace: default, name: slow-provider}]
