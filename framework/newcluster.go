package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fleetproof/fleetproof/matrix"
)

// newClusterTime is added to the time for which actors may stay busy, in a cell that brings up clusters.
const newClusterTime = 5 * time.Minute

// newClusters numbers the clusters that cells build, whose own names may be too long for a backend.
var newClusters atomic.Int64

// newCluster is Access.NewCluster.
func (s *stage) newCluster(ctx context.Context, name string) (remove func() error, err error) {
	defer func() {
		// The fake would only try again, and the cell would run out of time without saying why.
		if err != nil && ctx.Err() == nil {
			fault := fmt.Errorf("bring up cluster %s: %w", name, err)
			s.unbuilt.CompareAndSwap(nil, &fault)
		}
	}()
	cluster, err := s.worker.options.Backend.Create(ctx, "new-"+strconv.FormatInt(newClusters.Add(1), 10))
	if err != nil {
		return nil, err
	}
	cluster.Name = name
	h, err := newHost(cluster, matrix.OnMember)
	var built *site
	if err == nil {
		built, err = openSite(ctx, h, s.Case)
	}
	if err != nil {
		return nil, errors.Join(err, cluster.Delete())
	}
	s.worker.mu.Lock()
	s.worker.sites = append(s.worker.sites, built)
	s.worker.mu.Unlock()
	remove = func() error { return s.removeCluster(built) }
	if _, err := s.populate(ctx, func(runsOn string) []*site {
		if runsOn == matrix.OnMember {
			return []*site{built}
		}
		return nil
	}); err != nil {
		return nil, errors.Join(err, remove())
	}
	return remove, nil
}

// removeCluster does nothing the second time.
func (s *stage) removeCluster(built *site) error {
	s.worker.mu.Lock()
	present := slices.Contains(s.worker.sites, built)
	s.worker.sites = slices.DeleteFunc(s.worker.sites, func(other *site) bool { return other == built })
	s.worker.mu.Unlock()
	if !present {
		return nil
	}
	if breaches := s.downtime(""); len(breaches) > 0 {
		s.departed.Store(&breaches)
	}
	s.dismiss(func(fake *standIn) bool { return fake.links[0].site == built })
	return errors.Join(s.worker.stopPrograms(0, func(p *program) bool { return p.home == built }), built.close(false), built.Delete())
}

// memberName is what the hub calls the cluster. The hub stands in for the first member.
func (s *site) memberName() string {
	if s.place == matrix.OnMember {
		return s.Name
	}
	return strings.Replace(s.place, matrix.Hub, matrix.Place(1), 1)
}
