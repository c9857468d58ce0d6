apiVersion: fleetproof/v1
kind: Scenario
id: placement/status
title: The status follows what each member says
clauses: [PLACEMENT-28]
axes: {scope: [cluster, namespace], trouble: [Fail, TurnUnavailable], wrap: [plain, envelope]}
only: "wrap == 'plain' || trouble == 'Fail'"
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a, b]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), wrap: $(wrap), clusters: [a, b]}}}
  - tell: {role: fleet, do: $(trouble), with: {cluster: $(cell)-a}}
  - given: {fixture: reports, with: {condition: "$(trouble == 'Fail' ? 'Applied' : 'Available')", status: "False", count: 1}}
  - eventually:
      of: placement
      match: {status: {conditions: [{type: "$(scope == 'cluster' ? 'Cluster' : '')ResourcePlacement$(trouble == 'Fail' ? 'Applied' : 'Available')", status: "False"}]}}
      current: true
      count: 1
  - converge: {}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - given: {fixture: reports, with: {count: 2}}
  - converge: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/unanswered
title: An answer to an older version is not reported for the new one
clauses: [PLACEMENT-28]
cellLabels: {"scope=cluster,change=content": [core]}
axes: {scope: [cluster, namespace], change: [content, override, strategy]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), clusters: [a]}}}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - {if: $(change == 'content'), given: {fixture: edit}}
  - {if: $(change == 'override'), create: {fixture: override, with: {scope: $(scope)}}}
  - {if: $(change == 'strategy'), patch: {of: placement, merge: {spec: {strategy: {applyStrategy: {type: ServerSideApply}}}}}}
  - {clause: PLACEMENT-26, eventually: {kind: Work, match: {metadata: {generation: 2}}, count: 1}}
  - settle: {}
  - given: {fixture: reports, with: {condition: Applied, count: 0}}
  - tell: {role: fleet, do: Recover, with: {cluster: $(cell)-a}}
  - given: {fixture: reports, with: {count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/work-deleted
title: A Work that someone deletes comes back, and is not reported meanwhile
clauses: [PLACEMENT-28, PLACEMENT-26]
axes: {scope: [cluster, namespace]}
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), clusters: [a]}}}
  - eventually: {kind: Work, count: 1, as: work}
  - tell: {role: fleet, do: Stall, with: {cluster: $(cell)-a}}
  - delete: {of: work}
  - {clause: PLACEMENT-26, eventually: {kind: Work, where: object.metadata.uid != saved.work.metadata.uid, count: 1}}
  - given: {fixture: reports, with: {count: 0}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/failures
title: failedPlacements follows the manifests that fail
clauses: [PLACEMENT-29]
cellLabels: {"scope=cluster,answer=Fail,wrap=plain": [core]}
axes: {scope: [cluster, namespace], answer: [Fail, Unavailable], wrap: [plain, envelope]}
only: "wrap == 'plain' || answer == 'Fail'"
let:
  failed: object.?status.?placementStatuses.orValue([]).map(s, s.?failedPlacements.orValue([]).map(f, f.kind + ' ' + f.name).sort())
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - {clause: PLACEMENT-3, given: {fixture: placed, with: {scope: $(scope), wrap: $(wrap), answer: $(answer), clusters: [a]}}}
  - eventually: {of: placement, where: "$(failed) == [['ConfigMap app']]", count: 1}
  - create: {object: {kind: ConfigMap, metadata: {namespace: $(cell), name: extra, annotations: {fleetproof.dev/answer: $(answer)}}}}
  - eventually: {of: placement, where: "$(failed) == [['ConfigMap app', 'ConfigMap extra']]", count: 1}
  - given: {fixture: edit, with: {wrap: $(wrap)}}
  - eventually: {of: placement, where: "$(failed) == [['ConfigMap extra']]", count: 1}
  - delete: {kind: ConfigMap, namespace: $(cell), name: extra}
  - given: {fixture: reports, with: {count: 1}}
  - eventually: {of: placement, where: "$(failed) == [[]]", count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: placement/many-failures
title: More failures than the status can list do not keep it from being written
clauses: [PLACEMENT-29]
labels: [large]
fakes: {hub: {}, fleet: {}}
steps:
  - given: {fixture: fleet, with: {members: [a]}}
  - given: {fixture: app, with: {answer: Fail}}
  - copies: 3
    create:
      object:
        kind: ResourceEnvelope
        metadata: {namespace: $(cell), name: part-$(copy)}
        data: >-
          $(lists.range(34).transformMapEntry(i, n, {string(n): {'apiVersion': 'v1', 'kind': 'ConfigMap',
          'metadata': {'namespace': cell, 'name': 'part-' + string(copy) + '-' + string(n), 'annotations': {'fleetproof.dev/answer': 'Fail'}}}}))
  - settle: {}
  - create: {fixture: placement, as: placement}
  - eventually: {of: placement, where: "object.?status.?placementStatuses.orValue([]).exists(s, size(s.?failedPlacements.orValue([])) == 100)", count: 1}
