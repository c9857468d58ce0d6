package main

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// hcpMutants hold the example of a user's own contract to the same standard.
func hcpMutants() []mutant {
	resource := schema.GroupVersion{Group: "hcp.example.com", Version: "v1"}.WithResource
	stamps, placements, hosted := resource("managementclusters"), resource("placements"), resource("hostedclusters")
	placementWrites := requests{resource: placements}
	forOthers := func(change func(object)) func(object) {
		return func(o object) {
			if o["metadata"].(object)["name"] != "new" {
				change(o)
			}
		}
	}
	elsewhere := set("stamp-9", "spec", "managementCluster")
	return []mutant{
		{clause: "PLACE-1", name: "writes-the-observed-field", cell: "hcp/places", misbehave: sending(placementWrites, set("stamp-1", "status", "managementCluster"))},
		{clause: "PLACE-2", name: "exits", cell: "hcp/places", misbehave: also(placements, exits)},
		{clause: "PLACE-3", name: "ignores-readiness", cell: "hcp/passes-over/fuller=unknown", misbehave: seeing(stamps, inEach(set("True", "status"), "status", "conditions"))},
		{clause: "PLACE-4", name: "counts-nothing", cell: "hcp/packs", misbehave: seeing(placements, forOthers(elsewhere))},
		{clause: "PLACE-5", name: "never-tries-again", cell: "hcp/waits", misbehave: seeing(stamps, keepsFirst("spec"))},
		{clause: "PLACE-6", name: "no-backfill", cell: "hcp/backfills/observed=stamp-2", misbehave: seeing(placements, unset("status"))},
		{clause: "PLACE-7", name: "counts-intents-only", cell: "hcp/counts-once/other=observed-only", misbehave: seeing(placements, forOthers(elsewhere))},
		{clause: "PLACE-8", name: "rebalances", cell: "hcp/never-moves", misbehave: seeing(placements, func(o object) {
			if o["metadata"].(object)["name"] == "new" {
				unset("spec")(o)
			}
		})},
		{clause: "CREATE-1", name: "no-gate", cell: "hcp/gate/placement=without-intent", misbehave: seeing(placements, set("stamp-1", "spec", "managementCluster"))},
		{clause: "CREATE-2", name: "reserves-again", cell: "hcp/no-second-id/cluster=created", misbehave: seeing(hosted, unset("status", "serviceID"))},
		{clause: "CREATE-3", name: "pins-the-first-shard", cell: "hcp/pins-the-shard", misbehave: seeing(stamps, set("shard-1", "status", "shardID"))},
		{clause: "CREATE-4", name: "creates-unpinned", cell: "hcp/never-unpinned/stamp=without-shard", misbehave: both(
			seeing(stamps, set("any", "status", "shardID")), sending(requests{method: http.MethodPost, resource: resource("serviceclusters")}, unset("spec", "shard")))},
	}
}
