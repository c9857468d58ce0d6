package runner

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/judge"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/teardown"
	"github.com/fleetproof/fleetproof/reports"
)

func (b *batch) tearDown(ctx context.Context) error {
	for _, c := range b.cells {
		c.run.LiftAll()
	}
	if b.first.Plan.Upgrade {
		// The next cell starts on the previous release again.
		b.bed.Spoil()
	}
	err := b.actors.StopFakes()
	b.actors.BeginTeardown()
	b.detector.BeginTeardown()
	b.addExits(b.actors.Exits())
	restart := slices.ContainsFunc(b.cells, func(c *cell) bool {
		wentWell := c.result.Outcome == reports.Passed || c.result.Outcome == reports.KnownGap || c.faultMissed()
		return !wentWell || c.run.LeavesBackoff() || c.IsMeasurement() || c.Mutant != nil || c.needsRerun()
	})
	// Teardown empties the logs, and may yet find a cell that needs them.
	logs, began := b.actors.Logs(), time.Now()
	cleaner := teardown.Cleaner{Case: b.first, Bed: b.bed, Set: b.actors, Detector: b.detector, Since: b.stepsBegan}
	if err = errors.Join(err, cleaner.Clean(ctx, restart, b.addExits)); err != nil {
		return err
	}
	for _, c := range b.cells {
		if c.record == nil || c.IsMeasurement() {
			continue
		}
		if c.record.Teardown, err = c.run.Clusters(ctx); err != nil {
			return err
		}
		c.record.TeardownBegan = began
		b.judgeAgain(c, func() map[string]string { return logs })
		if slices.ContainsFunc(c.record.Teardown, func(cluster record.Cluster) bool { return changedSetup(cluster, c.record.Actors) }) {
			b.bed.Spoil()
		}
	}
	// A process that has already dealt with these names might leave them alone the second time.
	if !restart && slices.ContainsFunc(b.cells, (*cell).needsRerun) {
		return cleaner.Clean(ctx, true, b.addExits)
	}
	return nil
}

// changedSetup is true if an actor or a step has changed an object that outlasts cells.
func changedSetup(cluster record.Cluster, actors map[string][]string) bool {
	return slices.ContainsFunc(cluster.Older, func(version history.Version) bool {
		return version.Author == history.Scenario || (actors[version.Author] != nil && version.Deletes())
	})
}

// addExits adds to each record the exits and panics that teardown has met.
func (b *batch) addExits(exits []record.Process) {
	if len(exits) == 0 {
		return
	}
	logs := sync.OnceValue(b.actors.Logs)
	for i := range exits {
		if exits[i].InTeardown = true; b.bed.Outage() != nil {
			exits[i].Outage = b.bed.Outage().Error()
		}
	}
	for _, c := range b.cells {
		if c.record != nil {
			c.record.Processes = append(c.record.Processes, exits...)
			b.judgeAgain(c, logs)
		}
	}
}

func (b *batch) judgeAgain(c *cell, logs func() map[string]string) {
	before := c.result.Outcome
	if c.result = judge.Teardown(c.spec, c.record, c.result); c.result.Outcome != before {
		c.record.Logs = logs()
	}
}
