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
    cells: [claim/integer-count]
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
  - id: pre-emption
    cells: [claim/earlier-selector]
    fails:
      claim-in-flight-stays: found 0
      needed-claim-stays: while an earlier selector also lacked a cluster
    reason: Only the first unsatisfied selector may hold a claim, so it takes the place of a later one's.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#pre-emption
  - id: endless-rotation
    cells: [claim/rotation-needs-new-cluster]
    fails: {no-endless-rotation: found 1}
    reason: Rotation trusts the reported name, even of a cluster that already counted.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#endless-rotation
  - id: fleet-limit
    cells: [claim/fleet-limit]
    fails:
      within-limit: found [23]
      fleet-limit: claims in a fleet whose limit is
    reason: The agent has no fleet-wide limit.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#fleet-limit
  - id: delete-by-name
    cells: [claim/stale-claim-cache]
    fails: {withdrawal-hits-its-claim: just after an earlier claim of that name had gone}
    reason: A withdrawal carries no UID precondition, so with a lagging cache it deletes the successor.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#delete-by-name
    racy: true
  - id: exists-blocks-issuer
    cells: [claim/tolerated-taint/toleration=exists, claim/tolerated-taint/toleration=every-key]
    fails: {tolerating-policy-claims: found 0}
    reason: Adding its finalizer, the agent rewrites the policy without the empty value, which the toleration rules refuse.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#exists-blocks-issuer
  - id: slow-revival
    cells: [claim/revived-by-heartbeat]
    fails: {revival-is-noticed: found 1}
    reason: The agent ignores updates that change only a heartbeat, so it notices a revival at its next recheck.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#slow-revival
  - id: finalizer-loop
    cells: [claim/claim-gone-unseen]
    fails: {no-write-loop: set or cleared metadata.finalizers.placement.kubefleet.dev/claim-cleanup}
    reason: The agent adds its finalizer for a claim in its cache and removes it because a live list shows none, until the cache catches up.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#finalizer-loop
    racy: true
  - id: cached-limit
    cells: [claim/limit-with-stale-cache]
    fails: {policy-limit: claims for a policy whose limit is 1}
    reason: The agent counts a policy's claims in its cache, which may lack the one that it has just issued.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#cached-limit
    racy: true
