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
	waiting [][]*cell
	// busyWith counts the workers on each contract.
	busyWith map[*contract.Contract]int
	added    map[*plan.Case]bool
	// latest holds each case's last run, and pending the cases that are yet to run again.
	latest  map[*plan.Case]*cell
	pending map[*plan.Case]bool
	// finished holds the batches that have run, in case they have to run again, and derived the cases that the sweep made of each.
	finished [][]*plan.Case
	derived  map[*plan.Case][]*plan.Case
	closed   bool
	fatal    error
}

// Start returns a pool that has nothing to do yet. progress may be nil. Call Finish when done.
func Start(ctx context.Context, p *plan.Plan, workers int, progress func(reports.Result)) *Pool {
	pool := &Pool{
		plan: p, progress: progress, interrupted: func() error { return context.Cause(ctx) },
		latest: map[*plan.Case]*cell{}, pending: map[*plan.Case]bool{}, derived: map[*plan.Case][]*plan.Case{},
		added: map[*plan.Case]bool{}, busyWith: map[*contract.Contract]int{}, fatal: p.CheckClusterLimit(),
	}
	pool.changed = sync.NewCond(&pool.mu)
	context.AfterFunc(ctx, func() { pool.update(func() {}) })
	calm := &sync.Map{}
	for n := range max(workers, 1) {
		worker := NewWorker(p)
		worker.calm = calm
		// Workers that start from opposite ends of a contract need fewer of the same processes, and mix its busy cells with its idle ones.
		pool.workers.Go(func() { pool.work(ctx, worker, n%2 == 1 && !p.Faults) })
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
				p.added[cases[0]], p.waiting = true, append(p.waiting, firstRuns(cases...))
			}
		}
	})
}

func firstRuns(cases ...*plan.Case) (cells []*cell) {
	for _, c := range cases {
		cells = append(cells, &cell{Case: c})
	}
	return cells
}

// Await returns the result of a case that has been added, or the error that ended the run before it had one.
// A later cell may show that the case has to run again, and a second call then waits for that.
func (p *Pool) Await(c *plan.Case) (reports.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for (p.latest[c] == nil || p.pending[c]) && p.ended() == nil {
		p.changed.Wait()
	}
	if last := p.latest[c]; last != nil && last.published.Outcome != reports.NotRun {
		return last.published, nil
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
		if p.latest[c] == nil {
			report.Results = append(report.Results, c.NotRun())
		}
		for _, related := range append([]*plan.Case{c}, p.derived[c]...) {
			if last := p.latest[related]; last != nil && (related == c || !last.missed) {
				report.Results = append(report.Results, last.published)
			}
		}
	}
	if err := errors.Join(p.interrupted(), p.fatal); err != nil {
		report.Run.Error = p.plan.Scrub(err.Error())
	}
	report.RejectShortWatches()
	return report
}

func (p *Pool) work(ctx context.Context, worker *Worker, fromEnd bool) {
	for cells := p.next(nil, fromEnd); cells != nil; cells = p.next(cells[0].Contract, fromEnd) {
		p.runBatch(ctx, worker, cells)
	}
	p.fail(context.WithoutCancel(ctx), worker.Close())
}

// runBatch files the results, and queues the cases that the sweep derives from each and whatever has to run again.
func (p *Pool) runBatch(ctx context.Context, worker *Worker, cells []*cell) {
	err := worker.run(ctx, cells)
	// A cell that cannot run again within the limit keeps its result, of which the report then makes an error.
	if isRerun := cells[0].earlier > 0; !isRerun || cells[0].record != nil || !errors.Is(err, plan.ErrClusterLimit) {
		p.fail(ctx, err)
	}
	p.update(func() {
		var cases []*plan.Case
		var swept [][]*cell
		for _, c := range cells {
			delete(p.pending, c.Case)
			if cases = append(cases, c.Case); c.earlier > 0 && c.published.Outcome == reports.NotRun {
				p.latest[c.Case].earlier = maxReruns
				p.show(p.latest[c.Case])
				continue
			}
			if p.latest[c.Case], c.missed = c, c.faultMissed(); !c.needsRerun() {
				p.show(c)
				if p.plan.Faults && !c.Swept && c.published.Outcome == reports.Passed && p.derived[c.Case] == nil {
					p.derived[c.Case] = c.Sweep(c.record)
					swept = slices.AppendSeq(swept, slices.Chunk(firstRuns(p.derived[c.Case]...), 1))
				}
			}
			// A run has thousands of cells, and only their results are needed from here on.
			c.run, c.record = nil, nil
		}
		if cells[0].earlier == 0 {
			p.finished = append(p.finished, cases)
		}
		// They go first, while a worker still has the processes that they need.
		p.waiting = append(swept, p.waiting...)
		p.queueReruns()
	})
}

func (p *Pool) show(c *cell) {
	if p.progress != nil && !p.plan.Undeclared(c.Contract) && (!c.missed || slices.Contains(p.plan.Cases, c.Case)) {
		p.progress(c.published)
	}
}

// queueReruns adds each cell whose rest is now known to have been too short.
func (p *Pool) queueReruns() {
	for _, cases := range p.finished {
		var again []*cell
		for _, c := range cases {
			if p.pending[c] || !p.latest[c].needsRerun() {
				continue
			}
			p.pending[c] = true
			if next := p.latest[c].again(); next.alone {
				p.waiting = append(p.waiting, []*cell{next})
			} else {
				again = append(again, next)
			}
		}
		if len(again) > 0 {
			p.waiting = append(p.waiting, again)
		}
	}
}

// next returns nil when there will be no more for this worker. A worker stays with its contract, then takes one
// that no other has, and only then helps another: but not with one that needs members, which cost more than they save.
func (p *Pool) next(current *contract.Contract, fromEnd bool) []*cell {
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
			if i := slices.IndexFunc(p.waiting, func(cells []*cell) bool { return suits(cells[0].Contract) }); i >= 0 {
				for later := i + 1; fromEnd && p.busyWith[p.waiting[i][0].Contract] > 0 && later < len(p.waiting); later++ {
					if p.waiting[later][0].Contract == p.waiting[i][0].Contract {
						i = later
					}
				}
				cells := p.waiting[i]
				p.waiting = slices.Delete(p.waiting, i, i+1)
				p.busyWith[cells[0].Contract]++
				return cells
			}
		}
		if p.closed && !p.maySweepMore() {
			break
		}
		p.changed.Wait()
	}
	return nil
}

// maySweepMore is true while a batch is running from which the sweep may derive enough to keep every worker busy.
func (p *Pool) maySweepMore() bool {
	for busy, workers := range p.busyWith {
		if p.plan.Faults && busy != nil && workers > 0 {
			return true
		}
	}
	return false
}

// fail keeps the first error, unless that only repeats that the run was interrupted.
func (p *Pool) fail(ctx context.Context, err error) {
	p.update(func() {
		if ctx.Err() == nil || errors.Is(err, teardown.ErrLeftBehind) {
			p.fatal = cmp.Or(p.fatal, err)
		}
	})
}
