---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: placementpolicies.placement.kubefleet.dev
spec:
  group: placement.kubefleet.dev
  names:
    categories:
    - kubefleet
    - kubefleet-placement
    kind: PlacementPolicy
    listKind: PlacementPolicyList
    plural: placementpolicies
    singular: placementpolicy
  scope: Namespaced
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
              clusterSelectors:
                items:
                  properties:
                    count:
                      anyOf:
                      - type: integer
                      - type: string
                      default: 1
                      pattern: ^(All|[1-9][0-9]{0,2})$
                      x-kubernetes-int-or-string: true
                    minCount:
                      format: int32
                      maximum: 999
                      minimum: 0
                      type: integer
                    terms:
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
                                rule: '!(self.operator in [''In'', ''NotIn'']) ||
                                  (has(self.values) && self.values.size() >= 1)'
                              - message: Exists and DoesNotExist take no values
                                rule: '!(self.operator in [''Exists'', ''DoesNotExist''])
                                  || !has(self.values) || self.values.size() == 0'
                              - message: a numeric operator takes one value
                                rule: '!(self.operator in [''Gt'', ''Lt'', ''Ge'',
                                  ''Le'', ''Eq'', ''Ne'']) || (has(self.values) &&
                                  self.values.size() == 1)'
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
                                rule: '!(self.operator in [''In'', ''NotIn'']) ||
                                  (has(self.values) && self.values.size() >= 1)'
                              - message: Exists and DoesNotExist take no values
                                rule: '!(self.operator in [''Exists'', ''DoesNotExist''])
                                  || !has(self.values) || self.values.size() == 0'
                              - message: a numeric operator takes one value
                                rule: '!(self.operator in [''Gt'', ''Lt'', ''Ge'',
                                  ''Le'', ''Eq'', ''Ne'']) || (has(self.values) &&
                                  self.values.size() == 1)'
                            maxItems: 10
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            maxProperties: 10
                            type: object
                        type: object
                      maxItems: 5
                      type: array
                    whenUnfulfilled:
                      default: AddClusterClaim
                      enum:
                      - AddClusterClaim
                      - KeepSearching
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: minCount cannot exceed count
                    rule: '!has(self.minCount) || !has(self.count) || string(self.count)
                      == ''All'' || int(self.count) >= self.minCount'
                maxItems: 10
                minItems: 1
                type: array
              maxConcurrentClusterClaims:
                format: int32
                maximum: 10
                minimum: 1
                type: integer
              resourceRevisionHistoryLimit:
                default: 3
                format: int32
                maximum: 20
                minimum: 1
                type: integer
              resourceSelectors:
                items:
                  properties:
                    apiGroup:
                      type: string
                    apiVersion:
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
                    namespace:
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - message: give a name or a labelSelector, not both
                    rule: '!has(self.labelSelector) || !has(self.name) || self.name.size()
                      == 0'
                maxItems: 10
                minItems: 1
                type: array
              syncStrategy:
                properties:
                  applyMethod:
                    default: ClientSideApply
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    type: string
                  comparisonOption:
                    default: PartialComparison
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyOptions:
                    properties:
                      forceConflicts:
                        type: boolean
                    type: object
                  whenAlreadyExists:
                    default: ReportError
                    enum:
                    - ReportError
                    - AlwaysTakeOver
                    - TakeOverIfNoDiff
                    type: string
                  whenDrifted:
                    default: ApplyAnyway
                    enum:
                    - ApplyAnyway
                    - ReportError
                    type: string
                  whenNamespaceDoesNotExist:
                    default: CreateNamespace
                    enum:
                    - CreateNamespace
                    - ReportError
                    type: string
                  whenOwnedByOthers:
                    default: ReportError
                    enum:
                    - ReportError
                    - ShareOwnership
                    type: string
                  whenPlacementDeleted:
                    default: CleanUpResources
                    enum:
                    - CleanUpResources
                    - OrphanResources
                    type: string
                type: object
              tolerations:
                items:
                  properties:
                    effect:
                      default: NoSchedule
                      enum:
                      - NoSchedule
                      type: string
                    key:
                      type: string
                    operator:
                      default: Equal
                      enum:
                      - Equal
                      - Exists
                      type: string
                    value:
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: a toleration without a key needs the operator Exists
                    rule: self.key.size() > 0 || self.operator == 'Exists'
                  - message: Exists takes no value
                    rule: self.operator == 'Equal' || self.value.size() == 0
                maxItems: 10
                type: array
            required:
            - resourceSelectors
            type: object
          status:
            properties:
              activeClusterClaims:
                format: int32
                type: integer
              bindingManager:
                properties:
                  controllerName:
                    type: string
                  objectRefs:
                    items:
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
                    type: array
                required:
                - controllerName
                type: object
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
              desiredClusters:
                format: int32
                type: integer
              latestResourceRevisionName:
                type: string
              resourcesAvailableClusters:
                format: int32
                type: integer
              scheduledClusters:
                format: int32
                type: integer
              synchronizedClusters:
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
