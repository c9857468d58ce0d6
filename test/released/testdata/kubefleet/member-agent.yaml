# KubeFleet's member agent at commit e556aa9f, run as a black box on loopback.
#
#   KUBEFLEET_MEMBER_AGENT  the memberagent binary
#   KUBEFLEET_CRDS          that commit's config/crd/bases folder
apiVersion: fleetproof/v1
kind: Subject
name: kubefleet-member-agent
version: e556aa9f
crds: ${KUBEFLEET_CRDS}
processes:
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
  - id: report-adopts
    cells: [work/report-leaves-alone/takeOver=Always, work/report-leaves-alone/takeOver=IfNoDiff]
    fails: {object-survives: found 0, reported-object-survives: was deleted}
    reason: ReportDiff takes an object over, so that deleting the Work deletes it.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#report-adopts
  - id: unseen-label-drift
    cells: [work/label-drift/key=recommended]
    fails: {label-edit-stays: 'is "hub", not "member"'}
    reason: The comparison leaves out every key that contains kubernetes.io/.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#unseen-label-drift
  - id: drifted-leftover
    cells:
      - work/cleanup/removed=manifest,state=drifted
    fails: {object-goes: found 1}
    reason: A manifest that is dropped while it is not Applied is not cleaned up.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#drifted-leftover
  - id: difference-as-failure
    cells: [work/difference-is-no-failure]
    fails: {diff-is-reported: 'is "False", not "True"'}
    reason: Two ways of finding a difference make DiffReported False.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#difference-as-failure
  - id: lingering-create
    cells: [work/field-removed/apply=ServerSideApply]
    fails: {field-goes: data.more is "old"}
    reason: The first write is a plain create, whose hold on each field outlasts the manifest's.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#lingering-create
  - id: conflict-with-itself
    cells: [work/own-fields-are-no-conflict]
    fails: {change-is-applied: 'is "hub", not "new"'}
    reason: Once another manager has written, server-side apply conflicts with the agent's own create.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#conflict-with-itself
  - id: dropped-co-owner
    cells:
      - work/co-owner-stays/apply=ClientSideApply,kind=Gadget
    fails: {both-owners: the where condition is false}
    reason: Client-side apply replaces the whole owner list of a custom resource.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#dropped-co-owner
  - id: panic-after-report
    cells:
      - work/strategy-change/from=report,to=client,manifest=dropped
      - work/strategy-change/from=report,to=client-wary,manifest=dropped
      - work/strategy-change/from=report,to=server,manifest=dropped
      - work/strategy-change/from=report,to=server-wary,manifest=dropped
      - work/strategy-change/from=report-only,to=client,manifest=dropped
      - work/strategy-change/from=report-only,to=client-wary,manifest=dropped
      - work/strategy-change/from=report-only,to=server,manifest=dropped
      - work/strategy-change/from=report-only,to=server-wary,manifest=dropped
    fails: {concludes: '\[Applied\] is absent', stays-up: Observed a panic}
    reason: The agent panics when a Work leaves ReportDiff and loses a manifest in one change.
    link: https://github.com/fleetproof/fleetproof/blob/main/SPIKE.md#panic-after-report
