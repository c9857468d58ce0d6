package framework

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/fleetproof/fleetproof/reports"
)

// Run runs every case on the given number of workers, calls progress with each result,
// and returns the summarized report. A run that ends early says why in the report.
func (p *Plan) Run(ctx context.Context, workers int, progress func(reports.Result)) *reports.Report {
	r := &run{progress: progress, results: map[*Case][]reports.Result{}, waiting: p.Cases}
	var running sync.WaitGroup
	for range min(max(workers, 1), len(p.Cases)) {
		running.Go(func() { r.work(ctx, p.NewWorker()) })
	}
	running.Wait()

	report := p.Report()
	report.Run.KubernetesVersion, report.Results = r.version, nil
	for _, c := range p.Cases {
		if len(r.results[c]) == 0 {
			r.results[c] = []reports.Result{c.notRun()}
		}
		report.Results = append(report.Results, r.results[c]...)
	}
	if err := errors.Join(context.Cause(ctx), r.fatal); err != nil {
		report.Run.Error = err.Error()
	}
	report.Summarize()
	return report
}

// run is what workers share.
type run struct {
	progress func(reports.Result)

	mu      sync.Mutex
	waiting []*Case
	// results holds each case's own, followed by those that the sweep derived from it.
	results map[*Case][]reports.Result
	version string
	fatal   error
}

func (r *run) work(ctx context.Context, worker *Worker) {
	for c := r.next(ctx); c != nil; c = r.next(ctx) {
		for queue := []*Case{c}; len(queue) > 0 && r.goesOn(ctx); queue = queue[1:] {
			result, trial, err := worker.run(ctx, queue[0])
			if !trial.vacuous || !c.plan.options.Faults {
				r.add(c, result)
			}
			r.fail(ctx, err)
			if c.plan.options.Faults && result.Outcome == reports.Passed {
				queue = slices.Concat(queue, trial.sweep())
			}
		}
	}
	r.fail(context.WithoutCancel(ctx), worker.Close())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version = cmp.Or(r.version, worker.KubernetesVersion())
}

func (r *run) goesOn(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return ctx.Err() == nil && r.fatal == nil
}

func (r *run) next(ctx context.Context) (c *Case) {
	goesOn := r.goesOn(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if goesOn && len(r.waiting) > 0 {
		c, r.waiting = r.waiting[0], r.waiting[1:]
	}
	return c
}

func (r *run) add(c *Case, result reports.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results[c] = append(r.results[c], result)
	r.progress(result)
}

// fail keeps the first error, unless that only repeats that the run was interrupted.
func (r *run) fail(ctx context.Context, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() == nil || errors.Is(err, errLeftBehind) {
		r.fatal = cmp.Or(r.fatal, err)
	}
}
