package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/judge"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/steps"
	"github.com/fleetproof/fleetproof/framework/internal/teardown"
	"github.com/fleetproof/fleetproof/reports"
)

// batch is the cells that run at once. They share clusters, programs, fakes and one detector.
type batch struct {
	*Worker
	// first is the case that stands for all in what they share.
	first    *plan.Case
	cells    []*cell
	detector *settle.Detector
	began    time.Time
}

// run returns an error when the worker cannot go on.
func (b *batch) run(ctx context.Context) (fatal error) {
	if err := b.start(ctx); err != nil {
		return errors.Join(err, b.actors.StopFakes())
	}
	var playing sync.WaitGroup
	for _, c := range b.cells {
		playing.Go(func() { c.run.Play(ctx) })
	}
	playing.Wait()
	if ctx.Err() == nil {
		fatal = b.judge(ctx)
		var all []*clusters.Cluster
		for _, cluster := range b.bed.All() {
			all = append(all, cluster.Cluster)
		}
		debug.Pause(ctx, b.first.Plan.Debugger, b.cells[0].result, all)
	}
	// A subject's finalizer may guard something that costs money, so an interrupt does not skip this.
	if err := b.tearDown(context.WithoutCancel(ctx)); err != nil && fatal == nil {
		fatal = fmt.Errorf("clean up after %s: %w", b.first.ID, err)
	}
	for _, c := range b.cells {
		c.result.DurationSeconds = record.Seconds(time.Since(b.began))
	}
	return fatal
}

// start begins a new history, and starts whichever of the actors is not running.
func (b *batch) start(ctx context.Context) error {
	subject := b.first.Plan.Subject
	options := settle.Options{
		Budget: subject.Budgets.Settle, Patience: subject.Budgets.Patience, ReactsWithin: subject.ReactsWithin,
		Cells: len(b.cells), Collected: len(b.first.Collected) > 0,
	}
	if b.first.Cell.Needs.NewClusters {
		options.Budget += plan.NewClusterTime
	}
	b.began, b.detector = time.Now(), settle.New(b.actors, options)
	shared := steps.Batch{Bed: b.bed, Set: b.actors, Detector: b.detector, Began: b.began}
	for i := 0; len(b.cells) > 1 && i < len(b.cells); i++ {
		shared.Tokens = append(shared.Tokens, b.cells[i].Cell.Token())
	}
	for _, cluster := range b.bed.All() {
		cluster.Recorder.Reset(shared.Tokens...)
	}
	log, err := b.actors.Start(ctx, b.first)
	b.detector.Restart()
	for _, c := range b.cells {
		c.run = steps.New(c.Case, shared)
	}
	if err != nil || log == nil {
		return err
	}
	if _, err := b.detector.Wait(ctx, 0); err != nil {
		return fmt.Errorf("after the subject started: %w. Its last output:\n%s", err, log.Tail())
	}
	return nil
}

// judge returns an error when a history cannot be trusted, and then nothing is held against the subject.
// It saves each result with its evidence before teardown, which may hang or be killed.
func (b *batch) judge(ctx context.Context) error {
	if err := b.bed.Confirm(ctx); err != nil {
		return err
	}
	exits, logs := b.actors.Exits(), sync.OnceValue(b.actors.Logs)
	for _, c := range b.cells {
		recorded, err := c.run.Record(ctx)
		// A write that could not land may be the one that was owed, or the one that would have broken a clause.
		if err = cmp.Or(err, b.bed.Outage()); err != nil {
			return err
		}
		c.record, recorded.Processes = recorded, slices.Clone(exits)
		c.Plan.Quota.Spend(c.Case, recorded)
		if c.result = judge.Cell(c.spec(), recorded); c.needsEvidence() {
			recorded.Logs = logs()
		}
		if err := c.publish(); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) tearDown(ctx context.Context) error {
	for _, c := range b.cells {
		c.run.LiftAll()
	}
	err := b.actors.StopFakes()
	b.judgeExits(b.actors.Exits())
	restart := slices.ContainsFunc(b.cells, func(c *cell) bool {
		wentWell := c.result.Outcome == reports.Passed || c.result.Outcome == reports.KnownGap || c.faultMissed()
		return !wentWell || c.run.LeavesBackoff() || c.IsMeasurement()
	})
	cleaner := teardown.Cleaner{Case: b.first, Bed: b.bed, Set: b.actors, Detector: b.detector}
	return errors.Join(err, cleaner.Clean(ctx, restart, b.judgeExits))
}

// judgeExits adds to each record the exits and panics that teardown has met.
func (b *batch) judgeExits(exits []record.Process) {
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
		if c.record == nil {
			continue
		}
		before := c.result.Outcome
		c.record.Processes = append(c.record.Processes, exits...)
		if c.result = judge.Teardown(c.spec(), c.record, c.result); c.result.Outcome != before {
			c.record.Logs = logs()
		}
	}
}
