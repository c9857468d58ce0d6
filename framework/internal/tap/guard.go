package tap

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// guard knows which objects of the contract's kinds are the run's, on a cluster that has others.
type guard struct {
	// ours holds the verdict on each UID, which never changes.
	ours map[string]bool
	// adopts tells the field managers of deployed programs, whose writes bypass the tap.
	adopts func(manager string) bool
	// hides is true where the other objects are somebody's.
	hides bool
}

// Guard refuses writes to the objects that are not the run's, and with hides keeps them out of every actor's lists and watches.
// The run's are those created through the tap or by managers that adopts accepts, and those given to Decide.
func (t *Tap) Guard(adopts func(manager string) bool, hides bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.guard = &guard{ours: map[string]bool{}, adopts: adopts, hides: hides}
}

// Decide says whether an object is the run's, unless that is already known.
func (t *Tap) Decide(uid string, ours bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.guard == nil {
		return true
	}
	if _, decided := t.guard.ours[uid]; !decided {
		t.guard.ours[uid] = ours
	}
	return t.guard.ours[uid]
}

// Owns reports whether an object is the run's. Without a guard, all are.
func (t *Tap) Owns(ctx context.Context, uid string, fields []metav1.ManagedFieldsEntry) bool {
	t.mu.Lock()
	g := t.guard
	if g == nil {
		t.mu.Unlock()
		return true
	}
	ours, decided := g.ours[uid]
	t.mu.Unlock()
	if decided {
		return ours
	}
	// An object's event can overtake the answer to the request that made it.
	if _, err := t.Requests(ctx); err != nil {
		return false
	}
	return t.Decide(uid, len(fields) > 0 && !slices.ContainsFunc(fields, func(entry metav1.ManagedFieldsEntry) bool { return !g.adopts(entry.Manager) }))
}

// systemNamespaces are on every cluster, and belong to nobody. A controller may read one, as for the cluster's id.
var systemNamespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}

// shows reports whether an actor's lists and watches may have an object.
func (t *Tap) shows(ctx context.Context, request record.Request, object identity) bool {
	t.mu.Lock()
	hides := t.guard != nil && t.guard.hides
	t.mu.Unlock()
	isSystem := request.Resource.GroupResource() == corev1.Resource("namespaces") && slices.Contains(systemNamespaces, object.name)
	return !hides || request.Kind == "" || object.uid == "" || isSystem || t.Owns(ctx, object.uid, object.fields)
}

func (t *Tap) guarded(request record.Request) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.guard != nil && request.Kind != ""
}

// askForJSON makes lists readable whatever their kind. Clients go by the type of the answer.
func askForJSON(header http.Header) {
	accepted := slices.DeleteFunc(strings.Split(header.Get("Accept"), ","), func(entry string) bool { return !strings.Contains(entry, "json") })
	header.Set("Accept", strings.Join(append(accepted, "application/json"), ","))
}

// withoutOthers returns a list with only the run's items.
func (t *Tap) withoutOthers(ctx context.Context, request record.Request, body []byte) ([]byte, error) {
	return mapItems(body, func(item []byte) []byte {
		if !t.shows(ctx, request, identify(item)) {
			return nil
		}
		return item
	})
}

// touchesOthers reports whether a write could change an object that is not the run's. When it cannot tell, it says so too.
func (t *Tap) touchesOthers(r *http.Request, request record.Request) bool {
	if !t.guarded(request) || !request.Writes() || (request.Verb == record.VerbCreate && request.Subresource == "") {
		return false
	}
	reply, err := t.send(t.lookUp(r.Context(), r, &request))
	if err != nil || reply.status != http.StatusOK {
		return reply.status != http.StatusNotFound
	}
	if request.Name != "" {
		object := identify(reply.body)
		return !t.Owns(r.Context(), object.uid, object.fields)
	}
	var list metav1.PartialObjectMetadataList
	return json.Unmarshal(reply.body, &list) != nil || slices.ContainsFunc(list.Items, func(item metav1.PartialObjectMetadata) bool {
		return !t.Owns(r.Context(), string(item.UID), item.ManagedFields)
	})
}
