package main

import "encoding/json"

func claimSchemaMutants() []mutant {
	const (
		root     = "/schema/openAPIV3Schema"
		spec     = root + "/properties/spec"
		rules    = "/x-kubernetes-validations"
		terms    = spec + "/properties/clusterSelectorTerms"
		term     = terms + "/items/properties"
		selector = spec + "/properties/clusterSelectors/items/properties"
	)
	without := func(kind, path string) *schemaPatch { return &schemaPatch{kind: kind, path: path} }
	with := func(kind, path, value string) *schemaPatch { return &schemaPatch{kind, path, json.RawMessage(value)} }
	const claim, policy, cluster = "ClusterClaim", "PlacementPolicy", "MemberCluster"
	return []mutant{
		{clause: "SCHEMA-1", name: "optional-reference", cell: "claim/reference-required/without=reference", schema: without(claim, spec+"/required")},
		{clause: "SCHEMA-2", name: "editable-reference", cell: "claim/reference-immutable/edit=name", schema: without(claim, spec+"/properties/placementPolicyRef"+rules)},
		{clause: "SCHEMA-3", name: "editable-terms", cell: "claim/terms-immutable/edit=reorder", schema: without(claim, terms+rules)},
		{clause: "SCHEMA-4", name: "removable-terms", cell: "claim/terms-presence/change=remove", schema: without(claim, spec+rules)},
		{clause: "SCHEMA-5", name: "nameless-completion", cell: "claim/completed-needs-name/name=absent", schema: without(claim, root+rules+"/0")},
		{clause: "SCHEMA-5", name: "revocable-completion", cell: "claim/completed-is-final/change=to-false", schema: without(claim, root+rules+"/1")},
		{clause: "SCHEMA-6", name: "required-terms", cell: "claim/terms-optional/terms=none", schema: with(claim, spec+"/required/-", `"clusterSelectorTerms"`)},
		{clause: "SCHEMA-7", name: "any-values", cell: "claim/operator-values/operator=In", schema: without(claim, term+"/matchLabelExpressions/items"+rules)},
		{clause: "SCHEMA-8", name: "no-status-subresource", cell: "claim/generation-stays", schema: without(claim, "/subresources")},
		{clause: "SCHEMA-9", name: "eleven-labels", cell: "claim/term-size/part=matchLabels,size=11", schema: with(claim, term+"/matchLabels/maxProperties", "11")},
		{clause: "SCHEMA-10", name: "six-terms", cell: "claim/policy-bounds/kind=PlacementPolicy,bound=most-terms", schema: with(policy, selector+"/terms/maxItems", "6")},
		{clause: "SCHEMA-11", name: "any-text-count", cell: "claim/count-bounds/bound=all", schema: without(policy, selector+"/count/pattern")},
		{clause: "SCHEMA-12", name: "any-integer-count", cell: "claim/integer-count/kind=PlacementPolicy,count=zero", schema: without(policy, selector+"/count"+rules)},
		{clause: "SCHEMA-13", name: "other-default", cell: "claim/policy-defaults/kind=PlacementPolicy", schema: with(policy, selector+"/whenUnfulfilled/default", `"KeepSearching"`)},
		{clause: "SCHEMA-14", name: "any-toleration", cell: "claim/toleration-rules/rule=exists-has-no-value", schema: without(policy, spec+"/properties/tolerations/items"+rules)},
		{clause: "SCHEMA-15", name: "long-period", cell: "claim/cluster-bounds/bound=longest-period", schema: with(cluster, spec+"/properties/heartbeatPeriodSeconds/maximum", "601")},
		{clause: "SCHEMA-16", name: "any-name", cell: "claim/cluster-name/name=55-characters", schema: without(cluster, root+rules)},
	}
}
