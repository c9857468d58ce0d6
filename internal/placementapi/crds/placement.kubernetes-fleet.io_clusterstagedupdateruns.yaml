---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterstagedupdateruns.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  names:
    kind: ClusterStagedUpdateRun
    listKind: ClusterStagedUpdateRunList
    plural: clusterstagedupdateruns
    singular: clusterstagedupdaterun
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
              placementName:
                maxLength: 255
                type: string
              resourceSnapshotIndex:
                type: string
              stagedRolloutStrategyName:
                type: string
              state:
                default: Initialize
                enum:
                - Initialize
                - Run
                - Stop
                type: string
            required:
            - placementName
            - stagedRolloutStrategyName
            type: object
            x-kubernetes-validations:
            - message: the state cannot go back to Initialize, nor from Initialize
                to Stop
              rule: self.state == oldSelf.state || self.state == 'Run' || (self.state
                == 'Stop' && oldSelf.state == 'Run')
            - message: placementName is immutable
              rule: self.placementName == oldSelf.placementName
            - message: stagedRolloutStrategyName is immutable
              rule: self.stagedRolloutStrategyName == oldSelf.stagedRolloutStrategyName
            - message: resourceSnapshotIndex is immutable
              rule: 'has(self.resourceSnapshotIndex) ? has(oldSelf.resourceSnapshotIndex)
                && self.resourceSnapshotIndex == oldSelf.resourceSnapshotIndex : !has(oldSelf.resourceSnapshotIndex)'
          status:
            properties:
              appliedStrategy:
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
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deletionStageStatus:
                properties:
                  afterStageTaskStatus:
                    items:
                      properties:
                        approvalRequestName:
                          type: string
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
                          x-kubernetes-list-map-keys:
                          - type
                          x-kubernetes-list-type: map
                        type:
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 2
                    type: array
                  beforeStageTaskStatus:
                    items:
                      properties:
                        approvalRequestName:
                          type: string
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
                          x-kubernetes-list-map-keys:
                          - type
                          x-kubernetes-list-type: map
                        type:
                          enum:
                          - TimedWait
                          - Approval
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 1
                    type: array
                  clusters:
                    items:
                      properties:
                        clusterName:
                          type: string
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
                          x-kubernetes-list-map-keys:
                          - type
                          x-kubernetes-list-type: map
                      required:
                      - clusterName
                      type: object
                    type: array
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
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                  endTime:
                    format: date-time
                    type: string
                  stageName:
                    type: string
                  startTime:
                    format: date-time
                    type: string
                required:
                - clusters
                - stageName
                type: object
              policyObservedClusterCount:
                type: integer
              policySnapshotIndexUsed:
                type: string
              resourceSnapshotIndexUsed:
                type: string
              stagedUpdateStrategySnapshot:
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
              stagesStatus:
                items:
                  properties:
                    afterStageTaskStatus:
                      items:
                        properties:
                          approvalRequestName:
                            type: string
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
                            x-kubernetes-list-map-keys:
                            - type
                            x-kubernetes-list-type: map
                          type:
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      maxItems: 2
                      type: array
                    beforeStageTaskStatus:
                      items:
                        properties:
                          approvalRequestName:
                            type: string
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
                            x-kubernetes-list-map-keys:
                            - type
                            x-kubernetes-list-type: map
                          type:
                            enum:
                            - TimedWait
                            - Approval
                            type: string
                        required:
                        - type
                        type: object
                      maxItems: 1
                      type: array
                    clusters:
                      items:
                        properties:
                          clusterName:
                            type: string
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
                            x-kubernetes-list-map-keys:
                            - type
                            x-kubernetes-list-type: map
                        required:
                        - clusterName
                        type: object
                      type: array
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
                      x-kubernetes-list-map-keys:
                      - type
                      x-kubernetes-list-type: map
                    endTime:
                      format: date-time
                      type: string
                    stageName:
                      type: string
                    startTime:
                      format: date-time
                      type: string
                  required:
                  - clusters
                  - stageName
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name has at most 63 characters
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
