# KubeFleet's hub agent at commit a697c852 (pull request 829), run as a black box on loopback.
# Its webhook server listens on every interface at a fixed port, so it is left off, and the role alias-webhook untested.
#
#   KUBEFLEET_HUB_AGENT  the hubagent binary
#   KUBEFLEET_CRDS       that commit's config/crd/bases folder
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-annotation-placement
version: a697c852
crds: ${KUBEFLEET_CRDS}
processes:
  - name: hub-agent
    roles: [annotator, aliaser]
    command:
      - ${KUBEFLEET_HUB_AGENT}
      - --enable-annotation-based-placement
      - --enable-webhook=false
      - --enable-cluster-inventory-apis=false
      - --health-probe-bind-address=${address.health}
      - --metrics-bind-address=${address.metrics}
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
budgets: {start: 60s, patience: 3s}
stripFinalizers: true
