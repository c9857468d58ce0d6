package testbed

import (
	"context"
	"fmt"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
)

// UpgradeCRDs replaces the previous release's definitions with the subject's. The actors have to be at rest.
func (b *Bed) UpgradeCRDs(ctx context.Context, c *plan.Case) error {
	if !c.Plan.UpgradesCRDs() {
		return nil
	}
	for _, cluster := range b.Fixed() {
		crds, err := cluster.pointConversions(c, c.Plan.CRDs[c.Contract])
		if err == nil {
			cluster.crds, err = cluster.install(ctx, c.Contract, crds, true)
		}
		if err != nil {
			return fmt.Errorf("upgrade the CRDs of cluster %s: %w", cluster.Name, err)
		}
		// For some seconds an older watch goes on, and prunes what it delivers by the old schema.
		cluster.Recorder.RenewWatches()
		cluster.Tap.CutWatches()
	}
	return nil
}
