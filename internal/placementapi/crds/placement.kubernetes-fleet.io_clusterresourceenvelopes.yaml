---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterresourceenvelopes.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: ClusterResourceEnvelope
    listKind: ClusterResourceEnvelopeList
    plural: clusterresourceenvelopes
    singular: clusterresourceenvelope
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          data:
            additionalProperties:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            maxProperties: 50
            minProperties: 1
            type: object
          kind:
            type: string
          metadata:
            type: object
        required:
        - data
        type: object
    served: true
    storage: true
