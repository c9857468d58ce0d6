package mutate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/internal/derive"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/runner"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// DeriveOptions say how many mutants to derive, and how hard to try each.
type DeriveOptions struct {
	// Run names the subject, the contracts, the backend and the cells.
	Run     framework.Options
	Workers int
	// Max is how many mutants to judge, and Seed chooses them.
	Max  int
	Seed uint64
	// Tries is how many runs a mutant gets. Cells that run at the same time are one run.
	Tries int
	// Progress, if set, is given each result as soon as it is known.
	Progress func(Derived)
}

// Derived is the outcome of a mutant that was made from the subject's own writes. Caught means that it
// broke any clause, and Unsupported that it did not take effect, so that it says nothing about the contract.
type Derived struct {
	Result
	// Description says what the mutant does, and YAML is the key that does so under a contract's mutants.
	Description, YAML string
	// Cells counts those that pass with the write, and Tried those of them that ran under the mutant.
	Cells, Tried int
}

// Derive runs the cells, makes mutants of the writes in those that pass, and runs those. It also returns how many it could have made.
func Derive(ctx context.Context, options DeriveOptions) (results []Derived, possible int, err error) {
	if options.Max < 1 || options.Tries < 1 {
		return nil, 0, errors.New("--max and --tries must be at least 1")
	}
	p, err := plan.New(options.Run)
	if err != nil {
		return nil, 0, err
	}
	d := &deriver{DeriveOptions: options, plan: p, bugsIn: map[*plan.Case]derive.Bugs{}, records: map[*plan.Case]*record.Cell{}}
	p.Recorded = d.recorded
	d.pool = runner.Start(ctx, p, options.Workers, nil)
	results, possible, err = d.run()
	if ended := d.pool.Finish().Run.Error; ended != "" {
		err = errors.New(ended)
	}
	return results, possible, err
}

type deriver struct {
	DeriveOptions
	plan *plan.Plan
	pool *runner.Pool

	mu sync.Mutex
	// bugsIn holds those of each case that passed, and records the record of each case under a mutant until that is judged.
	bugsIn  map[*plan.Case]derive.Bugs
	records map[*plan.Case]*record.Cell
}

func (d *deriver) recorded(c *plan.Case, cell *record.Cell, result reports.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.bugsIn, c); c.Mutant != nil {
		d.records[c] = cell
	} else if result.Outcome == reports.Passed && !c.IsMeasurement() && !c.Swept && !c.IsCalm {
		d.bugsIn[c] = derive.In(c.Contract.Contract, c.Processes, cell)
	}
}

func (d *deriver) run() (results []Derived, possible int, err error) {
	d.pool.Add(d.plan.Batches...)
	// A later cell may make an earlier one run again.
	for _, c := range slices.Concat(d.plan.Cases, d.plan.Cases) {
		if _, err := d.pool.Await(c); err != nil {
			return nil, 0, err
		}
	}
	bugs := derive.Bugs{}
	for _, c := range d.plan.Cases {
		for bug, value := range d.bugsOf(c) {
			bugs[bug] = value
		}
	}
	if len(bugs) == 0 {
		return nil, 0, errors.New("the subject wrote nothing in any cell that passed, so there is nothing to derive a mutant from")
	}
	// One that takes no effect does not count, and the next takes its place.
	for waiting, judged := bugs.Order(d.Seed), 0; judged < d.Max && len(waiting) > 0; {
		round := make([]Derived, min(d.Max-judged, len(waiting)))
		var group errgroup.Group
		group.SetLimit(max(d.Workers, 1))
		for i := range round {
			group.Go(func() (err error) {
				round[i], err = d.try(waiting[i], bugs[waiting[i]])
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, 0, err
		}
		results, waiting = append(results, round...), waiting[len(round):]
		judged += len(slices.DeleteFunc(round, func(result Derived) bool { return result.Outcome == Unsupported }))
	}
	return results, len(bugs), nil
}

func (d *deriver) bugsOf(c *plan.Case) derive.Bugs {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bugsIn[c]
}

// batchesFor returns the cases that make a bug's write, with those first that are most likely to catch it.
func (d *deriver) batchesFor(bug derive.Bug) (batches [][]*plan.Case) {
	type rank struct{ repeats, silent int }
	ranks, repeats := map[*plan.Case]rank{}, map[matrix.Position]int{}
	for _, batch := range d.plan.Batches {
		batch = slices.DeleteFunc(slices.Clone(batch), func(c *plan.Case) bool { _, writes := d.bugsOf(c)[bug]; return !writes })
		if len(batch) == 0 {
			continue
		}
		// Another scenario says more than another cell of the same one.
		r := rank{repeats[batch[0].Cell.Position], 1}
		if repeats[batch[0].Cell.Position]++; slices.ContainsFunc(batch, func(c *plan.Case) bool { return mentions(c.Script, bug) }) {
			r.silent = 0
		}
		batches, ranks[batch[0]] = append(batches, batch), r
	}
	slices.SortStableFunc(batches, func(a, b []*plan.Case) int {
		return cmp.Or(ranks[a[0]].silent-ranks[b[0]].silent, len(b)-len(a), ranks[a[0]].repeats-ranks[b[0]].repeats)
	})
	return batches
}

// mentions reports whether a step looks at what a bug is about.
func mentions(script *matrix.Script, bug derive.Bug) bool {
	return slices.ContainsFunc(script.Steps, func(step matrix.Step) bool {
		text, _ := json.Marshal(step.Expectation()) // It came from YAML.
		return step.Expectation() != nil && step.Expectation().Target.Kind == bug.Kind && strings.Contains(string(text), bug.Word())
	})
}

func (d *deriver) try(bug derive.Bug, value any) (derived Derived, err error) {
	batches := d.batchesFor(bug)
	derived = Derived{Description: d.plan.Scrub(bug.String()), YAML: d.plan.Scrub(bug.YAML(value)), Cells: len(slices.Concat(batches...))}
	var runs []Result
	for _, batch := range batches[:min(len(batches), d.Tries)] {
		results, err := d.runUnder(bug, value, batch)
		if err != nil {
			return derived, err
		}
		derived.Tried, runs = derived.Tried+len(batch), append(runs, results...)
		if derived.Result = best(runs); derived.Outcome == Caught || derived.Outcome == Unsupported {
			break
		}
	}
	if d.Progress != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.Progress(derived)
	}
	return derived, nil
}

func (d *deriver) runUnder(bug derive.Bug, value any, batch []*plan.Case) (results []Result, err error) {
	first := batch[0]
	i := slices.IndexFunc(first.Contract.Clauses, func(clause matrix.Clause) bool {
		return first.Player(clause.Role) != nil && first.Player(clause.Role).Name == bug.Process
	})
	mutant, err := bug.Mutant(first.Contract.Clauses[i].ID, value)
	if err != nil {
		return nil, fmt.Errorf("derive the mutant to %s: %w", bug, err)
	}
	mutated := make([]*plan.Case, len(batch))
	for i, c := range batch {
		mutated[i] = c.With(&mutant)
	}
	d.pool.Add(mutated)
	for _, c := range mutated {
		cell, err := d.pool.Await(c)
		if err != nil {
			return nil, err
		}
		var void string
		d.mu.Lock()
		if d.records[c] != nil {
			void = bug.Void(value, d.records[c])
		}
		delete(d.records, c)
		d.mu.Unlock()
		results = append(results, judgeDerived(mutant, cell, void))
	}
	return results, nil
}

// judgeDerived takes a cell that passes without the mutant. void says why the mutant took no effect in it, if that is so.
func judgeDerived(mutant matrix.Mutant, cell reports.Result, void string) Result {
	switch {
	case void != "":
		return Result{mutant, Unsupported, cell, void}
	case cell.Outcome == reports.Unsupported || (cell.Outcome == reports.Passed && cell.Message == runner.MutantIdle):
		return Result{mutant, Unsupported, cell, cell.Message}
	case cell.Outcome == reports.Failed:
		return Result{mutant, Caught, cell, ""}
	case cell.Outcome == reports.Passed || cell.Outcome == reports.KnownGap:
		return Result{mutant, Survived, cell, "no check saw it"}
	}
	return Result{mutant, Error, cell, "its cell could not tell"}
}

// best takes a catch over all else. A mutant that makes any cell an error has not gone unnoticed, so it has not survived.
func best(results []Result) Result {
	rank := []Outcome{Caught, Error, Survived, Unsupported}
	return slices.MinFunc(results, func(a, b Result) int { return slices.Index(rank, a.Outcome) - slices.Index(rank, b.Outcome) })
}
