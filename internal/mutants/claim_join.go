package main

func joinMutants() []mutant {
	relabels := func(e event) bool { return e.patch(clusters, `{"metadata": {"labels": {"region": null}}}`) }
	addsLabel := func(e event) bool { return e.patch(clusters, `{"metadata": {"labels": {"tier": "gold"}}}`) }
	editsSpec := func(e event) bool { return e.patch(channels, `{"spec": {"heartbeatPeriodSeconds": 7}}`) }
	return []mutant{
		{clause: "HUB-1", name: "drops-a-label", cell: "claim/hub-invites", misbehave: also(clusters, relabels)},
		{clause: "HUB-2", name: "recovers-from-panic", cell: "claim/hub-invites", misbehave: also(clusters, recovers)},
		{clause: "AGENT-1", name: "edits-the-spec", cell: "claim/agent-joins", misbehave: also(channels, editsSpec)},
		{clause: "AGENT-1", name: "labels-its-cluster", cell: "claim/agent-joins", misbehave: also(clusters, addsLabel)},
		{clause: "AGENT-2", name: "exits", cell: "claim/agent-joins", misbehave: also(channels, exits)},
	}
}
