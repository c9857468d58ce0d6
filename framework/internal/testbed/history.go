package testbed

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Drain waits until each history holds every write that the tap has passed on.
func (b *Bed) Drain(ctx context.Context) error {
	for _, cluster := range b.Fixed() {
		if _, err := cluster.Recorder.Drain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Confirm waits until each history holds every write at all.
func (b *Bed) Confirm(ctx context.Context) error {
	var group errgroup.Group
	for _, cluster := range b.Fixed() {
		group.Go(func() error {
			if err := cluster.Recorder.Confirm(ctx); err != nil {
				return fmt.Errorf("cluster %s failed, not the subject: %w", cluster.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Outage returns an error if a cluster has itself failed a request since its history began.
func (b *Bed) Outage() error {
	for _, cluster := range b.Fixed() {
		if cause := cluster.Tap.Outage(); cause != "" {
			return fmt.Errorf("cluster %s failed, not the subject: %s", cluster.Name, cause)
		}
	}
	return nil
}

// FaultActive reports whether some actor is being kept from seeing or doing something.
func (b *Bed) FaultActive() bool {
	return slices.ContainsFunc(b.All(), func(cluster *Cluster) bool { return cluster.Tap.FaultActive() })
}

// Live returns the run's objects that exist.
func (b *Bed) Live() (live []*unstructured.Unstructured) {
	for _, cluster := range b.Fixed() {
		live = append(live, cluster.Recorder.Live()...)
	}
	return live
}
