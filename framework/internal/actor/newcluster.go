package actor

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// newCluster is Access.NewCluster.
func (s *Set) newCluster(ctx context.Context, name string) (remove func() error, err error) {
	defer func() {
		// The fake would only try again, and the cell would run out of time without saying why.
		if err != nil && ctx.Err() == nil {
			cause := fmt.Errorf("bring up cluster %s: %w", name, err)
			s.broken.CompareAndSwap(nil, &cause)
		}
	}()
	if err := s.limits.Load().addNewCluster(); err != nil {
		return nil, err
	}
	built, err := s.bed.Build(ctx, s.current, name)
	if err != nil {
		return nil, err
	}
	remove = func() error { return s.removeCluster(built) }
	if _, err := s.startOn(ctx, func(runsOn string) []*testbed.Cluster {
		if runsOn == matrix.OnMember {
			return []*testbed.Cluster{built}
		}
		return nil
	}); err != nil {
		return nil, errors.Join(err, remove())
	}
	return remove, nil
}

func (s *Set) removeCluster(built *testbed.Cluster) error {
	return s.bed.Remove(built, func() error {
		onIt := func(p *program) bool { return p.home == built }
		troubled := s.troubled(onIt)
		s.mu.Lock()
		s.departed = append(s.departed, troubled...)
		s.mu.Unlock()
		s.stopFakes(func(fake *runningFake) bool { return fake.links[0].cluster == built })
		return s.stop(0, onIt)
	})
}
