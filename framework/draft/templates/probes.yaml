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
clauses: [UP-1]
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
<<- if .Lags>>
---
apiVersion: fleetproof/v1
kind: Scenario
id: <<.Name>>/lagging
title: The samples are deleted while the caches of all their children lag
clauses: [UP-1]
<<- template "stage" .>>
<<- range .Lags>><<if ne .Kind (index $.Owners 0).Kind>>
  - {fault: {role: operator, do: HoldWatch, kind: <<$.Ref .Kind>>}, optional: true}
<<- end>><<end>>
  - given: {fixture: delete}
  - given: {fixture: gone}
<<- if .Has "leftovers">>
  - given: {fixture: cleaned-up}
<<- end>>
<<- end>>

<<- define "any">>kind: <<.Ref (index .Owners 0).Kind>>, atMost: 1000<<end>>
