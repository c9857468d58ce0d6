package steps

import (
	"context"
	"errors"
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/matrix"
)

// awaitCalmEnd gives a swept cell the time to reach the state of its calm runs, as an eventually would.
// After a fault, a subject that is backing off or starting looks as if it were at rest.
func (r *Run) awaitCalmEnd(ctx context.Context) error {
	if r.Calm == nil {
		return nil
	}
	var looked []uint64
	var same bool
	isSame := func() (bool, error) {
		if now := r.mark().Revisions; !slices.Equal(looked, now) {
			cell, err := r.Record(ctx)
			if err != nil {
				return false, err
			}
			looked, same = now, len(r.Calm.State(endstate.Of(cell, r.Processes))) == 0
		}
		return same, nil
	}
	if same, err := isSame(); same || err != nil {
		return err
	}
	step := matrix.Step{Name: contract.SameEnd, Position: r.Cell.Position}
	r.current.Store(&step)
	if err := r.await(ctx, step, r.CalmPatience, isSame); err != nil && !errors.Is(err, errCheckFailed) {
		return err
	}
	return r.settle(ctx, 0)
}
