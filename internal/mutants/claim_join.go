package main

import "net/http"

func joinMutants() []mutant {
	relabels := func(e event) bool { return e.patch(clusters, `{"metadata": {"labels": {"region": null}}}`) }
	addsLabel := func(e event) bool { return e.patch(clusters, `{"metadata": {"labels": {"tier": "gold"}}}`) }
	editsSpec := func(e event) bool { return e.patch(channels, `{"spec": {"heartbeatPeriodSeconds": 7}}`) }
	return []mutant{
		{clause: "HUB-1", name: "drops-a-label", cell: "claim/hub-invites", misbehave: also(clusters, relabels)},
		{clause: "HUB-2", name: "recovers-from-panic", cell: "claim/hub-invites", misbehave: also(clusters, recovers)},
		{clause: "HUB-3", name: "never-invites", cell: "claim/hub-invites", misbehave: dropping(requests{method: http.MethodPost, resource: channels})},
		{clause: "HUB-4", name: "loses-properties", cell: "claim/hub-relays-reports", misbehave: seeing(channels, unset("status", "properties"))},
		{clause: "HUB-5", name: "never-asks-to-leave", cell: "claim/hub-asks-to-leave", misbehave: dropping(requests{method: http.MethodPatch, resource: channels})},
		{clause: "AGENT-1", name: "edits-the-spec", cell: "claim/agent-joins", misbehave: also(channels, editsSpec)},
		{clause: "AGENT-1", name: "labels-its-cluster", cell: "claim/agent-joins", misbehave: also(clusters, addsLabel)},
		{clause: "AGENT-2", name: "exits", cell: "claim/agent-joins", misbehave: also(channels, exits)},
		{clause: "AGENT-3", name: "does-nothing", cell: "claim/agent-joins", misbehave: dropping(everyWrite)},
		{clause: "AGENT-4", name: "own-period", cell: "claim/agent-heartbeats", misbehave: seeing(channels, set(int64(600), "spec", "heartbeatPeriodSeconds"))},
		{clause: "AGENT-5", name: "never-leaves", cell: "claim/agent-leaves", misbehave: seeing(channels, set("Join", "spec", "state"))},
	}
}
