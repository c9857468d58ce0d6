// Package testbed keeps a worker's clusters ready, each with a tap and a recorder.
package testbed

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/matrix"
)

// Bed is the clusters of one worker. Each starts with the first case that needs it.
type Bed struct {
	backend  clusters.Backend
	topology *matrix.Topology
	bases    []*baseCluster
	// preparedFor is a case whose contract, CRDs and setup the clusters have.
	preparedFor *plan.Case
	// Dirty is true once objects may have been left on them.
	Dirty bool

	// mu guards all, because a fake may bring up a cluster at any time.
	mu  sync.Mutex
	all []*Cluster
}

// New returns a bed that has started nothing yet. Close it when done.
func New(backend clusters.Backend, topology *matrix.Topology) *Bed {
	return &Bed{backend: backend, topology: topology}
}

// Grow starts those of a case's clusters that are not running.
func (b *Bed) Grow(ctx context.Context, c *plan.Case) error {
	wanted := c.ClustersWanted()
	var names []string
	for _, cluster := range b.topology.Clusters()[min(len(b.bases), wanted):wanted] {
		names = append(names, cluster.Name)
	}
	made, err := clusters.CreateAll(ctx, b.backend, names...)
	err = errors.Join(err, saveStartLogs(c.Plan, err))
	for _, cluster := range made {
		base, baseErr := newBase(cluster, matrix.Place(len(b.bases)))
		b.bases, err = append(b.bases, base), errors.Join(err, baseErr)
	}
	return err
}

// Suits reports whether the clusters are prepared for a case. If not, Prepare replaces their taps, so stop the actors first.
func (b *Bed) Suits(c *plan.Case) bool {
	return b.preparedFor != nil && len(b.All()) >= c.ClustersWanted() && b.preparedFor.SharesClustersWith(c)
}

// Spoil makes the next case prepare the clusters afresh, as when the subject has changed their setup.
func (b *Bed) Spoil() { b.preparedFor = nil }

// Prepare gives the clusters a case's CRDs, setup and garbage collectors. With
// controllers, each that can gets a collector, and something that ends deleted Pods as a kubelet would.
func (b *Bed) Prepare(ctx context.Context, c *plan.Case, controllers bool) error {
	if !b.Suits(c) {
		if err := b.release(true); err != nil {
			return err
		}
		if err := b.open(ctx, c); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, cluster := range b.All() {
		group.Go(func() error {
			extra := controllers && cluster.Local()
			return errors.Join(cluster.collectGarbage(ctx, c.Contract, extra || slices.Contains(c.Collected, cluster.Place)), cluster.endPods(ctx, extra))
		})
	}
	return group.Wait()
}

func (b *Bed) open(ctx context.Context, c *plan.Case) error {
	opened := make([]*Cluster, c.ClustersWanted())
	var group errgroup.Group
	for i := range opened {
		group.Go(func() (err error) {
			opened[i], err = open(ctx, b.bases[i], c)
			return err
		})
	}
	err := group.Wait()
	b.update(func() { b.all = slices.DeleteFunc(opened, func(cluster *Cluster) bool { return cluster == nil }) })
	if err != nil {
		return errors.Join(err, b.release(true))
	}
	b.preparedFor = c
	var names []string
	var served contract.CRDs
	for _, cluster := range opened {
		names, served = append(names, cluster.Name), append(served, cluster.crds...)
	}
	var digest string
	if opened[0].Shared {
		digest = contract.DigestCRDs(served, c.Contract.Kinds)
	}
	c.Plan.Observed.NoteClusters(c.Contract.Name, names, opened[0].version, digest)
	return nil
}

func (b *Bed) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *Bed) release(clustersStay bool) (err error) {
	for _, cluster := range b.All() {
		err = errors.Join(err, cluster.close(clustersStay))
	}
	b.update(func() { b.all, b.preparedFor = nil, nil })
	return err
}

// Close deletes the clusters, or takes off them what the run added. First it hands each to beforeDelete.
func (b *Bed) Close(beforeDelete func(*clusters.Cluster) error) error {
	errs := []error{b.release(false)}
	for _, base := range b.bases {
		base.Soiled = b.Dirty || errs[0] != nil
		errs = append(errs, beforeDelete(base.Cluster), base.Delete())
	}
	b.bases = nil
	return errors.Join(errs...)
}

// All returns the prepared clusters, the hub first, and then those that a cell has built.
func (b *Bed) All() []*Cluster {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.all)
}

// Fixed leaves out the clusters that a cell has built.
func (b *Bed) Fixed() []*Cluster { return slices.DeleteFunc(b.All(), (*Cluster).Built) }

// Cluster returns the one at a place, or the one that a cell has built under that name, or nil.
func (b *Bed) Cluster(place string) *Cluster {
	for _, cluster := range b.All() {
		if cluster.Place == place || (cluster.Built() && cluster.Name == place) {
			return cluster
		}
	}
	return nil
}

// builtClusters numbers the clusters that cells build, whose own names may be too long for a backend.
var builtClusters atomic.Int64

// Build brings up a further cluster during a case.
func (b *Bed) Build(ctx context.Context, c *plan.Case, name string) (*Cluster, error) {
	cluster, err := b.backend.Create(ctx, "new-"+strconv.FormatInt(builtClusters.Add(1), 10))
	if err != nil {
		return nil, errors.Join(err, saveStartLogs(c.Plan, err))
	}
	cluster.Name = name
	base, err := newBase(cluster, matrix.OnMember)
	var built *Cluster
	if err == nil {
		built, err = open(ctx, base, c)
	}
	if err != nil {
		return nil, errors.Join(err, cluster.Delete())
	}
	b.update(func() { b.all = append(b.all, built) })
	return built, nil
}

// Remove deletes a cluster of Build's, once stopActors has returned. It does nothing the second time.
func (b *Bed) Remove(built *Cluster, stopActors func() error) error {
	var present bool
	b.update(func() {
		present = slices.Contains(b.all, built)
		b.all = slices.DeleteFunc(b.all, func(other *Cluster) bool { return other == built })
	})
	if !present {
		return nil
	}
	return errors.Join(stopActors(), built.close(false), built.Delete())
}
