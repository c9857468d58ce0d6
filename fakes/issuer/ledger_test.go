package issuer

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// claimStore answers lists of claims, and counts them.
type claimStore struct {
	client.Client
	claims []placementv1alpha1.ClusterClaim
	lists  int
}

func (s *claimStore) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	s.lists++
	list.(*placementv1alpha1.ClusterClaimList).Items = s.claims
	return nil
}

func TestOneListServesABacklogUntilSomeoneElseMakesAClaim(t *testing.T) {
	g, store := NewWithT(t), &claimStore{}
	i := &issuer{client: store, loop: &loop.Loop[policyKey]{}}
	vacant := func(all []*placementv1alpha1.ClusterClaim) bool { return len(all) == 0 }
	g.Expect(i.confirm(t.Context(), vacant)).To(BeTrue())
	g.Expect(i.confirm(t.Context(), vacant)).To(BeTrue())
	g.Expect(store.lists).To(Equal(1))

	store.claims = make([]placementv1alpha1.ClusterClaim, 1)
	i.claimChanged(nil, &store.claims[0])
	g.Expect(i.confirm(t.Context(), vacant)).To(BeFalse())

	// A refusal is never taken from the old list.
	store.claims = nil
	g.Expect(i.confirm(t.Context(), vacant)).To(BeTrue())
}
