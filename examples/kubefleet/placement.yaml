# KubeFleet's hub agent at commit e556aa9f, as the placement controller of a fake fleet. It runs without its webhook.
#
#   KUBEFLEET_HUB_AGENT  the hubagent binary
#   KUBEFLEET_CRDS       that commit's config/crd/bases folder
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
    env: {GOGC: "400"}
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
# Without an object to look at when it starts, the agent misses changes for ResourcePlacements for up to 30 s. See SPIKE.md.
setup:
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: warm-up, name: warm-up}}
settings: {makesBindings: true}
budgets: {start: 60s, patience: 2s, settle: 60s}
stripFinalizers: true
