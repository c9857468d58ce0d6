package main

import (
	"net/http"
	"path"
	"strings"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

func provisionerMutants() []mutant {
	const note = "example.com/note"
	clusterCreates := requests{method: http.MethodPost, resource: clusters}
	onceNoted := func(patch string, subresource ...string) func(event) bool {
		return func(e event) bool { return e.GetAnnotations()[note] != "" && e.patch(claims, patch, subresource...) }
	}
	return []mutant{
		{clause: "PROVISIONER-1", name: "drops-an-annotation", cell: "claim/completion-stands", misbehave: also(claims, onceNoted(`{"metadata": {"annotations": {"`+note+`": null}}}`))},
		{
			clause: "PROVISIONER-1", name: "slow-to-drop-an-annotation", cell: "claim/completion-stands",
			// It shows its slowness in a write that the cell waits for. Otherwise a quick run ends before it has done anything wrong.
			misbehave: both(answeringLate(claimStatus, slowness),
				also(claims, func(e event) bool {
					return e.GetAnnotations()[note] != "" && after(slowness, onceNoted(`{"metadata": {"annotations": {"`+note+`": null}}}`))(e)
				})),
		},
		{
			clause: "PROVISIONER-1", name: "computes-before-dropping", cell: "claim/completion-stands",
			misbehave: also(claims, func(e event) bool {
				return e.GetAnnotations()[note] != "" && computes(slowness) && e.patch(claims, `{"metadata": {"annotations": {"`+note+`": null}}}`)
			}),
		},
		{clause: "PROVISIONER-5", name: "runs-away", cell: "claim/fulfil", misbehave: also(clusters, multiplies)},
		{
			clause: "PROVISIONER-8", name: "answers-by-name-after-backoff", cell: "claim/answer-meets-successor",
			misbehave: retryingLate(claimStatus, slowness, unset("metadata", "resourceVersion")),
		},
		{clause: "PROVISIONER-2", name: "exits", cell: "claim/fulfil", misbehave: also(claims, exits)},
		{clause: "PROVISIONER-4", name: "takes-a-squatter", cell: "claim/squatted-name", misbehave: hearingSuccess(clusterCreates)},
		{clause: "PROVISIONER-7", name: "takes-it-back", cell: "claim/completion-stands", misbehave: also(claims, onceNoted(`{"status": {"conditions": null}}`, "status")), published: true},
		{
			clause: "PROVISIONER-8", name: "fails-by-name", cell: "claim/answer-meets-successor",
			flags: []string{"--mode=Fail"}, misbehave: sending(claimStatus, unset("metadata", "resourceVersion")),
		},
		{clause: "PROVISIONER-10", name: "dotted-names", cell: "claim/joinable-name", misbehave: naming("east.example"), published: true, losesRaces: true},
		{clause: "PROVISIONER-10", name: "one-character-too-long", cell: "claim/joinable-name", misbehave: naming(strings.Repeat("a", 51)), published: true},
	}
}

// naming gives the one cluster another name, and looks it up by that too, or a retry would never find what it had built.
func naming(name string) fakecmd.Interpose {
	named := func(r *http.Request) bool { return path.Base(path.Dir(r.URL.Path)) == clusters.Resource }
	return both(sending(requests{method: http.MethodPost, resource: clusters}, set(name, "metadata", "name")),
		intercepting(named, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			r.URL.Path = path.Join(path.Dir(r.URL.Path), name)
			return next.RoundTrip(r)
		}))
}
