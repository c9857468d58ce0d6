// Package runner takes cases through the other packages in order: testbed, steps, record, judge, evidence and teardown.
package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/actor"
	"github.com/fleetproof/fleetproof/framework/internal/evidence"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/reports"
)

// ClusterLogsDir is the folder, beside the report, for the logs of clusters on which something went wrong.
const ClusterLogsDir = testbed.LogsDir

// Worker runs cases on clusters of its own. Cases may come from different plans.
type Worker struct {
	plan   *plan.Plan
	bed    *testbed.Bed
	actors *actor.Set
	// failed is true once a cell has gone wrong, which makes the clusters' logs worth keeping.
	failed bool
	// calm holds a *calm for each case whose swept cases have needed one.
	calm *sync.Map
}

// NewWorker returns a worker on the plan's backend that has started nothing yet. Close it when done.
func NewWorker(p *plan.Plan) *Worker {
	bed := testbed.New(p.Backend, p.Topology)
	return &Worker{plan: p, bed: bed, actors: actor.New(bed), calm: &sync.Map{}}
}

// Close stops the subject, and deletes the clusters or takes off them what the run added.
func (w *Worker) Close() error {
	err := w.actors.Stop()
	w.bed.Dirty = w.bed.Dirty || err != nil
	return errors.Join(err, w.bed.Close(func(cluster *clusters.Cluster) error {
		if !w.failed || w.plan.Out == "" || cluster.ExportLogs == nil || cluster.Local() {
			return nil
		}
		return evidence.SaveClusterLogs(cluster.ExportLogs, w.plan.Out, path.Join(ClusterLogsDir, cluster.Name), w.plan.Scrubber)
	}))
}

// Run runs one case, again if its rest proves too short, and saves its result if the plan has an output folder.
// An error means that no further case can be trusted on this worker.
func (w *Worker) Run(ctx context.Context, c *plan.Case) (reports.Result, error) {
	last, err := w.runUntilJudged(ctx, &cell{Case: c})
	report := reports.Report{Results: []reports.Result{last.published, {Contract: c.Contract.Name, Silences: map[string]float64{}}}}
	for _, role := range last.published.Roles {
		report.Results[1].Silences[role] = c.Plan.Timing.Silence(c).Round(time.Millisecond).Seconds()
	}
	report.RejectShortWatches()
	return report.Results[0], err
}

// runUntilJudged runs a cell for as long as another run would do better, and returns the last.
func (w *Worker) runUntilJudged(ctx context.Context, last *cell) (*cell, error) {
	err := w.run(ctx, []*cell{last})
	for err == nil && ctx.Err() == nil && last.needsRerun() {
		next := last.again()
		if err = w.run(ctx, []*cell{next}); next.record == nil {
			break
		}
		last = next
	}
	return last, err
}

// run runs cells that can share a batch. A swept one is always alone.
func (w *Worker) run(ctx context.Context, cells []*cell) (fatal error) {
	fatal = w.compareWithCalm(ctx, cells[0])
	b := &batch{Worker: w, first: cells[0].Case}
	defer b.showProgress()()
	if b.first.Unsupported == "" && fatal == nil {
		b.doing("starting its clusters")
		fatal = w.bed.Grow(ctx, b.first)
	}
	for _, c := range cells {
		reason := c.Unsupported
		if reason == "" && fatal == nil {
			reason = w.bed.Unmet(c.Case)
		}
		if c.result.Result = c.NotRun(); reason != "" {
			c.result.Outcome, c.result.Message = reports.Unsupported, reason
		} else {
			b.cells = append(b.cells, c)
		}
		c.published = c.result.Result
	}
	if len(b.cells) > 0 && fatal == nil {
		if err := b.first.Plan.Quota.Reserve(b.cases()); err != nil {
			return err
		}
		if fatal = w.prepare(ctx, b.first, b.withControllers()); fatal == nil {
			fatal = b.run(ctx)
			w.bed.Dirty = w.bed.Dirty || len(w.bed.Live()) > 0
		}
	}
	var unsaved error
	for _, c := range cells {
		if fatal != nil && c.result.Outcome == reports.NotRun && ctx.Err() == nil {
			c.result.Outcome, c.result.Message = reports.Error, fatal.Error()
		}
		w.failed = w.failed || c.result.Outcome == reports.Failed || c.result.Outcome == reports.Error
		if unsaved = cmp.Or(unsaved, c.publish()); c.Plan.Recorded != nil && c.record != nil {
			c.Plan.Recorded(c.Case, c.record, c.published)
		}
	}
	return errors.Join(fatal, unsaved)
}

// prepare leaves clusters that are ready for the case, on which only processes that it needs are running.
func (w *Worker) prepare(ctx context.Context, c *plan.Case, controllers bool) error {
	if !w.bed.Suits(c) {
		if err := w.actors.Stop(); err != nil {
			return err
		}
	}
	var stopping errgroup.Group
	stopping.Go(func() error { return w.actors.StopUnneeded(c) })
	return errors.Join(w.bed.Prepare(ctx, c, controllers), stopping.Wait())
}
