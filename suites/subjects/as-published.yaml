# fleetproof's own controllers on a schema that behaves as KubeFleet's published one does.
apiVersion: fleetproof/v1
kind: Subject
name: as-published
version: bundled
crds: bundled:as-published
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
settings: {recheckPeriod: 1s, cleanupPeriod: 1s, conflictRetryPeriod: 1s, discoveryPeriod: 1s}
adjustable: [claimsPerPolicy, claimsPerFleet, eligibleKeys]
budgets: {patience: 1s}
stripFinalizers: true
knownGaps:
  - id: terms-presence
    cells: [claim/terms-presence]
    fails: {terms-are-fixed: it was accepted}
    reason: The rule that fixes a claim's terms runs only while the field is present before and after.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#terms-presence
  - id: unguarded-completion
    cells: [claim/completed-needs-name, claim/completed-is-final]
    fails: {completed-is-guarded: it was accepted}
    reason: A claim's status has no rules.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#unguarded-completion
  - id: integer-count
    cells:
      - claim/integer-count
      - annotation/count-bounds/selector=integer-0
      - annotation/count-bounds/selector=integer-negative
      - annotation/count-bounds/selector=integer-1000
    fails: {count-is-bounded: it was accepted}
    reason: The pattern on count checks strings only.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#integer-count
  - id: exists-toleration
    cells: [claim/exists-toleration]
    fails: {exists-is-accepted: no such key}
    reason: The toleration rules read key and value without checking that they are there.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#exists-toleration
  - id: unjoinable-name
    cells: [claim/cluster-name/name=51-characters, claim/cluster-name/name=55-characters, claim/cluster-name/name=dotted]
    fails: {name-can-join: it was accepted}
    reason: The schema allows names that make no valid member namespace.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#unjoinable-name
