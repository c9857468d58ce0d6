---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: appliedworks.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: AppliedWork
    listKind: AppliedWorkList
    plural: appliedworks
    singular: appliedwork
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
              workName:
                type: string
              workNamespace:
                type: string
            required:
            - workName
            - workNamespace
            type: object
          status:
            properties:
              appliedResources:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    ordinal:
                      type: integer
                    resource:
                      type: string
                    uid:
                      type: string
                    version:
                      type: string
                  required:
                  - ordinal
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
