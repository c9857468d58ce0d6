package record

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

	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// Delivered is the latest revision of this kind that the actor's watches had been sent by then.
	Delivered uint64 `json:"delivered,omitempty"`
	// Status is the HTTP status, and zero when there was none.
	Status int `json:"status"`
	// Refusal is the message with which the API server turned down a write.
	Refusal string `json:"refusal,omitempty"`
	// Fault is what the tap did to the request.
	Fault matrix.Effect `json:"fault,omitempty"`

	// UID and Revision come from the answer to a write of one of the contract's kinds.
	UID      string `json:"uid,omitempty"`
	Revision uint64 `json:"revision,omitempty"`
	// Removed is true when the object was gone after the write.
	Removed bool `json:"removed,omitempty"`
	// Guarded is true for a write that the tap refused because its object is not the run's.
	Guarded bool `json:"guarded,omitempty"`
	// ServerSide is true for a server-side apply, which may be how an object is created.
	ServerSide bool `json:"serverSide,omitempty"`
}

// Writes reports whether the request tries to change something.
func (r Request) Writes() bool {
	return r.Verb == VerbCreate || r.Verb == VerbUpdate || r.Verb == VerbDelete
}

// Deletes reports whether the request asks for an object to go, which an eviction does too.
func (r Request) Deletes() bool {
	return r.Verb == VerbDelete || (r.Verb == VerbCreate && r.Subresource == "eviction")
}

// Unlisted describes a write that changed a kind which the contract does not list, such as "create secrets", and is
// empty for any other request. A review of a token or of a right is a create that stores nothing.
func (r Request) Unlisted() string {
	if r.Kind != "" || !r.Applied() || slices.Contains([]string{"authentication.k8s.io", "authorization.k8s.io"}, r.Resource.Group) {
		return ""
	}
	return strings.TrimSuffix(r.Verb+" "+r.Resource.GroupResource().String()+"/"+r.Subresource, "/")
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
