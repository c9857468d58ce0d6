# KubeFleet's hub agent and member agent at commit e556aa9f, together. It lists no gaps, so run just the cells that need both:
#
#   fleetproof verify --subject examples/kubefleet/both-agents.yaml --label-filter 'real-clusters || placement'
#
#   KUBEFLEET_HUB_AGENT, KUBEFLEET_MEMBER_AGENT  the two binaries
#   KUBEFLEET_CRDS                               that commit's config/crd/bases folder
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-both-agents
version: e556aa9f
crds: ${KUBEFLEET_CRDS}
processes:
  - name: hub-agent
    roles: [issuer, hub, placer]
    command:
      - ${KUBEFLEET_HUB_AGENT}
      - --enable-placement-policy-apis
      - --enable-webhook=false
      - --enable-cluster-inventory-apis=false
      - --health-probe-bind-address=${address.health}
      - --metrics-bind-address=${address.metrics}
    readiness: http://${address.health}/readyz
    metrics: http://${address.metrics}/metrics
  - roles: [member-agent, work-applier]
    command:
      - ${KUBEFLEET_MEMBER_AGENT}
      - --hub-metrics-bind-address=0
      - --hub-health-probe-bind-address=0
      - --metrics-bind-address=${address.metrics}
      - --hub-api-qps=1000
      - --hub-api-burst=2000
      - --member-api-qps=1000
      - --member-api-burst=2000
      # It does not watch the objects that it applies. These make it look at them every two seconds.
      - --work-applier-requeue-rate-limiter-fixed-delay-seconds=2
      - --work-applier-requeue-rate-limiter-max-slow-backoff-delay-seconds=2
      - --work-applier-requeue-rate-limiter-max-fast-backoff-delay-seconds=2
      - --health-probe-bind-address=0
    env:
      HUB_SERVER_URL: ${hub.url}
      CONFIG_PATH: ${hub.tokenFile}
      CA_BUNDLE: ${hub.caFile}
      MEMBER_CLUSTER_NAME: ${cluster.name}
    metrics: http://${address.metrics}/metrics
reactsWithin: 2500ms
budgets: {start: 60s, patience: 3s}
stripFinalizers: true
