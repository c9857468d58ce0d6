# KubeFleet's hub agent and kubectl plugin at commit e556aa9f, on a fake fleet. The agent runs without its webhook.
#
#   KUBEFLEET_HUB_AGENT      the hubagent binary
#   KUBEFLEET_CRDS           that commit's config/crd/bases folder
#   KUBEFLEET_KUBECTL_FLEET  the plugin's binary
#
# --upgrade also needs KUBEFLEET_PREVIOUS_HUB_AGENT and KUBEFLEET_PREVIOUS_CRDS, such as those of v0.3.1.
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-rollout
version: e556aa9f
contracts: [rollout]
crds: ${KUBEFLEET_CRDS}
processes:
  - name: hub-agent
    roles: [rollout-controller, hub]
    command:
      - ${KUBEFLEET_HUB_AGENT}
      - --enable-webhook=false
      - --enable-cluster-inventory-apis=false
      - --health-probe-bind-address=${address.health}
      - --metrics-bind-address=${address.metrics}
      # placement.yaml gives the reasons for these, and for setup and reactsWithin.
      - --resource-snapshot-creation-minimum-interval=0s
      - --resource-changes-collection-duration=0s
      - --max-fleet-size=200
      - --max-concurrent-cluster-placement=10
    previous:
      crds: ${KUBEFLEET_PREVIOUS_CRDS}
      command:
        - ${KUBEFLEET_PREVIOUS_HUB_AGENT}
        - --enable-webhook=false
        - --enable-cluster-inventory-apis=false
        - --health-probe-bind-address=${address.health}
        - --metrics-bind-address=${address.metrics}
        - --resource-snapshot-creation-minimum-interval=0s
        - --resource-changes-collection-duration=0s
    env: {GOGC: "400"}
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
  - name: kubectl-fleet
    roles: [drainer]
    command: ["${KUBEFLEET_KUBECTL_FLEET}", draincluster, --hub-cluster-context=hub]
setup:
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: warm-up, name: warm-up}}
# The agent doubles its backoff for as long as a cluster fails, and once more before the next stage.
# The other cells of a batch can make a failure last a minute.
settings: {retryPeriod: 5m}
reactsWithin: 2500ms
budgets: {start: 60s, patience: 2s, settle: 60s}
parallel: 4
stripFinalizers: true
knownGaps:
  - id: evicted-cluster-not-counted
    cells:
      - rollout/disruption-budget/budget=max-1
      - rollout/disruption-budget/budget=max-34-percent
    fails:
      next-is-blocked: status is "True", not "False"
      evictions-leave-enough: deleted Work
      evictions-leave-enough-available: deleted Work
    reason: maxUnavailable is measured against the bindings that are left, so a cluster that was evicted and not replaced no longer counts.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#evicted-cluster-not-counted
  - id: evictions-race
    cells:
      - rollout/racing-evictions/lagging=ClusterResourceBinding
    fails:
      one-is-executed: found 3
      evictions-leave-enough: deleted Work
      evictions-leave-enough-available: deleted Work
    reason: Each eviction counts bindings in a cache, which may still hold those that the last one deleted.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#evictions-race
  - id: namespaced-run-skips-overrides
    cells:
      - rollout/override/target=namespaced
    fails:
      override-applies: found 0
    reason: A StagedUpdateRun looks for overrides by its placement's name without the namespace.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#namespaced-run-skips-overrides
  - id: stages-share-an-approval
    cells:
      - rollout/same-stage-name
    fails:
      second-stage-waits: found 2
    reason: Two stages may have one name, and then have one approval request.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#stages-share-an-approval
  - id: emptying-run-fails
    cells:
      - rollout/scaled/to=none
    fails:
      run-succeeds: status is "False", not "True"
    reason: Once it has deleted the last binding, the run finds none and gives up.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#emptying-run-fails
  - id: wait-starts-over
    cells:
      - rollout/wait-stays-over
    fails:
      no-second-wait: found 0
    reason: A TimedWait counts from the stage's last change of Progressing, which a stop and a resume move.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#wait-starts-over
  - id: external-can-be-left
    cells:
      - rollout/stays-external/by=removing-the-strategy
    fails:
      edit-is-rejected: it was accepted
    reason: The rule is on strategy.type, so it does not run when all of strategy is removed.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#external-can-be-left
  - id: run-index-can-be-removed
    cells:
      - rollout/run-rules/edit=index-removed
    fails:
      edit-is-rejected: it was accepted
    reason: The rule is on the field, so it does not run when the field is removed.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#run-index-can-be-removed
  - id: gauge-holds-reconcile-time
    cells:
      - rollout/run-gauge
      - rollout/placement-gauge
    fails:
      holds-the-transition: the where condition is false
    reason: Each reconcile sets the gauge to the present time.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#gauge-holds-reconcile-time
  - id: drain-trusts-unknown
    cells:
      - rollout/drain-unconfirmed/executed=Unknown
      - rollout/drain-unconfirmed/valid=Unknown,executed=True
      - rollout/drain-unconfirmed/valid=missing,executed=True
    fails:
      reports-no-success: it did
    reason: Any Executed condition that is not False counts as success, whatever Valid says.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-trusts-unknown
  - id: drain-trusts-invalid
    cells:
      - rollout/drain-unconfirmed/valid=False,executed=True
    fails:
      reports-no-success: it did
    reason: An invalid eviction counts as success if it is also Executed.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-trusts-invalid
  - id: drain-reads-the-reason
    cells:
      - rollout/drain-nothing-left
    fails:
      counts-as-drained: it did
    reason: The plugin looks for the three messages in the reason.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-reads-the-reason
  - id: drain-exits-with-0
    cells:
      - rollout/drain-exit-code
    fails:
      exits-with-an-error: it exited with 0
    reason: The plugin only logs that the drain was not successful.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-exits-with-0
  - id: drain-gives-up-early
    cells:
      - rollout/drain-slow-answer
    fails:
      waits-for-the-answer: it exited with 1
    reason: The plugin reads an eviction four times in 0.3 s, whatever --timeout says.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-gives-up-early
  - id: drain-ignores-namespaced
    cells:
      - rollout/drain-namespaced
    fails:
      reports-no-success: it did
    reason: The plugin lists only ClusterResourceBindings.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drain-ignores-namespaced
