package issuer

import (
	"context"
	"time"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// ledger is the API server's last list of claims, with those issued since. The cache will not do
// for a limit or a finalizer, as it may lack a claim made a moment ago.
type ledger struct {
	claims []*placementv1alpha1.ClusterClaim
	asOf   time.Time
}

// confirm reports whether the API server's claims allow something. One list serves every policy that was already
// queued when it began, or a backlog would cost a list each. A refusal is final only from a new list, because the event
// that overturns it may have come already.
func (i *issuer) confirm(ctx context.Context, allows func(all []*placementv1alpha1.ClusterClaim) bool) (bool, error) {
	if !i.intruded.Swap(false) && i.ledger.asOf.After(i.loop.Asked()) && allows(i.ledger.claims) {
		return true, nil
	}
	began, list := time.Now(), &placementv1alpha1.ClusterClaimList{}
	if err := i.client.List(ctx, list); err != nil {
		i.ledger = ledger{}
		return false, err
	}
	i.ledger = ledger{asOf: began}
	for n := range list.Items {
		i.ledger.claims = append(i.ledger.claims, &list.Items[n])
	}
	return allows(i.ledger.claims), nil
}

// create keeps the ledger true. A create that failed may have landed all the same.
func (i *issuer) create(ctx context.Context, claim *placementv1alpha1.ClusterClaim) error {
	err := i.client.Create(ctx, claim)
	if i.ledger.claims = append(i.ledger.claims, claim); err != nil {
		i.ledger = ledger{}
	}
	return err
}
