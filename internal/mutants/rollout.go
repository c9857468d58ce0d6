package main

func rolloutMutants() []mutant {
	const spec, rules = "/schema/openAPIV3Schema/properties/spec", "/x-kubernetes-validations"
	const strategy = "ClusterStagedUpdateStrategy"
	return []mutant{
		{clause: "STAGING-1", name: "any-stage-name", cell: "rollout/strategy-rules/scope=cluster,stage=upper-case", schema: &schemaPatch{kind: strategy, path: spec + "/properties/stages/items/properties/name/pattern"}},
		{clause: "STAGING-2", name: "any-state", cell: "rollout/run-rules/scope=cluster,edit=back-from-run", schema: &schemaPatch{kind: "ClusterStagedUpdateRun", path: spec + rules + "/0"}},
		{clause: "STAGING-3", name: "way-back", cell: "rollout/stays-external/scope=cluster,by=type", schema: &schemaPatch{kind: "ClusterResourcePlacement", path: spec + rules}},
		{clause: "STAGING-4", name: "repointable", cell: "rollout/targets-are-fixed/edit=eviction-cluster", schema: &schemaPatch{kind: "ClusterResourcePlacementEviction", path: spec + rules}},
		{clause: "STAGING-5", name: "timed-gate", cell: "rollout/delete-gate-rules/gate=wait", schema: &schemaPatch{kind: strategy, path: spec + "/properties/deleteStage/properties/beforeStageTasks" + rules}},
		{clause: "ROLLOUT-2", name: "recovers-from-panic", cell: "rollout/update/scope=cluster,policy=all,live=true,form=plain", misbehave: also(works, recovers)},
	}
}
