package main

func placementMutants() []mutant {
	return []mutant{{clause: "PLACEMENT-2", name: "recovers-from-panic", cell: "placement/pick-all/scope=cluster", misbehave: also(works, recovers)}}
}
