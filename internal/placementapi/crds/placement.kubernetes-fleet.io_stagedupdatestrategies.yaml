---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: stagedupdatestrategies.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: StagedUpdateStrategy
    listKind: StagedUpdateStrategyList
    plural: stagedupdatestrategies
    singular: stagedupdatestrategy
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
              deleteStage:
                properties:
                  beforeStageTasks:
                    items:
                      properties:
                        type:
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                        waitTime:
                          pattern: ^(?:(?:0|[1-9][0-9]*)(\.[0-9]+)?(?:s|m|h))+$
                          type: string
                      required:
                      - type
                      type: object
                      x-kubernetes-validations:
                      - message: waitTime goes with TimedWait, which needs it
                        rule: has(self.waitTime) == (self.type == 'TimedWait')
                    maxItems: 1
                    type: array
                    x-kubernetes-validations:
                    - message: only an Approval can come before a stage
                      rule: self.all(task, task.type == 'Approval')
                type: object
              stages:
                items:
                  properties:
                    afterStageTasks:
                      items:
                        properties:
                          type:
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            pattern: ^(?:(?:0|[1-9][0-9]*)(\.[0-9]+)?(?:s|m|h))+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with TimedWait, which needs it
                          rule: has(self.waitTime) == (self.type == 'TimedWait')
                      maxItems: 2
                      type: array
                    beforeStageTasks:
                      items:
                        properties:
                          type:
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                          waitTime:
                            pattern: ^(?:(?:0|[1-9][0-9]*)(\.[0-9]+)?(?:s|m|h))+$
                            type: string
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: waitTime goes with TimedWait, which needs it
                          rule: has(self.waitTime) == (self.type == 'TimedWait')
                      maxItems: 1
                      type: array
                      x-kubernetes-validations:
                      - message: only an Approval can come before a stage
                        rule: self.all(task, task.type == 'Approval')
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
                    maxConcurrency:
                      anyOf:
                      - type: integer
                      - type: string
                      default: 1
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: maxConcurrency has to be positive
                        rule: type(self) == string || self > 0
                    name:
                      maxLength: 63
                      pattern: ^[a-z0-9]+$
                      type: string
                    sortingLabelKey:
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 31
                type: array
            required:
            - stages
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
