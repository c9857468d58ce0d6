# KubeFleet's hub agent at commit e556aa9f (pull request 820), run as a black box on loopback.
#
#   KUBEFLEET_HUB_AGENT  the hubagent binary
#   KUBEFLEET_CRDS       that commit's config/crd/bases folder
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-hub-agent
version: e556aa9f
crds: ${KUBEFLEET_CRDS}
processes:
  - name: hub-agent
    roles: [issuer, hub]
    command:
      - ${KUBEFLEET_HUB_AGENT}
      - --enable-placement-policy-apis
      - --enable-webhook=false
      - --enable-cluster-inventory-apis=false
      - --health-probe-bind-address=${address.health}
      - --metrics-bind-address=${address.metrics}
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
# The agent has no fleet-wide limit, so it runs unchanged for a cell that needs a higher one.
adjustable: [claimsPerFleet]
budgets: {start: 60s, patience: 3s}
# Its finalizer on a member cluster waits for a namespace controller, which envtest lacks.
stripFinalizers: true
