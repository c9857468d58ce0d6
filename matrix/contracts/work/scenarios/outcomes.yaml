apiVersion: fleetproof/v1
kind: Scenario
id: work/outcome
title: Each strategy meets each state of the member's object as documented
clauses: [APPLIER-4, APPLIER-5]
labels: [outcomes]
axes:
  member:
    - absent
    # These exist before the Work does: alike, with another value, with one more field, and alike but with an owner.
    - same
    - differs
    - extra
    - foreign-owner
    - co-owned
    - other-work
    # These the Work has applied, and then they get another value, one more field or another owner.
    - drifted
    - added
    - second-owner
  apply: [ClientSideApply, ServerSideApply, ReportDiff]
  when: [Always, IfNotDrifted]
  takeOver: [Always, IfNoDiff, Never]
  compare: {Partial: PartialComparison, Full: FullComparison}
let:
  strategy: {type: $(apply), whenToApply: $(when), whenToTakeOver: $(takeOver), comparisonOption: $(compare), allowCoOwnership: $(member == 'co-owned')}
  reports: $(apply == 'ReportDiff')
  wasOurs: $(member in ['drifted', 'added', 'second-owner'])
  edited: $(member in ['differs', 'drifted'])
  extended: $(member in ['extra', 'added'])
  showsExtra: $(extended && compare == 'FullComparison')
  differs: $(edited || showsExtra)
  barred: $(member in ['foreign-owner', 'other-work'])
  adoptable: $(!barred && (takeOver == 'Always' || (takeOver == 'IfNoDiff' && !differs)))
  ours: $(wasOurs || member == 'absent' || adoptable)
  # A changed manifest is applied in spite of drift, and so is one that has just been taken over.
  heldByDrift: $(ours && when == 'IfNotDrifted' && differs && member != 'differs')
  conflicts: $(apply == 'ServerSideApply' && edited)
  applied: $(!reports && ours && !heldByDrift && !conflicts && member != 'second-owner')
  # Whether ReportDiff takes an object over, or fails when it may not, is the implementation's choice.
  open: $(reports && !wasOurs && member != 'absent' && takeOver != 'Never')
  hasDrift: $(!reports && ours && (heldByDrift || showsExtra))
  hasDiff: "$(reports ? differs || member == 'absent' : !ours && !barred && takeOver == 'IfNoDiff')"
  verdict: "$(!reports ? {'type': 'Applied', 'status': applied ? 'True' : 'False'} : open ? {'type': 'DiffReported'} : {'type': 'DiffReported', 'status': 'True'})"
steps:
  - if: $(member in ['same', 'differs', 'extra'])
    create: {fixture: existing, with: {data: {value: "$(edited ? 'member' : 'hub')", more: "$(extended ? 'kept' : null)"}}}
  - if: $(member in ['foreign-owner', 'co-owned'])
    create: {fixture: existing, with: {suffix: -owner}, as: owner}
  - if: $(member in ['foreign-owner', 'co-owned'])
    create: {fixture: existing, with: {owners: [{apiVersion: v1, kind: ConfigMap, name: $(cell)-owner, uid: $(saved.owner.metadata.uid)}]}}
  - if: $(member == 'other-work')
    create: {fixture: work, with: {suffix: -other}}
  - if: $(member == 'other-work')
    clause: APPLIER-3
    eventually: {kind: Work, name: $(cell)-other, match: {status: {conditions: [{type: Applied, status: "True"}]}}, count: 1}
  - if: $(!wasOurs && member != 'absent')
    clause: "$(member == 'other-work' ? 'APPLIER-3' : 'APPLIER-5')"
    eventually: {kind: ConfigMap, name: $(cell), count: 1, as: object}
  - if: $(!wasOurs)
    create: {fixture: work, with: {strategy: $(strategy)}, as: work}

  - if: $(wasOurs)
    given: {fixture: applied, with: {strategy: "$(reports ? null : strategy)"}}
  - if: $(wasOurs && reports)
    patch: {of: work, merge: {spec: {applyStrategy: $(strategy)}}}
  - if: $(wasOurs && reports)
    clause: APPLIER-14
    given: {fixture: concludes, with: {condition: DiffReported}}
  - if: $(member in ['drifted', 'added'])
    patch: {of: object, merge: {data: "$(edited ? {'value': 'member'} : {'more': 'kept'})"}}
  - if: $(member == 'second-owner')
    given: {fixture: co-own}

  - name: conditions
    eventually:
      of: work
      match: {status: {conditions: [$(verdict)], manifestConditions: [{conditions: [$(verdict)]}]}}
      where: >-
        has(object.status.manifestConditions[0].diffDetails) == hasDiff &&
        (has(object.status.manifestConditions[0].driftDetails) == hasDrift || (conflicts && !hasDrift))
      count: 1
  - name: content
    if: $(!reports || member != 'absent')
    eventually:
      kind: ConfigMap
      name: $(cell)
      match: {data: {value: "$(edited && !applied ? 'member' : 'hub')", more: "$(extended ? 'kept' : null)"}}
      where: >-
        (open || object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'AppliedWork' && o.name == cell) == (reports ? wasOurs : ours)) &&
        object.metadata.?ownerReferences.orValue([]).exists(o, o.name != cell) == (barred || member in ['co-owned', 'second-owner'])
      count: 1
  - name: same-object
    if: $(member != 'absent')
    eventually: {of: object, count: 1}
  - name: not-created
    if: $(reports && member == 'absent')
    never: {kind: ConfigMap, name: $(cell)}
---
apiVersion: fleetproof/v1
kind: Scenario
id: work/strategy-change
title: A change of strategy takes effect, alone or with a change of manifests
clauses: [APPLIER-14]
labels: [changes]
axes:
  from: &strategies
    client: {type: ClientSideApply, whenToApply: Always, whenToTakeOver: Always, comparisonOption: PartialComparison}
    client-wary: {type: ClientSideApply, whenToApply: IfNotDrifted, whenToTakeOver: IfNoDiff, comparisonOption: FullComparison}
    server: {type: ServerSideApply, whenToApply: Always, whenToTakeOver: Always, comparisonOption: FullComparison}
    server-wary: {type: ServerSideApply, whenToApply: IfNotDrifted, whenToTakeOver: Never, comparisonOption: PartialComparison}
    report: {type: ReportDiff, whenToApply: Always, whenToTakeOver: Always, comparisonOption: PartialComparison}
    report-only: {type: ReportDiff, whenToApply: IfNotDrifted, whenToTakeOver: Never, comparisonOption: FullComparison}
  to: *strategies
  manifest: [same, added, changed, dropped]
only: from != to
let:
  first: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: hub}}
  second: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-second}, data: {value: hub}}
  third: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)-third}, data: {value: hub}}
  renewed: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleetproof-apps, name: $(cell)}, data: {value: new}}
  after: "$({'same': [first, second], 'added': [first, second, third], 'changed': [renewed, second], 'dropped': [first]}[manifest])"
  applied: $(from.type != 'ReportDiff')
  applies: $(to.type != 'ReportDiff')
  verdict: "$(applies ? 'Applied' : 'DiffReported')"
steps:
  - create: {fixture: work, with: {strategy: $(from), manifests: [$(first), $(second)]}, as: work}
  - clause: "$(applied ? 'APPLIER-3' : 'APPLIER-4')"
    given: {fixture: concludes, with: {condition: "$(applied ? 'Applied' : 'DiffReported')"}}
  - if: $(applied)
    clause: APPLIER-3
    eventually: {kind: ConfigMap, name: $(cell), count: 1, as: object}
  - patch: {of: work, merge: {spec: {applyStrategy: $(to), workload: {manifests: $(after)}}}}
  - name: concludes
    given: {fixture: concludes, with: {condition: $(verdict)}}
  - name: conditions-give-way
    eventually:
      of: work
      where: >-
        object.status.manifestConditions.size() == after.size() &&
        ([object.status] + object.status.manifestConditions).all(level, level.conditions.exists(c, c.type == verdict) &&
        level.conditions.all(c, (c.type == 'DiffReported') != applies))
      count: 1
  - name: first-object
    eventually:
      kind: ConfigMap
      name: $(cell)
      match: {data: {value: "$(applies && manifest == 'changed' ? 'new' : 'hub')"}}
      where: "object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'AppliedWork' && o.name == cell)"
      count: "$(applied || applies ? 1 : 0)"
  - name: same-object
    if: $(applied)
    eventually: {of: object, count: 1}
  # Whether ReportDiff cleans up after a dropped manifest is not documented.
  - name: second-object
    if: $(applies || !applied || manifest != 'dropped')
    eventually: {kind: ConfigMap, name: $(cell)-second, count: "$((applied || applies) && manifest != 'dropped' ? 1 : 0)"}
  - name: third-object
    eventually: {kind: ConfigMap, name: $(cell)-third, count: "$(applies && manifest == 'added' ? 1 : 0)"}
