package tap

import (
	"cmp"
	"maps"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// Lease is one that an actor has written, as for leader election.
type Lease struct {
	Namespace, Name, Holder string
	// Created is the Lease's UID if the actor made it.
	Created string
}

// isElection is true for a request about a Lease, unless the contract itself is about those.
func isElection(request record.Request) bool {
	return request.Kind == "" && request.Resource.Group == coordinationv1.GroupName && request.Resource.Resource == "leases"
}

func (a *Actor) noteLease(request record.Request, answer []byte) {
	if !isElection(request) || !request.Applied() {
		return
	}
	object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(answer, nil, nil)
	if lease, isLease := object.(*coordinationv1.Lease); isLease {
		a.tap.mu.Lock()
		defer a.tap.mu.Unlock()
		key := lease.Namespace + "/" + lease.Name
		a.leases[key] = Lease{lease.Namespace, lease.Name, ptr.Deref(lease.Spec.HolderIdentity, ""), cmp.Or(a.leases[key].Created, request.UID)}
	}
}

// Leases returns those that the actor has written.
func (a *Actor) Leases() []Lease {
	a.tap.mu.Lock()
	defer a.tap.mu.Unlock()
	return slices.Collect(maps.Values(a.leases))
}
