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
      - --hub-api-qps=1000
      - --hub-api-burst=2000
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
settings: {makesBindings: true}
budgets: {start: 60s, patience: 3s, settle: 60s}
stripFinalizers: true
