# KubeFleet's hub agent and two of its member agents at commit e556aa9f. Run just the cells that need them all:
#
#   fleetproof verify --subject examples/kubefleet/placement-members.yaml --label-filter real-members
#
#   KUBEFLEET_HUB_AGENT, KUBEFLEET_MEMBER_AGENT  the two binaries
#   KUBEFLEET_CRDS                               that commit's config/crd/bases folder
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-placement-members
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
      - --resource-snapshot-creation-minimum-interval=0s
      - --resource-changes-collection-duration=0s
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
  - roles: [member-agent, work-applier]
    command:
      - ${KUBEFLEET_MEMBER_AGENT}
      - --hub-metrics-bind-address=0
      - --hub-health-probe-bind-address=0
      - --health-probe-bind-address=0
      - --metrics-bind-address=${address.metrics}
    env:
      HUB_SERVER_URL: ${hub.url}
      CONFIG_PATH: ${hub.tokenFile}
      CA_BUNDLE: ${hub.caFile}
      MEMBER_CLUSTER_NAME: ${cluster.name}
    metrics: http://${address.metrics}/metrics
budgets: {start: 60s, patience: 3s}
stripFinalizers: true
knownGaps:
  - id: abandon-ignored
    cells: [placement/on-members/deletion=Abandon]
    fails: {kept-on-member-1: found 0}
    reason: No controller reads deleteStrategy, so the members' objects are deleted with the placement.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#abandon-ignored
