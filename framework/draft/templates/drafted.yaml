# yaml-language-server: $schema=https://raw.githubusercontent.com/fleetproof/fleetproof/main/schemas/scenario.json
#
# With --faults, each scenario runs again under each fault from its step sweepFrom on. If only checks are left there, it gets none.
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/create
title: The samples are created
clauses: [MAKE-1, UP-1, REST-1, END-1<<if .Has "generation">>, GENERATION-1<<end>>]
<<- template "fakes" .>>
steps:
  - given: {fixture: create}
  - {name: built, given: {fixture: built}}
<<- template "is-current" .>>
<<- if .Edits>><<unless .LeftOut.edit (include "edit" .)>><<end>>
<<- unless .LeftOut.restart (include "restart" .)>>
<<- if .Children>><<unless .LeftOut.restore (include "restore" .)>><<end>>
<<- unless .LeftOut.delete (include "delete" .)>>
<<- unless .LeftOut.successor (include "successor" .)>>
<<- unless .LeftOut.pair (include "pair" .)>>

<<- define "fakes">><<if .Faked>>
fakes: {workloads: {}}
<<- end>><<end>>

<<- define "stage">>
<<- template "fakes" .>>
steps:
  - given: {fixture: create}
  - {clause: MAKE-1, given: {fixture: built}}
  - settle: {}
<<- end>>

<<- define "is-current">><<if .Has "generation">>
  - {name: current, clause: GENERATION-1, given: {fixture: current}}
<<- end>><<end>>

<<- define "edits">>
<<- range $n, $edit := .Edits>>
<<- if $n>>
  - settle: {}
<<- end>>
  - name: edit
    patch:
      kind: <<$.Ref .Kind>>
<<- with .Namespace>>
      namespace: <<text .>>
<<- end>>
      name: <<literal .Name>>
      merge:<<manifest 8 .Object>>
<<- end>>
<<- end>>

<<- define "edit">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/edit
title: The samples are edited
clauses: [MAKE-1, END-1<<if .Has "generation">>, GENERATION-1<<end>>]
sweepFrom: edit
<<- template "stage" .>>
<<- range $n, $child := .Children>><<if .Follows>>
  - eventually: {<<target .Target>>, count: 1, as: child<<$n>>}
<<- end>><<end>>
<<- template "edits" .>>
  - {name: kept, holds: {<<target (index .Owners 0).Target>>, count: 1}}
<<- range $n, $child := .Children>><<if .Follows>>
  - {name: followed, eventually: {<<target .Target>>, count: 1, where: object.<<.Follows>> != saved.child<<$n>>.<<.Follows>>}}
<<- end>><<end>>
<<- range .Edited>>
  - {name: edited, eventually: {kind: <<$.Ref .Kind>>, count: <<.Count>>, orMore: true}}
<<- end>>
<<- template "is-current" .>>
<<- end>>

<<- define "restart">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/restart
title: The operator is restarted at rest
clauses: [RESTART-1]
sweepFrom: unchanged
<<- template "stage" .>>
  - {name: restart, restart: operator}
  - {name: kept, holds: {<<target (index .Owners 0).Target>>, count: 1, after: 1s}}
  - {name: unchanged, noWrites: {since: restart}}
<<- end>>

<<- define "restore">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/restore
title: A child is deleted
clauses: [RESTORE-1]
axes:
  child:
<<- range .Children>><<unless .Lost (printf "\n    %s: {kind: %s, namespace: %s, name: %s}" .Key ($.Ref .Kind) (text .Namespace) (literal .Name))>><<end>>
sweepFrom: restored
<<- template "stage" .>>
  - eventually: {kind: $(child.kind), namespace: $(child.namespace), name: $(child.name), count: 1, as: deleted}
  - delete: {of: deleted}
  - name: restored
    eventually:
      {kind: $(child.kind), namespace: $(child.namespace), name: $(child.name), count: 1, orMore: true,
       where: object.metadata.uid != saved.deleted.metadata.uid}
<<- end>>

<<- define "is-gone">>
  - settle: {}
  - {name: released, given: {fixture: gone}}
<<- if .Has "leftovers">>
  - {name: cleaned-up, clause: DELETE-2, given: {fixture: cleaned-up}}
<<- end>>
<<- end>>

<<- define "delete">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/delete
title: The samples are deleted
clauses: [DELETE-1, END-1<<if .Has "leftovers">>, DELETE-2<<end>>]
sweepFrom: delete
<<- template "stage" .>>
  - {name: delete, given: {fixture: delete}}
<<- template "is-gone" .>>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/delete-unseen
title: The samples are deleted while the operator is down
clauses: [DELETE-1<<if .Has "leftovers">>, DELETE-2<<end>>]
<<- template "stage" .>>
  - {fault: {role: operator, do: Partition}, optional: true}
  - given: {fixture: delete}
  - restart: operator
<<- template "is-gone" .>>
<<- end>>

<<- define "successor">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/successor
title: The samples are deleted and created again, while one of the operator's caches lags
clauses: [SUCCESSOR-1]
axes:
  lagging:
    - nothing
<<- range .Lags>><<unless .LeftOut (printf "\n    - %s" ($.Ref .Kind))>><<end>>
let:
  # An operator that has not seen the deletion keeps making the old children, and may rightly delete those later.
  seesDeletion: $(lagging != '<<.Ref (index .Owners 0).Kind>>')
sweepFrom: built
<<- template "stage" .>>
  - {if: $(lagging != 'nothing'), fault: {name: lag, role: operator, do: HoldWatch, kind: $(lagging)}, optional: true}
  - given: {fixture: delete}
  - {name: released, clause: DELETE-1, given: {fixture: gone}}
<<- if .Has "leftovers">>
  - {if: $(seesDeletion), settle: {}}
  - {if: $(seesDeletion), name: cleaned-up, clause: DELETE-2, given: {fixture: cleaned-up}}
<<- end>>
  - {name: successor, given: {fixture: create}}
  - settle: {}
  - {if: $(lagging != 'nothing'), lift: lag}
  - settle: {}
  - {name: built, given: {fixture: built}}
<<- template "is-current" .>>
<<- range .Kinds>><<if and (or .Made (eq . (index $.Owners 0).Kind)) (not .Deletes) (not .Left)>>
  - {if: $(seesDeletion), name: spared, noWrites: {kind: <<$.Ref .>>, verb: delete, since: successor}}
<<- end>><<end>>
<<- end>>

<<- define "pair">>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/pair
title: A second object comes and goes
clauses: [PAIR-1]
sweepFrom: undisturbed
<<- template "stage" .>>
  - {name: twin, create: {fixture: twin, as: twin}}
<<- range .Built>><<if .Own>>
  - {name: twin-built, eventually: {kind: <<$.Ref .Kind>>, count: <<add .Count .Own>>, orMore: true}}
<<- end>><<end>>
  - settle: {}
<<- if .Has "delete">>
  - delete: {of: twin}
  - {clause: DELETE-1, eventually: {of: twin, count: 0}}
<<- end>>
  - {name: undisturbed, noWrites: {<<target (index .Owners 0).Target>>, since: twin}}
<<- range .Children>><<if and .Own .Name>>
  - {name: undisturbed, noWrites: {<<target .Target>>, since: twin}}
<<- end>><<end>>
<<- end>>
