package tap

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetproof/fleetproof/matrix"
)

// The verbs of a request. A patch is an update.
const (
	VerbGet    = "get"
	VerbList   = "list"
	VerbWatch  = "watch"
	VerbCreate = "create"
	VerbUpdate = "update"
	VerbDelete = "delete"
)

// Request is one call by an actor.
type Request struct {
	Actor    string                      `json:"actor"`
	Verb     string                      `json:"verb"`
	Resource schema.GroupVersionResource `json:"resource"`
	// Kind is set only for the contract's kinds.
	Kind        string `json:"kind,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Name        string `json:"name,omitempty"`
	Subresource string `json:"subresource,omitempty"`
	DryRun      bool   `json:"dryRun,omitempty"`

	Started time.Time `json:"started"`
	// Delivered is the latest revision of this kind that the actor's watches had been sent by then.
	Delivered uint64 `json:"delivered,omitempty"`
	// Status is the HTTP status, and zero when there was none.
	Status int `json:"status"`
	// Fault is what the tap did to the request.
	Fault matrix.Effect `json:"fault,omitempty"`

	// UID and Revision come from the answer to a write of one of the contract's kinds.
	UID      string `json:"uid,omitempty"`
	Revision uint64 `json:"revision,omitempty"`
	// Removed is true when the object was gone after the write.
	Removed bool `json:"removed,omitempty"`

	// heartbeats is true for a kind whose changes may not be activity.
	heartbeats bool
	// applies is true for a server-side apply, which may be how an object is created.
	applies bool
}

// Writes reports whether the request tries to change something.
func (r Request) Writes() bool {
	return r.Verb == VerbCreate || r.Verb == VerbUpdate || r.Verb == VerbDelete
}

// Applied reports whether the request is a write that the API server accepted for real.
func (r Request) Applied() bool { return r.Writes() && !r.DryRun && r.Status/100 == 2 }

// Failed reports whether the actor is likely to try again.
func (r Request) Failed() bool {
	if r.Status == http.StatusNotFound {
		return r.Verb == VerbCreate || r.Verb == VerbUpdate
	}
	return r.Status/100 != 2 || r.Fault == matrix.LoseResponse
}

// background reports whether a program at rest makes such requests: discovery, leases and events.
func (r Request) background() bool {
	return r.Kind == "" && slices.Contains([]string{"", "leases", "events"}, r.Resource.Resource)
}

// parse reads /api/VERSION or /apis/GROUP/VERSION, then [watch/][namespaces/NS/]RESOURCE[/NAME[/SUBRESOURCE]].
func parse(r *http.Request, kinds []matrix.Kind) Request {
	query := r.URL.Query()
	request := Request{Verb: VerbGet, Started: time.Now(), DryRun: query.Has("dryRun")}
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
			request.Kind, request.heartbeats = kind.Kind, len(kind.Heartbeats) > 0
		}
	}
	switch {
	case r.Method == http.MethodPost:
		request.Verb = VerbCreate
	case r.Method == http.MethodPut || r.Method == http.MethodPatch:
		request.Verb, request.applies = VerbUpdate, strings.HasPrefix(r.Header.Get("Content-Type"), "application/apply-patch")
	case r.Method == http.MethodDelete:
		request.Verb = VerbDelete
	case watching:
		request.Verb = VerbWatch
	case request.Name == "":
		request.Verb = VerbList
	}
	return request
}
