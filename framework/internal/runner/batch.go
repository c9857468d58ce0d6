package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/steps"
	"github.com/fleetproof/fleetproof/reports"
)

// batch is the cells that run at once. They share clusters, programs, fakes and one detector.
type batch struct {
	*Worker
	// first is the case that stands for all in what they share.
	first    *plan.Case
	cells    []*cell
	detector *settle.Detector
	schemas  contract.Schemas
	// began is when the actors were asked to start, and stepsBegan when they were at rest.
	began, stepsBegan time.Time
	// describe says what the batch is doing.
	describe atomic.Pointer[func() string]
}

func (b *batch) cases() (cases []*plan.Case) {
	for _, c := range b.cells {
		cases = append(cases, c.Case)
	}
	return cases
}

// checkFields makes an error of each cell that names a field which its kind could not have, and leaves the rest in the batch.
func (b *batch) checkFields() {
	b.schemas = b.bed.Schemas(b.first)
	ofContract := contract.CheckFields(b.first.Contract, b.schemas)
	b.cells = slices.DeleteFunc(b.cells, func(c *cell) bool {
		err := cmp.Or(ofContract, contract.CheckMutant(c.Contract, c.Mutant, b.schemas), contract.CheckSteps(c.Contract, c.Script, b.schemas))
		if err != nil {
			c.result.Outcome, c.result.Message = reports.Error, err.Error()
		}
		return err != nil
	})
}

// run returns an error when the worker cannot go on.
func (b *batch) run(ctx context.Context) (fatal error) {
	if b.checkFields(); len(b.cells) == 0 {
		return nil
	}
	b.doing("starting the subject")
	if err := b.start(ctx); err != nil {
		return errors.Join(err, b.actors.StopFakes())
	}
	b.playing()
	b.stepsBegan = time.Now()
	var playing sync.WaitGroup
	for _, c := range b.cells {
		playing.Go(func() { c.run.Play(ctx) })
	}
	playing.Wait()
	if ctx.Err() == nil {
		b.doing("being judged")
		if fatal = b.judge(ctx); fatal == nil && errors.Is(b.actors.Exceeded(), plan.ErrClusterLimit) {
			fatal = b.actors.Exceeded()
		}
		var all []*clusters.Cluster
		for _, cluster := range b.bed.All() {
			all = append(all, cluster.Cluster)
		}
		debug.Pause(ctx, b.first.Plan.Debugger, b.cells[0].result.Result, all)
	}
	b.doing("in teardown")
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
		Cells: len(b.cells), Collected: len(b.first.Collected) > 0 || b.withControllers(), NeverSilent: b.first.Plan.Timing.NeverSilent(b.first),
	}
	for _, c := range b.cells {
		options.Window = max(options.Window, plan.WindowFor(max(c.Plan.Timing.Silence(c.Case), c.lateWrite, c.interrupted)))
	}
	if b.first.Cell.Needs.NewClusters {
		options.Budget += plan.NewClusterTime
	}
	b.began, b.detector = time.Now(), settle.New(b.actors, options)
	shared := steps.Batch{Bed: b.bed, Set: b.actors, Detector: b.detector, Schemas: b.schemas, Began: b.began}
	for i := 0; len(b.cells) > 1 && i < len(b.cells); i++ {
		shared.Tokens = append(shared.Tokens, b.cells[i].Cell.Token())
	}
	for _, cluster := range b.bed.All() {
		cluster.Recorder.Reset(shared.Tokens...)
	}
	log, err := b.actors.Start(ctx, b.cases())
	b.detector.Restart()
	for _, c := range b.cells {
		c.run = steps.New(c.Case, shared)
		c.run.LastRest = plan.WindowFor(c.afterLastRest)
		// Before a difference counts, a subject that retries on a timer gets as long as it may stay busy.
		if c.run.Calm, c.run.CalmPatience = c.comparison.Calm, subject.Budgets.Patience; len(c.differed) > 0 {
			c.run.CalmPatience = max(subject.Budgets.Patience, subject.Budgets.Settle)
		}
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
	hub := b.bed.Fixed()[0]
	whole, err := b.actors.History(ctx, hub, hub.Recorder.View(""))
	if err != nil {
		return fmt.Errorf("cluster %s failed, not the subject: %w", hub.Name, err)
	}
	run := b.first.Plan
	run.Quota.Spend(b.first, b.actors.ClustersTaken(), whole.Versions)
	if b.detector.NeverSilent && !run.Timing.NeverSilent(b.first) {
		run.Timing.NoteNeverSilent(b.first)
		run.Observed.Remark(fmt.Sprintf("In contract %s the subject's requests never paused, so rest there means only that nothing changed for reactsWithin.", b.first.Contract.Name))
	}
	exits, logs := b.actors.Exits(), sync.OnceValue(b.actors.Logs)
	for _, c := range b.cells {
		recorded, err := c.run.Record(ctx)
		// A write that could not land may be the one that was owed, or the one that would have broken a clause.
		if err = cmp.Or(err, b.bed.Outage()); err != nil {
			return err
		}
		if exceeded := b.actors.Exceeded(); exceeded != nil {
			recorded.Error = cmp.Or(recorded.Error, exceeded.Error())
		}
		c.record, recorded.Processes = recorded, slices.Clone(exits)
		if err := c.judge(ctx, b.schemas); err != nil {
			c.record = nil
			return err
		}
		if c.result.DifferedOnce {
			c.differed = append(slices.Clip(c.differed), endstate.Of(recorded, c.Processes))
		}
		// What a mutant does to the subject says nothing about its speed.
		if c.Mutant != nil {
			c.result.Silences = nil
			c.mutantHit, c.mutantFault = b.actors.MutantHit()
		}
		for _, role := range run.Timing.Learn(c.result.Result) {
			say(run, "The %s of %s acted after %.2fs of silence, so rest now takes longer, and cells that had less run again.", role, c.Contract.Name, c.result.Silences[role])
		}
		if c.needsEvidence() || run.Recorded != nil {
			recorded.Logs = logs()
		}
		if err := c.publish(); err != nil {
			return err
		}
	}
	return nil
}

// withControllers is true for a batch that runs again with all that a whole cluster would delete being deleted.
func (b *batch) withControllers() bool {
	return slices.ContainsFunc(b.cells, func(c *cell) bool { return c.controllers })
}
