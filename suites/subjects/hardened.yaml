# fleetproof's own controllers on a schema with every remedy in SPIKE.md. It has no gaps.
apiVersion: fleetproof/v1
kind: Subject
name: hardened
version: bundled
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
settings: {recheckPeriod: 1s}
adjustable: [claimsPerPolicy, claimsPerFleet, eligibleKeys]
budgets: {patience: 1s}
stripFinalizers: true
