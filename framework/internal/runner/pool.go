package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/teardown"
	"github.com/fleetproof/fleetproof/reports"
)

// Pool is a set of workers, each with its own clusters and its own copy of the subject.
type Pool struct {
	plan     *plan.Plan
	progress func(reports.Result)
	// interrupted returns why the run's context has ended, if it has.
	interrupted func() error
	workers     sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	waiting [][]*plan.Case
	// busyWith counts the workers on each contract.
	busyWith map[*contract.Contract]int
	added    map[*plan.Case]bool
	// results holds each case's own, followed by those that the sweep derived from it.
	results map[*plan.Case][]reports.Result
	closed  bool
	fatal   error
}

// Start returns a pool that has nothing to do yet. progress may be nil. Call Finish when done.
func Start(ctx context.Context, p *plan.Plan, workers int, progress func(reports.Result)) *Pool {
	pool := &Pool{
		plan: p, progress: progress, interrupted: func() error { return context.Cause(ctx) },
		results: map[*plan.Case][]reports.Result{}, added: map[*plan.Case]bool{}, busyWith: map[*contract.Contract]int{}, fatal: p.CheckClusterLimit(),
	}
	pool.changed = sync.NewCond(&pool.mu)
	context.AfterFunc(ctx, func() { pool.update(func() {}) })
	for range max(workers, 1) {
		pool.workers.Go(func() { pool.work(ctx, NewWorker(p)) })
	}
	return pool
}

func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

// Add queues some of the plan's batches, unless they have been added before.
func (p *Pool) Add(batches ...[]*plan.Case) {
	p.update(func() {
		for _, cases := range batches {
			if !p.added[cases[0]] {
				p.added[cases[0]], p.waiting = true, append(p.waiting, cases)
			}
		}
	})
}

// Await returns the result of a case that has been added, or the error that ended the run before it had one.
func (p *Pool) Await(c *plan.Case) (reports.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.results[c]) == 0 && p.ended() == nil {
		p.changed.Wait()
	}
	if results := p.results[c]; len(results) > 0 && results[0].Outcome != reports.NotRun {
		return results[0], nil
	}
	return c.NotRun(), p.ended()
}

func (p *Pool) ended() error { return cmp.Or(p.fatal, p.interrupted()) }

// Finish waits for the cases that have been added, closes the workers, and returns the summarized report.
func (p *Pool) Finish() *reports.Report {
	p.update(func() { p.closed = true })
	p.workers.Wait()
	report := p.plan.Report()
	report.Results = nil
	for _, c := range p.plan.Listed {
		if len(p.results[c]) == 0 {
			p.results[c] = []reports.Result{c.NotRun()}
		}
		report.Results = append(report.Results, p.results[c]...)
	}
	if err := errors.Join(p.interrupted(), p.fatal); err != nil {
		report.Run.Error = p.plan.Scrub(err.Error())
	}
	report.Summarize()
	return report
}

func (p *Pool) work(ctx context.Context, worker *Worker) {
	for cases := p.next(nil); cases != nil; cases = p.next(cases[0].Contract) {
		for _, done := range p.runBatch(ctx, worker, cases, nil) {
			if !p.plan.Faults || done.published.Outcome != reports.Passed {
				continue
			}
			for _, derived := range done.Sweep(done.record) {
				if p.goesOn() {
					p.runBatch(ctx, worker, []*plan.Case{derived}, done.Case)
				}
			}
		}
	}
	p.fail(context.WithoutCancel(ctx), worker.Close())
}

// runBatch files each result under its origin, or under its own case if that is nil.
func (p *Pool) runBatch(ctx context.Context, worker *Worker, cases []*plan.Case, origin *plan.Case) []*cell {
	cells, err := worker.run(ctx, cases)
	p.fail(ctx, err)
	p.update(func() {
		for _, done := range cells {
			if done.faultMissed() && origin != nil {
				continue
			}
			c := cmp.Or(origin, done.Case)
			if p.results[c] = append(p.results[c], done.published); p.progress != nil && !p.plan.Undeclared(c.Contract) {
				p.progress(done.published)
			}
		}
	})
	return cells
}

func (p *Pool) goesOn() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended() == nil
}

// next returns nil when there will be no more for this worker. A worker stays with its contract, then takes one
// that no other has, and only then helps another: but not with one that needs members, which cost more than they save.
func (p *Pool) next(current *contract.Contract) []*plan.Case {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busyWith[current]--
	p.changed.Broadcast()
	for p.ended() == nil {
		for _, suits := range []func(*contract.Contract) bool{
			func(next *contract.Contract) bool { return next == current },
			func(next *contract.Contract) bool { return p.busyWith[next] == 0 },
			func(next *contract.Contract) bool { return p.plan.Members[next] == 0 || p.plan.Faults },
		} {
			if i := slices.IndexFunc(p.waiting, func(cases []*plan.Case) bool { return suits(cases[0].Contract) }); i >= 0 {
				cases := p.waiting[i]
				p.waiting = slices.Delete(p.waiting, i, i+1)
				p.busyWith[cases[0].Contract]++
				return cases
			}
		}
		if p.closed {
			break
		}
		p.changed.Wait()
	}
	return nil
}

// fail keeps the first error, unless that only repeats that the run was interrupted.
func (p *Pool) fail(ctx context.Context, err error) {
	p.update(func() {
		if ctx.Err() == nil || errors.Is(err, teardown.ErrLeftBehind) {
			p.fatal = cmp.Or(p.fatal, err)
		}
	})
}
