package framework

import (
	"context"

	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/runner"
	"github.com/fleetproof/fleetproof/reports"
)

// ClusterLogsDir is the folder, beside the report, for the logs of clusters on which something went wrong.
const ClusterLogsDir = runner.ClusterLogsDir

// Run runs every case on the given number of workers, calls progress with each result,
// and returns the summarized report. A run that ends early says why in the report.
func (p *Plan) Run(ctx context.Context, workers int, progress func(reports.Result)) *reports.Report {
	pool := p.Start(ctx, workers, progress)
	pool.Add(p.batches...)
	return pool.Finish()
}

// Pool is a set of workers, each with its own clusters and its own copy of the subject.
type Pool struct{ inner *runner.Pool }

// Start returns a pool that has nothing to do yet. progress may be nil. Call Finish when done.
func (p *Plan) Start(ctx context.Context, workers int, progress func(reports.Result)) *Pool {
	return &Pool{inner: runner.Start(ctx, p.inner, workers, progress)}
}

// Add queues some of the plan's batches, unless they have been added before.
func (p *Pool) Add(batches ...[]*Case) {
	inner := make([][]*plan.Case, len(batches))
	for i, cases := range batches {
		inner[i] = unwrap(cases)
	}
	p.inner.Add(inner...)
}

// Await returns the result of a case that has been added, or the error that ended the run before it had one.
func (p *Pool) Await(c *Case) (reports.Result, error) { return p.inner.Await(c.inner) }

// Finish waits for the cases that have been added, closes the workers, and returns the summarized report.
func (p *Pool) Finish() *reports.Report { return p.inner.Finish() }

// Worker runs cases on clusters of its own, each of which starts with the first case that needs it.
// The subject's processes stay up between cases. Cases may come from different plans.
type Worker struct{ inner *runner.Worker }

// NewWorker returns a worker on the plan's backend that has started nothing yet. Close it when done.
func (p *Plan) NewWorker() *Worker { return &Worker{runner.NewWorker(p.inner)} }

// Run runs one case, and saves its result if the plan has an output folder.
// An error means that no further case can be trusted on this worker.
func (w *Worker) Run(ctx context.Context, c *Case) (reports.Result, error) {
	return w.inner.Run(ctx, c.inner)
}

// Close stops the subject, and deletes the clusters or takes off them what the run added.
func (w *Worker) Close() error { return w.inner.Close() }
