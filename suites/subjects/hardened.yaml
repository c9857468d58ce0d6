# fleetproof's own controllers on a schema with every remedy in SPIKE.md. It has no gaps.
apiVersion: fleetproof/v1
kind: Subject
name: hardened
version: bundled
contracts: [claim, namespace, work, annotation, fulfilment, placement, rollout]
crds: bundled:hardened
processes:
  - roles: [issuer]
    command:
      - ${fleetproof.executable}
      - fake
      - issuer
      - --metrics-address=${address.metrics}
      - --claims-per-policy=${setting.claimsPerPolicy}
      - --claims-per-fleet=${setting.claimsPerFleet}
      - --eligible-keys=${setting.eligibleKeys}
    metrics: &metrics http://${address.metrics}/metrics
  - roles: [provisioner]
    command: ["${fleetproof.executable}", fake, provisioner, "--metrics-address=${address.metrics}", --finalizer]
    metrics: *metrics
  - roles: [hub]
    command: ["${fleetproof.executable}", fake, hub, "--metrics-address=${address.metrics}"]
    metrics: *metrics
  - roles: [member-agent]
    command:
      - ${fleetproof.executable}
      - fake
      - member-agent
      - --metrics-address=${address.metrics}
      - --through-hub
      - --kubeconfig=${hub.kubeconfig}
      - --member-kubeconfig=${cluster.kubeconfig}
      - --cluster=${cluster.name}
    metrics: *metrics
  # The real kube-controller-manager. On a cluster that has its own, that one is tested.
  - roles: [namespace-controller]
    builtIn: true
    command: ["${fleetproof.controllerManager}", "--kubeconfig=${cluster.kubeconfig}", --controllers=namespace, --leader-elect=false, --secure-port=0]
  - roles: [work-applier]
    command:
      - ${fleetproof.executable}
      - fake
      - work-applier
      - --metrics-address=${address.metrics}
      - --kubeconfig=${hub.kubeconfig}
      - --member-kubeconfig=${cluster.kubeconfig}
      - --cluster=${cluster.name}
    metrics: *metrics
  - roles: [placement-controller]
    command: ["${fleetproof.executable}", fake, placement-controller, "--metrics-address=${address.metrics}"]
    metrics: *metrics
  - roles: [rollout-controller]
    command: ["${fleetproof.executable}", fake, placement-controller, "--metrics-address=${address.metrics}", --rollouts]
    metrics: *metrics
  - roles: [drainer]
    command: ["${fleetproof.executable}", fake, drainer]
  - roles: [annotator]
    command: ["${fleetproof.executable}", fake, annotator, "--metrics-address=${address.metrics}"]
    metrics: *metrics
  - roles: [aliaser]
    command: ["${fleetproof.executable}", fake, aliaser, "--metrics-address=${address.metrics}"]
    metrics: *metrics
  - roles: [alias-webhook]
    command: ["${fleetproof.executable}", fake, alias-webhook, "--address=${webhook.address}", "--cert-dir=${webhook.certDir}", "--admins=${setting.aliasAdmin}"]
    webhooks:
      - apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: fleetproof-alias}
        webhooks:
          - name: alias.fleetproof.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            rules: [{operations: [CREATE, UPDATE], apiGroups: [cluster.kubernetes-fleet.io], apiVersions: [v1beta1], resources: [memberclusters]}]
settings: {recheckPeriod: 1s, cleanupPeriod: 1s, conflictRetryPeriod: 1s, discoveryPeriod: 1s, pollPeriod: 100ms, retryPeriod: 100ms}
adjustable: [claimsPerPolicy, claimsPerFleet, eligibleKeys]
budgets: {patience: 1s}
stripFinalizers: true
