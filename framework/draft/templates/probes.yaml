apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/idle
title: The operator starts
clauses: [UP-1]
steps:
  - holds: {<<template "any" .>>}
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/life
title: The samples are created, edited and deleted
clauses: [DELETE-1]
<<- template "fakes" .>>
steps:
  - given: {fixture: create}
  - {name: built, holds: {<<template "any" .>>, after: <<.Watch>>}}
<<- if .Edits>>
<<- template "edits" .>>
  - {name: edited, holds: {<<template "any" .>>, after: <<.Watch>>}}
<<- end>>
  - {name: restart, restart: operator}
  - holds: {<<template "any" .>>, after: 1s}
  - {name: delete, given: {fixture: delete}}
  - {name: gone, given: {fixture: gone}}
  - {name: end, holds: {<<template "any" .>>, after: 1s}}

<<- define "any">>kind: <<.Ref (index .Owners 0).Kind>>, atMost: 1000<<end>>
