package main

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// hcpMutants hold the example of a user's own contract to the same standard.
func hcpMutants() []mutant {
	resource := schema.GroupVersion{Group: "hcp.example.com", Version: "v1"}.WithResource
	stamps, placements := resource("managementclusters"), resource("placements")
	return []mutant{
		{clause: "PLACE-2", name: "exits", cell: "hcp/places", misbehave: also(placements, exits)},
		{clause: "PLACE-5", name: "never-tries-again", cell: "hcp/waits", misbehave: seeing(stamps, keepsFirst("spec"))},
		{clause: "CREATE-4", name: "creates-unpinned", cell: "hcp/never-unpinned/stamp=without-shard", misbehave: both(
			seeing(stamps, set("any", "status", "shardID")), sending(requests{method: http.MethodPost, resource: resource("serviceclusters")}, unset("spec", "shard")))},
	}
}
