<<- define "deployments">>
        - kind: <<.>>
          patch:
            status:
              observedGeneration: $(object.metadata.generation)
              replicas: $(object.spec.replicas)
              updatedReplicas: $(object.spec.replicas)
              readyReplicas: $(object.spec.replicas)
              availableReplicas: $(object.spec.replicas)
            conditions:
              - {type: Available, status: "True", reason: MinimumReplicasAvailable}
              - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
<<- end>>

<<- define "statefulsets">>
        - kind: <<.>>
          patch:
            status:
              observedGeneration: $(object.metadata.generation)
              replicas: $(object.spec.replicas)
              currentReplicas: $(object.spec.replicas)
              updatedReplicas: $(object.spec.replicas)
              readyReplicas: $(object.spec.replicas)
              availableReplicas: $(object.spec.replicas)
              currentRevision: $(object.metadata.name)-1
              updateRevision: $(object.metadata.name)-1
<<- end>>

<<- define "replicasets">>
        - kind: <<.>>
          patch:
            status:
              observedGeneration: $(object.metadata.generation)
              replicas: $(object.spec.replicas)
              fullyLabeledReplicas: $(object.spec.replicas)
              readyReplicas: $(object.spec.replicas)
              availableReplicas: $(object.spec.replicas)
<<- end>>

<<- define "daemonsets">>
        - kind: <<.>>
          patch:
            status:
              observedGeneration: $(object.metadata.generation)
              desiredNumberScheduled: 1
              currentNumberScheduled: 1
              updatedNumberScheduled: 1
              numberReady: 1
              numberAvailable: 1
<<- end>>

<<- define "jobs">>
        - kind: <<.>>
          when: "!object.spec.?suspend.orValue(false) && !has(object.status.completionTime) && object.spec.completionMode == 'NonIndexed'"
          patch:
            status:
              startTime: $(now)
              completionTime: $(now)
              succeeded: $(object.spec.?completions.orValue(1))
            conditions:
              - {type: SuccessCriteriaMet, status: "True", reason: CompletionsReached}
              - {type: Complete, status: "True", reason: CompletionsReached}
<<- end>>

<<- define "pods">>
        - kind: <<.>>
          when: has(object.metadata.deletionTimestamp)
          delete: {}
        # A Pod gets no address, so that nothing is dialled.
        - kind: <<.>>
          patch:
            status: {phase: Running}
            conditions:
              - {type: Ready, status: "True"}
              - {type: ContainersReady, status: "True"}
<<- end>>

<<- define "persistentvolumeclaims">>
        - kind: <<.>>
          when: has(object.metadata.deletionTimestamp) && 'kubernetes.io/pvc-protection' in object.metadata.?finalizers.orValue([])
          patch:
            merge:
              metadata:
                finalizers: $(object.metadata.finalizers.filter(name, name != 'kubernetes.io/pvc-protection'))
        - kind: <<.>>
          patch:
            status:
              phase: Bound
              accessModes: $(object.spec.accessModes)
              capacity: $(object.spec.resources.requests)
<<- end>>
