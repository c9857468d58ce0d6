---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterresourceplacementdisruptionbudgets.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: ClusterResourcePlacementDisruptionBudget
    listKind: ClusterResourcePlacementDisruptionBudgetList
    plural: clusterresourceplacementdisruptionbudgets
    singular: clusterresourceplacementdisruptionbudget
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              maxUnavailable:
                anyOf:
                - type: integer
                - type: string
                x-kubernetes-int-or-string: true
              minAvailable:
                anyOf:
                - type: integer
                - type: string
                x-kubernetes-int-or-string: true
            type: object
            x-kubernetes-validations:
            - message: give minAvailable or maxUnavailable, not both
              rule: '!has(self.minAvailable) || !has(self.maxUnavailable)'
        required:
        - spec
        type: object
    served: true
    storage: true
