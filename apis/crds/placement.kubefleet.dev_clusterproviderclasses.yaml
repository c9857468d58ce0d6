---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterproviderclasses.placement.kubefleet.dev
spec:
  group: placement.kubefleet.dev
  names:
    kind: ClusterProviderClass
    listKind: ClusterProviderClassList
    plural: clusterproviderclasses
    singular: clusterproviderclass
  scope: Cluster
  versions:
  - name: v1alpha1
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
              approval:
                default: Manual
                enum:
                - Manual
                - Automatic
                type: string
              joinTimeout:
                type: string
                x-kubernetes-validations:
                - message: it must be above zero
                  rule: duration(self) > duration('0s')
              maxProvisionDuration:
                type: string
                x-kubernetes-validations:
                - message: it must be above zero
                  rule: duration(self) > duration('0s')
              onFailure:
                default: Hold
                enum:
                - Hold
                - Retry
                type: string
              parameters:
                additionalProperties:
                  type: string
                maxProperties: 64
                type: object
              pendingClaimTTL:
                type: string
                x-kubernetes-validations:
                - message: it must be above zero
                  rule: duration(self) > duration('0s')
              provisionerName:
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: a class keeps its provider
                  rule: oldSelf == self
              retryAfter:
                type: string
                x-kubernetes-validations:
                - message: it must be above zero
                  rule: duration(self) > duration('0s')
              selectorVocabulary:
                properties:
                  labelKeys:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          minLength: 1
                          type: string
                        values:
                          items:
                            type: string
                          maxItems: 64
                          type: array
                      required:
                      - key
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    x-kubernetes-list-type: map
                  propertyKeys:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          minLength: 1
                          type: string
                        max:
                          type: string
                        min:
                          type: string
                      required:
                      - key
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    x-kubernetes-list-type: map
                type: object
            required:
            - provisionerName
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
