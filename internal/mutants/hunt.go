package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

// request starts from the root of the repository.
var request = suites.Request{Subject: "hardened", Matrices: []string{"examples/hcp"}, Progress: os.Stderr}

// hunt runs each contract's mutants on one set of clusters. With whole, it also requires one for every clause.
func hunt(ctx context.Context, options framework.Options, mutants []mutant, whole bool, out io.Writer) error {
	h := &hunter{options: options, out: out}
	if whole {
		h.faults = uncovered(options.Contracts, mutants)
	}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU() + 1)
	left := slices.Clone(mutants)
	for _, contract := range options.Contracts {
		belongs := func(m mutant) bool { return contract.Clause(m.clause).ID != "" }
		own := slices.DeleteFunc(slices.Clone(left), func(m mutant) bool { return !belongs(m) })
		left = slices.DeleteFunc(left, belongs)
		group.Go(func() error { return h.run(ctx, contract, withControls(contract, own)) })
	}
	err := group.Wait()
	for _, m := range left {
		h.faults = append(h.faults, fmt.Errorf("%s: no contract has that clause", m.id()))
	}
	_, _ = fmt.Fprintf(out, "%d of %d mutants caught\n", h.caught, len(mutants))
	return errors.Join(append(h.faults, err)...)
}

type hunter struct {
	options framework.Options
	out     io.Writer

	mu     sync.Mutex
	caught int
	faults []error
}

// withControls adds a run of the unchanged actor for each cell in which one of this package's own is mutated.
// The hardened subject's own programs pass their cells in make test.
func withControls(contract *framework.Contract, mutants []mutant) []mutant {
	var controls []mutant
	for _, m := range mutants {
		if _, ours := actorFor(contract.Clause(m.clause).Role); ours && !slices.ContainsFunc(controls, func(c mutant) bool { return c.cell == m.cell }) {
			controls = append(controls, mutant{clause: m.clause, name: "(control)", cell: m.cell, control: true, losesRaces: m.losesRaces})
		}
	}
	return append(controls, mutants...)
}

func (h *hunter) run(ctx context.Context, contract *framework.Contract, mutants []mutant) error {
	var worker *framework.Worker
	for _, m := range mutants {
		plan, err := m.plan(h.options, contract)
		if err != nil {
			return fmt.Errorf("%s: %w", m.id(), err)
		}
		if worker == nil {
			worker = plan.NewWorker()
			defer func() { _ = worker.Close() }()
		}
		result, err := worker.Run(ctx, plan.Cases[0])
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return fmt.Errorf("%s: %w", m.id(), err)
		}
		h.record(m, result)
	}
	return nil
}

func (h *hunter) record(m mutant, result reports.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := "caught by"
	if err := m.judge(result); err != nil {
		status, h.faults = "NOT CAUGHT by", append(h.faults, err)
	} else if m.control {
		return
	} else {
		h.caught++
	}
	_, _ = fmt.Fprintf(h.out, "%-15s %-32s %s %s\n", m.clause, m.name, status, result.ID)
}

func uncovered(contracts []*framework.Contract, mutants []mutant) (faults []error) {
	for _, contract := range contracts {
		for _, clause := range contract.Clauses {
			if !slices.ContainsFunc(mutants, func(m mutant) bool { return m.clause == clause.ID }) {
				faults = append(faults, fmt.Errorf("clause %s has no mutant", clause.ID))
			}
		}
	}
	return faults
}

func (m mutant) judge(result reports.Result) error {
	switch {
	case m.control && result.Outcome != reports.Passed:
		return fmt.Errorf("the good actor does not pass, so catching its mutants proves nothing: the outcome is %s for %s", result.Outcome, result.Explain())
	case m.control:
	case !slices.Contains(result.Clauses, m.clause):
		return fmt.Errorf("%s names cell %s, which is not one of its clause's", m.id(), result.ID)
	case result.Outcome != reports.Failed:
		return fmt.Errorf("%s survived: the outcome is %s for %s", m.id(), result.Outcome, result.Explain())
	case !slices.ContainsFunc(result.Failures, func(failure reports.Failure) bool { return failure.Clause == m.clause && failure.Gap == "" }):
		return fmt.Errorf("%s was caught only by another clause: %s", m.id(), result.Explain())
	}
	return nil
}
