// Package runner takes cases through the other packages in order: testbed, steps, record, judge, evidence and teardown.
package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/actor"
	"github.com/fleetproof/fleetproof/framework/internal/evidence"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/reports"
)

// ClusterLogsDir is the folder, beside the report, for the logs of clusters on which something went wrong.
const ClusterLogsDir = reports.CellsDir + "/_clusters"

// Worker runs cases on clusters of its own. Cases may come from different plans.
type Worker struct {
	plan   *plan.Plan
	bed    *testbed.Bed
	actors *actor.Set
	// failed is true once a cell has gone wrong, which makes the clusters' logs worth keeping.
	failed bool
}

// NewWorker returns a worker on the plan's backend that has started nothing yet. Close it when done.
func NewWorker(p *plan.Plan) *Worker {
	bed := testbed.New(p.Backend, p.Topology)
	return &Worker{plan: p, bed: bed, actors: actor.New(bed)}
}

// Close stops the subject, and deletes the clusters or takes off them what the run added.
func (w *Worker) Close() error {
	err := w.actors.Stop()
	w.bed.Dirty = w.bed.Dirty || err != nil
	return errors.Join(err, w.bed.Close(func(cluster *clusters.Cluster) error {
		if !w.failed || w.plan.Out == "" || cluster.ExportLogs == nil || cluster.Local() {
			return nil
		}
		return evidence.SaveClusterLogs(cluster.ExportLogs, filepath.Join(w.plan.Out, ClusterLogsDir, cluster.Name), w.plan.Scrubber)
	}))
}

// Run runs one case, and saves its result if the plan has an output folder.
// An error means that no further case can be trusted on this worker.
func (w *Worker) Run(ctx context.Context, c *plan.Case) (reports.Result, error) {
	cells, err := w.run(ctx, []*plan.Case{c})
	return cells[0].published, err
}

// run runs cases that can share a batch.
func (w *Worker) run(ctx context.Context, cases []*plan.Case) (cells []*cell, fatal error) {
	first := cases[0]
	if first.Unsupported == "" {
		fatal = w.bed.Grow(ctx, first)
	}
	b := &batch{Worker: w, first: first}
	var supported []*plan.Case
	for _, c := range cases {
		next, reason := &cell{Case: c, result: c.NotRun()}, c.Unsupported
		if reason == "" && fatal == nil {
			reason = w.bed.Unmet(c)
		}
		if cells = append(cells, next); reason != "" {
			next.result.Outcome, next.result.Message = reports.Unsupported, reason
		} else {
			b.cells, supported = append(b.cells, next), append(supported, c)
		}
		next.published = next.result
	}
	if len(supported) > 0 && fatal == nil {
		if err := first.Plan.Quota.Reserve(supported); err != nil {
			return cells, err
		}
		if fatal = w.prepare(ctx, first); fatal == nil {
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
		unsaved = cmp.Or(unsaved, c.publish())
	}
	return cells, errors.Join(fatal, unsaved)
}

// prepare leaves clusters that are ready for the case, on which only processes that it needs are running.
func (w *Worker) prepare(ctx context.Context, c *plan.Case) error {
	if !w.bed.Suits(c) {
		if err := w.actors.Stop(); err != nil {
			return err
		}
	}
	var stopping errgroup.Group
	stopping.Go(func() error { return w.actors.StopUnneeded(c) })
	return errors.Join(w.bed.Prepare(ctx, c), stopping.Wait())
}
