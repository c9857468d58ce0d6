---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: resourcebindings.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: ResourceBinding
    listKind: ResourceBindingList
    plural: resourcebindings
    singular: resourcebinding
  scope: Namespaced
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
              clusterDecision:
                properties:
                  clusterName:
                    type: string
                  reason:
                    type: string
                  selected:
                    type: boolean
                required:
                - clusterName
                - reason
                - selected
                type: object
              resourceSnapshotName:
                type: string
              schedulingPolicySnapshotName:
                type: string
              state:
                type: string
              targetCluster:
                type: string
            required:
            - clusterDecision
            - resourceSnapshotName
            - schedulingPolicySnapshotName
            - state
            - targetCluster
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
