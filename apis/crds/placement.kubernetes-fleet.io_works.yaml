---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: works.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: Work
    listKind: WorkList
    plural: works
    singular: work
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
              applyStrategy:
                properties:
                  allowCoOwnership:
                    type: boolean
                  comparisonOption:
                    default: PartialComparison
                    enum:
                    - PartialComparison
                    - FullComparison
                    type: string
                  serverSideApplyConfig:
                    properties:
                      force:
                        type: boolean
                    type: object
                  type:
                    default: ClientSideApply
                    enum:
                    - ClientSideApply
                    - ServerSideApply
                    - ReportDiff
                    type: string
                  whenToApply:
                    default: Always
                    enum:
                    - Always
                    - IfNotDrifted
                    type: string
                  whenToTakeOver:
                    default: Always
                    enum:
                    - Always
                    - IfNoDiff
                    - Never
                    type: string
                type: object
              reportBackStrategy:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              workload:
                properties:
                  manifests:
                    items:
                      type: object
                      x-kubernetes-embedded-resource: true
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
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
              manifestConditions:
                items:
                  properties:
                    backReportedStatus:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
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
                    diffDetails:
                      properties:
                        firstDiffedObservedTime:
                          format: date-time
                          type: string
                        observationTime:
                          format: date-time
                          type: string
                        observedDiffs:
                          items:
                            properties:
                              path:
                                type: string
                              valueInHub:
                                type: string
                              valueInMember:
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          format: int64
                          type: integer
                      required:
                      - firstDiffedObservedTime
                      - observationTime
                      type: object
                    driftDetails:
                      properties:
                        firstDriftedObservedTime:
                          format: date-time
                          type: string
                        observationTime:
                          format: date-time
                          type: string
                        observedDrifts:
                          items:
                            properties:
                              path:
                                type: string
                              valueInHub:
                                type: string
                              valueInMember:
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        observedInMemberClusterGeneration:
                          format: int64
                          type: integer
                      required:
                      - firstDriftedObservedTime
                      - observationTime
                      - observedInMemberClusterGeneration
                      type: object
                    identifier:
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
                        version:
                          type: string
                      required:
                      - ordinal
                      type: object
                  required:
                  - conditions
                  type: object
                type: array
            required:
            - conditions
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
