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
reactsWithin: 2500ms
budgets: {start: 60s, patience: 2s, settle: 60s}
stripFinalizers: true
