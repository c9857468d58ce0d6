---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterclaims.placement.kubefleet.dev
spec:
  group: placement.kubefleet.dev
  names:
    categories:
    - kubefleet
    - kubefleet-placement
    kind: ClusterClaim
    listKind: ClusterClaimList
    plural: clusterclaims
    singular: clusterclaim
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
              clusterProviderClassName:
                maxLength: 253
                minLength: 1
                type: string
              clusterSelectorTerms:
                items:
                  properties:
                    matchClusterPropertyExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            - Gt
                            - Lt
                            - Ge
                            - Le
                            - Eq
                            - Ne
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                        - key
                        - operator
                        type: object
                        x-kubernetes-validations:
                        - message: In and NotIn take one or more values
                          rule: '!(self.operator in [''In'', ''NotIn'']) || (has(self.values)
                            && self.values.size() >= 1)'
                        - message: Exists and DoesNotExist take no values
                          rule: '!(self.operator in [''Exists'', ''DoesNotExist''])
                            || !has(self.values) || self.values.size() == 0'
                        - message: a numeric operator takes one value
                          rule: '!(self.operator in [''Gt'', ''Lt'', ''Ge'', ''Le'',
                            ''Eq'', ''Ne'']) || (has(self.values) && self.values.size()
                            == 1)'
                      maxItems: 10
                      type: array
                    matchLabelExpressions:
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            - Gt
                            - Lt
                            - Ge
                            - Le
                            - Eq
                            - Ne
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                        - key
                        - operator
                        type: object
                        x-kubernetes-validations:
                        - message: In and NotIn take one or more values
                          rule: '!(self.operator in [''In'', ''NotIn'']) || (has(self.values)
                            && self.values.size() >= 1)'
                        - message: Exists and DoesNotExist take no values
                          rule: '!(self.operator in [''Exists'', ''DoesNotExist''])
                            || !has(self.values) || self.values.size() == 0'
                        - message: a numeric operator takes one value
                          rule: '!(self.operator in [''Gt'', ''Lt'', ''Ge'', ''Le'',
                            ''Eq'', ''Ne'']) || (has(self.values) && self.values.size()
                            == 1)'
                      maxItems: 10
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      maxProperties: 10
                      type: object
                  type: object
                type: array
                x-kubernetes-validations:
                - message: a claim keeps the terms it was made with
                  rule: oldSelf == self
              placementPolicyRef:
                properties:
                  apiGroup:
                    type: string
                  apiVersion:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: a claim keeps the policy it was made for
                  rule: oldSelf == self
            required:
            - placementPolicyRef
            type: object
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastObservedMostRecentClusterCreationTimestamp:
                format: date-time
                type: string
              provisionedClusterName:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
