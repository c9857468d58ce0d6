package tap

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// isBackground reports whether a program at rest makes such requests: discovery, leases and events.
func isBackground(r record.Request) bool {
	return r.Kind == "" && slices.Contains([]string{"", "leases", "events"}, r.Resource.Resource)
}

// parse reads /api/VERSION or /apis/GROUP/VERSION, then [watch/][namespaces/NS/]RESOURCE[/NAME[/SUBRESOURCE]].
func parse(r *http.Request, kinds []matrix.Kind) record.Request {
	query := r.URL.Query()
	request := record.Request{Verb: record.VerbGet, Started: time.Now(), DryRun: query.Has("dryRun")}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		request.Resource.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		request.Resource.Group, request.Resource.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return request
	}
	watching := query.Has("watch") && query.Get("watch") != "0" && !strings.EqualFold(query.Get("watch"), "false")
	if parts[0] == "watch" && len(parts) > 1 {
		watching, parts = true, parts[1:]
	}
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		request.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	request.Resource.Resource, request.Name, request.Subresource = parts[0], parts[1], parts[2]
	for _, kind := range kinds {
		if kind.GroupVersionResource().GroupResource() == request.Resource.GroupResource() {
			request.Kind = kind.Kind
		}
	}
	switch {
	case r.Method == http.MethodPost:
		request.Verb = record.VerbCreate
	case r.Method == http.MethodPut || r.Method == http.MethodPatch:
		request.Verb, request.ServerSide = record.VerbUpdate, strings.HasPrefix(r.Header.Get("Content-Type"), "application/apply-patch")
	case r.Method == http.MethodDelete:
		request.Verb = record.VerbDelete
	case watching:
		request.Verb = record.VerbWatch
	case request.Name == "":
		request.Verb = record.VerbList
	}
	return request
}

// hasHeartbeats is true for a kind whose changes may not be activity.
func (t *Tap) hasHeartbeats(name string) bool {
	return slices.ContainsFunc(t.kinds, func(kind matrix.Kind) bool { return kind.Kind == name && len(kind.Heartbeats) > 0 })
}
