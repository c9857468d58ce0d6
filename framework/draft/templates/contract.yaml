# yaml-language-server: $schema=https://raw.githubusercontent.com/fleetproof/fleetproof/main/schemas/contract.json
#
# fleetproof draft wrote this from what any controller owes. Add what only yours does.
apiVersion: fleetproof/v1
kind: Contract
name: <<text .Name>>
version: "1"
title: What the controller of <<(index .Owners 0).Kind.Kind>> owes
needs: {garbageCollection: [hub]}

# Give a kind "varies: [status.attempts]" for a field that a fault may rightly change.
kinds:
<<- range .Kinds>>
  - {apiVersion: <<text .APIVersion>>, kind: <<.Kind>>, resource: <<text .Resource>><<if .Namespaced>>, namespaced: true<<end>><<with .Heartbeats>>, heartbeats: <<texts .>><<end>><<if $.IsUnfinished .>>, varies: [status]<<end>>}
<<- end>>

roles:
  - name: operator
    reads: [<<.Ref (index .Owners 0).Kind>><<range .Kinds>><<if and .Read (ne . (index $.Owners 0).Kind)>>, <<$.Ref .>><<end>><<end>>]
<<- if not .Probing>>
    # These were seen. To forbid all others, add a clause and name it under ownership.
    writes:
<<- range .Kinds>><<if .Writes>>
      <<$.Ref .>>: <<texts .Writes>>
<<- end>><<end>>
<<- end>>
    staysUp: UP-1
    rests: REST-1
    sameEnd: END-1
<<- with .NoFakes>>
  # No fake makes the workloads ready, because <<line .>>
  # It therefore never reports success in place of an earlier error, so the status is under varies above.
<<- end>>
<<- with .Faked>>
  # It only reports a status. It runs nothing, and makes no Pod.
  - name: workloads
    fake:
      reactors:
<<- range .>><<include .Resource ($.Ref .)>><<end>>
<<- end>>

clauses:
  - {id: UP-1, role: operator, level: MUST, source: Any controller,
     text: "It neither exits nor panics."}
  - {id: REST-1, role: operator, level: MUST, source: Any controller,
     text: "It comes to rest when nothing changes."}
  - {id: MAKE-1, role: operator, level: MUST, source: The calm run,
     text: "It makes the objects and the status that the samples call for, and follows their edits."}
  - {id: END-1, role: operator, level: MUST, source: Any controller,
     text: "A crash, a lost response or a lagging cache changes neither how things end, nor what it makes and deletes."}
<<- unless .LeftOut.restart `
  - {id: RESTART-1, role: operator, level: MUST, source: Any controller,
     text: "A restart at rest changes nothing."}`>>
<<- if .Children>><<unless .LeftOut.restore `
  - {id: RESTORE-1, role: operator, level: SHOULD, source: Convention,
     text: "It restores a child that is deleted."}`>><<end>>
<<- if .Generation>><<unless .LeftOut.generation `
  - {id: GENERATION-1, role: operator, level: SHOULD, source: Convention,
     text: "observedGeneration catches up with the generation."}`>><<end>>
<<- unless .LeftOut.delete `
  - {id: DELETE-1, role: operator, level: MUST, source: Any controller,
     text: "A deletion finishes, even one that began while it was down."}`>>
<<- if .Made>><<unless .LeftOut.leftovers `
  - {id: DELETE-2, role: operator, level: SHOULD, source: Convention,
     text: "A deletion leaves nothing that it made, even one that began while it was down."}`>><<end>>
<<- unless .LeftOut.successor `
  - {id: SUCCESSOR-1, role: operator, level: MUST, source: Any controller,
     text: "A successor of the same name is not harmed by what was meant for its predecessor."}`>>
<<- unless .LeftOut.pair `
  - {id: PAIR-1, role: operator, level: SHOULD, source: Convention,
     text: "Two objects do not disturb each other."}`>>

fixtures:
  create:
    steps:
<<- range .Inputs>>
      - {create: {fixture: <<.Fixture>>}, optional: true}
<<- end>>
<<- range .Owners>>
      - create: {fixture: <<.Fixture>>}
<<- end>>
<<- if or .Built .HasStatus>>
  # A fault that leads to more objects than these breaks END-1.
  built:
    steps:
<<- range .Built>>
      - eventually: {kind: <<$.Ref .Kind>>, count: <<.Count>>, orMore: true}
<<- end>>
<<- if .HasStatus>>
      - eventually: {<<target (index .Owners 0).Target>>, where: has(object.status), count: 1}
<<- end>>
<<- if .Generation>><<unless .LeftOut.generation (include "current" .)>><<end>>
<<- if .Made>><<unless .LeftOut.leftovers (include "cleaned-up" .)>><<end>>
<<- end>>
  delete:
    steps:
<<- range .Owners>>
      - delete: {<<target .Target>>}
<<- end>>
  gone:
    steps:
<<- range .Owners>>
      - eventually: {<<target .Target>>, count: 0<<if $.Probing>>, after: <<$.Watch>><<end>>}
<<- end>>
<<- range .Samples>>
  <<.Fixture>>:
    object:<<manifest 6 .Object>>
<<- end>>
  twin:
    object:<<manifest 6 .Twin.Object>>

<<- define "current">>
  current:
    steps:
      - eventually:
          {<<target (index .Owners 0).Target>>, count: 1,
           where: <<text .Generation>>}
<<- end>>

<<- define "cleaned-up">>
  cleaned-up:
    steps:
<<- range .Made>><<unless .Left (printf "\n      - eventually: {kind: %s, count: 0%s}" ($.Ref .) ($.ButInputs .))>><<end>>
<<- end>>
