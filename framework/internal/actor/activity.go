package actor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
)

// Snapshot is part of settle.Source.
func (s *Set) Snapshot() settle.Snapshot {
	key := func(cluster *testbed.Cluster) string { return cluster.Place + "/" + cluster.Name }
	activities := func(all links) map[string]tap.Activity {
		byCluster := map[string]tap.Activity{}
		for _, link := range all {
			byCluster[key(link.cluster)] = link.Activity()
		}
		return byCluster
	}
	snapshot := settle.Snapshot{Progress: map[string]map[string]recorder.Progress{}, FaultActive: s.bed.FaultActive()}
	for _, cluster := range s.bed.All() {
		snapshot.Progress[key(cluster)] = cluster.Recorder.Progress()
	}
	for _, fake := range s.fakesRunning() {
		snapshot.Actors = append(snapshot.Actors, settle.Actor{Name: fake.links[0].Name, Fake: true, Links: activities(fake.links)})
	}
	for _, p := range s.running() {
		if !p.isCommand || p.ended() == "" {
			snapshot.Actors = append(snapshot.Actors, settle.Actor{
				Name: p.spec.Name, HasMetrics: p.showsQueues.Load(), IsCommand: p.isCommand, Links: activities(p.links), Unwatched: p.unwatched(s.current),
			})
		}
	}
	return snapshot
}

// Busy is part of settle.Source.
func (s *Set) Busy(ctx context.Context) string {
	for _, fake := range s.fakesRunning() {
		if !fake.Idle() && !fake.links.stalled() {
			return fake.links[0].Name + " is at work"
		}
	}
	for _, p := range s.running() {
		if p.Metrics == "" || p.isCommand || p.links.stalled() {
			continue
		}
		if line, err := p.queued(ctx); err != nil && (p.showsQueues.Load() || !errors.Is(err, errNoQueues)) {
			return fmt.Sprintf("the metrics of %s cannot be read: %v", p.spec.Name, err)
		} else if line != "" {
			return fmt.Sprintf("%s reports %s", p.spec.Name, line)
		}
	}
	return ""
}

// CPU is part of settle.Source.
func (s *Set) CPU() map[string]time.Duration {
	used := map[string]time.Duration{}
	for _, p := range s.running() {
		// A command that starts a client for each poll would never let the others rest.
		if p.cpu != nil && !p.links.stalled() && !p.polling.polls() {
			used[p.spec.Name] += p.cpu()
		}
	}
	return used
}

// Drain is part of settle.Source.
func (s *Set) Drain(ctx context.Context) error { return s.bed.Drain(ctx) }

// CatchUp waits until the histories hold every write so far, which takes lists if the subject bypasses the tap.
func (s *Set) CatchUp(ctx context.Context) error {
	if slices.ContainsFunc(s.running(), func(p *program) bool { return len(p.links) == 0 }) {
		return s.bed.Confirm(ctx)
	}
	return s.bed.Drain(ctx)
}

// ForgetFailures records that every actor has had the time to retry.
func (s *Set) ForgetFailures() {
	var all links
	for _, p := range s.running() {
		all = append(all, p.links...)
	}
	for _, fake := range s.fakesRunning() {
		all = append(all, fake.links...)
	}
	for _, link := range all {
		link.ForgetFailures()
	}
}

// Watched returns the kinds that each process is watching on a cluster.
func (s *Set) Watched(cluster *testbed.Cluster) map[string][]string {
	watched := map[string][]string{}
	for _, p := range s.running() {
		if link := p.links.on(cluster); link != nil {
			for _, watch := range link.Activity().Watches {
				watched[p.spec.Name] = append(watched[p.spec.Name], watch.Kind)
			}
		}
	}
	return watched
}
