# KubeFleet's hub agent at commit e556aa9f, as the placement controller of a fake fleet. It runs without its webhook.
#
#   KUBEFLEET_HUB_AGENT  the hubagent binary
#   KUBEFLEET_CRDS       that commit's config/crd/bases folder
#
# --upgrade also needs KUBEFLEET_PREVIOUS_HUB_AGENT and KUBEFLEET_PREVIOUS_CRDS, such as those of v0.3.1.
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-placement
version: e556aa9f
contracts: [placement]
crds: ${KUBEFLEET_CRDS}
processes:
  - name: hub-agent
    roles: [placement-controller, hub]
    command:
      - ${KUBEFLEET_HUB_AGENT}
      - --enable-webhook=false
      - --enable-cluster-inventory-apis=false
      - --health-probe-bind-address=${address.health}
      - --metrics-bind-address=${address.metrics}
      # By default it takes a new snapshot of the selected objects at most every 30 s.
      - --resource-snapshot-creation-minimum-interval=0s
      - --resource-changes-collection-duration=0s
      # With fewer workers it handles several events in one pass, and writes less.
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
# Without an object to look at when it starts, the agent misses changes for ResourcePlacements for up to 30 s. See SPIKE.md.
setup:
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: warm-up, name: warm-up}}
settings: {makesBindings: true}
# It takes some steps of a rollout, and of a cluster's leaving, on timers of a second.
reactsWithin: 2500ms
budgets: {start: 60s, patience: 2s, settle: 60s}
parallel: 4
# Each pass of its scheduler makes the API server read the bindings of every cell.
cellsAtOnce: 20
stripFinalizers: true
knownGaps:
  - id: surge-past-unanswered
    cells: [placement/stalled-move]
    fails:
      surge-is-kept: found 4
      surge-budget: counting those that have only just answered or have yet to
    reason: An unanswered Work makes Applied False, which the rollout takes for a failure and leaves out of the surge.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#surge-past-unanswered
    racy: true
  - id: strategy-spreads-bad-version
    cells: [placement/strategy-while-stuck]
    fails:
      bad-version-stays-put: found 0
    reason: A new apply strategy makes every cluster look failed until it answers, and a failed cluster is updated outside the budget.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#strategy-spreads-bad-version
  - id: deleted-override-spends-budget
    cells: [placement/override-deleted-restart]
    fails:
      others-still-wait: found 0
      unavailability-budget: left [01] ready, where 2 must be
    reason: A waiting cluster looks failed once its override's snapshot has gone, and a failed cluster is updated outside the budget.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#deleted-override-spends-budget
  - id: respread-removes-works
    cells: [placement/respread, "placement/new-policy/scope=cluster,edit=spread", "placement/new-policy/scope=namespace,edit=spread"]
    fails:
      works-are-kept: found 1
      picked-again-keeps-works: gave them back
    reason: With a spread, the scheduler picks one cluster a round and unschedules the rest in the first.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#respread-removes-works
    racy: true
  - id: recreated-override-ignored
    cells: [placement/override-recreated]
    fails:
      new-override-arrives: found 1
    reason: A new override of the same name reuses the old one's snapshot names, so a waiting cluster looks up to date.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#recreated-override-ignored
  - id: prunes-at-random
    cells: [placement/history/limit=default]
    fails:
      newest-remain: the where condition is false
    reason: The agent sorts a copy of the list of snapshots, and prunes the unsorted list.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#prunes-at-random
  - id: reserved-namespace-placed
    cells: [placement/reserved/selectionScope=NamespaceOnly]
    fails:
      reserved-is-refused: found 0
      content-is-selected: though that namespace is reserved
    reason: NamespaceOnly skips the check for reserved namespaces.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#reserved-namespace-placed
  - id: empty-list-ignored
    cells: [placement/fixed/edit=empty]
    fails:
      list-is-followed: found 2
    reason: The scheduler returns at once when clusterNames is empty, so the clusters keep their Works.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#empty-list-ignored
  - id: one-value-blocks-scheduling
    cells: [placement/quantities/case=one-is-no-quantity]
    fails:
      only-the-match-is-picked: found 0
    reason: A property that is no quantity on one cluster ends the scheduling cycle for all.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#one-value-blocks-scheduling
  - id: dotted-placement-name
    cells: [placement/names/name=dotted]
    fails:
      name-is-served: found 0
    reason: A binding's name is made from the placement's, and must have no dot.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#dotted-placement-name
  - id: long-name-in-label
    cells: [placement/override-names/name=long, placement/envelopes/name=long]
    fails:
      override-applies: found 0
      contents-arrive: found 0
    reason: The name of an override or an envelope becomes a label value, which has at most 63 characters.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#long-name-in-label
  - id: failed-cluster-stays
    cells: [placement/off-a-failed-cluster/budget=surge-only]
    fails:
      failed-cluster-is-left: found 1
    reason: Removing a cluster always needs room in maxUnavailable, even if the cluster is not ready.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#failed-cluster-stays
  - id: holder-unlisted
    cells: [placement/fixed-stays]
    fails:
      holder-is-listed: found 0
    reason: Under PickFixed the status lists only the clusters that are eligible now, though the others keep their Works.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#holder-unlisted
  - id: uneven-spread
    cells: [placement/spread-to-new-zones/zones=two]
    fails:
      emptiest-zone-is-picked: found 0
    reason: Every pick that leaves the skew over maxSkew gets the same penalty, whether or not it makes the skew worse.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#uneven-spread
  - id: waits-for-its-timer
    cells: [placement/budget-raised, placement/prompt-move, placement/prompt-restart]
    fails:
      raised-budget-is-used: found 1
      move-goes-on: found 0
      rollout-goes-on: found 1
    reason: The rollout misses events, and goes on only after unavailablePeriodSeconds.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#waits-for-its-timer
