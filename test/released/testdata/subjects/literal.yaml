# An issuer that follows FEP-0001 word for word and adds nothing. It runs on the hardened
# schema, so that each gap here comes from that reading alone.
apiVersion: fleetproof/v1
kind: Subject
name: literal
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
      - --raw-match
      - --no-cleanup
      - --plain-names
      - --no-recheck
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
settings: {recheckPeriod: 1s}
adjustable: [claimsPerPolicy, claimsPerFleet, eligibleKeys]
budgets: {patience: 1s}
stripFinalizers: true
knownGaps:
  - id: join-window
    cells: [claim/join-window, claim/real-loop]
    fails:
      held-until-eligible: found 0
      eligible-before-withdrawal: for a cluster that is not eligible
    reason: A claim is withdrawn as soon as a matching cluster is registered, before it has joined.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#join-window
    racy: true
  - id: ineligible-cluster-counts
    cells: [claim/unjoined-cluster, claim/drops-out, claim/long-silent, claim/cluster-leaving, claim/revived-by-heartbeat]
    fails: {ineligible-does-not-count: found 0}
    reason: A registered cluster counts although it never joined, has left, is silent or is being deleted.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#join-window
  - id: orphaned-claim
    cells: [claim/policy-deleted, claim/finalizers-stripped, claim/issuer-partitioned]
    fails: {no-orphan: found 1}
    reason: Nothing deletes a claim when its policy goes.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#orphaned-claim
  - id: name-collision
    cells: [claim/like-names]
    fails: {second-claim: found 0}
    reason: Claims are cluster-scoped and named after the policy alone.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#name-collision
  - id: stale-heartbeat
    cells: [claim/stale-heartbeat]
    fails: {silence-is-noticed: found 0}
    reason: Nothing weighs a cluster again when its heartbeats stop.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#stale-heartbeat
