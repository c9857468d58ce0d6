---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterresourceoverrides.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: ClusterResourceOverride
    listKind: ClusterResourceOverrideList
    plural: clusterresourceoverrides
    singular: clusterresourceoverride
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
              clusterResourceSelectors:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    labelSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      type: string
                    selectionScope:
                      default: NamespaceWithResources
                      enum:
                      - NamespaceOnly
                      - NamespaceWithResources
                      - NamespaceWithResourceSelectors
                      type: string
                    version:
                      type: string
                  required:
                  - group
                  - kind
                  - version
                  type: object
                maxItems: 20
                minItems: 1
                type: array
              placement:
                properties:
                  name:
                    type: string
                  scope:
                    default: Cluster
                    enum:
                    - Cluster
                    - Namespaced
                    type: string
                required:
                - name
                type: object
              policy:
                properties:
                  overrideRules:
                    items:
                      properties:
                        clusterSelector:
                          properties:
                            clusterSelectorTerms:
                              items:
                                properties:
                                  labelSelector:
                                    properties:
                                      matchExpressions:
                                        items:
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  propertySelector:
                                    properties:
                                      matchExpressions:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              items:
                                                type: string
                                              maxItems: 1
                                              type: array
                                          required:
                                          - name
                                          - operator
                                          - values
                                          type: object
                                        type: array
                                    required:
                                    - matchExpressions
                                    type: object
                                  propertySorter:
                                    properties:
                                      name:
                                        type: string
                                      sortOrder:
                                        enum:
                                        - Ascending
                                        - Descending
                                        type: string
                                    required:
                                    - name
                                    - sortOrder
                                    type: object
                                type: object
                              maxItems: 10
                              type: array
                          required:
                          - clusterSelectorTerms
                          type: object
                        jsonPatchOverrides:
                          items:
                            properties:
                              op:
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                type: string
                              value:
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - op
                            - path
                            type: object
                          maxItems: 20
                          minItems: 1
                          type: array
                        overrideType:
                          default: JSONPatch
                          enum:
                          - JSONPatch
                          - Delete
                          type: string
                      type: object
                    maxItems: 20
                    minItems: 1
                    type: array
                required:
                - overrideRules
                type: object
            required:
            - clusterResourceSelectors
            - policy
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
