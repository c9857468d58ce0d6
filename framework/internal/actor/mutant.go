package actor

import (
	"fmt"
	"sync/atomic"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// trial is what a batch's mutant has done. It outlasts a restart of the process.
type trial struct {
	hit   atomic.Bool
	fault atomic.Pointer[error]
}

// MutantHit reports whether the batch's mutant has dropped, changed or hidden anything, or else why it could not be applied.
func (s *Set) MutantHit() (bool, error) {
	if fault := s.trial.fault.Load(); fault != nil {
		return false, *fault
	}
	return s.trial.hit.Load(), nil
}

// mutant gives the tap a contract's mutant, with its CEL.
func (s *Set) mutant(mutant *matrix.Mutant) *tap.Mutant {
	c, trial := s.current, s.trial
	return &tap.Mutant{Mutant: *mutant, Hit: func() { trial.hit.Store(true) }, Applies: func(mutation *matrix.Mutation, write matrix.Write) (bool, matrix.Object) {
		write.Settings = c.Settings
		applies, patch, err := c.Contract.Mutate(mutation, write)
		if err != nil {
			err = fmt.Errorf("mutant %s: %w", mutant.Name, err)
			trial.fault.CompareAndSwap(nil, &err)
			s.broken.CompareAndSwap(nil, &err)
		}
		return applies, patch
	}}
}
